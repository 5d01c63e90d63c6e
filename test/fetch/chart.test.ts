import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import { describe, expect, test } from 'vitest'
import { downloadChart } from '../../src/fetch/chart.js'
import { findTool } from '../../src/fetch/tools/find.js'
import { createRuntime } from '../../src/system/runtime.js'
import {
  basic,
  chartRepository,
  filesBelow,
  gapOf,
  machine,
  passMinutes,
  redirect,
  serve,
} from '../support/downloads.js'
import { write } from '../support/repository.js'

const CHARTS = { vault: ['0.30.0', '0.31.0', '1.0.0-rc.1'], redis: ['20.1.0'] }
const vault = (repository, version = '0.31.0') => ({ repository, name: 'vault', version })
const versionIn = ({ snapshot }) => /version: (.*)/.exec(snapshot.text('Chart.yaml'))[1]

describe('the cache', () => {
  test('a run fetches the index and each chart once, and says so', async () => {
    const [server, { start, announced }] = [await serve(chartRepository(CHARTS)), machine()]
    const runtime = start()
    const wanted = [
      vault(server.url),
      vault(`${server.url}/`, '0.x'),
      vault(server.url, ''),
      vault(server.url, '0.30.0'),
    ]
    const charts = await Promise.all(wanted.map((chart) => downloadChart(runtime, chart)))
    expect(charts.map(versionIn)).toEqual(['0.31.0', '0.31.0', '0.31.0', '0.30.0'])
    expect(charts.map(({ version }) => version)).toEqual(charts.map(versionIn))
    expect(server.paths().sort()).toEqual(['/index.yaml', '/vault_0.30.0.tgz', '/vault_0.31.0.tgz'])
    expect(announced.sort()).toEqual(
      ['0.30.0', '0.31.0'].map((v) => `Downloading chart vault ${v} from ${server.host}`),
    )
  })

  test('an exact version is never asked for again, and a range after ten minutes', async () => {
    const charts = { vault: ['0.31.0'] }
    const [server, { start }] = [await serve(chartRepository(charts)), machine()]
    const get = async (version, options) => versionIn(await downloadChart(start(options), vault(server.url, version)))
    await get('0.x')
    charts.vault.push('0.32.0')
    expect(await get('0.x')).toBe('0.31.0')
    passMinutes(11)
    expect([await get('0.31.0'), await get('0.x', { offline: true })]).toEqual(['0.31.0', '0.31.0'])
    expect(server.requests).toHaveLength(2)
    expect(await get('0.x')).toBe('0.32.0')
  })

  test('a range falls back on its last answer while the server is down', async () => {
    const [server, { start, announced }] = [await serve(chartRepository(CHARTS)), machine()]
    await downloadChart(start(), vault(server.url, '0.x'))
    server.stop()
    passMinutes(11)
    expect(versionIn(await downloadChart(start(), vault(server.url, '0.x')))).toBe('0.31.0')
    expect(announced.at(-1)).toBe(`Using the cached chart vault 0.x: ${server.host} cannot be reached (ECONNREFUSED)`)
  })

  test('offline makes no call', async () => {
    const server = await serve(chartRepository(CHARTS))
    const gap = await gapOf(downloadChart(machine().start({ offline: true }), vault(server.url)))
    expect([gap, server.requests]).toEqual([{ code: 'offline', reason: 'chart vault 0.31.0 is not cached' }, []])
  })

  test.each([
    ['emptied', () => ''],
    ['cut short', (bytes) => bytes.subarray(0, -3)],
    ['other JSON', () => '{"value":{"version":"9"}}'],
    ['changed in place', (bytes) => bytes.toString('latin1').replace('name: vault', 'name: fault')],
  ])('an entry that is %s is downloaded again', async (_, damage) => {
    const [server, { start, cache }] = [await serve(chartRepository(CHARTS)), machine()]
    const before = (await downloadChart(start(), vault(server.url))).snapshot.text('Chart.yaml')
    for (const file of filesBelow(cache)) fs.writeFileSync(file, damage(fs.readFileSync(file)), 'latin1')
    expect((await downloadChart(start(), vault(server.url))).snapshot.text('Chart.yaml')).toBe(before)
    expect(server.requests).toHaveLength(4)
  })

  test('an entry that goes while it is in use is a passing gap', async () => {
    const [server, { start, cache }] = [await serve(chartRepository(CHARTS)), machine()]
    const { snapshot } = await downloadChart(start(), vault(server.url))
    fs.rmSync(cache, { recursive: true })
    expect(() => snapshot.read('Chart.yaml')).toThrow('the cached copy of Chart.yaml was removed or damaged; run again')
  })

  test('concurrent runs share one entry', async () => {
    const [server, { start, cache }] = [await serve(chartRepository(CHARTS)), machine()]
    const charts = await Promise.all([1, 2, 3].map(() => downloadChart(start(), vault(server.url))))
    expect(charts.map(versionIn)).toEqual(['0.31.0', '0.31.0', '0.31.0'])
    expect(
      filesBelow(cache)
        .map((file) => file.split('.').at(-1))
        .sort(),
    ).toEqual(['pack', 'version'])
  })

  test('a cache that cannot be written costs nothing but time', async () => {
    const [server, { start, cache }] = [await serve(chartRepository(CHARTS)), machine()]
    fs.writeFileSync(cache, 'a file in the way')
    expect(versionIn(await downloadChart(start(), vault(server.url)))).toBe('0.31.0')
  })
})

