import fs from 'node:fs'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { inChartFolder } from '../../src/sources/helm/trace/chart-folder.js'
import { writtenFile } from '../../src/sources/helm/trace/tree.js'
import { createRuntime } from '../../src/system/runtime.js'

const texts = fc.dictionary(fc.constantFrom('a', 'b', 'values/0', 'values/1'), fc.constantFrom('', 'one', 'two'))
const turn = fc.record({ files: texts, changes: texts, fails: fc.constantFrom(false, false, false, true) })

const contentOf = (folder) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true })
      .filter((name) => fs.statSync(`${folder}/${name}`).isFile())
      .map((name) => [name, fs.readFileSync(`${folder}/${name}`, 'utf8')]),
  )

test('each render finds its own files and no others, whatever came before it or failed', async () => {
  const property = fc.asyncProperty(
    fc.array(turn, { maxLength: 12 }),
    fc.integer({ min: 1, max: 3 }),
    async (turns, jobs) => {
      const runtime = createRuntime({ jobs })
      const folders = new Set()
      const outcomes = await Promise.all(
        turns.map(({ files, changes, fails }) => {
          const tree = new Map(Object.entries(files).map(([name, text]) => [name, writtenFile(text)]))
          return inChartFolder(runtime, tree, async (folder) => {
            folders.add(folder.scratch)
            folder.layOut(tree, new Map(Object.entries(changes)))
            if (fails) throw new Error('failed')
            return contentOf(folder.scratch)
          }).catch(({ message }) => message)
        }),
      )
      expect(outcomes).toEqual(turns.map(({ files, changes, fails }) => (fails ? 'failed' : { ...files, ...changes })))
      expect([...folders].filter((folder) => fs.existsSync(folder))).toEqual([])
    },
  )
  await fc.assert(property, { seed: 20261231, numRuns: 60 })
})
