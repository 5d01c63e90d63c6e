import { ignoreIneffective } from '../../rules/ignore-ineffective/rule.js'
import { RULES } from '../../rules/index.js'
import { ignoreRulesFor } from '../diff/ignore-rules.js'
import { JqRunner } from '../diff/jq.js'
import type { Verdict } from '../diff/verdicts.js'
import { maskerOf } from '../findings/masking.js'
import { type Result, resultOf } from '../findings/result.js'
import { runRules } from '../findings/run-rules.js'
import type { Cluster } from '../live/cluster.js'
import { immutableFieldsOf } from '../live/second-sync.js'
import { TRACKING_ANNOTATION } from '../live/tracking.js'
import { recordOf } from '../live/writers.js'
import type { Remedy, Write } from '../model/change.js'
import { placeIn } from '../model/document.js'
import { type Path, isEqual, stringAt } from '../model/json.js'
import { isSecret, nameOf } from '../model/manifest.js'
import { dotted, toPointer } from '../model/path.js'
import { holdsPlaceholder } from '../model/placeholder.js'
import type { Diagnostic } from '../model/report.js'
import { type Resource, identityOf } from '../model/resource.js'
import { type Target, statusOf } from '../model/target.js'
import { targetsNamed } from '../review/narrow.js'
import { groupBy, unique } from '../system/collections.js'
import { UsageError } from '../system/errors.js'
import { countOf, listOf } from '../system/prose.js'
import { type LiveObject, liveCommand } from './live-input.js'
import { type Observed, observe } from './observe.js'

/** In place of predicting drift: holds one Application against its real objects, and explains each difference. */
export function explainer(name: string, objects: readonly LiveObject[]) {
  let hasMatched = false
  return (clusters: readonly Cluster[], jq: JqRunner) => {
    const { target, cluster } = applicationNamed(name, clusters)
    const matches = matchesIn(cluster.resourcesOf(target), objects)
    // A fix that is tried later may take the only object out of Git, which says nothing against the input.
    hasMatched ||= matches.size > 0 || objects.some((object) => trackedBy(object, target) === target.name)
    if (!hasMatched && statusOf(target) !== 'not-checked') throw new UsageError(noneMatches(target, objects))
    maskerOf(target).learn(objects.map(({ sealed }) => sealed))
    return explain({ target, cluster, objects, matches }, jq)
  }
}

function matchesIn(resources: readonly Resource[], objects: readonly LiveObject[]): Map<Resource, LiveObject> {
  const real = new Map(objects.map((object) => [identityOf(object), object]))
  return new Map(
    resources.flatMap((resource) => {
      const object = real.get(identityOf(resource)) ?? real.get(identityOf({ ...resource, namespace: '' }))
      return object ? [[resource, object] as const] : []
    }),
  )
}

interface Incident {
  target: Target
  cluster: Cluster
  objects: readonly LiveObject[]
  matches: ReadonlyMap<Resource, LiveObject>
}

async function explain({ target, cluster, objects, matches }: Incident, jq: JqRunner) {
  const linted = await runRules(RULES, cluster, jq, [target])
  // A sync that fails explains an OutOfSync too.
  const failures = linted.results.filter(({ verdict, severity }) => !verdict && severity === 'error')
  if (statusOf(target) === 'not-checked') return { verdicts: [], results: failures, diagnostics: [] }
  const compared = cluster.resourcesOf(target).filter(({ role }) => role === 'compared')
  const predicted = groupBy(linted.verdicts, ({ resource }) => resource)
  const failuresOn = groupBy(failures, ({ resource }) => resource)
  const warnings: Result[] = []
  const explained = compared.map(async (resource) => {
    const [object, foreseen = []] = [matches.get(resource), predicted.get(resource)]
    if (!object)
      return foreseen.filter(({ write }) => write.fields.length === 0).flatMap((verdict) => confirmed(verdict, []))
    const failed = failuresOn.get(resource)?.flatMap(({ fields = [] }) => fields) ?? []
    const { observed, looming } = await observe(resource, object, foreseen, { cluster, jq })
    if (!failuresOn.has(resource)) warnings.push(...nextSyncDrift(resource, looming))
    return resultsOf(observed.filter(({ path }) => !failed.some((field) => isEqual([...field], [...path]))))
  })
  const results = (await Promise.all(explained)).flat()
  const missedIgnores = linted.results.filter(
    ({ rule, severity }) => rule === ignoreIneffective.id && severity === 'warning',
  )
  const absent = compared.filter((resource) => !matches.has(resource))
  if (absent.length > 0) {
    const reason = `in Git and not in the input, so not compared: ${listOf(absent.map(nameOf), MOST_NAMED)}; if "${liveCommand(target.name)}" lacks them too, they need a sync`
    target.gaps.push({ code: 'no-source', reason })
  }
  const matched = new Set(matches.values())
  const coverage: Coverage = {
    strangers: objects.filter((object) => !matched.has(object)),
    matched: [...matched],
    filled: compared.filter((resource) => matches.has(resource) && holdsPlaceholder(resource.data)),
    silenced: results.filter(({ rule }) => cluster.config.rules[rule] === 'off'),
    isInSync: results.length + failures.length === 0,
  }
  return {
    verdicts: results.flatMap(({ verdict }) => verdict ?? []),
    results: [...results, ...failures, ...warnings, ...(results.length > 0 ? missedIgnores : [])],
    diagnostics: remarks(target, coverage),
  }
}

