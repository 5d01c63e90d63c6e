import { type Place, type Trace, placeIn, tracePlace, valueOf } from '../../../model/document.js'
import { type Json, isObject, stringAt, stringsAt, valueAt } from '../../../model/json.js'
import { holdsSecretValues, unwrapList } from '../../../model/manifest.js'
import { locationAt, tracedFrom } from '../../../repository/trace-file.js'
import { LIMITS } from '../../../system/limits.js'
import type { Runtime } from '../../../system/runtime.js'
import { splitLines } from '../../../system/text.js'
import { parseDocuments } from '../../../yaml/parse.js'
import { faultTracer, readManifestFile } from '../../manifest-file.js'
import { maskError } from '../../mask-error.js'
import {
  type Directive,
  type InputFile,
  type Layer,
  type Located,
  type Step,
  filesOf,
  layersOf,
  stepsOf,
} from '../layer.js'
import { actionsOf } from '../trace/actions.js'
import { entrancesOf, historiesAt } from '../trace/history.js'
import { inputsNamedIn, withRealNames } from './layout.js'

const LONGEST_MESSAGE = 400

/** Faults in the text of one file, which no missing part could mend. */
export function isFaultOfText(error: string): boolean {
  return /MalformedYAMLError|invalid Kustomization|missing (?:kind|metadata\.name|Resource metadata)/.test(error)
}

export function isFaultOfTool(error: string): boolean {
  return /unknown (?:shorthand )?flag|requires helm V/.test(error)
}

export function messageFor(error: string, root: Layer): string {
  return `kustomize build: ${withRealNames(error, root).slice(0, LONGEST_MESSAGE)}`
}

/** The line that an error is about: in the file that it names, else at the entry that fits it. */
export async function traceError(runtime: Runtime, error: string, root: Layer): Promise<Trace> {
  const doubled = await traceDoubledKey(error, root)
  if (doubled) return doubled
  const named = inputsNamedIn(error, root).at(-1)
  const layer = layersOf(root).find((each) => each === named) ?? root
  if (named && named !== layer) return traceFile(runtime, named, error)
  return tracePlace(namedKey(error, layer) ?? (await faultyEntry(runtime, error, layer)) ?? placeIn(layer.document))
}

/** Kustomize names no file for this fault, and counts the lines of its own output. */
async function traceDoubledKey(error: string, root: Layer): Promise<Trace | undefined> {
  const [, key] = /mapping key "(.*)" already defined/.exec(error) ?? []
  if (key === undefined) return undefined
  const { doubledKeyIn } = await import('../../../yaml/position.js')
  for (const { checkout, path, pullsIn } of stepsOf(root).flatMap(filesOf)) {
    const text = checkout.snapshot.text(path)
    const start = text.length <= LIMITS.tracedBytes && text.includes(key) ? doubledKeyIn(text, key) : undefined
    if (start !== undefined)
      return tracedFrom(checkout, pullsIn, faultTracer(path, locationAt(path, text, start, start)), false)([])
  }
  return undefined
}

async function traceFile(runtime: Runtime, { checkout, path, pullsIn }: Located, error: string): Promise<Trace> {
  const { faults, objects } = await readManifestFile(runtime, checkout.snapshot, path)
  const culprit = objects.findLast(({ sealed: { data } }) => {
    const name = stringAt(data, 'metadata', 'name')
    return name ? error.includes(`/${name}.`) && error.includes(`${stringAt(data, 'kind') ?? ''}.`) : true
  })
  const inDocument = Number(/\bline (\d+):/.exec(error)?.[1] ?? 1)
  const position = faults[0] ?? { line: culprit?.line ?? inDocument, column: 1 }
  return tracedFrom(checkout, pullsIn, faultTracer(path, position), false)([])
}

/** The key in `unknown field "x"` or `Go struct field Image.images.newTag`, at the top or in an entry. */
function namedKey(error: string, { document }: Layer): Place | undefined {
  const [, unknown, mistyped] = /unknown field "([^"]+)|struct field (?:\w*\.)*(\w+) of type/.exec(error) ?? []
  const key = unknown ?? mistyped
  if (key === undefined) return undefined
  if (key in document.data) return placeIn(document, key)
  const places = Object.entries(document.data).flatMap(([field, value]) =>
    Array.isArray(value)
      ? [...value.keys()].map((index) => placeIn(document, field, index, key))
      : [placeIn(document, field, key)],
  )
  const held = places.filter((place) => valueOf(place) !== undefined)
  return held.find((place) => typeof valueOf(place) !== 'string') ?? held[0]
}

async function faultyEntry(runtime: Runtime, error: string, layer: Layer): Promise<Place | undefined> {
  const directives = layer.steps.filter((step): step is Directive => step.type === 'directive')
  const pointer = /(?:missing (?:path|key|value)|for path): "?(\/[^\s":]*)/.exec(error)?.[1]
  const actions = directives.flatMap(actionsOf)
  if (pointer) return actions.find(({ part }) => part?.text.includes(pointer))?.place
  if (/literal|env source/.test(error)) return directives.find(({ role }) => /generator$/i.test(role))?.place
  const histories = await Promise.all(entrancesOf(layer).map((entrance) => historiesAt(runtime, entrance)))
  const matched = new Set(histories.flat().flatMap((history) => history.actions))
  return actions.find((action) => action.needsMatch && !matched.has(action))?.place
}

