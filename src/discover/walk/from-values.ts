import { type Document, type Place, below, placeIn, tracePlace, valueOf } from '../../model/document.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isObject,
  listAt,
  mergePatch,
  objectAt,
  stringAt,
  valueAt,
} from '../../model/json.js'
import { type Manifest, seal, toManifest } from '../../model/manifest.js'
import type { ChartUse, RenderedSource } from '../../model/source.js'
import { oncePer } from '../../system/collections.js'
import { parseObject } from '../../yaml/parse.js'

/** The one chart whose templates are known: https://github.com/argoproj/argo-helm/tree/main/charts/argocd-apps */
export const APPS_CHART = 'argocd-apps'

const SPEC_KEYS = [
  ...['project', 'source', 'sources', 'sourceHydrator', 'destination', 'syncPolicy', 'ignoreDifferences'],
  ...['generators', 'template', 'templatePatch', 'goTemplate', 'goTemplateOptions'],
]
const METADATA_KEYS = {
  namespace: 'namespace',
  additionalAnnotations: 'annotations',
  additionalLabels: 'labels',
  annotations: 'annotations',
}

const SOURCE_KEYS = [
  'repoURL',
  'path',
  'chart',
  'targetRevision',
  'ref',
  'name',
  'helm',
  'kustomize',
  'directory',
  'plugin',
]
const DEEPEST = 3

/** A map among a chart's values that has fields of an Application's spec. */
interface Entry {
  path: Path
  fields: JsonObject
}

/**
 * The Applications and ApplicationSets that a chart which cannot be had would make of its values. They are known by
 * their shape: each entry that says what to deploy is one, and those that only say how are defaults for all.
 */
export const definitionsInValues = oncePer((chart: ChartUse): Manifest[] => {
  if (chart.values.every(({ data }) => entriesBelow(data, []).length === 0)) return []
  const values = chart.values.reduce<JsonObject>((merged, { data }) => mergePatch(merged, data), {})
  const entries = entriesBelow(values, [])
  const defaults = chart.name === APPS_CHART ? [] : entries.filter(({ fields }) => !kindOf(fields))
  return entries.flatMap((entry) => {
    const layers = [...defaults.filter(({ path }) => path[0] !== entry.path[0]), entry]
    const fields = layers.reduce<JsonObject>((merged, layer) => mergePatch(merged, layer.fields), {})
    const kind = kindOf(entry.fields)
    const isWhole = kind === 'ApplicationSet' ? 'template' in fields : 'destination' in fields
    if (!kind || !isWhole || fields.enabled === false) return []
    const step = entry.path.at(-1)
    const name = typeof step === 'string' ? step : (stringAt(entry.fields, 'name') ?? '')
    const places = layers.flatMap(({ path }) => chart.values.map((layer) => placeIn(layer, ...path)))
    return [toManifest(seal(definitionOf(kind, name, fields)), tracerOver(places, chart.place))]
  })
})

/** The charts of a source whose Applications can be told only from their values. */
export function unrenderedCharts({ charts, gaps, type }: RenderedSource): ChartUse[] {
  return gaps.length > 0 || type === 'ref' ? charts : []
}

function entriesBelow(value: Json, path: Path): Entry[] {
  const hasSpecFields =
    isObject(value) &&
    ['source', 'sources', 'sourceHydrator', 'destination', 'generators'].some((key) => typeof value[key] === 'object')
  if (hasSpecFields && path.length > 0) return [{ path, fields: value }]
  if (path.length === DEEPEST) return []
  const children: [string | number, Json][] = Array.isArray(value)
    ? [...value.entries()]
    : Object.entries(objectAt(value))
  return children.flatMap(([step, child]) => entriesBelow(child, [...path, step]))
}

function kindOf(fields: JsonObject): string | undefined {
  if (Array.isArray(fields.generators)) return 'ApplicationSet'
  const sources = [fields.source, valueAt(fields, 'sourceHydrator', 'drySource'), ...listAt(fields, 'sources')]
  return sources.some((source) => stringAt(source, 'path') ?? stringAt(source, 'chart')) ? 'Application' : undefined
}

function definitionOf(kind: string, name: string, fields: JsonObject): JsonObject {
  const renamed = (pairs: [string, string][]): JsonObject =>
    Object.fromEntries(pairs.flatMap(([from, to]) => (fields[from] === undefined ? [] : [[to, fields[from]]])))
  const spec = renamed(SPEC_KEYS.map((key) => [key, key]))
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind,
    metadata: { name, ...renamed(Object.entries(METADATA_KEYS)) },
    spec: isObject(spec.source) ? { ...spec, source: withTextPasted(spec.source) } : spec,
  }
}

/** Text under a key that a source does not have is YAML for the template to paste in. */
function withTextPasted(source: JsonObject): JsonObject {
  return Object.entries(source).reduce(
    (pasted, [key, text]) =>
      typeof text === 'string' && !SOURCE_KEYS.includes(key)
        ? mergePatch(pasted, { ...parseObject(text).data, [key]: null })
        : pasted,
    source,
  )
}

/** `places` hold the entry, lowest precedence first. */
function tracerOver(places: Place[], chart: Place): Document['trace'] {
  const written = places.filter((place) => valueOf(place) !== undefined)
  return ([part, ...rest]) => {
    const [field, ...deeper] = rest
    const keys = Object.entries(METADATA_KEYS).filter(([, to]) => to === field)
    const paths = part === 'spec' ? [rest] : keys.map(([from]) => [from, ...deeper])
    const candidates = written.flatMap((place) => paths.map((path) => below(place, ...path)))
    const home = written.at(-1)
    const place = candidates.findLast((each) => valueOf(each) !== undefined)
    return tracePlace(place ?? (home ? below(home, ...(paths[0] ?? [])) : chart))
  }
}
