import { gzipSync } from 'node:zlib'
import { expect, test } from 'vitest'
import { downloadFile } from '../../src/fetch/file.js'
import { LIMITS } from '../../src/system/limits.js'
import { gapOf, machine, passMinutes, redirect, serve } from '../support/downloads.js'

test('a file is kept for ten minutes, and for ever offline', async () => {
  let content = 'one'
  const [server, { start }] = [await serve(() => content), machine()]
  const get = async (options) => String(await downloadFile(start(options), `${server.url}/crds.yaml`))
  expect(await get()).toBe('one')
  content = 'two'
  expect(await get()).toBe('one')
  passMinutes(11)
  expect([await get({ offline: true }), await get()]).toEqual(['one', 'two'])
})

test('the query tells files apart and is not shown', async () => {
  const [server, { start, announced }] = [await serve(({ url }) => url), machine()]
  const runtime = start()
  for (const file of ['/a?token=1', '/a?token=2'])
    expect(String(await downloadFile(runtime, server.url + file))).toBe(file)
  expect(announced).toEqual([`Downloading ${server.url}/a`, `Downloading ${server.url}/a`])
})

test('a compressed answer is decoded', async () => {
  const server = await serve(() => ({ headers: { 'content-encoding': 'gzip' }, body: gzipSync('a: 1') }))
  expect(String(await downloadFile(machine().start(), server.url))).toBe('a: 1')
})

test.each([
  ['download-failed', 'answered 404', 404],
  ['download-failed', 'redirects more than 10 times', redirect('/again')],
  ['unsupported', 'is not an HTTP or HTTPS address', redirect('file:///values.yaml')],
  ['limit', 'larger than the limit of 128 MiB', { headers: { 'content-length': LIMITS.downloadBytes + 1 } }],
])('%s: %s', async (code, reason, answer) => {
  const server = await serve(() => answer)
  expect(await gapOf(downloadFile(machine().start(), server.url))).toEqual({
    code,
    reason: expect.stringContaining(reason),
  })
})

test('a dead host is waited for once', async () => {
  const [server, runtime] = [await serve(() => 'back'), machine().start()]
  server.stop()
  const first = await gapOf(downloadFile(runtime, `${server.url}/a`))
  server.server.listen(new URL(server.url).port, '127.0.0.1')
  const second = await gapOf(downloadFile(runtime, `${server.url}/b`))
  expect([first.transient, second.transient, server.requests]).toEqual([true, true, []])
})

test('the environment can limit hosts', async () => {
  const [server, other] = [await serve(() => 'a'), await serve(() => 'b')]
  const runtime = machine({ DRIFTLINT_ALLOWED_HOSTS: `*.example.com, ${server.host}` }).start({
    allowedHosts: undefined,
  })
  expect(String(await downloadFile(runtime, server.url))).toBe('a')
  expect([await gapOf(downloadFile(runtime, other.url)), other.requests]).toEqual([
    {
      code: 'host-not-allowed',
      reason: `${other.url}/ was not downloaded: ${other.host} is not among the allowed hosts`,
    },
    [],
  ])
})

test('a proxy carries the request', async () => {
  const proxy = await serve(() => 500)
  const tunnels = []
  proxy.server.on('connect', (request, socket) => {
    tunnels.push(request.url)
    socket.write('HTTP/1.1 200 OK\r\n\r\n')
    socket.once('data', () => socket.end('HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok'))
  })
  const runtime = machine({ http_proxy: proxy.host }).start({ allowedHosts: ['files.invalid'] })
  expect([String(await downloadFile(runtime, 'http://files.invalid/a')), tunnels]).toEqual(['ok', ['files.invalid:80']])
})
