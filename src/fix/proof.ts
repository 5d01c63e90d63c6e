import { ownIgnoreRules, selects } from '../diff/ignore-rules.js'
import type { Reported } from '../findings/finding.js'
import { lineIdOf } from '../findings/locate.js'
import { isWorse } from '../findings/severity.js'
import type { Linted } from '../lint.js'
import { patternOf } from '../live/controllers.js'
import { type IgnoreRule, respectsIgnoreRules } from '../model/application.js'
import type { Step } from '../model/change.js'
import { type Path, differingPaths, valueAt } from '../model/json.js'
import type { Manifest } from '../model/manifest.js'
import { startsWith } from '../model/path.js'
import type { Finding } from '../model/report.js'
import { type Resource, identityOf } from '../model/resource.js'
import type { RenderedSource } from '../model/source.js'
import { type Target, gapsOf } from '../model/target.js'
import { changeBetween, inputsOf } from '../review/changed-files.js'
import { groupBy, memoized, unique } from '../system/collections.js'
import type { Candidate } from './candidates.js'

/**
 * What a trial lint holds against its candidates: a finding that stays, a new one, or a change that none of them means.
 * Each objection is given as the candidates that may have caused it. With none, all of them are proven.
 */
export function objectionsTo(candidates: readonly Candidate[], before: Linted, after: Linted): Candidate[][] {
  const isEnded = endingTest(candidates, before, after)
  const useless = candidates.filter(({ subjects }) => !subjects.every(({ entry }) => isEnded(entry.finding)))
  const objectOf = ({ targetId, resource }: Finding) => JSON.stringify([targetId, resource])
  const byObject = groupBy(
    candidates.flatMap((candidate) =>
      candidate.subjects.map(({ entry }) => ({ candidate, object: objectOf(entry.finding) })),
    ),
    ({ object }) => object,
  )
  // A new finding on an object that was just fixed is first of all that fix's doing.
  const arisen = newFindings(before, after).map((finding) => ({
    finding,
    suspects: finding.resource ? unique(byObject.get(objectOf(finding))?.map(({ candidate }) => candidate) ?? []) : [],
  }))
  const harmed = unique([
    ...arisen.filter(({ suspects }) => suspects.length === 0).map(({ finding }) => finding.targetId),
    ...harmedTargets(intentOf(candidates, before), before, after).map(({ id }) => id),
  ])
  const targets = new Map(before.targets.map((target) => [target.id, target]))
  return [
    ...useless.map((candidate) => [candidate]),
    ...arisen.map(({ suspects }) => suspects).filter(({ length }) => length > 0),
    ...harmed.map((id) => suspectsFor(id, targets, candidates)),
  ]
}

const loudFindings = (entries: readonly Reported[]) =>
  entries.map(({ finding }) => finding).filter(({ severity }) => severity !== 'note')

/** Calls that reach one field are told apart only by number, so where a fingerprint stays, the fields are counted. */
function endingTest(candidates: readonly Candidate[], before: Linted, after: Linted): (finding: Finding) => boolean {
  const fieldsOf = ({ rule, targetId, resource, fields }: Finding) =>
    fields.map((field) => JSON.stringify([rule, targetId, resource?.kind, resource?.name, field]))
  const counter = (entries: readonly Reported[]) => {
    const groups = groupBy(loudFindings(entries).flatMap(fieldsOf), (field) => field)
    return (field: string) => groups.get(field)?.length ?? 0
  }
  const [old, now] = [counter(before.reported), counter(after.reported)]
  const meant = counter(candidates.flatMap(({ subjects }) => subjects.map(({ entry }) => entry)))
  const staying = new Set(loudFindings(after.reported).map(({ fingerprint }) => fingerprint))
  return (finding) =>
    !staying.has(finding.fingerprint) ||
    (finding.fields.length > 0 && fieldsOf(finding).every((field) => now(field) <= old(field) - meant(field)))
}

function newFindings(before: Linted, after: Linted): Finding[] {
  const all = ({ reported, suppressed }: Linted) => loudFindings([...reported, ...suppressed])
  const known = new Map(all(before).map(({ fingerprint, severity }) => [fingerprint, severity]))
  return all(after).filter(({ fingerprint, severity }) => isWorse(severity, known.get(fingerprint) ?? 'note'))
}

/** The candidates that edit what the target is rendered from, else what defines it, else all. */
function suspectsFor(id: string, targets: ReadonlyMap<string, Target>, candidates: readonly Candidate[]): Candidate[] {
  const lineage = new Set([targets.get(id)])
  for (const target of lineage) {
    if (!target) break
    const inputs = new Set(inputsOf(target))
    const suspects = candidates.filter(({ plan }) => [...plan.keys()].some((file) => inputs.has(file)))
    if (suspects.length > 0) return suspects
    lineage.add(targets.get(target.origin.parent ?? ''))
  }
  return [...candidates]
}

