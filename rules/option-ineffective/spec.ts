import {
  type Application,
  type JsonObject,
  type Path,
  type Place,
  type Problem,
  type Step,
  type Target,
  below,
  isEmpty,
  isObject,
  listAt,
  objectAt,
  parseObject,
  placeIn,
  stringAt,
  valueAt,
  valueOf,
} from '../../src/api.js'
import { takesEffect, warning } from './options.js'

const SYNC_OPTIONS = 'spec.syncPolicy.syncOptions'

/** Keys that the Application's schema does not have, with the ones that were meant. */
const MISPLACED = Object.entries({
  'spec.syncOptions': SYNC_OPTIONS,
  'spec.source.syncOptions': SYNC_OPTIONS,
  'spec.destination.syncOptions': SYNC_OPTIONS,
  'spec.syncPolicy.automated.syncOptions': SYNC_OPTIONS,
  'spec.syncPolicy.syncOption': SYNC_OPTIONS,
  'spec.syncPolicy.syncoptions': SYNC_OPTIONS,
  'spec.syncPolicy.options': SYNC_OPTIONS,
  'spec.automated': 'spec.syncPolicy.automated',
  'spec.syncPolicy.prune': 'spec.syncPolicy.automated.prune',
  'spec.syncPolicy.selfHeal': 'spec.syncPolicy.automated.selfHeal',
})

/** Where a parent deploys the Application, such a key is the parent's drift, and `unknown-field` reports it. */
export function misplacedKeys(target: Target, { manifest }: Application): Problem[] {
  if (target.origin.parent !== undefined) return []
  return MISPLACED.flatMap(([written, meant]) => {
    const [place, home] = [placeIn(manifest, ...written.split('.')), placeIn(manifest, ...meant.split('.'))]
    if (valueOf(place) === undefined) return []
    const present = listAt(valueOf(home))
    const added = listAt(valueOf(place)).filter((option) => !present.includes(option))
    const steps: Step[] =
      valueOf(home) === undefined
        ? [{ action: 'move', place, to: home.path }]
        : [{ action: 'remove', place }, ...added.map((value): Step => ({ action: 'append', place: home, value }))]
    return warning(
      { target },
      {
        message: `${written} of Application ${target.name} does nothing: Argo CD reads ${meant}`,
        details: ['the API server drops the key, or refuses the Application under strict validation'],
        cause: place,
        remedies: [{ kind: 'source', description: `move it to ${meant}`, consequence: takesEffect(meant), steps }],
      },
    )
  })
}

export function discardedValues(target: Target, { sources }: Application): Problem[] {
  return sources.flatMap((source, index) => {
    const [text, object] = [below(source, 'helm', 'values'), below(source, 'helm', 'valuesObject')]
    const { data } = parseObject(stringAt(valueOf(text)) ?? '')
    if (!isObject(valueOf(object)) || isEmpty(data)) return []
    const additions = absentPaths(data, objectAt(valueOf(object))).map((path) =>
      setting(below(object, ...path), data, path),
    )
    // The values of a generated Application are already filled in, and are not the text of its template.
    const steps =
      target.origin.kind === 'application-set' ? undefined : [...additions, { action: 'remove', place: text } as const]
    return warning(
      { target },
      {
        message: `helm.values of Application ${target.name} does nothing: Argo CD discards it when valuesObject is set`,
        cause: text,
        key: `values of source ${index}`,
        related: [{ message: 'only these values are used', place: object }],
        remedies: [
          {
            kind: 'source',
            description: 'move the values into valuesObject',
            consequence: 'the chart is rendered with values that it has not had so far',
            steps,
          },
        ],
      },
    )
  })
}

function setting(place: Place, values: JsonObject, path: Path): Step {
  return { action: 'set', place, value: valueAt(values, ...path) ?? null }
}

function absentPaths(wanted: JsonObject, present: JsonObject): Path[] {
  return Object.entries(wanted).flatMap(([key, value]) => {
    const other = valueAt(present, key)
    if (other === undefined) return [[key]]
    return isObject(value) && isObject(other) ? absentPaths(value, other).map((path) => [key, ...path]) : []
  })
}
