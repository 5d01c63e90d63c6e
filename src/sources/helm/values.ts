import { type Document, type Place, below, placeIn, tracePlace } from '../../model/document.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isObject,
  listAt,
  objectAt,
  valueAt,
  withValue,
} from '../../model/json.js'
import type { RenderFailure } from '../../model/source.js'
import { isAtLeast } from '../../model/version.js'
import { uniqueBy } from '../../system/collections.js'
import { type Gap, GapError } from '../../system/gap.js'
import { LIMITS } from '../../system/limits.js'
import { printYaml } from '../../yaml/print.js'
import { type RenderContext, type SourceRequest, substitute } from '../context.js'
import { checkoutFile, pathsBehind } from './chart.js'
import { documentOf } from './trace/origin.js'
import { type TreeFile, writtenFile } from './trace/tree.js'
import { EntryError, type ValueFile, resolveEntry } from './value-files.js'

/** A flag of `helm template` that gives values. Its text or content is the file of that path in `files`. */
export interface ValuesFlag {
  flag: '--values' | '--set' | '--set-string' | '--set-file'
  name?: string
  file: string
}

/** The values that a source gives its chart. Lists are in the order of precedence, lowest first. */
export interface SourceValues {
  flags: ValuesFlag[]
  files: Map<string, TreeFile>
  layers: Document[]
  parameters: Document[]
  /** The last layer that a fix could add a value to. */
  home?: Place
  inputs: string[]
  gaps: Gap[]
  failures: RenderFailure[]
}

export function noValues(): SourceValues {
  return { flags: [], files: new Map(), layers: [], parameters: [], inputs: [], gaps: [], failures: [] }
}

export async function readValues(context: RenderContext, request: SourceRequest): Promise<SourceValues> {
  const values = noValues()
  for (const file of await valueFilesOf(context, request, values)) addValueFile(values, file)
  addInlineValues(request, values)
  addParameters(request, values)
  await addFileParameters(context, request, values)
  return values
}

export function addValueFile(values: SourceValues, { checkout, file, place }: ValueFile): void {
  const content = checkoutFile(checkout, file, place, 'values')
  const document = documentOf(content)
  addFlag(values, { flag: '--values' }, content)
  values.layers.push(document)
  values.inputs.push(...pathsBehind(checkout, file))
  if (checkout.foreign === undefined) values.home = placeIn(document)
}

/** Values that the field at `place` holds. */
export function addValuesText(values: SourceValues, text: string, place: Place): void {
  const content = { ...writtenFile(text), role: 'values' as const, origin: { place } }
  addFlag(values, { flag: '--values' }, content)
  values.layers.push(documentOf(content))
  values.home = place
}

interface Parameter {
  name: string
  text: string
  forceString: boolean
  /** The entry whose `value` holds the text. */
  place: Place
}

export function addParameter(values: SourceValues, { name, text, forceString, place }: Parameter): void {
  const content: TreeFile = { ...writtenFile(text), role: 'text', origin: { place: below(place, 'value') } }
  addFlag(values, { flag: forceString ? '--set-string' : '--set', name }, content)
  values.parameters.push(parameterLayer(place, name, text, forceString))
}

/** Helm's `--set a=1,b={x,y}`: a comma parts two settings, unless it is escaped or within a list. */
export function settingsIn(flag: string): { name: string; text: string }[] {
  return [...flag.matchAll(/((?:\\.|[^=,\\])+)=((?:\\.|\{[^}]*\}|[^,])*)/g)].map(([, name = '', text = '']) => ({
    name,
    text,
  }))
}

function addFlag(values: SourceValues, flag: Omit<ValuesFlag, 'file'>, content: TreeFile): void {
  const file = `values/${values.flags.length}.yaml`
  values.flags.push({ ...flag, file })
  values.files.set(file, content)
}

const scalarText = (value: Json | undefined) => (typeof value === 'object' || value === undefined ? '' : String(value))

/** Notes what stops an entry, in the order of the entries. */
async function resolveAll(
  values: SourceValues,
  steps: Promise<ValueFile[]>[],
  ignoreMissing = false,
): Promise<ValueFile[][]> {
  const results = await Promise.allSettled(steps)
  return results.map((result) => {
    if (result.status === 'fulfilled') return result.value
    const error: unknown = result.reason
    if (error instanceof GapError) values.gaps.push(error.gap)
    else if (!(error instanceof EntryError)) throw error
    else if (!ignoreMissing || !error.isAbsent) values.failures.push(error.failure)
    return []
  })
}

async function valueFilesOf(
  context: RenderContext,
  request: SourceRequest,
  values: SourceValues,
): Promise<ValueFile[]> {
  const globs = isAtLeast(context.settings.version, 3, 4)
  const steps = listAt(request.spec, 'helm', 'valueFiles').map((entry, index) =>
    resolveEntry(context, request, scalarText(entry), below(request.place, 'helm', 'valueFiles', index), globs),
  )
  const files = (
    await resolveAll(values, steps, valueAt(request.spec, 'helm', 'ignoreMissingValueFiles') === true)
  ).flat()
  if (!globs) return files
  // With globs came the rule that a file counts once: where it is named, else where it first matches.
  const identity = ({ checkout, file }: ValueFile) =>
    `${checkout.foreign ?? ''} ${file} ${checkout.snapshot.contentId(file)}`
  const named = new Set(files.filter(({ fromGlob }) => !fromGlob).map(identity))
  return uniqueBy(
    files.filter((file) => !file.fromGlob || !named.has(identity(file))),
    identity,
  )
}

