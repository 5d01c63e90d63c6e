import { lineIdOf } from '../findings/locate.js'
import type { Linted } from '../lint.js'
import type { Step } from '../model/change.js'
import type { Path } from '../model/json.js'
import type { Manifest } from '../model/manifest.js'
import type { Resource } from '../model/resource.js'
import type { Target } from '../model/target.js'
import { groupBy, memoized } from '../system/collections.js'
import type { Candidate } from './candidates.js'

/** What a set of fixes means to change. */
export interface Intent {
  /** Targets whose values or templates are edited, or which lose an object. Their renders may change freely. */
  targets: Set<Target>
  /** By object, the fields that may change. */
  fields: Map<Manifest, Path[]>
  /** The objects that a new ignore rule may select. */
  ignorable: Set<Resource>
}

export function intentOf(candidates: readonly Candidate[], before: Linted): Intent {
  const intent: Intent = { targets: new Set(), fields: new Map(), ignorable: new Set() }
  const byLine = groupBy([...before.reported, ...before.suppressed], ({ result }) => lineIdOf(result))
  const ignored = groupBy(
    before.verdicts.filter(({ outcome }) => outcome === 'ignored'),
    ({ rule }) => rule,
  )
  const holdersOf = holderIndex(before.targets)
  for (const { kind, subjects } of candidates) {
    const steps = subjects.flatMap(({ remedy }) => remedy.steps ?? [])
    const own = subjects.map(({ entry }) => entry.result)
    const [first] = own
    if (!first) continue
    // One line may serve other Applications too, and is theirs to change if it gives them the same drift.
    const sharing = byLine.get(lineIdOf(first))?.map(({ result }) => result) ?? []
    if (steps.every((step) => own.some(({ resource }) => editsFieldOf(resource, step)))) {
      const paths = steps.flatMap(pathsOf)
      for (const { resource } of [...sharing, ...(ignored.get(first.rule) ?? [])])
        if (resource) memoized(intent.fields, resource.manifest, () => []).push(...paths)
      continue
    }
    // Sorting a template's output harms nobody, but a value may call for a Secret that the others do not have.
    const changed = new Set(
      (steps.every(({ action }) => action === 'rewrite') ? sharing : own).map(({ target }) => target),
    )
    const elsewhere = steps.map(holdersOf).filter((holders) => !holders.some((target) => changed.has(target)))
    for (const target of [...changed, ...elsewhere.flat()]) intent.targets.add(target)
    if (kind === 'ignore') for (const { resource } of own) if (resource) intent.ignorable.add(resource)
  }
  return intent
}

function editsFieldOf(resource: Resource | undefined, step: Step): boolean {
  return step.action !== 'rewrite' && step.place.path.length > 0 && step.place.document.data === resource?.data
}

function pathsOf(step: Step): Path[] {
  return step.action === 'rewrite' ? [] : [step.place.path, ...(step.action === 'move' ? [step.to] : [])]
}

/** The targets whose objects or values a step edits, as a setting for Reloader or Argo CD does. */
function holderIndex(targets: readonly Target[]): (step: Step) => Target[] {
  const held = targets.flatMap((target) =>
    target.sources
      .flatMap(({ manifests, charts }) => [
        ...manifests,
        ...charts.flatMap(({ values, valuesHome }) => [...values, valuesHome?.document]),
      ])
      .map((document) => ({ data: document?.data, target })),
  )
  const byData = groupBy(held, ({ data }) => data)
  return (step) =>
    step.action === 'rewrite' ? [] : (byData.get(step.place.document.data)?.map(({ target }) => target) ?? [])
}