/** Where Kustomize quotes its input. */
const QUOTATIONS: [RegExp, string][] = [
  [/ with config: `.*?\n`/gs, ''],
  [/\[patch: ".*"\]/gs, 'an inline patch'],
  [/evalsymlink failure on '[^']*[\n{].*/s, 'an inline patch is not a Kubernetes object'],
  [/(literal sources?) .*/s, '$1: each must be key=value'],
  [/(env source files: \[[^\]]*\]).*/s, '$1: each line must be KEY=value, in UTF-8'],
  [/(?:map\[string\])?interface \{\}\(nil\): /g, ''],
  [/line \d+: (mapping key ".*" already defined) at line \d+/g, '$1'],
  [/unmarshal errors:\n\s*/g, 'unmarshal errors: '],
  [/(?: in object|: node contents:|(?: in)?\n).*/s, ''],
  [/ ?(?:map\[|\[?\{["{]|&?(?:yaml|resource|types)\.\w+\{).*/s, ''],
]

/** What Kustomize puts around an error for each file and folder on the way to it. */
const WRAPPER =
  /^(?:accumulating (?:resources|components): |accumulation err='[^\n]*?must resolve to a file': |accumulation err='|(?:recursed \w+ \w+ path|couldn't make target for path|(?:accumulating|merging) resources from) '([^']*)': )/
const COMPONENT = /^accumulateDirectory: "(.*)"$/s
const HELM_COMMAND = /^(.*): unable to run: '.* template (?:.* )?(driftlint-input-\d+\/driftlint-input-\d+) /s
const IN_CHART = '\nin the chart at '

/** Kustomize prints these for a generator, and they differ on each run. */
const GO_POINTERS = / &\{(?:0x[\da-f]+ ?)+\}/g

/**
 * The cause of a failed build, after the scratch name of the file or folder that it lies in. It is fit to show and to
 * cache: it has no temporary path, and quotes no input.
 */
export function causeOf(stderr: string, scratch: string, root: Layer): string {
  const [, error = stderr] = /^(?:Error: |(?=panic: ))(.*)/ms.exec(stderr) ?? []
  const { where, cause } = unwrap(error.replaceAll(`${scratch}/`, '').trim())
  // Helm's own errors are read and masked where charts are traced.
  const [, helmError, folder = ''] = HELM_COMMAND.exec(cause) ?? []
  if (helmError !== undefined) return helmError.replace(/kustomize-helm-\d+\//g, '') + IN_CHART + folder
  const masked = maskError(withoutQuotations(cause.replace(GO_POINTERS, '')), stepsOf(root).flatMap(secretsOf))
  return where ? `${where}: ${masked}` : masked
}

/** Takes apart the result of `causeOf` if Helm is what failed. */
export function helmErrorIn(cause: string): { error: string; folder: string } | undefined {
  const at = cause.lastIndexOf(IN_CHART)
  return at < 0 ? undefined : { error: cause.slice(0, at), folder: cause.slice(at + IN_CHART.length) }
}

function unwrap(error: string, where?: string): { where?: string; cause: string } {
  const [wrapper, path = where] = WRAPPER.exec(error) ?? []
  if (wrapper) return unwrap(error.slice(wrapper.length), path)
  const [, quoted] = COMPONENT.exec(error) ?? []
  if (quoted === undefined) return { where, cause: error.replace(/': must build at directory.*| in File: \S+$/s, '') }
  const unquoted = quoted.replace(/\\(.)/g, (_, escaped: string) => ({ n: '\n', t: '\t' })[escaped] ?? escaped)
  return unwrap(unquoted, where)
}

function withoutQuotations(cause: string): string {
  return QUOTATIONS.reduce((text, [quotation, rest]) => text.replace(quotation, rest), cause).trim()
}

/** The Secret values that a step brings into the build, line by line. */
function secretsOf(step: Step): string[] {
  const textOf = ({ checkout, path }: InputFile) => checkout.snapshot.text(path)
  const entry = step.type === 'directive' ? valueOf(step.place) : undefined
  if (step.type === 'directive' && /^secretGenerator$/i.test(step.role)) {
    const lines = [...stringsAt(entry, 'literals'), ...filesOf(step).map(textOf)].flatMap(splitLines)
    return lines.flatMap((line) => [line.trim(), line.slice(line.indexOf('=') + 1).trim()])
  }
  const inline = [entry, valueAt(entry, 'patch')].filter((text) => typeof text === 'string')
  return [...filesOf(step).map(textOf), ...inline]
    .filter((text) => /secret/i.test(text))
    .flatMap(parseDocuments)
    .flatMap(({ value }) => (isObject(value) ? unwrapList(value) : []))
    .flatMap(({ data }) => (holdsSecretValues(data) ? leaves([data.data ?? null, data.stringData ?? null]) : []))
}

function leaves(node: Json): string[] {
  if (typeof node !== 'object') return splitLines(String(node))
  return node === null ? [] : Object.values(node).flatMap(leaves)
}
