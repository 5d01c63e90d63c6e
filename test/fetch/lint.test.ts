import { expect, test } from 'vitest'
import { basic, chartRepository, gitRemote, machine, serve } from '../support/downloads.js'
import { lintFiles, outline } from '../support/lint.js'
import { application, createRepository } from '../support/repository.js'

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
