import { type Document, type Place, below, placeIn, tracePlace, valueOf } from '../../model/document.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isObject,
  mergePatch,
  objectAt,
  stringAt,
  valueAt,
} from '../../model/json.js'
import { type Manifest, seal, toManifest } from '../../model/manifest.js'
import type { ChartUse } from '../../model/source.js'
import { parseObject } from '../../yaml/parse.js'

/** The one chart whose templates are known: https://github.com/argoproj/argo-helm/tree/main/charts/argocd-apps */
export const APPS_CHART = 'argocd-apps'

const COLLECTIONS = [
  { key: 'applications', kind: 'Application', signs: ['source', 'sources', 'sourceHydrator'] },
  { key: 'applicationsets', kind: 'ApplicationSet', signs: ['generators'] },
  { key: 'applicationSets', kind: 'ApplicationSet', signs: ['generators'] },
]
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

/** Where look-alike charts keep what all their Applications share. */
const DEFAULTS: Path[] = [['default', 'app'], ['default'], ['defaults']]

/** The Applications and ApplicationSets that a chart which cannot be had would make of its values. */
export function definitionsInValues(chart: ChartUse): Manifest[] {
  const values = chart.values.reduce<JsonObject>((merged, { data }) => mergePatch(merged, data), {})
  const defaults = chart.name === APPS_CHART ? undefined : DEFAULTS.find((path) => isObject(valueAt(values, ...path)))
  return COLLECTIONS.flatMap(({ key, kind, signs }) =>
    entriesOf(values[key]).flatMap(([step, own]) => {
      if (!isObject(own) || !signs.some((sign) => sign in own)) return []
      const entry = mergePatch(defaults ? objectAt(values, ...defaults) : {}, own)
      if (entry.enabled === false) return []
      const name = typeof step === 'string' ? step : (stringAt(own, 'name') ?? '')
      const places = [...(defaults ? [defaults] : []), [key, step]].flatMap((path) =>
        chart.values.map((layer) => placeIn(layer, ...path)),
      )
      return [toManifest(seal(definitionOf(kind, name, entry)), tracerOver(places, chart.place))]
    }),
  )
}

/** Before its version 2, argocd-apps took lists. */
function entriesOf(collection: Json | undefined): [string | number, Json][] {
  return Array.isArray(collection) ? [...collection.entries()] : Object.entries(objectAt(collection))
}

function definitionOf(kind: string, name: string, entry: JsonObject): JsonObject {
  const renamed = (pairs: [string, string][]): JsonObject =>
    Object.fromEntries(pairs.flatMap(([from, to]) => (entry[from] === undefined ? [] : [[to, entry[from]]])))
  const spec = renamed(SPEC_KEYS.map((key) => [key, key]))
  // Look-alike charts paste further source fields in from a block of text.
  const extra = stringAt(spec, 'source', 'extraSourceFields')
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind,
    metadata: { name, ...renamed(Object.entries(METADATA_KEYS)) },
    spec: extra ? mergePatch(spec, { source: { ...parseObject(extra).data, extraSourceFields: null } }) : spec,
  }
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
