import type { Verdict } from '../diff/verdicts.js'
import { type ArgoSettings, COMPARE_OPTIONS } from '../model/application.js'
import type { Remedy, Step } from '../model/change.js'
import { below, placeIn, valueOf } from '../model/document.js'
import { type Json, type JsonObject, type Path, isEmpty, valueAt } from '../model/json.js'
import { annotationOptions } from '../model/manifest.js'
import { toPointer } from '../model/path.js'
import type { Target } from '../model/target.js'
import { groupBy, unique } from '../system/collections.js'
import { printYaml } from '../yaml/print.js'
import {
  type Ignorable,
  ignoreEntry,
  ignoreRemedyFor,
  needsRespecting,
  pathLists,
  respectSteps,
} from './ignore-remedy.js'
import { type Located, lineIdOf } from './locate.js'

export const PREFERENCE: Remedy['kind'][] = ['source', 'strategy', 'ignore']

/** A rule's own remedies, with those that suit any visible change, in the order in which we prefer them. */
export function remediesFor({ verdict, target, remedies: own = [], ignores = [] }: Located): Remedy[] {
  const remedies = own.map(withConsequence)
  if (verdict && verdict.outcome !== 'hidden' && !verdict.visibleUnder.includes('server-side-diff')) {
    remedies.push(serverSideDiffRemedy(target))
  }
  if (!own.some(({ kind }) => kind === 'ignore')) remedies.push(...ignores)
  return remedies.sort((left, right) => PREFERENCE.indexOf(left.kind) - PREFERENCE.indexOf(right.kind))
}

/** What holds a workload to its share of a node, or a namespace to its quota, by where it lies in an object. */
const BOUNDS = [
  {
    field: /\/limits\/|^\/spec\/hard\//,
    consequence: 'it removes a resource limit, so nothing bounds that resource unless something else sets one',
  },
  {
    field: /[rR]esources\/requests\//,
    consequence: 'it removes a resource request, so nothing is reserved unless something else sets one',
  },
]

/** Some edits are unsafe whichever rule proposes them. */
function withConsequence(remedy: Remedy): Remedy {
  if (remedy.consequence !== undefined) return remedy
  const lost = (remedy.steps ?? []).flatMap(fieldsLostBy).map(toPointer)
  const bound = BOUNDS.find(({ field }) => lost.some((pointer) => field.test(pointer)))
  return bound ? { ...remedy, consequence: bound.consequence } : remedy
}

function fieldsLostBy(step: Step): Path[] {
  if (step.action !== 'remove' && step.action !== 'set') return []
  const staying = step.action === 'set' ? step.value : undefined
  return leavesOf(valueOf(step.place) ?? null)
    .filter((path) => isEmpty(valueAt(staying, ...path) ?? null))
    .map((path) => [...step.place.path, ...path])
}

function leavesOf(value: Json): Path[] {
  if (isEmpty(value)) return []
  if (typeof value !== 'object' || value === null) return [[]]
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value)
  return entries.flatMap(([step, inner]) => leavesOf(inner).map((path) => [step, ...path]))
}

function serverSideDiffRemedy({ application }: Target): Remedy {
  const others = application ? annotationOptions(application.manifest, COMPARE_OPTIONS) : []
  const value = [...others.filter((option) => !option.startsWith('ServerSideDiff=')), 'ServerSideDiff=true'].join(',')
  return {
    kind: 'strategy',
    description: 'set ServerSideDiff=true on the Application',
    consequence:
      'every object of the Application is then compared by a dry run on the API server, which also runs its admission webhooks',
    snippet: printYaml({ metadata: { annotations: { [COMPARE_OPTIONS]: value } } }),
    steps: application && [
      { action: 'set', place: placeIn(application.manifest, 'metadata', 'annotations', COMPARE_OPTIONS), value },
    ],
  }
}

const MANY_APPLICATIONS = 3

interface Need extends Ignorable {
  result: Located
}

/** Gives each visible change its ignore rules: one for argocd-cm where many Applications need it, and its own. */
export function withIgnoreOffers(results: readonly Located[]): Located[] {
  const needs = results.flatMap((result): Need[] => {
    const { verdict } = result
    return verdict && canBeIgnored(verdict) ? [{ result, resource: verdict.resource, fields: verdict.remaining }] : []
  })
  const offers = sharedOffers(needs)
  for (const all of groupBy(needs, ({ result }) => `${result.target.id} ${lineIdOf(result)}`).values()) {
    const offer = ignoreRemedyFor(all)
    for (const need of all) offers.set(need.result, [...(offers.get(need.result) ?? []), offer(need)])
  }
  return results.map((result) => ({ ...result, ignores: offers.get(result) }))
}

function canBeIgnored({ outcome, remaining, write }: Verdict): boolean {
  return outcome !== 'hidden' && remaining.length > 0 && write.ignorable !== false
}

function sharedOffers(needs: readonly Need[]): Map<Located, Remedy[]> {
  const pathsOf = ({ resource, fields }: Need) => Object.fromEntries(pathLists(ignoreEntry(resource, fields)))
  // argocd-cm cannot name an object, and nobody wants a key ignored in every Secret or ConfigMap.
  const sharable = needs.filter(
    ({ resource: { target, kind } }) => target.application && !/^(?:Secret|ConfigMap)$/.test(kind),
  )
  const groups = groupBy(sharable, (need) =>
    JSON.stringify([need.resource.target.instance.id, need.resource.group, need.resource.kind, pathsOf(need)]),
  )
  const offers = new Map<Located, Remedy[]>()
  for (const group of groups.values()) {
    const count = unique(group.map(({ resource }) => resource.target)).length
    if (count < MANY_APPLICATIONS) continue
    for (const need of group) offers.set(need.result, [sharedRemedy(need, pathsOf(need), count)])
  }
  return offers
}

function sharedRemedy({ resource, fields }: Need, paths: JsonObject, count: number): Remedy {
  const { group, kind, target } = resource
  const respect = target.application && needsRespecting(resource, fields) ? respectSteps(target.application) : []
  const key = `resource.customizations.ignoreDifferences.${group && `${group}_`}${kind}`
  const steps = settingsSteps(target.instance.settings, key, paths)
  return {
    kind: 'ignore',
    description: `ignore it once in argocd-cm, for the ${count} Applications that need this rule`,
    consequence: `Argo CD no longer reports a change to the ignored fields of any ${kind}`,
    snippet: printYaml({ [key]: printYaml(paths) }),
    steps: steps && [...steps, ...respect],
  }
}

function settingsSteps({ config, configHome }: ArgoSettings, key: string, paths: JsonObject): Step[] | undefined {
  const existing = config.get(key)?.place
  if (!existing) return configHome && [{ action: 'set', place: below(configHome, key), value: printYaml(paths) }]
  return pathLists(paths).flatMap(([list, values]) =>
    values.map((value): Step => ({ action: 'append', place: below(existing, list), value })),
  )
}