/** As a new finding, this also refutes a fix that has the Application respect its rules. */
function nextSyncDrift(resource: Resource, fields: Path[]): Result[] {
  const [by] = ignoreRulesFor(resource)
  if (!by || fields.length === 0) return []
  return [
    {
      rule: ignoreIneffective.id,
      target: resource.target,
      resource,
      severity: 'warning',
      fields,
      message: `${nameOf(resource)} is in sync, but a sync that respects ignore rules copies live values into it, and ${listOf(fields.map(dotted))} will then differ`,
      cause: by.place,
      key: 'next sync',
      remedies: [{ kind: 'source', description: `ignore ${listOf(fields.map(toPointer))} as a whole` }],
    },
  ]
}

function applicationNamed(name: string, clusters: readonly Cluster[]): { target: Target; cluster: Cluster } {
  const [target, other] = targetsNamed(
    clusters.flatMap(({ targets }) => targets).filter(({ application }) => application),
    [name],
  )
  const cluster = clusters.find(({ targets }) => target && targets.includes(target))
  if (!target || !cluster) throw new UsageError(`no Application is named ${name}; see driftlint list`)
  if (other)
    throw new UsageError(`several Applications are named ${name}; give an id, such as ${target.id} or ${other.id}`)
  return { target, cluster }
}

function resultsOf(observed: Observed[]): Result[] {
  return [...groupBy(observed, (one) => one.foreseen ?? one).values()].flatMap((all) => {
    const [first] = all
    if (first.foreseen) return confirmed({ ...first.foreseen, write: withSyncableFix(first.foreseen.write, all) }, all)
    const { resource, visibleUnder, path, shownAt, live, object } = first
    return RULES.flatMap((rule) =>
      (rule.explain?.(first) ?? []).flatMap(({ severity, ...write }) => {
        const seen = { visibleUnder, remaining: [{ path, shownAt, live, written: write.fields[0] }], live: object }
        const verdict: Verdict = {
          rule: rule.id,
          resource,
          write: withSyncableFix(write, all),
          ...seen,
          outcome: 'drift',
          ignored: [],
          assumptions: [],
        }
        return resultOf(verdict).map((result) => ({ ...result, severity }))
      }),
    )
  })
}

/** Where a field has become immutable, a sync that drops it is refused. Git can only agree with the cluster. */
function withSyncableFix(write: Write, observed: readonly Observed[]): Write {
  const frozen = observed.filter(
    ({ resource: { data, applyMode }, object, path, live }) =>
      live !== undefined &&
      applyMode !== 'server-side' &&
      !isSecret(data) &&
      immutableFieldsOf(object, data, applyMode).some(
        ({ field, refuses }) => toPointer(field) === toPointer(path) && refuses?.(live, undefined) !== false,
      ),
  )
  if (frozen.length === 0) return write
  const agreement: Remedy = {
    kind: 'source',
    description: `declare ${listOf(frozen.map(({ path }) => dotted(path)))} as the cluster has it, since it can no longer change`,
    steps: frozen.map(({ resource, path, live = null }) => ({
      action: 'set',
      place: placeIn(resource, ...path),
      value: live,
    })),
  }
  return { ...write, remedies: [agreement, ...(write.remedies ?? []).filter(({ steps }) => !steps)] }
}

