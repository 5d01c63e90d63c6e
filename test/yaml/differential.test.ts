import { execFileSync } from 'node:child_process'
import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseManifestStream } from '../../src/yaml/manifest-stream.js'
import { folderWith } from '../support/sources.js'
import { spelledMap } from './spellings.js'

const seed = Number(process.env.SEED ?? 1)
const numRuns = Number(process.env.RUNS ?? 600)

/** Helm's `fromYaml` is sigs.k8s.io/yaml, with which Argo CD and kubectl read each document. */
function readByGo(texts) {
  const chart = folderWith({
    'Chart.yaml': 'apiVersion: v2\nname: reader\nversion: 1.0.0\n',
    'texts.json': JSON.stringify(texts),
    'templates/read.yaml':
      '{{ range .Files.Get "texts.json" | fromJsonArray }}# read {{ fromYaml . | toJson }}\n{{ end }}kind: Done\n',
  })
  const output = execFileSync('helm', ['template', chart], { encoding: 'utf8', maxBuffer: 1 << 28 })
  return [...output.matchAll(/^# read (.*)$/gm)].map(([, json]) => JSON.parse(json))
}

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
