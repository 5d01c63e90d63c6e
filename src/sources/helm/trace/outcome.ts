import { type Json, type Path, isObject, stringAt } from '../../../model/json.js'
import { type SealedObject, seal } from '../../../model/manifest.js'
import { groupBy, memoized, once, unique } from '../../../system/collections.js'
import type { Gap } from '../../../system/gap.js'
import type { Runtime } from '../../../system/runtime.js'
import { maskError } from '../../mask-error.js'
import { stableName } from './compare.js'
import { type StoredCall, explainCalls } from './explain.js'
import { includeGraph, reachableFrom } from './includes.js'
import { referencesIn } from './references.js'
import { type Emitted, inSession } from './session.js'
import { type Tree, type TreeJob, jobKey, settingOf, templateNamed, templatesKey, textOf, topPath } from './tree.js'
import { type Variation, findVariation } from './vary.js'

/** All that the renders of a tree showed, fit for the cache. */
export interface Outcome {
  objects: StoredObject[]
  calls: StoredCall[]
  untraced: { object: number; paths: Path[] }[]
  isPinned: boolean
  gaps: Gap[]
  error?: string
}

interface StoredObject extends Omit<Emitted, 'data'> {
  sealed: SealedObject
  stableName?: string
  provisional?: string
}

function outcomeOf(job: TreeJob, variation: Variation): Outcome {
  const { executed, untraced, isPinned, gaps, error } = variation
  const differences = groupBy(
    executed.flatMap((call) => call.differences),
    ({ object }) => object,
  )
  // An object that only some renders hold is listed too, or nothing could be said about it.
  const objects = unique([...variation.objects, ...differences.keys()])
  const indexes = new Map(objects.map((object, index) => [object, index]))
  const indexOf = (object: Emitted) => indexes.get(object) ?? 0
  const needs = new Map<string | undefined, string | undefined>()
  return {
    objects: objects.map((object) => {
      const { data, ...rest } = object
      const others = differences.get(object)?.flatMap(({ otherName }) => otherName ?? []) ?? []
      const name = stringAt(data, 'metadata', 'name') ?? ''
      const isRenamed = others.some((other) => other !== name)
      return {
        ...rest,
        sealed: seal(data),
        provisional: memoized(needs, rest.source, () => dependencyNeeded(job, rest.source)),
        ...(isRenamed && { stableName: stableName(name, others) }),
      }
    }),
    calls: explainCalls(job, executed, indexOf),
    untraced: untraced.map(({ object, paths }) => ({ object: indexOf(object), paths })),
    isPinned,
    gaps,
    ...(error !== undefined && { error: maskHelmError(job, error) }),
  }
}

// By content, since one chart is often rendered for many environments.
const readings = new Map<string, { paths: Path[]; readsSubcharts: boolean }>()

/** What a template reads, with all that it includes. */
function readingsOf(files: Tree, file: string) {
  return memoized(readings, `${templatesKey(files)} ${file}`, () => {
    const graph = includeGraph(files)
    const actions = [...reachableFrom(graph, [file])].flatMap((name) => graph.body(name))
    return {
      paths: actions.flatMap((located) => referencesIn(graph, located)).map(({ path }) => path),
      readsSubcharts: actions.some(({ action }) => action.tokens.some(({ text }) => text.includes('.Subcharts'))),
    }
  })
}

/** A dependency's default values become its parent's too, so they can change what reads them. */
function dependencyNeeded(job: TreeJob, source: string | undefined): string | undefined {
  if (job.charts.every(({ missing }) => missing.length === 0)) return undefined
  const template = templateNamed(job, source)
  if (!template) return undefined
  const { chart, scope, file } = template
  const { paths, readsSubcharts } = readingsOf(job.files, file)
  const unsettled = paths
    .map((path) => topPath(scope, path))
    .filter((path) => isObject(settingOf(chart.layers, path)?.value ?? {}))
  const needed = chart.missing.find(
    ({ key, importsValues }) => readsSubcharts || unsettled.some((path) => importsValues || path[0] === key),
  )
  return needed && `the default values of the dependency ${needed.key}, which could not be had, do not change it`
}

/** A tree with its outcome: what later questions about lines and switches start from. */
export interface Rendered {
  runtime: Runtime
  job: TreeJob
  key: string
  outcome: Outcome
}

export async function renderOnce(runtime: Runtime, job: TreeJob): Promise<Rendered> {
  const key = jobKey(job)
  const outcome = await runtime.cache.remember('helm', key, async () =>
    outcomeOf(job, await inSession(runtime, job, (render) => findVariation(job, render))),
  )
  return { runtime, job, key, outcome }
}

const SENSITIVE = /pass|secret|token|key|credential|auth|cert|private|dsn|url|uri/i

/**
 * A render that fails does not show which values were meant for a Secret. So every value is masked, unless the
 * templates, schemas or file names spell it too.
 */
function maskHelmError({ files, charts }: TreeJob, stderr: string): string {
  // Warnings come first.
  const error = stderr.slice(Math.max(stderr.search(/^Error: /m), 0))
  const values = charts.flatMap(({ layers }) => layers.flatMap(({ document }) => textsIn(document.data, false)))
  const fileTexts = [...files.values()].filter(({ role }) => role === 'text').map(textOf)
  const publicTexts = once(() => [
    ...charts.flatMap(({ scopes }) => scopes.map(({ name }) => name)),
    ...[...files].map(([path, file]) =>
      file.role === 'template' || /(?:schema\.json|Chart\.yaml)$/.test(path) ? `${path}\n${textOf(file)}` : path,
    ),
  ])
  const secrets = [...values, ...fileTexts.flatMap((text) => textsIn(text.trim(), false))]
  return maskError(error, secrets, (text) => publicTexts().some((known) => known.includes(text)))
}

/** A single short word is left out unless its key marks it, since Helm's own sentences are made of such words. */
function textsIn(value: Json, isSensitive: boolean): string[] {
  if (typeof value === 'string') return isSensitive || !/^[a-z]{1,9}$/i.test(value) ? [value] : []
  if (typeof value === 'number') return isSensitive ? [String(value)] : []
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, child]) => textsIn(child, isSensitive || SENSITIVE.test(key)))
}
