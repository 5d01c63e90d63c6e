import type { Document, Place } from '../../../model/document.js'
import { type JsonObject, type Path, valueAt } from '../../../model/json.js'
import type { Manifest, SealedObject } from '../../../model/manifest.js'
import { startsWith } from '../../../model/path.js'
import type { ChartUse, RenderFailure } from '../../../model/source.js'
import { oncePer } from '../../../system/collections.js'
import { digest } from '../../../system/digest.js'
import type { Gap } from '../../../system/gap.js'
import type { RunResult } from '../../../system/process.js'
import { decodeText } from '../../../system/text.js'

export type Origin =
  /** A file of the repository or, with `foreign`, of something that a line of the repository pulls in. */
  | { file: string; foreign?: { name: string; place: Place } }
  /** Text that a field holds, such as inline values. */
  | { place: Place }

/** A file of the scratch folder that a renderer works on. */
export interface TreeFile {
  /** Changes whenever the content does. */
  id: string
  read(): Buffer
  /** How Helm may come to execute it: as a template, or through `tpl` as values or as text from `.Files`. */
  role?: 'template' | 'values' | 'text'
  origin?: Origin
}

export type Tree = ReadonlyMap<string, TreeFile>

/** A chart or subchart under one of its names. */
interface Scope {
  /** As in `# Source:` comments and Helm's errors: `shop/charts/cache`. */
  name: string
  folder: string
  /** Where its values lie within those of the top chart. */
  prefix: Path
}

export interface Layer {
  document: Document
  /** Where it applies within the values of the top chart. */
  prefix: Path
  /** A parameter, which no values file can outrank. */
  isParameter?: boolean
}

/** A top chart with its subcharts, laid out for a scratch folder. */
export interface Assembly {
  folder: string
  files: Map<string, TreeFile>
  scopes: Scope[]
  /** The charts' defaults and then the deployment's own values, lowest precedence first. */
  layers: Layer[]
  valuesHome?: Place
  /** Enabled dependencies that could not be had. */
  missing: { key: string; importsValues: boolean }[]
  charts: ChartUse[]
  inputs: string[]
  gaps: Gap[]
  failures: RenderFailure[]
}

/** Files that hold charts, and a way to render them: `helm template`, or `kustomize build` over `helmCharts`. */
export interface TreeJob {
  /** All that the output depends on beside the files. */
  key: unknown
  files: Tree
  charts: Assembly[]
  run(scratch: string): Promise<RunResult>
  /** The files to replace so that a chart gets these values above all others. */
  withValues(chart: Assembly, values: JsonObject): [string, string][]
  adopt?(object: SealedObject, traceInChart: Document['trace']): Manifest
}

export function writtenFile(text: string): TreeFile {
  return { id: digest(text), read: () => Buffer.from(text) }
}

export function textOf(file: TreeFile | undefined): string {
  return file ? decodeText(file.read()) : ''
}

export function jobKey({ key, files }: TreeJob): string {
  return digest(
    key,
    [...files].map(([path, { id, role }]) => [path, id, role]),
  )
}

/** Equal for the trees of one chart, whatever their values. */
export const templatesKey = oncePer((files: Tree) =>
  digest([...files].flatMap(([path, { id, role }]) => (role === 'template' ? [path, id] : []))),
)

export interface Template {
  chart: Assembly
  scope: Scope
  /** In the tree. */
  file: string
}

/** The template that Helm calls `shop/charts/cache/templates/secret.yaml`. */
export function templateNamed(job: TreeJob, name: string | undefined): Template | undefined {
  return job.charts
    .flatMap((chart) => chart.scopes.map((scope) => ({ chart, scope })))
    .filter(({ scope }) => name?.startsWith(`${scope.name}/`))
    .map(({ chart, scope }) => ({ chart, scope, file: `${scope.folder}${name?.slice(scope.name.length) ?? ''}` }))
    .find(({ file }) => job.files.has(file))
}

/** The innermost chart that holds a file of the tree. */
export function templateAt(job: TreeJob, file: string): Template | undefined {
  return job.charts
    .flatMap((chart) => chart.scopes.map((scope) => ({ chart, scope, file })))
    .filter(({ scope }) => file.startsWith(`${scope.folder}/`))
    .sort((left, right) => right.scope.folder.length - left.scope.folder.length)[0]
}

/** The field that has the last word on a value of the top chart. */
export function settingOf(layers: readonly Layer[], path: Path) {
  for (const { document, prefix, isParameter } of layers.toReversed()) {
    const value = startsWith(path, prefix) ? valueAt(document.data, ...path.slice(prefix.length)) : undefined
    if (value !== undefined) return { place: { document, path: path.slice(prefix.length) }, value, isParameter }
  }
  return undefined
}

/** Where a path in a template's `.Values` lies in the values of the top chart. */
export function topPath({ prefix }: Scope, path: Path): Path {
  return path[0] === 'global' ? path : [...prefix, ...path]
}

export interface ErrorPlace extends Template {
  line?: number
  column?: number
}

/** The templates that an error of Helm names: the one being rendered first, then those that it included. */
export function placesIn(job: TreeJob, error: string): ErrorPlace[] {
  return [...error.matchAll(/([^\s("]+\/(?:templates|crds)\/[^:"\n]+):(\d+)?(?::(\d+))?/g)].flatMap(
    ([, name, line, column]) => {
      const template = templateNamed(job, name)
      return template ? [{ ...template, line: Number(line) || undefined, column: Number(column) || undefined }] : []
    },
  )
}

/** The template's text is at fault, whatever the values are. */
export function isSyntaxError(error: string): boolean {
  return /\bparse error (?:at|in) /.test(error)
}
