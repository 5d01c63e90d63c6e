import { ignoreRulesFor } from '../../src/diff/ignore-rules.js'
import { comparedPath } from '../../src/diff/sides.js'
import type { Verdict } from '../../src/diff/verdict.js'
import { RESPECT_IGNORE, respectSteps } from '../../src/findings/ignore-remedy.js'
import type { Effect, Problem, Remedy } from '../../src/model/change.js'
import { below } from '../../src/model/document.js'
import { type Path, valueAt } from '../../src/model/json.js'
import { nameOf } from '../../src/model/manifest.js'
import { pointerSteps, startsWith, toPointer } from '../../src/model/path.js'
import { groupBy, uniqueBy } from '../../src/system/collections.js'
import { listOf } from '../../src/system/prose.js'
import { printYaml } from '../../src/yaml/print.js'
import type { Rule } from '../rule.js'

/** Under these a sync writes something other than the live value. A default or a dropped zero comes back the same. */
const RESET_BY_SYNC: Effect[] = ['render-varies', 'overwritten', 'empty-filled', 'atomic-item-added']

type Reset = Verdict['ignored'][number] & { verdict: Verdict }

export const ignoreNotRespected: Rule = {
  id: 'ignore-not-respected',
  summary: 'An ignore rule hides the diff, but every sync still resets the field.',
  severity: 'warning',
  inspect(_, verdicts) {
    const resets = verdicts
      .filter(isResetBySync)
      .flatMap((verdict) => verdict.ignored.map((entry) => ({ ...entry, verdict })))
    return [...groupBy(resets, ({ verdict }) => verdict.change.resource).values()].flatMap(problemsOn)
  },
}

function isResetBySync({ change: { effect, resource }, visibleUnder }: Verdict): boolean {
  return RESET_BY_SYNC.includes(effect) && resource.strategies.some((strategy) => visibleUnder.includes(strategy))
}

function problemsOn(all: [Reset, ...Reset[]]): Problem[] {
  const { resource } = all[0].verdict.change
  const { application } = resource.target
  if (!application) return []
  const declared = uniqueBy(all, ({ field }) => toPointer(field.path)).filter(
    ({ field, verdict }) =>
      verdict.change.effect === 'atomic-item-added' || valueAt(resource.data, ...field.path) !== undefined,
  )
  const isRespected = application.syncOptions.includes(RESPECT_IGNORE)
  const stillApplied = declared.filter(
    ({ field }) => field.path[0] === 'stringData' && !namesStringData(all[0], field.path),
  )
  const resets = isRespected ? stillApplied : declared
  const [first] = resets
  if (!first) return []

  const paths = resets.map(({ field }) => field.path)
  const remedy: Remedy = {
    kind: 'strategy',
    description: listOf([
      ...(isRespected ? [] : [`add ${RESPECT_IGNORE} to the Application's syncOptions`]),
      ...(stillApplied.length > 0
        ? [`also ignore ${listOf(stillApplied.map(({ field }) => toPointer(field.path)))}`]
        : []),
    ]),
    consequence: 'edits in Git to an ignored field no longer reach the cluster',
    snippet: isRespected ? undefined : printYaml({ spec: { syncPolicy: { syncOptions: [RESPECT_IGNORE] } } }),
    steps: [
      ...respectSteps(application),
      ...stillApplied.map(({ by, field }) => ({
        action: 'append' as const,
        place: below(by.place, 'jsonPointers'),
        value: toPointer(field.path),
      })),
    ],
  }
  const pointers = listOf(paths.map((path) => toPointer(comparedPath(resource, path))))
  return [
    {
      target: resource.target,
      resource,
      severity: 'warning',
      message: `${pointers} of ${nameOf(resource)} is ignored in the diff only, so each sync still ${first.verdict.change.harmOnSync ?? 'resets it'}`,
      details: [
        isRespected
          ? 'the sync does not fold stringData into data, so a /data pointer does not keep it from being applied'
          : 'the Application reads Synced all the while',
      ],
      fields: paths,
      cause: first.by.place,
      key: 'reset',
      assumptions: first.verdict.change.assumptions,
      remedies: [remedy],
    },
  ]
}

function namesStringData({ verdict }: Reset, path: Path): boolean {
  return ignoreRulesFor(verdict.change.resource).some(
    ({ jsonPointers, jqPathExpressions }) =>
      jsonPointers.some((pointer) => startsWith(path, pointerSteps(pointer))) ||
      jqPathExpressions.some((expression) => expression.includes('stringData')),
  )
}
