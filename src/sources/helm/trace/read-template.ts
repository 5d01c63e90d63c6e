import { isDeepStrictEqual } from 'node:util'
import { isCollection, isScalar } from 'yaml'
import { type Json, type JsonObject, type Path, isEmpty, stringAt, valueAt } from '../../../model/json.js'
import { toPointer } from '../../../model/path.js'
import { uniqueBy } from '../../../system/collections.js'
import { type Spot, descend, descendIntoText, rootOf } from './descend.js'
import { includeGraph } from './includes.js'
import { FILLER, type Outline, outlinesOf } from './outline.js'
import { referencesIn } from './references.js'
import { type Template, type TreeJob, settingOf, topPath } from './tree.js'

/** Where a field is written, fit for the cache. */
export type Found =
  /** In a template. Without `missing` the line is only the nearest, and no place to edit. */
  | { file: string; start: number; missing?: Path; reads?: Path }
  /** In a values file of the tree. */
  | { file: string; path: Path }
  /** Wherever the top chart's values set this path; `missing` follows it. */
  | { setting: Path; missing: Path }

/** A path, cut where the rendered object ends. */
export interface Wanted {
  data: JsonObject
  present: Path
  missing: Path
}

export interface Reading {
  found: Found
  isCertain: boolean
}

/** Reads the template that made an object, with no render. */
export function readTemplate(job: TreeJob, template: Template, wanted: Wanted): Reading {
  const file = job.files.get(template.file)
  const outlines = file ? outlinesOf(file) : []
  const fitting = outlines.filter((outline) => fits(outline, wanted.data))
  const [outline] = fitting
  if (!outline) return { found: { file: template.file, start: 0 }, isCertain: false }
  const printedWhole = outlines.some(({ text, holes }) => holes.length > 0 && !/^kind:/m.test(text))
  const reading = readFrom(job, template, outline, rootOf(outline), wanted, 0)
  const isCertain = reading.isCertain && fitting.length === 1 && !printedWhole && outline.tree().errors.length === 0
  return { ...reading, isCertain }
}

/** Whether the kind and the name that a document spells out are the object's. */
function fits({ text }: Outline, data: JsonObject): boolean {
  const matches = (written: string | undefined, actual = '') =>
    (written ?? FILLER)
      .replace(/\s#.*|["'\r]/g, '')
      .trim()
      .split(/[\u00a4\s]+/)
      .every((part, _, parts) => (parts.length === 1 ? part === actual : actual.includes(part))) ||
    / {2}/.test(written ?? '')
  const kind = /^kind: *(.*)/m.exec(text)?.[1]
  const metadata = /^metadata: *\r?\n((?:[ \r\n].*\n?)*)/m.exec(text)?.[1] ?? ''
  const names = [...metadata.matchAll(/^ {2}name: *(.*)/gm)].map(([, name]) => name)
  const isNamed = names.length === 0 || names.some((name) => matches(name, stringAt(data, 'metadata', 'name')))
  return (
    kind !== undefined &&
    (matches(kind, stringAt(data, 'kind')) || text.includes(`kind: ${stringAt(data, 'kind') ?? ''}`)) &&
    isNamed
  )
}

/** Reads on from a spot that stands for the first `depth` steps of the path. */
export function readFrom(
  job: TreeJob,
  template: Template,
  outline: Outline,
  from: Spot,
  wanted: Wanted,
  depth: number,
): Reading {
  const { data, present, missing } = wanted
  const { spot, rest } = descend(outline, from, valueAt(data, ...present.slice(0, depth)), present.slice(depth))
  const value = valueAt(data, ...present)
  const read = valuesRead(job, template, outline, spot)
  const at = (start: number, extra = {}): Found => ({ file: template.file, start: outline.offset + start, ...extra })
  if (rest.length === 0 && missing.length === 0) {
    const reads = isCollection(spot.node) || read.length !== 1 ? undefined : read[0]
    return { found: at(spot.start, { missing, reads }), isCertain: true }
  }
  const isWritten = isCollection(spot.node) || (isScalar(spot.node) && typeof value === 'string') || value === null
  const setting = rest.length > 0 || !isWritten ? copiedFrom(template, read, rest, value) : undefined
  if (setting) return { found: { setting, missing }, isCertain: true }
  if (rest.length > 0) return { found: at(spot.start), isCertain: false }
  const inner = descendIntoText(outline, spot, missing)
  return { found: at(inner.start, { missing: inner.missing }), isCertain: isWritten || isEmpty(value ?? null) }
}

/** The values that the actions within a key or list item read. */
function valuesRead(job: TreeJob, { file, scope }: Template, outline: Outline, { start, limit }: Spot): Path[] {
  const printing = outline.actions.filter(
    (action) =>
      action.start > outline.offset + start &&
      action.start < outline.offset + limit &&
      !/^(?:if|else|with|range)$/.test(action.tokens[0]?.text ?? ''),
  )
  const paths = printing.flatMap((action) => referencesIn(includeGraph(job.files), { file, action }))
  return uniqueBy(
    paths.map(({ path }) => topPath(scope, path)),
    toPointer,
  )
}

/** The one value that holds just what the object does, as after `toYaml .Values.resources`. */
function copiedFrom({ chart }: Template, read: readonly Path[], rest: Path, value: Json | undefined): Path | undefined {
  const copies = read
    .map((path) => [...path, ...rest])
    .filter((path) => isDeepStrictEqual(settingOf(chart.layers, path)?.value, value))
  return copies.length === 1 ? copies[0] : undefined
}
