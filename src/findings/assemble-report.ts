import type { Cluster } from '../live/cluster.js'
import { type StrategyChoice, strategyOf } from '../live/handling.js'
import type { Strategy } from '../model/application.js'
import { type Location, tracePlace } from '../model/document.js'
import type { Diagnostic, Finding, Report, TargetSummary, UncheckedFile } from '../model/report.js'
import type { Notice } from '../model/source.js'
import { type Target, gapsOf, statusOf } from '../model/target.js'
import { ASSUMED_KUBERNETES } from '../model/version.js'
import type { Config } from '../repository/config/config.js'
import type { Workspace } from '../repository/workspace.js'
import { compareText, unique, uniqueBy } from '../system/collections.js'
import { listOf } from '../system/prose.js'
import { Masker, maskerOf } from './masking.js'

export interface ReportParts {
  targets: readonly Target[]
  clusters?: readonly Cluster[]
  findings: readonly Finding[]
  diagnostics: readonly Diagnostic[]
  suppressed: number
  comparison?: Report['comparison']
  uncheckedFiles?: readonly UncheckedFile[]
}

export function assembleReport(
  parts: ReportParts,
  { config, repository }: Workspace,
  forced: Strategy | undefined,
): Report {
  const { targets, findings, diagnostics, suppressed, comparison, uncheckedFiles = [] } = parts
  const clusterOf = new Map(parts.clusters?.flatMap((cluster) => cluster.targets.map((target) => [target, cluster])))
  const summaries = (wanted: readonly Target[]) =>
    wanted
      .map((target) => summarize(target, clusterOf.get(target), { forced, fallback: config.assume.diffStrategy }))
      .sort((left, right) => compareText(left.id, right.id))
  const isApplication = ({ origin }: Target) => origin.kind !== 'standalone' && origin.kind !== 'stdin'
  const { prefix } = repository
  return {
    version: 1,
    applications: summaries(targets.filter(isApplication)),
    standalone: summaries(targets.filter((target) => !isApplication(target))),
    findings: findings.map((finding) => fromTopLevel(finding, prefix)),
    diagnostics: uniqueBy(diagnostics, (diagnostic) => JSON.stringify(diagnostic)).map((diagnostic) => ({
      ...diagnostic,
      location: diagnostic.location && prefixed(diagnostic.location, prefix),
    })),
    suppressed,
    uncheckedFiles: uncheckedFiles.length > 0 ? uncheckedFiles.map((one) => prefixed(one, prefix)) : undefined,
    comparison: comparison && {
      ...comparison,
      fixed: comparison.fixed.map((finding) => fromTopLevel(finding, prefix)),
    },
  }
}

function prefixed<Spot extends Pick<Location, 'file'>>(spot: Spot, prefix: string): Spot {
  return spot.file === '-' ? spot : { ...spot, file: prefix + spot.file }
}

/** Editors and GitHub want paths from git's top level, which a nested root is not. */
function fromTopLevel(finding: Finding, prefix: string): Finding {
  if (!prefix) return finding
  return {
    ...finding,
    location: prefixed(finding.location, prefix),
    trigger: finding.trigger && prefixed(finding.trigger, prefix),
    related: finding.related.map((related) => ({ ...related, location: prefixed(related.location, prefix) })),
    fixes: finding.fixes.map((fix) => ({ ...fix, edits: fix.edits?.map((edit) => prefixed(edit, prefix)) })),
  }
}

function summarize(target: Target, cluster: Cluster | undefined, choice: StrategyChoice): TargetSummary {
  const { id, name, guess, destination, origin, sources } = target
  const gaps = gapsOf(target)
  // A fault of ours decides the exit code, so it must not hide behind another reason.
  const leading = gaps.find(({ code }) => code === 'internal' || code === 'interrupted') ?? gaps[0]
  const reasons = unique(gaps.map(({ reason }) => maskerOf(target).prose(reason)))
  const kindsWithoutSchema = cluster?.schemas.kindsWithoutSchema(cluster.resourcesOf(target))
  return {
    id,
    name,
    strategy: strategyOf(target, choice),
    status: statusOf(target),
    reasonCode: leading?.code,
    reason:
      leading && [...reasons.slice(0, 3), ...(reasons.length > 3 ? [`and ${reasons.length - 3} more`] : [])].join('; '),
    transient: gaps.some(({ transient }) => transient) || undefined,
    guess,
    destination,
    origin: { kind: origin.kind, from: origin.from },
    objects: sources.reduce((count, { manifests }) => count + manifests.length, 0),
    kindsWithoutSchema: kindsWithoutSchema?.length ? kindsWithoutSchema : undefined,
  }
}

export async function diagnosticsFor(
  notices: readonly Notice[],
  targets: readonly Target[],
  config: Config,
): Promise<Diagnostic[]> {
  const all = [...notices, ...targets.flatMap(({ sources }) => sources.flatMap((source) => source.notices))]
  const masker = new Masker(targets)
  const located = await Promise.all(
    uniqueBy(all, ({ message }) => message).map(async ({ message, place }): Promise<Diagnostic> => ({
      level: 'warning',
      message: masker.prose(message),
      location: place && (await tracePlace(place)).location,
    })),
  )
  return [...located, ...assumedReleases(targets, config)]
}

const shortly = (version: string) => version.replace(/\.0$/, '')

function assumedReleases(targets: readonly Target[], { assume }: Config): Diagnostic[] {
  const settings = targets.find(({ instance }) => instance.settings.versionIsAssumed)?.instance.settings
  const assumed = [
    ...(settings
      ? [`Argo CD ${shortly(settings.version)}${settings.config.size === 0 ? ' with default settings' : ''}`]
      : []),
    ...(assume.kubernetesVersion === undefined && targets.length > 0
      ? [`Kubernetes ${shortly(ASSUMED_KUBERNETES)}`]
      : []),
  ]
  return assumed.length > 0
    ? [{ level: 'info', message: `assuming ${listOf(assumed)}; see "assume" in .driftlint.yaml` }]
    : []
}
