import {
  type IgnoreRule,
  type Manifest,
  type Path,
  type Place,
  below,
  expandPattern,
  ignoreRuleAt,
  isObject,
  listAt,
  nearMiss,
  objectAt,
  placeIn,
  stringAt,
  stringsAt,
  valueOf,
} from '../../src/api.js'
import type { Flaw } from './flaw.js'

const LISTS = ['jsonPointers', 'jqPathExpressions', 'managedFieldsManagers'] as const
const KEYS = ['group', 'kind', 'name', 'namespace', ...LISTS]
const OTHER_NAMES = {
  apiGroup: 'group',
  jsonPaths: 'jsonPointers',
  paths: 'jsonPointers',
  jqExpressions: 'jqPathExpressions',
  managers: 'managedFieldsManagers',
}
const WRONG_PARENTS: Path[] = [
  [],
  ['metadata'],
  ['spec'],
  ['spec', '*'],
  ['spec', 'syncPolicy', 'automated'],
  ['spec', 'source', '*'],
  ['spec', 'sources', '*'],
]

/** Keys of one entry that Argo CD does not read, and an entry that names no field. */
export function keyFlaws(rule: IgnoreRule): Flaw[] {
  const entry = objectAt(valueOf(rule.place))
  const unread = Object.keys(entry).flatMap((key): Flaw[] => {
    const meant = KEYS.includes(key) ? undefined : (stringAt(OTHER_NAMES, key) ?? nearMiss(key, KEYS))
    if (meant === undefined || meant in entry) return []
    const place = below(rule.place, key)
    const value = stringAt(entry, key) ?? stringsAt(entry, key)
    return [
      {
        key,
        place,
        message: `an ignore rule has no key ${key}, so it is dropped`,
        advice: `rename it to ${meant}`,
        steps: [{ action: 'move', place, to: [...rule.place.path, meant] }],
        correct: (old) => ({ ...old, [meant]: LISTS.some((list) => list === meant) ? [value].flat() : String(value) }),
      },
    ]
  })
  if (rule.managersUnread && rule.managedFieldsManagers.length > 0) {
    const message = `managedFieldsManagers is not read under the key ${rule.settingsKey ?? ''}`
    return [
      {
        key: 'managers',
        place: rule.place,
        message,
        advice: 'name one exact group and kind in the key, and write a core kind as _Kind',
      },
    ]
  }
  if (unread.length > 0 || LISTS.some((list) => rule[list].length > 0)) return unread
  const message = 'the rule names no field, and Argo CD has no way to ignore a whole object'
  return [{ key: 'no path', place: rule.place, message, advice: 'add a list of jsonPointers or jqPathExpressions' }]
}

/** `ignoreDifferences` anywhere but directly under `spec`, or misspelt there, with the rules that it holds. */
export function misplacedRules(application: Manifest): { flaw: Flaw; rules: IgnoreRule[] }[] {
  const isMeant = (key: string) => /diff/i.test(key) && nearMiss(key, ['ignoreDifferences']) !== undefined
  const places = WRONG_PARENTS.flatMap((pattern) => expandPattern(application.data, pattern))
    .flatMap((parent) =>
      Object.keys(objectAt(application.data, ...parent))
        .filter(isMeant)
        .map((key) => placeIn(application, ...parent, key)),
    )
    .filter(({ path }) => path.join('.') !== 'spec.ignoreDifferences' && !path.includes('valuesObject'))
  return places.map((place: Place) => ({
    flaw: {
      key: place.path.join('.'),
      place,
      message: `Argo CD reads spec.ignoreDifferences, not ${place.path.join('.')}, so these rules are dropped`,
      advice: 'move them to spec.ignoreDifferences',
      steps: [{ action: 'move', place, to: ['spec', 'ignoreDifferences'] }],
    },
    rules: listAt(valueOf(place)).flatMap((entry, index) => (isObject(entry) ? ignoreRuleAt(below(place, index)) : [])),
  }))
}
