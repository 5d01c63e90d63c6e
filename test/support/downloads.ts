import { spawnSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import http from 'node:http'
import https from 'node:https'
import path from 'node:path'
import { gzipSync } from 'node:zlib'
import { Header } from 'tar'
import { onTestFinished, vi } from 'vitest'
import { createRuntime } from '../../src/system/runtime.js'
import { temporaryFolder } from './repository.js'

/** A home and a cache of its own. Each call of `start` is a new run on it, which may contact loopback only. */
export function machine(variables = {}) {
  const home = temporaryFolder()
  const cache = path.join(home, 'cache')
  const announced = []
  const env = { PATH: process.env.PATH, HOME: home, DRIFTLINT_CACHE_DIR: cache, ...variables }
  const progress = { announce: (message) => announced.push(message), advance: () => undefined }
  const start = (options = {}) => createRuntime({ env, progress, allowedHosts: ['127.0.0.1'], ...options })
  return { home, cache, env, announced, start }
}

export function filesBelow(folder) {
  return fs
    .readdirSync(folder, { recursive: true })
    .map((name) => path.join(folder, name))
    .filter((file) => fs.statSync(file).isFile())
}

/** Moves the clock on until the test ends. */
export function passMinutes(minutes) {
  const now = Date.now() + minutes * 60_000
  vi.useFakeTimers({ toFake: ['Date'], now })
  onTestFinished(() => void vi.useRealTimers())
}

/** The gap that a call is refused with. */
export async function gapOf(promise) {
  const error = await promise.then(
    () => new Error('it was not refused'),
    (refusal) => refusal,
  )
  if (!error.gap) throw error
  return error.gap
}

export const basic = (username, password) => `Basic ${btoa(`${username}:${password}`)}`

/** A loopback server. `answer` gives a body, a status, or `{ status, headers, body }`; nothing means 404. */
export async function serve(answer, tls) {
  const requests = []
  const server = (tls ? https : http).createServer(tls ?? {}, async (request, response) => {
    requests.push({ path: request.url, authorization: request.headers.authorization })
    const result = (await answer(request)) ?? 404
    const isBody = typeof result === 'string' || Buffer.isBuffer(result)
    const full = isBody ? { body: result } : typeof result === 'number' ? { status: result } : result
    response.writeHead(full.status ?? 200, full.headers).end(full.body)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  const stop = () => void server.close().closeAllConnections()
  onTestFinished(stop)
  const host = `127.0.0.1:${server.address().port}`
  return {
    server,
    host,
    url: `${tls ? 'https' : 'http'}://${host}`,
    requests,
    stop,
    paths: () => requests.map((request) => request.path),
  }
}

export const redirect = (location) => ({ status: 302, headers: { location } })

/** A .tar.gz of `[path, content, header fields]` entries, written as given. */
export function archiveOf(entries) {
  const blocks = entries.flatMap(([name, text = '', fields]) => {
    const content = Buffer.from(text)
    const header = new Header({ path: name, size: content.length, mode: 0o755, type: 'File', ...fields })
    header.encode()
    return [header.block, content, Buffer.alloc(-content.length & 511)]
  })
  return gzipSync(Buffer.concat([...blocks, Buffer.alloc(1024)]))
}

export function packedChart(name, version, files = {}) {
  const all = { 'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: ${version}\n`, ...files }
  return archiveOf(Object.entries(all).map(([file, content]) => [`${name}/${file}`, content]))
}

/** Answers as a chart repository that has these versions of each chart. */
export function chartRepository(charts, { base = '', files } = {}) {
  return ({ url }) => {
    const releases = ([name, versions]) => [
      name,
      versions.map((version) => ({ version, urls: [`${base}${name}_${version}.tgz`] })),
    ]
    if (url.endsWith('/index.yaml'))
      return JSON.stringify({ entries: Object.fromEntries(Object.entries(charts).map(releases)) })
    const [, name, version] = /([^/]+)_(.+)\.tgz$/.exec(url) ?? []
    return charts[name]?.includes(version) ? packedChart(name, version, files) : undefined
  }
}

/** Answers as a git server that has this repository at `/repo.git`. */
export function gitRemote(root) {
  return async (request) => {
    const { pathname, search } = new URL(request.url, 'http://127.0.0.1')
    const { stdout } = spawnSync('git', ['http-backend'], {
      input: Buffer.concat(await request.toArray()),
      env: {
        PATH: process.env.PATH,
        GIT_PROJECT_ROOT: root,
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: request.headers['git-protocol'],
        PATH_INFO: pathname.replace('/repo.git', '/.git'),
        QUERY_STRING: search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'],
      },
    })
    const end = stdout.indexOf('\r\n\r\n')
    const lines = stdout.subarray(0, end).toString().split('\r\n')
    const { Status = '200', ...headers } = Object.fromEntries(lines.map((line) => line.split(': ')))
    return { status: Number.parseInt(Status), headers, body: stdout.subarray(end + 4) }
  }
}

/** Answers as an OCI registry whose repository `charts/NAME` has these versions by tag, two tags to a page. */
export function chartRegistry(name, versions, files) {
  const blobs = new Map()
  const stored = (mediaType, content) => {
    const digest = `sha256:${createHash('sha256').update(content).digest('hex')}`
    const headers = { 'content-type': mediaType, 'content-length': content.length, 'docker-content-digest': digest }
    blobs.set(digest, { headers, body: content })
    return { mediaType, digest, size: content.length }
  }
  for (const [tag, version] of Object.entries(versions)) {
    const config = stored(
      'application/vnd.cncf.helm.config.v1+json',
      JSON.stringify({ apiVersion: 'v2', name, version }),
    )
    const layer = stored('application/vnd.cncf.helm.chart.content.v1.tar+gzip', packedChart(name, version, files))
    const manifest = JSON.stringify({ schemaVersion: 2, config, layers: [layer] })
    blobs.set(tag, blobs.get(stored('application/vnd.oci.image.manifest.v1+json', manifest).digest))
  }
  return ({ url, headers }) => {
    if (url.startsWith('/token')) return JSON.stringify({ token: 'anyone' })
    if (headers.authorization !== 'Bearer anyone')
      return {
        status: 401,
        headers: { 'www-authenticate': `Bearer realm="http://${headers.host}/token",service="charts"` },
      }
    const [, from = '0'] = /\/tags\/list(?:\?from=(\d+))?/.exec(url) ?? [undefined, null]
    if (from === null) return blobs.get(url.replace(/.*\//, ''))
    const [tags, next] = [Object.keys(versions), Number(from) + 2]
    const link = next < tags.length ? { link: `</v2/charts/${name}/tags/list?from=${next}>; rel="next"` } : {}
    return { headers: link, body: JSON.stringify({ tags: tags.slice(Number(from), next) }) }
  }
}
