import { RULES } from '../../../rules/index.js'
import { coveredBy, fits } from '../../findings/suppression.js'
import type { Linted } from '../../lint.js'
import { type Path, objectAt } from '../../model/json.js'
import { expandPattern, pointerSteps } from '../../model/path.js'
import type { Diagnostic } from '../../model/report.js'
import type { Resource } from '../../model/resource.js'
import { statusOf } from '../../model/target.js'
import type { Suppression } from '../../repository/config/config.js'
import type { ControllerRow } from '../../repository/config/controller-row.js'
import { unique } from '../../system/collections.js'
import { nearMiss } from '../../system/prose.js'

/**
 * Warns of the suppressions and `controllers` rows that match nothing. Those of an extended file are written for many
 * repositories, and need not match in each.
 */
export async function idleEntries(head: Linted): Promise<Diagnostic[]> {
  const { suppress, controllers, document, file } = head.workspace.config
  const resources =
    controllers.length > 0
      ? head.clusters.flatMap((cluster) => cluster.targets.flatMap((target) => cluster.resourcesOf(target)))
      : []
  const idle: (readonly [Path, string | undefined])[] = [
    ...suppress.map((entry, index) => [['suppress', index], whySuppressionIsIdle(entry, head)] as const),
    ...controllers.map((row, index) => [['controllers', index], whyRowIsIdle(row, resources)] as const),
  ]
  const caveat = head.targets.some((target) => statusOf(target) !== 'checked') ? ' (not everything was checked)' : ''
  const warnings: Diagnostic[] = []
  for (const [path, reason] of idle) {
    if (reason === undefined) continue
    const location = (await document?.trace(path))?.location
    if (location && location.file === file) warnings.push({ level: 'warning', message: reason + caveat, location })
  }
  return warnings
}

function whySuppressionIsIdle(entry: Suppression, { suppressed, targets }: Linted): string | undefined {
  const covers = coveredBy(entry)
  if (suppressed.some(({ finding }) => covers(finding))) return undefined
  const { rule, application } = entry
  // These rules report only on a change, and then only once.
  const rules = RULES.filter(({ id }) => fits(rule, id))
  if (rules.every((each) => 'compare' in each)) return undefined

  const idle = 'this suppression matches no finding'
  if (application === undefined) return `${idle}; correct or remove it`
  const named = targets.filter(({ id, name }) => fits(application, name, id))
  if (named.some((target) => statusOf(target) !== 'checked')) return undefined
  if (named.length > 0) return `${idle}; correct or remove it`
  const meant = nearMiss(
    application,
    targets.map(({ name }) => name),
  )
  return `${idle}, since no Application is named ${application}${meant ? `; did you mean ${meant}?` : ''}`
}

/** A row whose objects do not declare its fields is no mistake: it has done its work, and keeps them out of Git. */
function whyRowIsIdle(row: ControllerRow, resources: readonly Resource[]): string | undefined {
  const { group = '', kind, name, namespace, fields } = row
  const idle = 'this controllers row matches no object'
  const ofKind = resources.filter((resource) => fits(kind, resource.kind))
  if (ofKind.length === 0) {
    const meant = nearMiss(kind, unique(resources.map((resource) => resource.kind)))
    return `${idle}, since none has the kind ${kind}${meant ? `; did you mean ${meant}?` : ''}`
  }
  const inGroup = ofKind.filter((resource) => fits(group, resource.group))
  if (inGroup.length === 0) {
    const meant = ofKind[0]?.group
    return `${idle}, since no ${kind} is in ${group ? `the group ${group}` : 'the core group'}; ${meant ? `write "group: ${meant}"` : 'leave group out'}`
  }
  const matching = inGroup.filter((resource) => fits(name, resource.name) && fits(namespace, resource.namespace))
  if (matching.length === 0) return `${idle}, since no ${kind} has that name and namespace`
  return fields.map((pointer) => misspelling(pointer, matching)).find(Boolean)
}

function misspelling(pointer: string, resources: readonly Resource[]): string | undefined {
  const steps = pointerSteps(pointer)
  const last = steps.pop() ?? ''
  const keys = unique(
    resources.flatMap(({ data }) => expandPattern(data, steps).flatMap((path) => Object.keys(objectAt(data, ...path)))),
  )
  const meant = last.startsWith('*') || keys.includes(last) ? undefined : nearMiss(last, keys)
  return meant && `no object of this controllers row has ${pointer}; did you mean ${meant}?`
}
