import {
  type IgnoreRule,
  type Json,
  LIMITS,
  type Place,
  below,
  isObject,
  jqKey,
  pointerSteps,
  toPointer,
  valueAt,
} from '../../src/api.js'
import { type Flaw, replacing } from './flaw.js'

type Repair = Pick<Flaw, 'advice' | 'steps' | 'correct'>

/** `objects` are those that the rule selects, in which a key with a slash or a dot may be recognised. */
export function pointerFlaws(rule: IgnoreRule, objects: readonly Json[]): Flaw[] {
  return rule.jsonPointers.flatMap((pointer, index): Flaw[] => {
    const place = below(rule.place, 'jsonPointers', index)
    const { steps, reason } = intendedSteps(pointer, objects)
    if (!reason) return []
    const flaw = { key: pointer, place, message: `the pointer ${pointer} ${reason}, so it ignores nothing` }
    if (steps.length === 0) return [{ ...flaw, advice: 'name a field' }]
    const repair = steps.includes('*')
      ? asExpression(rule, pointer, place, toJq(steps))
      : asPointer(pointer, place, toPointer(steps))
    return [{ ...flaw, ...repair }]
  })
}

function asPointer(pointer: string, place: Place, meant: string): Repair {
  return {
    advice: `write ${meant}`,
    steps: [{ action: 'set', place, value: meant }],
    correct: (old) => ({ ...old, jsonPointers: replacing(old.jsonPointers, pointer, meant) }),
  }
}

function asExpression(rule: IgnoreRule, pointer: string, place: Place, expression: string): Repair {
  return {
    advice: `use the jq expression ${expression}`,
    steps: [
      { action: 'append', place: below(rule.place, 'jqPathExpressions'), value: expression },
      { action: 'remove', place },
    ],
    correct: (old) => ({
      ...old,
      jsonPointers: replacing(old.jsonPointers, pointer),
      jqPathExpressions: [...old.jqPathExpressions, expression],
    }),
  }
}

function toJq(steps: readonly string[]): string {
  return steps.map(jqStep).join('').replace(/^\[/, '.[')
}

function jqStep(step: string): string {
  if (step === '*') return '[]?'
  if (/^\d+$/.test(step)) return `[${step}]`
  return jqKey(step)
}

/** Their values are strings, so whatever follows them in a pointer can only be one key. */
const STRING_MAPS = ['annotations', 'labels', 'matchLabels', 'nodeSelector']
const TOP_LEVEL = /^(?:spec|metadata|data|stringData|status|webhooks|rules)(?:\.|\[)/

/** The steps that a pointer was meant to have, with `*` for every item, and why Argo CD reads it otherwise. */
function intendedSteps(pointer: string, objects: readonly Json[]): { steps: string[]; reason?: string } {
  const bare = pointer.replace(/^\$?[/.]/, '')
  if (TOP_LEVEL.test(bare))
    return { steps: joinKeys(splitDotted(bare), objects), reason: 'is written with dots or brackets, not slashes' }
  const written = pointerSteps(`/${bare}`)
  const trimmed = written.at(-1) === '' ? written.slice(0, -1) : written
  const unbracketed = trimmed.flatMap(splitBracketed)
  const steps = joinKeys(unbracketed, objects)
  const reasons = [
    !pointer.startsWith('/') && 'lacks its leading slash',
    steps.some((step) => step.includes('*')) && 'has a wildcard, which pointers do not know',
    unbracketed.length > trimmed.length && 'has brackets, which pointers do not know',
    steps.length < unbracketed.length && 'does not write the slash inside a key as ~1',
    trimmed.length < written.length && 'ends in a slash, which names an empty key',
  ]
  // A star inside a key, as in `checksum/*`, has no one equivalent.
  const hasPartialKey = steps.some((step) => step !== '*' && step.includes('*'))
  return { steps: hasPartialKey ? [] : steps, reason: reasons.find((reason) => reason !== false) }
}

/** `containers[0]` is two steps, and `[]` means every item. */
function splitBracketed(step: string): string[] {
  const [, key, index] = /^(\w*)\[(\d*|\*)\]$/.exec(step) ?? []
  if (key === undefined || index === undefined) return [step]
  return [...(key ? [key] : []), index || '*']
}

function splitDotted(text: string): string[] {
  const tokens = [...text.matchAll(/"([^"]*)"|'([^']*)'|\[(\d*|\*)\]\??|([^./[\]"']+)/g)]
  const steps = tokens.map(([, double, single, index, plain]) => double ?? single ?? plain ?? (index || '*'))
  // After a string map, the dots belong to the key.
  const map = steps.findIndex((step) => STRING_MAPS.includes(step))
  const key = /(?:annotations|labels|matchLabels|nodeSelector)[./]([^"'[]{1,999})$/.exec(text)?.[1]
  return map >= 0 && key !== undefined
    ? [...steps.slice(0, map + 1), key.replaceAll('\\.', '.').replaceAll('~1', '/')]
    : steps
}

/** Puts together again a key whose slashes were taken for steps. */
function joinKeys(steps: string[], objects: readonly Json[]): string[] {
  for (let at = 1; at < Math.min(steps.length - 1, LIMITS.yamlDepth); at++) {
    const key = steps.slice(at).join('/')
    const parent = steps.slice(0, at).map((step) => (/^\d+$/.test(step) ? Number(step) : step))
    const maps = objects.map((object) => valueAt(object, ...parent))
    const holdsStrings =
      STRING_MAPS.includes(steps[at - 1] ?? '') &&
      !maps.some((map) => Array.isArray(map) || isObject(valueAt(map, steps[at] ?? '')))
    if (holdsStrings || maps.some((map) => valueAt(map, key) !== undefined)) return [...steps.slice(0, at), key]
  }
  return steps
}
