// What an upgrade or a switch does that no rule finds in either state alone.
import { isKeptFromLive } from '../diff/applied-fields.js'
import { JqRunner } from '../diff/jq.js'
import { Judge } from '../diff/verdicts.js'
import type { Result } from '../findings/result.js'
import type { Linted } from '../lint.js'
import type { IgnoreRule } from '../model/application.js'
import type { WrittenField } from '../model/change.js'
import { tracePlace } from '../model/document.js'
import { isEqual } from '../model/json.js'
import { nameOf } from '../model/manifest.js'
import { toPointer } from '../model/path.js'
import type { Diagnostic } from '../model/report.js'
import { type Resource, identityOf } from '../model/resource.js'
import { type Target, statusOf } from '../model/target.js'
import { unique } from '../system/collections.js'
import { listOf } from '../system/prose.js'
import { resourcesByTarget } from './compare.js'

interface Use {
  rule: IgnoreRule
  resource: Resource
  /** Names the ignore rule in both lints. */
  owner: string
}

/** The ignore rules without which something would drift, or be reset by a sync. */
async function neededIgnoreRules({ clusters, verdicts, workspace }: Linted): Promise<Map<string, Use>> {
  const jq = new JqRunner(workspace.runtime.cache)
  const needed = new Map<string, Use>()
  for (const cluster of clusters) {
    const targets = new Set(cluster.targets)
    const hiding = verdicts.filter(({ resource, ignored }) => ignored.length > 0 && targets.has(resource.target))
    const touched = new Set(hiding.map(({ resource }) => resource))
    const bare = await new Judge(cluster, jq).judge(
      verdicts.filter(({ resource }) => touched.has(resource)),
      () => [],
    )
    const drifting = new Set(bare.filter(({ outcome }) => /^(drift|possible)$/.test(outcome)).map(({ write }) => write))
    for (const { write, resource, ignored } of hiding) {
      // A respected rule also keeps the next sync from undoing what a controller wrote.
      const guards = ({ path }: WrittenField) => write.stage === 'controller' && isKeptFromLive(resource, path)
      for (const { by: rule } of ignored.filter(
        ({ field, isReset }) => isReset || guards(field) || drifting.has(write),
      )) {
        const { instance, id } = resource.target
        const owner = instance.settings.ignoreRules.includes(rule) ? `argocd-cm of ${instance.id}` : id
        needed.set(`${owner} ${toPointer(rule.place.path)}`, { rule, resource, owner })
      }
    }
  }
  return needed
}

export async function needlessIgnoreRules(today: Linted, then: Linted): Promise<Result[]> {
  const [before, after] = [await neededIgnoreRules(today), await neededIgnoreRules(then)]
  const checked = new Set(then.targets.filter((target) => statusOf(target) === 'checked').map(({ id }) => id))
  const wasChecked = (target: Target) => statusOf(target) !== 'checked' || checked.has(target.id)
  return [...before]
    .filter(([key, { resource }]) => !after.has(key) && wasChecked(resource.target))
    .map(([, { rule, resource, owner }]) => ({
      rule: 'ignore-ineffective',
      target: resource.target,
      severity: 'note',
      message: `this ignore rule becomes needless: what it hides today on ${nameOf(resource)} no longer drifts`,
      cause: rule.place,
      key: `needless ${toPointer(rule.place.path)}`,
      ...(owner !== resource.target.id && { sharedBy: owner }),
      remedies: [
        {
          kind: 'ignore',
          description: 'delete it after the change, unless it also hides a write that driftlint does not know',
        },
      ],
    }))
}

/** What happens once, at the change itself. */
export async function consequences(today: Linted, then: Linted): Promise<Diagnostic[]> {
  const [before, after] = [resourcesByTarget(today), resourcesByTarget(then)]
  const isWhole = ({ targets }: Linted, { origin }: Target) =>
    targets.every((target) => target.id !== origin.parent || statusOf(target) === 'checked')
  const said: { target: Target; message: string }[] = []
  for (const [id, { target }] of after)
    if (!before.has(id) && isWhole(today, target)) said.push({ target, message: 'starts to be generated' })
  for (const [id, old] of before) {
    const now = after.get(id)
    const messages = now
      ? changesTo(old, now)
      : isWhole(then, old.target)
        ? ['is no longer generated, and so is deleted']
        : []
    said.push(...messages.map((message) => ({ target: old.target, message })))
  }
  return Promise.all(
    said
      .filter(({ target }) => target.application)
      .map(async ({ target, message }) => ({
        level: 'warning' as const,
        message: `${target.name} ${message}`,
        location: (await tracePlace(target.place)).location,
      })),
  )
}

interface Side {
  target: Target
  resources: readonly Resource[]
}

function changesTo(old: Side, now: Side): string[] {
  const [before, after] = [old, now].map(({ resources }) => new Map(resources.map((one) => [identityOf(one), one])))
  const namesOf = (resources: Resource[]) => listOf(unique(resources.map(nameOf)))
  const isApplied = (resource: Resource | undefined) => resource !== undefined && resource.role !== 'excluded'
  const excluded = now.resources.filter((one) => !isApplied(one) && isApplied(before?.get(identityOf(one))))
  // What differs in every render would differ here too.
  const isSteady = ({ source, manifest }: Resource) =>
    !source.calls.some(({ reaches }) => reaches.some((reach) => reach.manifest === manifest))
  const rendered = [
    ...now.resources.filter((one) => !isEqual(one.data, before?.get(identityOf(one))?.data)),
    ...old.resources.filter((one) => !after?.has(identityOf(one))),
  ].filter((one) => one.role === 'compared' && isSteady(one))
  const [tracked, tracks] = [old, now].map(({ target }) => target.instance.settings.tracking.allowed[0])
  const skipsSynced = now.target.application?.syncOptions.includes('ApplyOutOfSyncOnly=true')
  return [
    excluded.length > 0 && `no longer syncs ${namesOf(excluded)}, which resource.exclusions then leaves out`,
    rendered.length > 0 &&
      statusOf(old.target) === statusOf(now.target) &&
      `renders ${namesOf(rendered)} differently, and is OutOfSync until its next sync`,
    tracked === 'label' &&
      tracks !== 'label' &&
      skipsSynced &&
      'needs one sync without ApplyOutOfSyncOnly=true, or its objects never get the tracking annotation and are not pruned',
  ].filter((message) => typeof message === 'string')
}
