import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { pruneCache } from '../../src/system/cache-files.js'
import { LIMITS } from '../../src/system/limits.js'
import { filesBelow, machine, passMinutes } from '../support/downloads.js'

const remember = (runtime, key, value) => runtime.cache.remember('render', key, async () => value)

test('a result outlasts the run, and a rejection does not', async () => {
  const { start } = machine()
  await expect(start().cache.remember('render', 'a', () => Promise.reject(new Error('killed')))).rejects.toThrow()
  expect([await remember(start(), 'a', 1), await remember(start(), 'a', 2), await remember(start(), 'b', 3)]).toEqual([
    1, 1, 3,
  ])
})

test('entries are private', async () => {
  const { start, cache } = machine()
  await remember(start(), 'a', 1)
  const modes = [cache, `${cache}/results`, ...filesBelow(cache)].map((file) => fs.statSync(file).mode & 0o777)
  expect(modes).toEqual([0o700, 0o700, 0o600])
})

test('an entry does not show its result', async () => {
  const { start, cache } = machine()
  await remember(start(), 'a', 'hunter2')
  expect(filesBelow(cache).map((file) => fs.readFileSync(file).includes('hunter2'))).toEqual([false])
})

test.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, -2)],
  ['other JSON', () => '{"value":"wrong"}'],
  ['edited', (bytes) => bytes.map((byte, index) => (index === bytes.length >> 1 ? byte ^ 1 : byte))],
  ["another key's", (_, other) => other],
])('an entry that is %s is computed again', async (_, damage) => {
  const { start, cache } = machine()
  for (const key of ['a', 'b']) await remember(start(), key, 'old')
  const files = filesBelow(cache)
  const contents = files.map((file) => fs.readFileSync(file))
  files.forEach((file, index) => fs.writeFileSync(file, damage(contents[index], contents[1 - index])))
  expect([await remember(start(), 'a', 'new'), await remember(start(), 'a', 'newer')]).toEqual(['new', 'new'])
})

test('a full disk leaves no partial entry', async () => {
  const { start, cache } = machine()
  const full = vi.spyOn(fs, 'writeFileSync').mockImplementation(() => {
    throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' })
  })
  onTestFinished(() => full.mockRestore())
  expect([await remember(start(), 'a', 1), start().cache.keep('b', ['b']), filesBelow(cache)]).toEqual([
    1,
    undefined,
    [],
  ])
})

describe('pruning', () => {
  const ID = 'a'.repeat(32)

  /** A sparse file, last used some hours ago. */
  function entry(cache, name, share, hours) {
    const file = path.join(cache, name)
    const time = new Date(Date.now() - hours * 3_600_000)
    fs.mkdirSync(path.dirname(file), { recursive: true })
    fs.writeFileSync(file, '')
    fs.truncateSync(file, Math.floor(LIMITS.cacheBytes * share))
    fs.utimesSync(file, time, time)
    return file
  }

  async function runThatAdds(start) {
    const runtime = start()
    await remember(runtime, Math.random(), 1)
    pruneCache(runtime)
  }

  test("removes the least recently used and a killed run's leavings, and nothing of the user's", async () => {
    const { start, cache } = machine()
    const files = [
      entry(cache, `downloads/${ID}.pack`, 0.6, 2),
      entry(cache, `tools/helm-${ID.slice(16)}/helm`, 0.6, 3),
      entry(cache, `results/render-${ID}.1.driftlint`, 0, 0),
      entry(cache, `results/render-${ID}.2.driftlint`, 0, 2),
      entry(cache, 'downloads/holiday.mp4', 1, 9),
    ]
    await runThatAdds(start)
    expect(files.map(fs.existsSync)).toEqual([true, false, true, false, true])
  })

  test('reading an entry keeps it', async () => {
    const { start, cache } = machine()
    await remember(start(), 'a', 'kept')
    fs.utimesSync(filesBelow(cache)[0], 0, 0)
    entry(cache, `downloads/${ID}.pack`, 1, 2)
    await remember(start(), 'a', 'lost')
    await runThatAdds(start)
    expect(await remember(start(), 'a', 'lost')).toBe('kept')
  })

  test('looks once an hour, and only after the cache has grown', async () => {
    const { start, cache } = machine()
    await runThatAdds(start)
    const file = entry(cache, `downloads/${ID}.pack`, 1, 2)
    await runThatAdds(start)
    passMinutes(61)
    pruneCache(start())
    expect(fs.existsSync(file)).toBe(true)
    await runThatAdds(start)
    expect(fs.existsSync(file)).toBe(false)
  })
})