describe('faults', () => {
  test('a passing one is retried', async () => {
    const statuses = [503, 429]
    const server = await serve((request) => statuses.shift() ?? chartRepository(CHARTS)(request))
    expect(versionIn(await downloadChart(machine().start(), vault(server.url)))).toBe('0.31.0')
  })

  test('a host that keeps failing is left alone', async () => {
    const [server, runtime] = [await serve(() => 502), machine().start()]
    const many = Array.from({ length: 200 }, (_, index) => downloadChart(runtime, vault(`${server.url}/${index}`)))
    const gaps = await Promise.all(many.map(gapOf))
    expect(gaps.filter(({ code, transient }) => code === 'download-failed' && transient)).toHaveLength(200)
    expect(server.requests.length).toBeLessThanOrEqual(18)
  })

  test.each([
    [{ name: 'valut' }, 'chart valut 0.31.0 was not downloaded: URL/ has no such chart; did you mean vault?'],
    [{ version: '7.x' }, 'chart vault 7.x was not downloaded: URL/ has no such version'],
    [{ repository: '@acme' }, 'the Helm repository @acme is unknown; add it with "helm repo add"'],
    [{ repository: 'https://{{ host }}' }, 'https://{{ host }} is not a valid URL'],
    [{ repository: 'file:///charts' }, 'file:///charts is neither an HTTP nor an OCI chart repository'],
  ])('%j names its cause', async (change, reason) => {
    const server = await serve(chartRepository(CHARTS))
    const gap = await gapOf(downloadChart(machine().start(), { ...vault(server.url), ...change }))
    expect([gap.reason, gap.transient]).toEqual([reason.replace('URL/', `${server.url}/`), undefined])
  })

  test.each(['<html>Sign in</html>', 'entries: [', ''])('%j is no index', async (body) => {
    const server = await serve(() => body)
    const { reason } = await gapOf(downloadChart(machine().start(), vault(server.url)))
    expect(reason).toContain('index.yaml is not the index of a chart repository')
  })
})

