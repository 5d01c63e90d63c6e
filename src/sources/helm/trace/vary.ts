import { type Path, stringAt, valueAt, withValue } from '../../../model/json.js'
import { toPointer } from '../../../model/path.js'
import { groupBy, memoized, uniqueBy } from '../../../system/collections.js'
import type { Gap } from '../../../system/gap.js'
import { type Baseline, findBaseline } from './baseline.js'
import { type Difference, compareOutputs, objectKey, stableName } from './compare.js'
import type { Emitted, Output, Render } from './session.js'
import { type CallSite, findSites } from './sites.js'
import { STAND_INS } from './stand-ins.js'
import type { TreeJob } from './tree.js'

/** What the renders of a tree showed. */
export interface Variation {
  objects: Emitted[]
  /** The sites that ran, and what changes with each. */
  executed: { site: CallSite; templates: string[]; differences: Difference[] }[]
  /** What differs between two equal renders, by no call that was found. */
  untraced: Difference[]
  /** Whether the objects were rendered with stand-ins. */
  isPinned: boolean
  gaps: Gap[]
  error?: string
}

/**
 * Comparing two renders would name no line, and would often miss a date, `keys` or `randInt 0 2`. So each such call gets
 * a stand-in with two fixed results. One render has all on their first, and records which ran. Each that ran then gets a
 * render on its second, and the fields that differ are those that it reaches, through any include, hash or subchart.
 */
export async function findVariation(job: TreeJob, render: Render): Promise<Variation> {
  const { sites, mayEscape } = findSites(job.files)
  const baseline = sites.length > 0 ? await findBaseline(job, render, sites) : undefined
  if (baseline) return varyEach(baseline, mayEscape)
  // Only the chart's own text is fit to fail with.
  const { objects, error } = await render()
  const plain: Variation = { objects, executed: [], untraced: [], isPinned: false, gaps: [], error }
  if (error !== undefined || (sites.length === 0 && !mayEscape)) return plain
  // A Kustomize patch that applies to every object can fail on the ledger alone.
  const withoutLedger = sites.length > 0 ? await findBaseline(job, render, sites, false) : undefined
  if (withoutLedger) return varyEach(withoutLedger, mayEscape)
  const reason = 'the chart does not render with stand-ins for its varying calls, so two renders were compared instead'
  return withUntraced({ ...plain, gaps: sites.length > 0 ? [{ code: 'unsupported', reason }] : [] }, await render())
}

async function varyEach(baseline: Baseline, mayEscape: boolean): Promise<Variation> {
  const variation: Variation = {
    objects: baseline.output.objects,
    executed: [],
    untraced: [],
    isPinned: true,
    gaps: [],
  }
  // Several variants may each bring the same object that the baseline lacks.
  const known = new Set(variation.objects)
  const extras = new Map<string, Emitted>()
  const shared = (object: Emitted) => (known.has(object) ? object : memoized(extras, objectKey(object), () => object))
  for (const site of baseline.sites) {
    const templates = baseline.executed.get(site.id)
    if (!templates) continue
    const differences: Difference[] = []
    for (let variant = 1; variant < (STAND_INS.get(site.function)?.variants ?? 2); variant++) {
      const changed = await differencesWith(baseline, [site], variant)
      const reason = `the chart fails on some results of ${site.function}, so what that call changes is not known`
      if (changed) differences.push(...changed.map((one) => ({ ...one, object: shared(one.object) })))
      else variation.gaps.push({ code: 'unsupported', reason })
    }
    variation.executed.push({ site, templates, differences })
  }
  await addJointEffects(baseline, variation.executed)
  return mayEscape || allChangeOneField(variation) ? withUntraced(variation, await baseline.render()) : variation
}

async function differencesWith(baseline: Baseline, sites: readonly CallSite[], variant = 1) {
  const { objects, error } = await baseline.render({ variants: new Map(sites.map(({ id }) => [id, variant])) })
  return error === undefined ? compareOutputs(baseline.output.objects, objects) : undefined
}

const varying = (executed: Variation['executed']) => executed.filter(({ site }) => site.function !== 'lookup')

/** Calls that change nothing alone may do so together. Those that the change does not need are let go one by one. */
async function addJointEffects(baseline: Baseline, executed: Variation['executed']): Promise<void> {
  let suspects = varying(executed).filter(({ differences }) => differences.length === 0)
  const effectOf = async (group: typeof suspects) =>
    (group.length > 1
      ? await differencesWith(
          baseline,
          group.map(({ site }) => site),
        )
      : undefined) ?? []
  let joint = await effectOf(suspects)
  if (joint.length === 0) return
  for (const suspect of suspects) {
    const others = suspects.filter((other) => other !== suspect)
    const remaining = await effectOf(others)
    if (remaining.length > 0) [suspects, joint] = [others, remaining]
  }
  for (const suspect of suspects) suspect.differences = joint
}

const changes = (differences: readonly Difference[], object: Emitted, path: Path) =>
  differences.some((one) => one.object === object && one.paths.some((other) => toPointer(other) === toPointer(path)))

/** That is how a call that escaped the scan would look. Two calls often share a field, as a CA and its leaf do. */
function allChangeOneField({ executed }: Variation): boolean {
  const [first, ...others] = varying(executed)
  if (!first || others.length < 2) return false
  return first.differences.some(({ object, paths }) =>
    paths.some((path) => others.every(({ differences }) => changes(differences, object, path))),
  )
}

/** Takes what differs in a repeated render from the sites, and fixes its values so that the result is the same on every run. */
function withUntraced(variation: Variation, repeated: Output): Variation {
  const known = new Set(variation.objects)
  const untraced = compareOutputs(
    variation.objects,
    repeated.error === undefined ? repeated.objects : variation.objects,
  ).filter(({ object }) => known.has(object))
  const executed = variation.executed.map((entry) => ({
    ...entry,
    differences: entry.differences
      .map((one) => ({ ...one, paths: one.paths.filter((path) => !changes(untraced, one.object, path)) }))
      .filter(({ paths }) => paths.length > 0),
  }))
  for (const { object, paths, otherName } of untraced) {
    const name = stringAt(object.data, 'metadata', 'name') ?? ''
    if (otherName) object.data = withValue(object.data, ['metadata', 'name'], stableName(name, [otherName], true))
    for (const path of paths.filter(({ length }) => length > 0)) {
      if (typeof valueAt(object.data, ...path) === 'string') object.data = withValue(object.data, path, 'varies')
    }
  }
  return { ...variation, executed, untraced: untraced.map(({ object, paths }) => ({ object, paths })) }
}

/** One entry for each object, with its paths from all variants. */
export function mergeDifferences(differences: readonly Difference[]): Difference[] {
  return [...groupBy(differences, ({ object }) => object)].map(([object, own]) => {
    const paths = uniqueBy(
      own.flatMap((one) => one.paths),
      toPointer,
    )
    return { object, paths: paths.some(({ length }) => length === 0) ? [[]] : paths }
  })
}
