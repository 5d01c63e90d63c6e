import { runRenderer } from '../../../fetch/tools/run-renderer.js'
import { valueOf } from '../../../model/document.js'
import { isObject, valueAt } from '../../../model/json.js'
import { type Manifest, type SealedObject, seal, unwrapList } from '../../../model/manifest.js'
import type { VaryingCall } from '../../../model/source.js'
import { type Gap, GapError } from '../../../system/gap.js'
import type { RunResult } from '../../../system/process.js'
import type { Runtime } from '../../../system/runtime.js'
import { withScratch, writeFiles } from '../../../system/scratch.js'
import { decodeText } from '../../../system/text.js'
import { parseDocuments } from '../../../yaml/parse.js'
import { type Filter, filtered } from '../../context.js'
import type { Tree } from '../../helm/trace/tree.js'
import { type Layer, type Step, filesOf, stepsOf } from '../layer.js'
import type { Adopt } from './adopt.js'
import { causeOf } from './failure.js'

export interface BuildJob {
  root: Layer
  files: Tree
  kustomize: { path: string; version: string }
  args: string[]
  adopt: Adopt
  filter?: Filter
}

export interface Built {
  manifests: Manifest[]
  calls: VaryingCall[]
  gaps: Gap[]
  /** As `causeOf` gives it. */
  error?: string
}

export async function runKustomize({ root, kustomize, args, filter }: BuildJob, scratch: string): Promise<RunResult> {
  refuseAliasBombs(root)
  const result = await runRenderer(kustomize.path, ['build', root.scratchName, ...args], { scratch })
  if (/installed\?\): signal: /.test(result.stderr))
    throw new GapError('interrupted', 'helm was killed by a signal', true)
  return result.code === 0 ? filtered(result, filter) : { ...result, stderr: causeOf(result.stderr, scratch, root) }
}

/** One `kustomize build` of a tree without charts, or none if the cache has seen these inputs. */
export async function build(runtime: Runtime, job: BuildJob): Promise<Built> {
  const files = [...job.files]
  const key = [job.kustomize.version, job.args, job.filter?.key, files.map(([name, { id }]) => [name, id])]
  const { objects, error } = await runtime.cache.remember('kustomize', key, async () => {
    const { code, stdout, stderr } = await runtime.renderSlot(() =>
      withScratch((scratch) => {
        writeFiles(
          scratch,
          files.map(([name, file]) => [name, file.read()]),
        )
        return runKustomize(job, scratch)
      }),
    )
    return code === 0
      ? { objects: objectsIn(decodeText(stdout)) }
      : { objects: [], error: stderr || `exit code ${code}` }
  })
  return { manifests: objects.map((object) => job.adopt(object)), calls: [], gaps: [], error }
}

function objectsIn(output: string): SealedObject[] {
  return parseDocuments(output).flatMap(({ value, error }) => {
    if (error)
      throw new GapError(
        error.overLimit ? 'limit' : 'internal',
        `the output of kustomize was not read: ${error.message}`,
      )
    return isObject(value) ? unwrapList(value).map(({ data }) => seal(data)) : []
  })
}

const ANCHOR = /(?:^|[\s[{,])&[\w-]/

/** Kustomize expands aliases with no limit of its own, and would take half a minute to run out of memory. */
function refuseAliasBombs(root: Layer): void {
  for (const [name, text] of stepsOf(root).flatMap(yamlOf)) {
    if (!text.includes('*') || !ANCHOR.test(text)) continue
    const error = parseDocuments(text).find((document) => document.error?.overLimit)?.error
    if (error) throw new GapError('limit', `${name} was not read: ${error.message}`)
  }
}

function yamlOf(step: Step): [name: string, text: string][] {
  // A generator's files are data.
  if (step.type === 'directive' && /generator$/i.test(step.role)) return []
  const entry = step.type === 'directive' ? valueOf(step.place) : undefined
  const inline = [entry, valueAt(entry, 'patch')].filter((text) => typeof text === 'string')
  return [
    ...filesOf(step).map(({ checkout, path }): [string, string] => [path, checkout.snapshot.text(path)]),
    ...inline.map((text): [string, string] => ['an inline patch', text]),
  ]
}
