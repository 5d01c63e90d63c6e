import http from 'node:http'
import { buffer } from 'node:stream/consumers'

/** GitHub's cache service on loopback: its three calls, and the blob store behind them. */
export async function cacheService(onTestFinished) {
  const service = { entries: [], isDown: false }
  const calls = {
    GetCacheEntryDownloadURL({ key, restore_keys, version }) {
      const fits = (entry) =>
        entry.version === version && [key, ...restore_keys].some((start) => entry.key.startsWith(start))
      const index = service.entries.findLastIndex((entry) => entry.isFinal && fits(entry))
      return index < 0
        ? { ok: false }
        : { ok: true, signed_download_url: blob(index), matched_key: service.entries[index].key }
    },
    CreateCacheEntry: (entry) => ({ ok: true, signed_upload_url: blob(service.entries.push(entry) - 1) }),
    FinalizeCacheEntryUpload({ key }) {
      service.entries.findLast((entry) => entry.key === key).isFinal = true
      return { ok: true, entry_id: '1' }
    },
  }
  const server = http.createServer(async (request, response) => {
    const [body, last] = [await buffer(request), request.url.split('/').at(-1)]
    if (service.isDown) response.writeHead(403).end('{}')
    else if (request.method === 'POST') response.end(JSON.stringify(calls[last](JSON.parse(body))))
    else if (request.method === 'GET') response.end(service.entries[last].archive)
    else {
      service.entries[last].archive = body
      response.writeHead(201).end()
    }
  })
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve))
  onTestFinished(() => server.close())
  const url = `http://127.0.0.1:${server.address().port}`
  const blob = (index) => `${url}/account/container/${index}`
  // The client takes any other server than github.com and *.localhost for an Enterprise Server, with an older protocol.
  service.env = {
    GITHUB_SERVER_URL: 'http://github.localhost',
    ACTIONS_CACHE_SERVICE_V2: 'true',
    ACTIONS_RESULTS_URL: url,
    ACTIONS_RUNTIME_TOKEN: 'runtime-token',
  }
  return service
}
