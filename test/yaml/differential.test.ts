import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseManifestStream } from '../../src/yaml/manifest-stream.js'
import { readByGo, spelledMap } from './spellings.js'

const seed = Number(process.env.SEED ?? 1)
const numRuns = Number(process.env.RUNS ?? 600)

test('a document that Go reads is read alike', () => {
  const texts = fc.sample(spelledMap, { seed, numRuns }).sort((left, right) => left.length - right.length)
  const sound = readByGo(texts).flatMap((go, index) => ('Error' in go ? [] : [{ text: texts[index], go }]))
  expect(sound.length).toBeGreaterThan(numRuns / 3)
  const readings = sound.map((each) => ({ ...each, ours: parseManifestStream(each.text)[0] }))
  expect(readings.filter(({ go, ours }) => !isDeepStrictEqual(ours.value, go)).slice(0, 3)).toEqual([])
})

test('a tab that Go refuses is refused, on its line', () => {
  const texts = ['a: b\n\t\nc: d\n', 'a: {}\n \t# note\n', 'a:\n-\tb\n', 'a:\n- \tb\n', 'a: "b"\n\t\n']
  const lines = readByGo(texts).map((go) => Number(/line (\d+)/.exec(go.Error)[1]))
  expect(texts.map((text) => parseManifestStream(text)[0].error?.line)).toEqual(lines)
})
