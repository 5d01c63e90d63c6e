import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { downloadRepository } from '../../src/fetch/git.js'
import { basic, filesBelow, gapOf, gitRemote, machine, passMinutes, redirect, serve } from '../support/downloads.js'
import { commit, createRepository, git, write } from '../support/repository.js'

async function remote(wrap = (answer) => answer) {
  const root = createRepository({ 'at.txt': 'first' })
  const first = git(root, 'rev-parse', 'HEAD')
  for (const tag of ['v1.0.0', 'v1.1.0', 'v2.0.0']) {
    commit(root, { 'at.txt': tag })
    git(root, 'tag', '-am', tag, tag)
  }
  git(root, 'branch', 'release/1', 'v1.0.0')
  commit(root, { 'at.txt': 'main' })
  const server = await serve(wrap(gitRemote(root)))
  return { root, first, server, url: `${server.url}/repo.git` }
}

const at = async (runtime, url, revision) => (await downloadRepository(runtime, url, revision)).text('at.txt')
const guarded = (answer) => (request) =>
  request.headers.authorization === basic('ci', 'hunter2')
    ? answer(request)
    : { status: 401, headers: { 'www-authenticate': 'Basic realm="git"' } }

test('resolves branches, tags, ranges and commits', async () => {
  const [{ url, first }, runtime] = [await remote(), machine().start()]
  const expected = {
    '': 'main',
    HEAD: 'main',
    'release/1': 'v1.0.0',
    'refs/heads/main': 'main',
    'v2.0.0': 'v2.0.0',
    '1.*': 'v1.1.0',
    [first]: 'first',
    [first.slice(0, 8)]: 'first',
  }
  const found = await Promise.all(
    Object.keys(expected).map(async (revision) => [revision, await at(runtime, url, revision)]),
  )
  expect(Object.fromEntries(found)).toEqual(expected)
})

test.each(['gone', '--upload-pack=true', 'abcdef1', 'a'.repeat(40)])('%s is no revision', async (revision) => {
  const { url, server } = await remote()
  expect(await gapOf(downloadRepository(machine().start(), url, revision))).toEqual({
    code: 'download-failed',
    reason: `repository ${server.host}/repo at ${revision} was not downloaded: it has no such branch, tag or commit`,
  })
})

test('a branch is looked up again after ten minutes, and a commit never', async () => {
  const [{ root, first, url, server }, { start }] = [await remote(), machine()]
  await Promise.all([at(start(), url, 'main'), at(start(), url, first)])
  commit(root, { 'at.txt': 'moved' })
  server.requests.length = 0
  expect(await at(start(), url, 'main')).toBe('main')
  passMinutes(11)
  expect([await at(start(), url, first), await at(start({ offline: true }), url, 'main')]).toEqual(['first', 'main'])
  expect(server.requests).toEqual([])
  expect(await at(start(), url, 'main')).toBe('moved')
})

test('takes files as committed, keeps links inside, and names submodules', async () => {
  const { root, url, first } = await remote()
  fs.symlinkSync('at.txt', path.join(root, 'inside'))
  fs.symlinkSync('../outside', path.join(root, 'outside'))
  commit(root, { '.gitattributes': '* export-ignore', 'café\tmenu': '' })
  git(root, 'update-index', '--add', '--cacheinfo', `160000,${first},vendor`)
  git(root, 'commit', '-qm', 'submodule')
  const snapshot = await downloadRepository(machine().start(), url, 'main')
  expect(snapshot.files).toEqual(['.gitattributes', 'at.txt', 'café\tmenu', 'inside', 'outside'])
  expect([snapshot.text('inside'), snapshot.resolve('outside'), snapshot.submodules]).toEqual([
    'main',
    undefined,
    ['vendor'],
  ])
})

test("a commit hook's variables do not lead git to the user's repository", async () => {
  const [{ url }, own] = [await remote(), path.join(createRepository({ a: 'a' }), '.git')]
  const before = filesBelow(own)
  const variables = { GIT_DIR: own, GIT_OBJECT_DIRECTORY: `${own}/objects`, GIT_WORK_TREE: path.dirname(own) }
  expect([await at(machine(variables).start(), url, 'main'), filesBelow(own)]).toEqual(['main', before])
})

test("uses the user's credential helper, and never prompts", async () => {
  const [{ url, server }, { start, home }] = [await remote(guarded), machine()]
  expect((await gapOf(at(start(), url, 'main'))).code).toBe('access-denied')
  write(home, {
    '.gitconfig': '[credential]\nhelper = store\n',
    '.git-credentials': `http://ci:hunter2@${server.host}\n`,
  })
  expect(await at(start(), url, 'main')).toBe('main')
})

test('a password in the address is not shown, cached or saved', async () => {
  const [{ server }, { start, home, announced }] = [await remote(guarded), machine()]
  write(home, { '.gitconfig': '[credential]\nhelper = store\n' })
  expect(await at(start(), `http://ci:hunter2@${server.host}/repo.git`, 'main')).toBe('main')
  const { reason } = await gapOf(at(start(), `http://ci:hunter2@${server.host}/other.git`, 'main'))
  const stored = filesBelow(home).map((file) => file + fs.readFileSync(file, 'utf8'))
  expect([reason, ...announced, ...stored].join()).not.toContain('hunter2')
})

test('retries a passing fault, and marks a dead host as one', async () => {
  const statuses = [503]
  const { url, server } = await remote((answer) => (request) => statuses.shift() ?? answer(request))
  expect(await at(machine().start(), url, 'main')).toBe('main')
  server.stop()
  expect(await gapOf(at(machine().start(), url, 'main'))).toMatchObject({ code: 'download-failed', transient: true })
})

test('follows a redirect only while hosts are not limited', async () => {
  const { server } = await remote()
  const moved = await serve(({ url }) => redirect(server.url + url))
  const from = (allowedHosts) => at(machine().start({ allowedHosts }), `${moved.url}/repo.git`, 'main')
  expect([(await gapOf(from([moved.host]))).code, server.requests]).toEqual(['host-not-allowed', []])
  expect(await from(undefined)).toBe('main')
})

test('the host that counts is the one after insteadOf', async () => {
  const [{ server }, named, { start, home }] = [await remote(), await serve(() => 404), machine()]
  write(home, { '.gitconfig': `[url "${server.url}/"]\ninsteadOf = ${named.url}/\n` })
  const from = (host) => at(start({ allowedHosts: [host] }), `${named.url}/repo.git`, 'main')
  expect([(await gapOf(from(named.host))).code, server.requests]).toEqual(['host-not-allowed', []])
  expect(await from(server.host)).toBe('main')
})
