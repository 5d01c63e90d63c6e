import type { ArgoSettings } from '../../model/application.js'
import { type Place, below, valueOf } from '../../model/document.js'
import { type Json, isObject, listAt, objectAt, stringAt, stringsAt, valueAt } from '../../model/json.js'
import { parseDocuments } from '../../yaml/parse.js'
import type { Pin } from './releases.js'

export interface Setting {
  value: string
  place: Place
  /** A map or list was written where a string belongs. */
  isStructured?: boolean
}

/** A key without a setting deletes what a lower layer or the installer set. */
export type Entries = [key: string, setting: Setting | undefined][]

/** The command line and the literal variables of one of Argo CD's controllers. */
interface Process {
  args: string[]
  env: Map<string, string>
}

/** What one ConfigMap, chart, workload or operator resource says about an installation. */
export interface Layer {
  config?: Entries
  parameters?: Entries
  configHome?: Place
  controller?: Process
  setController?: Process
  /** Keys of argocd-cm that the installer sets unless it is told otherwise. */
  presets?: Record<string, string>
  pin?: Pin
}

export function settingAt(place: Place): Setting | undefined {
  const value = valueOf(place)
  if (value === undefined || value === null) return undefined
  if (typeof value !== 'object') return { value: String(value), place }
  return { value: JSON.stringify(value), place, isStructured: true }
}

export function entriesAt(place: Place): Entries {
  return Object.keys(objectAt(valueOf(place))).map((key) => [key, settingAt(below(place, key))])
}

/** Later entries win. One that only repeats a value keeps the earlier place, so chart values beat their own render. */
export function overlay(entries: Entries): Map<string, Setting> {
  const settings = new Map<string, Setting>()
  for (const [key, setting] of entries) {
    if (!setting) settings.delete(key)
    else if (!repeats(setting, settings.get(key))) settings.set(key, setting)
  }
  return settings
}

/** The chart prints a map or list in Go's notation. */
function repeats({ value }: Setting, earlier: Setting | undefined): boolean {
  return earlier?.isStructured ? /^(?:map\[|\[map\[)/.test(value) : earlier?.value.trim() === value.trim()
}

export type Faults = ArgoSettings['faults']

/** The Go type that a setting is read into. `*` stands for every key of a map. */
export type Shape = 'string' | 'boolean' | readonly [Shape] | { readonly [field: string]: Shape }

/**
 * Reads a string of YAML as `sigs.k8s.io/yaml` does: field names in any case, unknown fields dropped, any scalar taken
 * for a string. The result has the shape's own field names. What Go would refuse is a fault, and gives `null`.
 */
export function decode(key: string, setting: Setting, shape: Shape, faults: Faults): Json {
  const refuse = (reason: string, place = setting.place) => {
    faults.push({ message: `${key} ${reason}`, place })
    return null
  }
  if (setting.isStructured) return refuse('must be a string of YAML, so it needs a | after its colon')
  const [document] = parseDocuments(setting.value)
  if (document?.error) return document.error.overLimit ? null : refuse(`is not valid YAML: ${document.error.message}`)
  const fit = (value: Json, wanted: Shape, path: Place['path']): Json => {
    const misfit = (expected: string) =>
      refuse(`needs ${expected}${path.length > 0 ? ` at ${path.join('.')}` : ''}`, {
        ...setting.place,
        path: [...setting.place.path, ...path],
      })
    if (value === null) return null
    if (wanted === 'string') return typeof value === 'object' ? misfit('a string') : String(value)
    if (wanted === 'boolean') return typeof value === 'boolean' ? value : misfit('true or false')
    if (isList(wanted))
      return Array.isArray(value) ? value.map((item, at) => fit(item, wanted[0], [...path, at])) : misfit('a list')
    if (!isObject(value)) return misfit('a map')
    const fields = Object.entries(value).flatMap(([written, child]): [string, Json][] => {
      const name = Object.keys(wanted).find((field) => field.toLowerCase() === written.toLowerCase())
      const inner = wanted[name ?? '*']
      return inner ? [[name ?? written, fit(child, inner, [...path, written])]] : []
    })
    return Object.fromEntries(fields)
  }
  return fit(document?.value ?? null, shape, [])
}

function isList(shape: Shape): shape is readonly [Shape] {
  return Array.isArray(shape)
}

const GO_BOOLEAN = /^(?:(1|t|T|true|True|TRUE)|0|f|F|false|False|FALSE)$/

/** Go's `strconv.ParseBool`. */
export function parseBool(text: string): boolean | undefined {
  const match = GO_BOOLEAN.exec(text)
  return match ? match[1] !== undefined : undefined
}

export function processOf(args: (Json | undefined)[], env: (Json | undefined)[]): Process {
  const variables = env
    .flatMap((list) => listAt(list))
    .flatMap((variable): [string, string][] => {
      const value = valueAt(variable, 'value')
      return value === undefined || typeof value === 'object' ? [] : [[stringAt(variable, 'name') ?? '', String(value)]]
    })
  return { args: args.flatMap((list) => stringsAt(list)), env: new Map(variables) }
}

/** A flag beats its variable, and the manifests fill the variable from argocd-cmd-params-cm. */
export function isSwitchedOn(processes: Process[], names: { flag: string; variable: string }, parameter = ''): boolean {
  const flag = processes
    .flatMap(({ args }) => args)
    .findLast((arg) => arg === names.flag || arg.startsWith(`${names.flag}=`))
  if (flag !== undefined) return parseBool(flag.split('=')[1] ?? 'true') === true
  const variable = processes.findLast(({ env }) => env.has(names.variable))?.env.get(names.variable)
  return (variable ?? parameter).toLowerCase() === 'true'
}