/** What was seen needs no assumption. */
function confirmed(verdict: Verdict, observed: readonly Observed[]): Result[] {
  const records = unique(observed.map(({ writer }) => recordOf(writer)))
  const [field] = verdict.write.fields
  const write: Write = {
    ...verdict.write,
    assumptions: [],
    evidence: [],
    details: [
      `confirmed by the live objects${records.length > 0 ? `: ${records.join('; ')}` : ', which lack it'}`,
      ...(verdict.write.details ?? []),
    ],
  }
  const remaining = observed.map(({ path, shownAt, live }) => ({ path, shownAt, live, written: field }))
  const visibleUnder = unique([
    ...observed.flatMap((one) => one.visibleUnder),
    ...(observed.length > 0 ? [] : verdict.visibleUnder),
  ])
  return resultOf({ ...verdict, write, outcome: 'drift', visibleUnder, remaining, ignored: [], assumptions: [] })
}

/** The Application whose tracking mark the object bears, less its namespace. */
function trackedBy({ sealed: { data } }: LiveObject, { instance: { settings } }: Target): string | undefined {
  const byLabel =
    settings.tracking.allowed[0] === 'label'
      ? stringAt(data, 'metadata', 'labels', settings.instanceLabelKey)
      : undefined
  return (stringAt(data, ...TRACKING_ANNOTATION)?.split(':')[0] ?? byLabel)?.replace(/^.*_/, '')
}

function ownersAmong(objects: readonly LiveObject[], target: Target): string[] {
  return unique(objects.flatMap((object) => trackedBy(object, target) ?? [])).filter((name) => name !== target.name)
}

function noneMatches(target: Target, objects: readonly LiveObject[]): string {
  const [owner] = ownersAmong(objects, target)
  const whose = owner
    ? `belong to the Application ${owner}; run "driftlint why ${owner}", or`
    : `are none that ${target.name} deploys;`
  return `the live objects ${whose} give it the output of "${liveCommand(target.name)}"`
}

interface Coverage {
  strangers: readonly LiveObject[]
  matched: readonly LiveObject[]
  /** They hold values that a plugin fills in. */
  filled: readonly Resource[]
  silenced: readonly Result[]
  isInSync: boolean
}

const MOST_NAMED = 10

/** What the comparison could not cover. */
function remarks(target: Target, { strangers, matched, filled, silenced, isInSync }: Coverage): Diagnostic[] {
  const command = liveCommand(target.name)
  const named = (objects: readonly LiveObject[]) =>
    listOf(
      objects.map(({ kind, name }) => `${kind} ${name}`),
      MOST_NAMED,
    )
  const left = strangers.filter((object) => trackedBy(object, target) === target.name)
  const foreign = strangers.filter((object) => trackedBy(object, target) !== target.name)
  const owners = ownersAmong(foreign, target)
  const unrecorded = matched.filter(({ managers }) => managers.length === 0)
  const masked = matched.filter(({ maskedAsOther }) => maskedAsOther.length > 0)
  const all: [unknown, Diagnostic['level'], string][] = [
    [
      silenced.length,
      'warning',
      `${countOf(silenced.length, 'difference is', 'differences are')} not shown, as the configuration turns off ${listOf(unique(silenced.map(({ rule }) => rule)))}`,
    ],
    [
      filled.length,
      'warning',
      `a plugin fills in fields of ${listOf(filled.map(nameOf), MOST_NAMED)}, and those were not compared`,
    ],
    [
      left.length,
      'warning',
      `tracked by ${target.name} and no longer in Git, so OutOfSync until a sync prunes them: ${named(left)}`,
    ],
    [
      foreign.length,
      'info',
      `not objects of ${target.name}${owners.length > 0 ? ` but of ${listOf(owners)}` : ''}, so passed over: ${named(foreign)}; "${command}" gives its own`,
    ],
    [
      unrecorded.length,
      'warning',
      `${countOf(unrecorded.length, 'object has', 'objects have')} no managedFields, so no writer is known and a server-side diff may be off; use "${command}", or add --show-managed-fields to kubectl get`,
    ],
    [
      isInSync && masked.length,
      'info',
      `Argo CD has masked a value of ${named(masked)} as unlike its own render; "kubectl get secret -o yaml --show-managed-fields" lets driftlint compare it`,
    ],
    [
      isInSync,
      'info',
      `what was compared of ${target.name} is in sync with these files; if Argo CD disagrees, it syncs another revision than this checkout, or has settings that are not in the repository (see assume.argocdCm)`,
    ],
  ]
  return all.flatMap(([applies, level, message]) => (applies ? [{ level, message }] : []))
}