/** Argo CD discards `values` when `valuesObject` is set. */
function addInlineValues({ spec, place: source }: SourceRequest, values: SourceValues): void {
  const { valuesObject, values: written } = objectAt(spec, 'helm')
  const text = isObject(valuesObject) ? printYaml(valuesObject) : typeof written === 'string' ? written : ''
  const place = below(source, 'helm', isObject(valuesObject) ? 'valuesObject' : 'values')
  if (text !== '') addValuesText(values, text, place)
}

function addParameters({ spec, place: source, variables }: SourceRequest, values: SourceValues): void {
  const all = listAt(spec, 'helm', 'parameters').map((entry, index) => ({
    name: scalarText(valueAt(entry, 'name')),
    text: substitute(scalarText(valueAt(entry, 'value')), variables),
    forceString: valueAt(entry, 'forceString') === true,
    place: below(source, 'helm', 'parameters', index),
  }))
  for (const forceString of [false, true]) {
    const byName = new Map(all.filter((one) => one.forceString === forceString).map((one) => [one.name, one]))
    for (const parameter of byName.values()) addParameter(values, parameter)
  }
}

async function addFileParameters(context: RenderContext, request: SourceRequest, values: SourceValues): Promise<void> {
  const places = listAt(request.spec, 'helm', 'fileParameters').map((entry, index) => ({
    name: scalarText(valueAt(entry, 'name')),
    path: scalarText(valueAt(entry, 'path')),
    place: below(request.place, 'helm', 'fileParameters', index),
  }))
  const resolved = await resolveAll(
    values,
    places.map(({ path, place }) => resolveEntry(context, request, path, below(place, 'path'), false)),
  )
  for (const [index, { name, place }] of places.entries()) {
    const [found] = resolved[index] ?? []
    // Helm would read what follows an `=` as the path of a file, anywhere on this machine.
    if (/[=,]/.test(name))
      values.gaps.push({ code: 'unsupported', reason: `the file parameter ${name} has = or , in its name` })
    else if (found) {
      const { checkout, file } = found
      addFlag(values, { flag: '--set-file', name }, checkoutFile(checkout, file, place, 'text'))
      values.parameters.push(parameterLayer(place, name, checkout.snapshot.text(file), true))
      values.inputs.push(...pathsBehind(checkout, file))
    }
  }
}

/** helm/helm pkg/strvals/parser.go */
const MAX_INDEX = 65536

/** Argo CD escapes commas, except in what looks like a list (argo-cd util/helm/cmd.go, cleanSetParameters). */
export function escapeValue(value: string): string {
  return value.startsWith('{') && value.endsWith('}') ? value : value.replace(/(?<!\\),/g, '\\,')
}

/** The path that a name such as `ingress.hosts[0].annotations.a\.b` sets. */
export function parameterPath(name: string): Path {
  return [...name.matchAll(/\[(\d+)\]|((?:\\.|[^.[\\])+)/gs)].map(([, index, key = '']) =>
    index === undefined ? key.replace(/\\(.)/gs, '$1') : Number(index),
  )
}

/** How `--set` types its text: `1.5` and `007` stay strings. */
function typed(text: string, forceString: boolean): Json {
  if (text.startsWith('{') && text.endsWith('}'))
    return text
      .slice(1, -1)
      .split(/(?<!\\),/)
      .map((item) => typed(item, forceString))
  const plain = text.replace(/\\(.)/gs, '$1')
  if (forceString) return plain
  if (/^(?:true|false)$/i.test(plain)) return plain.toLowerCase() === 'true'
  if (/^null$/i.test(plain)) return null
  return /^(?:0|[-+]?[1-9]\d{0,17})$/.test(plain) ? Number(plain) : plain
}

/** One parameter as a layer of values. Its `value` can be edited only as the string that it is. */
function parameterLayer(place: Place, name: string, text: string, forceString: boolean): Document {
  const path = parameterPath(name)
  const value = typed(text, forceString)
  // Helm refuses such a name, and says why.
  const isSane = path.length <= LIMITS.yamlDepth && path.every((step) => typeof step === 'string' || step <= MAX_INDEX)
  return {
    data: isSane ? withValue({}, path, value) : {},
    async trace(wanted) {
      const { anchor, ...trace } = await tracePlace(below(place, 'value'))
      return { ...trace, ...(wanted.length === path.length && typeof value === 'string' && { anchor }) }
    },
  }
}

/** Scalars in maps as one argument of `--set`. */
export function toAssignments(values: JsonObject, prefix = ''): string {
  const escape = (text: string) => text.replace(/[\\.,=[{]/g, '\\$&')
  return Object.entries(values)
    .map(([key, value]) =>
      isObject(value)
        ? toAssignments(value, `${prefix}${escape(key)}.`)
        : `${prefix}${escape(key)}=${escape(typeof value === 'string' ? value : JSON.stringify(value))}`,
    )
    .join(',')
}
