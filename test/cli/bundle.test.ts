import { spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { CLI, driftlint } from '../support/bundle.js'
import { scaledDeployment } from '../support/objects.js'
import { application, createRepository, temporaryFolder, write } from '../support/repository.js'

const dist = path.dirname(CLI)
const shop = () =>
  createRepository({
    'argocd/shop.yaml': application(),
    'shop/all.yaml': scaledDeployment(),
    '.driftlint.yaml': { version: 1 },
  })

/** What a program prints as JSON, with the bundled `lint` at hand. */
function hosted(cwd, body) {
  const program = `const load = () => require(${JSON.stringify(path.join(dist, 'index.js'))});
    (async () => { ${body} })().then((result) => console.log(JSON.stringify(result)))`
  const env = { ...process.env, DRIFTLINT_CACHE_DIR: temporaryFolder() }
  const { status, stdout, stderr } = spawnSync(process.execPath, ['-e', program], { cwd, env, encoding: 'utf8' })
  expect({ status, stderr }).toEqual({ status: 0, stderr: '' })
  return JSON.parse(stdout)
}

test('the library gives the JSON report, and leaves its host as it was', () => {
  const root = shop()
  const { before, after, report } = hosted(
    root,
    `const state = () => [process.eventNames().map((name) => [String(name), process.listenerCount(name)]), { ...process.env },
      process.exitCode, process.cwd(), Error.stackTraceLimit, Reflect.ownKeys(globalThis).map(String).filter((key) => /global/i.test(key) && !/driftlint|\\(dispatcher/.test(key))]
    const before = state()
    const report = await load().lint({ offline: true })
    require(${JSON.stringify(path.join(dist, 'vendor/undici.js'))})
    return { before, after: state(), report }`,
  )
  expect(after).toEqual(before)
  expect(report).toEqual(JSON.parse(driftlint(root, ['--format', 'json']).stdout))
})

test('the library rejects a mistake, with a stack that has real names', () => {
  const errors = hosted(
    shop(),
    `return Promise.all([{ ofline: true }, { fix: 'safe' }, { paths: 'shop' }, 'shop', { paths: ['missing'] }].map((options) =>
      load().lint(options).catch(({ stack }) => stack)))`,
  )
  expect(errors).toEqual(
    [
      /did you mean offline/,
      /no option fix/,
      /paths must be a list/,
      /one object/,
      /missing does not exist\n +at existingPath /,
    ].map((pattern) => expect.stringMatching(pattern)),
  )
})

test.for(['command', 'engine', 'yaml'])(
  'stored code of %s is used again, unless damaged or open to others',
  (bundle) => {
    const [root, cache] = [shop(), temporaryFolder()]
    const run = () => driftlint(root, [], { env: { DRIFTLINT_CACHE_DIR: cache } })
    const first = run()
    const name = fs.readdirSync(path.join(cache, 'code')).find((each) => each.startsWith(`${bundle}-`))
    const file = path.join(cache, 'code', name)
    const isReplaced = () => {
      const { ino } = fs.statSync(file)
      expect(run()).toEqual(first)
      return fs.statSync(file).ino !== ino
    }
    expect(isReplaced()).toBe(false)
    write(cache, { [`code/${name}`]: fs.readFileSync(file).fill(0, 1000, 50_000) })
    expect(isReplaced()).toBe(true)
    fs.chmodSync(file, 0o644)
    expect(isReplaced()).toBe(true)
  },
)
