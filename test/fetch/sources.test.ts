import { expect, test } from 'vitest'
import { argocdCm, autoscaler, chart, deployment, listing, messages } from '../discover/fixtures.js'
import { chartRepository, gitRemote, machine, serve } from '../support/downloads.js'
import { lintFiles, lintFolder } from '../support/lint.js'
import { application, commit, createRepository, git } from '../support/repository.js'

const RANDOM_SECRET = `apiVersion: v1
kind: Secret
metadata:
  name: db
stringData:
  password: {{ randAlphaNum 24 }}
`
const CHECKED = ['default/argocd/shop']
const vaultRepository = () =>
  serve(
    chartRepository(
      { vault: ['0.31.0', '0.32.0'] },
      { files: { 'values.yaml': '{}', 'templates/secret.yaml': RANDOM_SECRET } },
    ),
  )
const online = ({ host }) => ({ env: machine().env, allowedHosts: [host] })

/** Each finding with the line that it points at here, and the file and line upstream. */
const places = ({ findings }) =>
  findings.map(({ severity, rule, location, excerpt, upstream }) => [
    `${severity} ${rule} ${location.file}`,
    excerpt.text.trim(),
    upstream && `${upstream.file}:${upstream.line}`,
  ])

test('a finding in a remote chart points at the line that pulls it in', async () => {
  const server = await vaultRepository()
  const source = { repoURL: server.url, chart: 'vault', targetRevision: '0.31.0', path: null }
  const report = await lintFiles({ 'shop.yaml': application('shop', { source }) }, online(server))
  expect(places(report)).toEqual([['error helm-random shop.yaml', 'chart: vault', 'templates/secret.yaml:6']])
})

test("an umbrella chart's dependency comes in its locked version", async () => {
  const server = await vaultRepository()
  const dependency = (version) => ({ dependencies: [{ name: 'vault', version, repository: server.url }] })
  const report = await lintFiles(
    {
      'shop.yaml': application(),
      'shop/Chart.yaml': chart('shop', dependency('0.x')),
      'shop/Chart.lock': dependency('0.31.0'),
    },
    online(server),
  )
  expect([listing(report).applications, server.paths()]).toEqual([CHECKED, ['/index.yaml', '/vault_0.31.0.tgz']])
  expect(places(report)).toEqual([['error helm-random shop/Chart.yaml', '- name: vault', 'templates/secret.yaml:6']])
})

test("a kustomization's remote chart is downloaded", async () => {
  const server = await vaultRepository()
  const files = {
    'shop.yaml': [application(), argocdCm({ 'kustomize.buildOptions': '--enable-helm' })],
    'shop/kustomization.yaml': { helmCharts: [{ name: 'vault', version: '0.31.0', repo: server.url }] },
  }
  const report = await lintFiles(files, online(server))
  expect(listing(report).applications).toEqual(CHECKED)
  expect(places(report)).toEqual([
    ['error helm-random shop/kustomization.yaml', '- name: vault', 'templates/secret.yaml:6'],
  ])
})

test('a remote base is downloaded, and meets the objects of the overlay', async () => {
  const base = { 'base/kustomization.yaml': { resources: ['web.yaml'] }, 'base/web.yaml': deployment }
  const server = await serve(gitRemote(createRepository(base)))
  const url = `${server.url}/repo.git//base?ref=main`
  const report = await lintFiles(
    {
      'shop.yaml': application(),
      'shop/kustomization.yaml': { resources: [url, 'hpa.yaml'] },
      'shop/hpa.yaml': autoscaler,
    },
    online(server),
  )
  expect(listing(report).applications).toEqual(CHECKED)
  expect(places(report)).toEqual([['error hpa-replicas shop/kustomization.yaml', `- ${url}`, 'base/web.yaml:6']])
})

test("another repository's path is read there, though it exists here too", async () => {
  const server = await serve(gitRemote(createRepository({ 'shop/all.yaml': [deployment, autoscaler] })))
  const applications = [
    application('shop', { source: { repoURL: `${server.url}/repo.git` } }),
    application('own', { source: { path: 'shop' } }),
  ]
  const report = await lintFiles({ 'apps.yaml': applications, 'shop/all.yaml': deployment }, online(server))
  expect(listing(report).applications).toEqual(['default/argocd/own', ...CHECKED])
  expect(places(report)).toEqual([['error hpa-replicas apps.yaml', 'path: shop', 'shop/all.yaml:6']])
})

test('this repository is downloaded at a revision that the clone lacks, or else is not checked', async () => {
  const origin = createRepository({ 'shop/all.yaml': [deployment, autoscaler] })
  git(origin, 'tag', 'v1')
  const server = await serve(gitRemote(origin))
  const repoURL = `${server.url}/repo.git`
  const root = createRepository({ 'shop/all.yaml': deployment })
  git(root, 'remote', 'set-url', 'origin', repoURL)
  const lintAt = (targetRevision) => {
    commit(root, { 'shop.yaml': application('shop', { source: { repoURL, targetRevision } }) })
    return lintFolder(root, online(server))
  }

  const pinned = await lintAt('v1')
  expect(places(pinned)).toEqual([['error hpa-replicas shop.yaml', 'path: shop', 'shop/all.yaml:6']])
  expect(messages(pinned)).toContain('edits here are not deployed there yet')
  const absent = await lintAt('v2')
  expect([listing(absent).applications, absent.findings]).toEqual([
    ['default/argocd/shop not-checked download-failed'],
    [],
  ])
  expect(absent.applications[0].reason).toContain('revision v2 of this repository is not in the clone')
})
