import {
  type IgnoreRule,
  type Resource,
  type Step,
  below,
  isGlob,
  matchesGlob,
  nearMiss,
  selects,
  unique,
  valueOf,
} from '../../src/api.js'
import type { Flaw, Scope } from './flaw.js'

const COMMON_GROUPS = [
  'apps',
  'batch',
  'autoscaling',
  'policy',
  'networking.k8s.io',
  'rbac.authorization.k8s.io',
  'admissionregistration.k8s.io',
  'apiextensions.k8s.io',
  'apiregistration.k8s.io',
  'storage.k8s.io',
]
const VERSION = /(?:^|\/)v\d+(?:(?:alpha|beta)\d+)?$/

/** Why a rule selects no object. */
export function selectorFlaws(rule: IgnoreRule, scope: Scope): Flaw[] {
  if (scope.resources.some((resource) => selects(rule, resource))) return []
  const typeFlaws = [groupFlaw(rule, scope), kindFlaw(rule, scope)].filter((flaw) => flaw !== undefined)
  const typed = typeFlaws.reduce((corrected, { correct }) => correct?.(corrected) ?? corrected, rule)
  const ofType = scope.resources.filter((resource) => selects({ ...typed, name: '', namespace: '' }, resource))
  const nameFlaws = (['name', 'namespace'] as const).flatMap((field) => nameFlaw(rule, field, ofType, scope) ?? [])
  return [...typeFlaws, ...nameFlaws]
}

function groupFlaw(rule: IgnoreRule, scope: Scope): Flaw | undefined {
  const { group, kind } = rule
  const { cluster, resources, isComplete } = scope
  const regroup = (meant: string, message: string) => changeOf(rule, 'group', meant, message)
  if (group === 'core') return regroup('', 'the core group is written as no group at all, so "core" matches nothing')
  if (VERSION.test(group))
    return regroup(group.replace(VERSION, ''), `the group ${group} includes a version, so the rule matches nothing`)
  if (isGlob(kind) || !kind) return undefined

  const rendered = unique(resources.filter((resource) => resource.kind === kind).map((resource) => resource.group))
  if (rendered.some((actual) => matchesGlob(group, actual)) || cluster.schemas.isBuiltIn(group, kind)) return undefined
  const [actual] = rendered
  if (group === '') return omittedGroupFlaw(rule, actual, scope)
  if (actual === undefined || !isComplete()) return undefined
  return regroup(actual, `no ${kind} here is in the group ${group}, so the rule matches nothing`)
}

function omittedGroupFlaw(
  rule: IgnoreRule,
  rendered: string | undefined,
  { cluster, resources }: Scope,
): Flaw | undefined {
  const { kind, place } = rule
  const message = `a rule without a group applies to the core group only, and ${kind} is not in it`
  const meant = rendered ?? COMMON_GROUPS.find((group) => cluster.schemas.isBuiltIn(group, kind))
  if (meant !== undefined) return changeOf(rule, 'group', meant, message)
  // A misspelt kind and a misnamed key are reported by their own checks.
  const kinds = resources.map((resource) => resource.kind)
  if (nearMiss(kind, kinds) || valueOf(below(place, 'apiGroup')) !== undefined) return undefined
  return { key: 'group', message, place, advice: `add the group of ${kind}` }
}

function kindFlaw(rule: IgnoreRule, { cluster, resources }: Scope): Flaw | undefined {
  const { kind } = rule
  if (!kind)
    return {
      key: 'kind',
      message: 'the rule has no kind, so it matches nothing',
      place: rule.place,
      advice: 'add a kind, or "*" for all',
    }
  const kinds = unique(resources.map((resource) => resource.kind))
  if (kinds.includes(kind) || cluster.schemas.isBuiltIn(rule.group, kind)) return undefined
  const meant = kinds.find((actual) =>
    [actual, `${actual}s`].some((spelling) => spelling.toLowerCase() === kind.toLowerCase()),
  )
  return meant === undefined
    ? undefined
    : changeOf(rule, 'kind', meant, `kinds are matched exactly, so ${kind} does not match ${meant}`)
}

type Field = 'name' | 'namespace'

/** Why a name or namespace fits none of the objects of the rule's group and kind. */
function nameFlaw(rule: IgnoreRule, field: Field, ofType: readonly Resource[], scope: Scope): Flaw | undefined {
  const written = rule[field]
  const actual = unique(ofType.map((resource) => resource[field]))
  if (!written || actual.includes(written) || written.includes('{{')) return undefined
  if (isGlob(written)) return globFlaw(rule, field, actual)
  if (field === 'namespace' && actual.length === 1 && actual[0] === '')
    return changeOf(rule, field, '', `${rule.kind} has no namespace, so a rule with one never matches it`)
  if ((field === 'namespace' && ofType.length === 0) || !scope.isComplete()) return undefined

  const message = `no ${isGlob(rule.kind) ? 'object' : rule.kind} of this Application has the ${field} ${written}, so the rule matches nothing`
  const flaw = { key: field, message, place: below(rule.place, field) }
  if (field === 'name' && ofType.some(({ stableName }) => stableName === written))
    return { ...flaw, advice: 'leave name out, or turn the hash suffix off' }
  const isAffixed = (name: string) => name.endsWith(`-${written}`) || name.startsWith(`${written}-`)
  const meant = nearMiss(written, actual) ?? actual.find(isAffixed)
  if (meant !== undefined) return changeOf(rule, field, meant, message)
  return { ...flaw, advice: `give the final ${field}, or delete the rule` }
}

function globFlaw(rule: IgnoreRule, field: Field, actual: readonly string[]): Flaw {
  const written = rule[field]
  const message = `${field} is matched exactly, never as a glob, so ${written} matches nothing`
  const fitting = actual.filter((name) => matchesGlob(written, name))
  const meansAll = written === '*' || (fitting.length > 1 && fitting.length === actual.length)
  if (meansAll) return changeOf(rule, field, '', message)
  if (fitting.length === 1) return changeOf(rule, field, fitting[0] ?? '', message)
  return {
    key: field,
    message,
    place: below(rule.place, field),
    advice: `write one rule for each ${field}`,
    correct: (old) => ({ ...old, [field]: '' }),
  }
}

/** An empty `meant` drops the key. In argocd-cm, group and kind are part of the key's name. */
function changeOf(
  rule: IgnoreRule,
  field: 'group' | 'kind' | 'name' | 'namespace',
  meant: string,
  message: string,
): Flaw {
  const correct = (old: IgnoreRule) => ({ ...old, [field]: meant })
  if (rule.settingsKey !== undefined) {
    const { group, kind } = correct(rule)
    const key = `resource.customizations.ignoreDifferences.${group && `${group}_`}${kind}`
    const rename: Step = { action: 'move', place: rule.place, to: [...rule.place.path.slice(0, -1), key] }
    const canRename = rule.place.path.at(-1) === rule.settingsKey
    return {
      key: field,
      message,
      place: rule.place,
      advice: `name the key ${key}`,
      steps: canRename ? [rename] : undefined,
      correct,
    }
  }
  const place = below(rule.place, field)
  const step: Step = meant ? { action: 'set', place, value: meant } : { action: 'remove', place }
  return {
    key: field,
    message,
    place,
    advice: meant ? `write ${field}: ${meant}` : `leave ${field} out`,
    steps: [step],
    correct,
  }
}
