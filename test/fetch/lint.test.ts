import { expect, test } from 'vitest'
import { downloadChart } from '../../src/fetch/chart.js'
import { downloadRepository } from '../../src/fetch/git.js'
import { basic, chartRegistry, chartRepository, gitRemote, machine, redirect, serve } from '../support/downloads.js'
import { lintFiles, lintFolder, outline } from '../support/lint.js'
import { scaledDeployment } from '../support/objects.js'
import { application, commit, createRepository, git, temporaryFolder } from '../support/repository.js'

const RANDOM_SECRET = `apiVersion: v1
kind: Secret
metadata:
  name: db
stringData:
  password: {{ randAlphaNum 24 }}
`
const SETTINGS = 'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n'
const vaultRepository = chartRepository({ vault: ['0.31.0'] }, { files: { 'templates/secret.yaml': RANDOM_SECRET } })
const vaultFrom = (repoURL) =>
  application('vault', { source: { repoURL, chart: 'vault', targetRevision: '0.31.0', path: null } })
const statuses = ({ applications }) =>
  applications.map(({ name, status, reasonCode }) => [name, status, reasonCode].filter(Boolean).join(' '))

test('a remote chart is checked online, and gives the same report offline once cached', async () => {
  const [server, { env }] = [await serve(vaultRepository), machine()]
  const files = { 'vault.yaml': vaultFrom(server.url) }
  expect(statuses(await lintFiles(files, { env }))).toEqual(['vault not-checked offline'])
  const report = await lintFiles(files, { env, allowedHosts: [server.host] })
  expect(outline(report)).toEqual([expect.stringMatching(/^error helm-random Secret\/db \/data\/password vault.yaml:/)])
  expect(await lintFiles(files, { env })).toEqual(report)
  expect(server.paths()).toEqual(['/index.yaml', '/vault_0.31.0.tgz'])
})

test('a host that is not allowed costs only its own Application', async () => {
  const charts = await serve(vaultRepository)
  const remote = await serve(gitRemote(createRepository({ 'shop/settings.yaml': SETTINGS })))
  const shop = application('shop', { source: { repoURL: `${remote.url}/repo.git` } })
  const report = await lintFiles(
    { 'apps.yaml': [shop, vaultFrom(charts.url)] },
    { env: machine().env, allowedHosts: [remote.host] },
  )
  expect([statuses(report), charts.requests]).toEqual([['shop checked', 'vault not-checked host-not-allowed'], []])
})

test('a password in an address reaches no report, whether or not it is right', async () => {
  const server = await serve((request) =>
    request.headers.authorization === basic('ci', 'hunter2') ? vaultRepository(request) : 401,
  )
  for (const [password, status] of [
    ['hunter2', 'vault checked'],
    ['hunter3', 'vault not-checked access-denied'],
  ]) {
    const files = { 'vault.yaml': vaultFrom(`http://ci:${password}@${server.host}`) }
    const report = await lintFiles(files, { env: machine().env, allowedHosts: [server.host] })
    expect(statuses(report)).toEqual([status])
    expect(JSON.stringify(report)).not.toContain(password)
  }
})

test('a range in a registry takes a tag with a v, and latest is a tag', async () => {
  const versions = { '1.4.0': '1.4.0', latest: '2.0.0', 'v1.5.0': 'v1.5.0' }
  const [{ host }, runtime] = [await serve(chartRegistry('vault', versions)), machine().start()]
  for (const [version, expected] of Object.entries({ '1.*': 'v1.5.0', latest: '2.0.0' })) {
    const { snapshot } = await downloadChart(runtime, { repository: `oci://${host}/charts`, name: 'vault', version })
    expect(snapshot.text('Chart.yaml')).toContain(`version: ${expected}\n`)
  }
})

const withToken = (answer) => (request) =>
  request.headers.authorization === basic('x-access-token', 'hunter2')
    ? answer(request)
    : { status: 401, headers: { 'www-authenticate': 'Basic realm="git"' } }

test('a tag that a shallow clone of a private repository lacks is fetched with the token, or named', async () => {
  const upstream = createRepository({ 'shop/all.yaml': scaledDeployment() })
  git(upstream, 'tag', 'v2')
  const server = await serve(withToken(gitRemote(upstream)))
  const repoURL = `${server.url}/repo.git`
  commit(upstream, {
    'shop/all.yaml': SETTINGS,
    'shop.yaml': application('shop', { source: { repoURL, targetRevision: 'v2' } }),
  })
  const clone = temporaryFolder()
  git(clone, 'clone', '-q', '--depth=1', '--no-tags', `file://${upstream}`, '.')
  git(clone, 'remote', 'set-url', 'origin', repoURL)
  const lint = (options) => lintFolder(clone, { env: machine().env, allowedHosts: [server.host], ...options })

  expect(statuses(await lint())).toEqual(['shop not-checked access-denied'])
  const report = await lint({ gitToken: { origin: server.url, token: 'hunter2' } })
  expect([statuses(report), report.findings.map(({ rule }) => rule)]).toEqual([['shop checked'], ['hpa-replicas']])
  expect(JSON.stringify(report)).not.toContain('hunter2')
})

test('the token goes to no other origin, not even through a redirect', async () => {
  const other = await serve(withToken(gitRemote(createRepository({ a: '' }))))
  const own = await serve(withToken(({ url }) => redirect(other.url + url)))
  const runtime = machine().start({ gitToken: { origin: own.url, token: 'hunter2' }, allowedHosts: undefined })
  for (const { url } of [own, other])
    await expect(downloadRepository(runtime, `${url}/repo.git`, 'main')).rejects.toThrow()
  expect(own.requests.some(({ authorization }) => authorization)).toBe(true)
  expect(other.requests.filter(({ authorization }) => authorization)).toEqual([])
})