describe('credentials', () => {
  const guarded = (answer) =>
    serve((request) => (request.headers.authorization === basic('ci', 'h@nter2') ? answer(request) : 401))
  const login = (home, url) =>
    write(home, {
      '.config/helm/repositories.yaml': { repositories: [{ name: 'acme', url, username: 'ci', password: 'h@nter2' }] },
    })

  test("Helm's are used, by address and by alias", async () => {
    const server = await guarded(chartRepository(CHARTS))
    for (const repository of [`${server.url}/stable`, '@acme', 'alias:acme']) {
      const { start, home } = machine()
      login(home, `${server.url}/stable/`)
      expect(versionIn(await downloadChart(start(), vault(repository)))).toBe('0.31.0')
    }
  })

  test("a private authority is trusted only by Helm's caFile", async () => {
    const { start, home } = machine()
    write(home, {
      'tls/Chart.yaml': { apiVersion: 'v2', name: 'tls', version: '1.0.0' },
      'tls/templates/pair.yaml': '{{ genSelfSignedCert "charts" (list "127.0.0.1") nil 1 | toJson }}',
    })
    const helm = await findTool(createRuntime(), 'helm')
    const pair = JSON.parse(/{.*}/.exec(execFileSync(helm.path, ['template', `${home}/tls`]))[0])
    const server = await serve(chartRepository(CHARTS), { cert: pair.Cert, key: pair.Key })
    expect((await gapOf(downloadChart(start(), vault(server.url)))).reason).toContain('SELF_SIGNED_CERT')
    write(home, { 'authorities/ca.pem': pair.Cert })
    for (const named of [{ SSL_CERT_FILE: `${home}/authorities/ca.pem` }, { SSL_CERT_DIR: `${home}/authorities` }])
      expect((await downloadChart(machine(named).start(), vault(server.url))).snapshot.isFile('Chart.yaml')).toBe(true)
    write(home, {
      'ca.pem': pair.Cert,
      '.config/helm/repositories.yaml': { repositories: [{ url: server.url, caFile: `${home}/ca.pem` }] },
    })
    expect(versionIn(await downloadChart(start(), vault(server.url)))).toBe('0.31.0')
  })

  test('without them the gap says what to do', async () => {
    const server = await guarded(chartRepository(CHARTS))
    expect(await gapOf(downloadChart(machine().start(), vault(`http://ci:wrong@${server.host}`)))).toEqual({
      code: 'access-denied',
      reason: `chart vault 0.31.0 was not downloaded: ${server.url}/index.yaml answered 401; give Helm its credentials with "helm repo add"`,
    })
  })

  test('those in an address are neither shown nor stored', async () => {
    const [server, { start, cache, announced }] = [await guarded(chartRepository(CHARTS)), machine()]
    await downloadChart(start(), vault(`http://ci:h%40nter2@${server.host}`))
    const stored = filesBelow(cache).map((file) => file + fs.readFileSync(file, 'utf8'))
    expect([...announced, ...stored].join()).not.toContain('nter2')
    expect(versionIn(await downloadChart(start({ offline: true }), vault(server.url)))).toBe('0.31.0')
  })

  describe.each([
    [
      'a redirect',
      (to) => (request) =>
        request.url.endsWith('.tgz') ? redirect(to + request.url) : chartRepository(CHARTS)(request),
    ],
    ['an address in the index', (to) => chartRepository(CHARTS, { base: `${to}/` })],
  ])('%s to a second server', (_, pointingAt) => {
    async function setUp() {
      const storage = await serve(chartRepository(CHARTS))
      const [server, { start, home }] = [await guarded(pointingAt(storage.url)), machine()]
      login(home, server.url)
      return { storage, server, start }
    }

    test('is followed without them', async () => {
      const { storage, server, start } = await setUp()
      expect(versionIn(await downloadChart(start(), vault(server.url)))).toBe('0.31.0')
      expect(storage.requests).toEqual([{ path: '/vault_0.31.0.tgz', authorization: undefined }])
    })

    test('is refused unless that host is allowed', async () => {
      const { storage, server, start } = await setUp()
      const gap = await gapOf(downloadChart(start({ allowedHosts: [server.host] }), vault(server.url)))
      expect([gap.code, storage.requests]).toEqual(['host-not-allowed', []])
    })
  })
})
