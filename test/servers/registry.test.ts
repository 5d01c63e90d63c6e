import { spawn } from 'node:child_process'
import { createHash } from 'node:crypto'
import { expect, onTestFinished, test, vi } from 'vitest'
import { downloadChart } from '../../src/fetch/chart.js'
import { basic, gapOf, machine, packedChart, serve } from '../support/downloads.js'
import { temporaryFolder, write } from '../support/repository.js'

// bcrypt of hunter2
const HTPASSWD = 'ci:$2a$10$GncZ0RmZqal0g7f0QPcKAuRC6QXL4/afCjzmekjwDZWuIizpXdXvq'
const authorization = basic('ci', 'hunter2')
const digestOf = (content) => `sha256:${createHash('sha256').update(content).digest('hex')}`

/** A registry that holds versions of `charts/vault`. */
async function registry({ isPrivate = false } = {}) {
  const { host, url, stop } = await serve(() => 404)
  stop()
  const folder = temporaryFolder()
  const auth = isPrivate && { auth: { htpasswd: { realm: 'charts', path: `${folder}/htpasswd` } } }
  write(folder, {
    htpasswd: HTPASSWD,
    'config.yaml': { version: '0.1', storage: { inmemory: {} }, http: { addr: host }, ...auth },
  })
  const child = spawn('docker-registry', ['serve', `${folder}/config.yaml`], { stdio: 'ignore' })
  onTestFinished(() => void child.kill())
  await vi.waitFor(() => fetch(url), { timeout: 30_000 })
  const digests = {}
  for (const version of ['0.30.0', '0.31.0', '1.0.0+build.1'])
    digests[version] = await push(`${url}/v2/charts/vault`, version)
  return { host, digests, child }
}

async function push(repository, version) {
  const send = (url, method, body, type = 'application/octet-stream') =>
    fetch(url, { method, body, headers: { authorization, 'content-type': type } })
  const upload = async (kind, content) => {
    const { headers } = await send(`${repository}/blobs/uploads/`, 'POST')
    await send(`${headers.get('location')}&digest=${digestOf(content)}`, 'PUT', content)
    return { mediaType: `application/vnd.cncf.helm.${kind}`, digest: digestOf(content), size: content.length }
  }
  const manifest = JSON.stringify({
    schemaVersion: 2,
    config: await upload('config.v1+json', JSON.stringify({ apiVersion: 'v2', name: 'vault', version })),
    layers: [await upload('chart.content.v1.tar+gzip', packedChart('vault', version))],
  })
  const tag = version.replace('+', '_')
  await send(`${repository}/manifests/${tag}`, 'PUT', manifest, 'application/vnd.oci.image.manifest.v1+json')
  return digestOf(manifest)
}

async function pull(runtime, repository, version, name = 'vault') {
  const download = await downloadChart(runtime, { repository, name, version })
  return [download.version, /version: (.*)/.exec(download.snapshot.text('Chart.yaml'))[1]]
}

test('pulls by every spelling of the address', async () => {
  const [{ host }, runtime] = [await registry(), machine().start()]
  const spellings = [
    [`${host}/charts`, 'vault'],
    [`oci://${host}/charts/`, 'vault'],
    [host, 'charts/vault'],
    [`oci://${host}/charts/vault`, ''],
    [`oci://${host}/charts/vault`, 'vault'],
  ]
  for (const [repository, name] of spellings)
    expect(await pull(runtime, repository, '0.31.0', name)).toEqual(['0.31.0', '0.31.0'])
})

test('resolves ranges and digests, and keeps them for offline runs', async () => {
  const [{ host, digests }, { start }] = [await registry(), machine()]
  const wanted = ['0.x', '', digests['0.30.0']]
  for (const runtime of [start(), start({ offline: true })]) {
    expect(await Promise.all(wanted.map((version) => pull(runtime, `${host}/charts`, version)))).toEqual([
      ['0.31.0', '0.31.0'],
      ['1.0.0+build.1', '1.0.0+build.1'],
      [digests['0.30.0'], '0.30.0'],
    ])
  }
})

test('follows an index that points into the registry', async () => {
  const { host } = await registry()
  const index = { entries: { vault: [{ version: '0.30.0', urls: [`oci://${host}/charts/vault:0.30.0`] }] } }
  const server = await serve(() => JSON.stringify(index))
  expect(await pull(machine().start(), server.url, '*')).toEqual(['0.30.0', '0.30.0'])
})

test("uses Helm's login", async () => {
  const [{ host }, { start, home }] = [await registry({ isPrivate: true }), machine()]
  expect((await gapOf(pull(start(), `${host}/charts`, '0.31.0'))).code).toBe('access-denied')
  write(home, {
    '.config/helm/registry/config.json': JSON.stringify({ auths: { [host]: { auth: btoa('ci:hunter2') } } }),
  })
  expect(await pull(start(), `${host}/charts`, '0.31.0')).toEqual(['0.31.0', '0.31.0'])
})

test('tells lasting faults from passing ones', async () => {
  const [{ host, child }, { start }] = [await registry(), machine()]
  const fault = async (version, name, options) => {
    const { code, transient } = await gapOf(pull(start(options), `${host}/charts`, version, name))
    return transient ? `${code}, transient` : code
  }
  expect(await fault('9.9.9')).toBe('download-failed')
  expect(await fault('--help')).toBe('download-failed')
  expect(await fault('0.31.0', '../--help')).toBe('download-failed')
  expect(await fault('0.31.0', 'vault', { allowedHosts: [] })).toBe('host-not-allowed')
  child.kill('SIGKILL')
  expect(await fault('0.31.0')).toBe('download-failed, transient')
})