/** The targets that a trial changes in a way that its fixes do not mean. */
function harmedTargets(intent: Intent, before: Linted, after: Linted): Target[] {
  const targets = new Map(after.targets.map((target) => [target.id, target]))
  const { snapshot } = before.workspace
  const change = changeBetween(snapshot, after.workspace.snapshot)
  const isReachedUnseen = (source: RenderedSource) =>
    source.manifests.length === 0 && source.gaps.length > 0 && change.reaches(source, snapshot)
  return before.clusters.flatMap((cluster) =>
    cluster.targets.filter((old) => {
      const now = targets.get(old.id)
      if (!now || gapsOf(now).length > gapsOf(old).length) return true
      const resources = cluster.resourcesOf(old)
      if (ignoresUnasked(old, now, resources, intent)) return true
      if (intent.targets.has(old)) return false
      if (old.application && old.sources.some(isReachedUnseen)) return true
      return freezesFields(old, now, resources) || !differsAsMeant(manifestsOf(old), manifestsOf(now), intent)
    }),
  )
}

/** A rule in a shared template reaches every Application that is made from it, and would hide their real drift. */
function ignoresUnasked(old: Target, now: Target, resources: readonly Resource[], { ignorable }: Intent): boolean {
  const pathsFor = (target: Target, resource: Resource) =>
    ownIgnoreRules(target)
      .filter((rule) => selects(rule, resource))
      .flatMap(({ jsonPointers, jqPathExpressions }) => [...jsonPointers, ...jqPathExpressions])
  if (ignorable.size === 0 || ownIgnoreRules(now).length === 0) return false
  // An object with a hashed name can be selected only by its kind.
  const wholeKinds = resources.filter((one) => ignorable.has(one) && one.stableName).map(({ kind }) => kind)
  return resources
    .filter((resource) => !ignorable.has(resource) && !wholeKinds.includes(resource.kind))
    .some((resource) => pathsFor(now, resource).length > pathsFor(old, resource).length)
}

/** Once its rules are respected, edits in Git to the fields that they name are no longer applied. */
function freezesFields(old: Target, now: Target, resources: readonly Resource[]): boolean {
  const namesField = ({ jsonPointers, jqPathExpressions }: IgnoreRule, { data }: Resource) =>
    jqPathExpressions.length > 0 || jsonPointers.some((pointer) => valueAt(data, ...patternOf(pointer)) !== undefined)
  if (respectsIgnoreRules(old.application) || !respectsIgnoreRules(now.application)) return false
  return ownIgnoreRules(old).some((rule) => resources.some((one) => selects(rule, one) && namesField(rule, one)))
}

const manifestsOf = ({ sources }: Target) => sources.flatMap(({ manifests }) => manifests)
const stableIdentity = (manifest: Manifest) => identityOf({ ...manifest, name: manifest.stableName ?? manifest.name })

function differsAsMeant(olds: Manifest[], news: Manifest[], { fields }: Intent): boolean {
  const edited = olds.filter((manifest) => fields.has(manifest))
  const follows = (path: Path) =>
    (edited.length > 0 && isChecksum(path)) ||
    (/name$/i.test(String(path.at(-1))) && edited.some(({ stableName }) => stableName !== undefined))
  const isAsMeant = (old: Manifest, now: Manifest | undefined) => {
    if (!now || stableIdentity(old) !== stableIdentity(now)) return false
    // A parent's render holds the Application that a fix edits, which is examined as a target of its own.
    if (old.group === 'argoproj.io' && old.kind.startsWith('Application')) return true
    const meant = fields.get(old)?.map(keysOf) ?? []
    if (old.secretDigest !== now.secretDigest && meant.length === 0) return false
    return differingPaths(old.data, now.data).every(
      (path) => follows(path) || meant.some((keys) => startsWith(keysOf(path), keys) || startsWith(keys, keysOf(path))),
    )
  }
  return olds.length === news.length && olds.every((old, index) => isAsMeant(old, news[index]))
}

function isChecksum(path: Path): boolean {
  return path.at(-2) === 'annotations' && /checksum|hash|sha/i.test(String(path.at(-1)))
}

/** Without indexes, since one line in a loop writes every item. Kustomize turns `stringData` into `data`. */
function keysOf(path: Path): Path {
  return path.filter((step) => typeof step === 'string').map((key) => (key === 'stringData' ? 'data' : key))
}

/** What a set of fixes means to change. */
interface Intent {
  /** Targets whose values or templates are edited, or which lose an object. Their renders may change freely. */
  targets: Set<Target>
  /** By object, the fields that may change. */
  fields: Map<Manifest, Path[]>
  /** The objects that a new ignore rule may select. */
  ignorable: Set<Resource>
}

function intentOf(candidates: readonly Candidate[], before: Linted): Intent {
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
