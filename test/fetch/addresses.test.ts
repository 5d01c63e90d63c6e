import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseGitAddress } from '../../src/fetch/git.js'
import { isAllowed, withoutCredentials } from '../../src/fetch/hosts.js'
import { proxyFor } from '../../src/fetch/http.js'

test.each([
  ['git@git.example.com:team/repo.git', 'git@git.example.com:team/repo.git', 'git.example.com'],
  ['ssh://git@git.example.com:2222/repo', 'ssh://git@git.example.com:2222/repo', 'git.example.com:2222'],
  ['git.example.com/team/repo', 'https://git.example.com/team/repo', 'git.example.com'],
  ['https://a.example\\@b.example/repo', 'https://a.example/@b.example/repo', 'a.example'],
])('git is given %s as %s', (address, remote, host) => {
  expect(parseGitAddress(address)).toMatchObject({ remote, url: { host } })
})

test.each([
  '--upload-pack=true',
  'ext::true',
  'file:///srv/repo',
  '/srv/repo',
  '../repo',
  'ssh://-oProxyCommand=true/repo',
  'ssh://a.example%2F@b.example/repo',
  'git@a.example:-flag',
  'a.example:repo@[b.example]:repo',
  '',
])('%j is no git address', (address) => {
  expect(() => parseGitAddress(address)).toThrow('is not the HTTP, SSH or git address of a repository')
})

test('any text is refused or names a host over a network transport', () => {
  const text = fc.string({ unit: fc.constantFrom('ssh://', 'https://', 'ext::', 'a.b', ...'-@:/[]% \n') })
  const outcome = (address) => {
    try {
      const { remote, url } = parseGitAddress(address)
      return /^\w/.test(remote) && /^(https|ssh):$/.test(url.protocol) && remote.includes(url.hostname)
    } catch (error) {
      return error.gap.code === 'unsupported'
    }
  }
  fc.assert(fc.property(text, outcome), { seed: 1, numRuns: 2000 })
})

test.each([
  ["cannot read 'https://ci:token@a.example/repo/': 404", "cannot read 'https://a.example/repo/': 404"],
  ['https://token@a.example/a@b?token=1', 'https://a.example/a@b'],
  ['https://ci:to/k@en@a.example/repo', 'https://a.example/repo'],
  ['oci://a.example:5000/chart@sha256:1', 'oci://a.example:5000/chart@sha256:1'],
])('%s is shown as %s', (text, shown) => {
  expect(withoutCredentials(text)).toBe(shown)
})

test.each([
  ['*.Example.com', 'https://charts.example.com', true],
  ['*.example.com', 'https://example.com', false],
  ['example.com', 'https://example.com.invalid', false],
  ['example.com', 'https://example.com@other.invalid', false],
  ['example.com', 'ssh://example.com:2222', true],
  ['example.com:443', 'https://example.com', true],
  ['example.com:443', 'http://example.com', false],
])('%s allows %s: %s', (pattern, url, allowed) => {
  expect(isAllowed({ allowedHosts: [pattern], env: {} }, new URL(url))).toBe(allowed)
})

test.each([
  ['https://a.example', 'http://proxy.example:3128'],
  ['https://notcorp.example', 'http://proxy.example:3128'],
  ['https://charts.corp.example', undefined],
  ['https://127.0.0.1', undefined],
  ['http://a.example', undefined],
])('the proxy for %s is %s', (url, proxy) => {
  expect(proxyFor({ HTTPS_PROXY: 'proxy.example:3128', no_proxy: 'b, .corp.example' }, new URL(url))).toBe(proxy)
})
