import {
  type Path,
  type Problem,
  RESPECT_IGNORE,
  type Remedy,
  type Rule,
  type Verdict,
  below,
  comparedPath,
  groupBy,
  ignoreRulesFor,
  listOf,
  nameOf,
  needsRespecting,
  pointerSteps,
  printYaml,
  respectSteps,
  respectsIgnoreRules,
  startsWith,
  toPointer,
  uniqueBy,
} from '../../src/api.js'

type Reset = Verdict['ignored'][number] & { verdict: Verdict }

export const ignoreNotRespected: Rule = {
  id: 'ignore-not-respected',
  summary: 'An ignore rule hides the diff, but every sync still resets the field.',
  severity: 'warning',
  inspect(_, verdicts) {
    const resets = verdicts.flatMap((verdict) =>
      verdict.ignored.filter(({ isReset }) => isReset).map((entry) => ({ ...entry, verdict })),
    )
    return [...groupBy(resets, ({ verdict }) => verdict.resource).values()].flatMap(problemsOn)
  },
}

function problemsOn(all: [Reset, ...Reset[]]): Problem[] {
  const { resource } = all[0].verdict
  const { application } = resource.target
  if (!application) return []
  const declared = uniqueBy(all, ({ field }) => toPointer(field.path)).filter(({ field: { path } }) =>
    // A sync that puts Argo CD's own tracking mark back does no harm.
    needsRespecting(resource, [{ path, live: undefined }]),
  )
  const isRespected = respectsIgnoreRules(application)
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
      // Someone has seen to this field, and it is not even certain that anything writes it.
      severity: first.verdict.write.assumptions?.length ? 'note' : 'warning',
      message: `${pointers} of ${nameOf(resource)} is ignored in the diff only, so each sync still ${first.verdict.write.harmOnSync ?? 'resets it'}`,
      details: [
        isRespected
          ? 'the sync does not fold stringData into data, so a /data pointer does not keep it from being applied'
          : 'the Application reads Synced all the while',
      ],
      fields: paths,
      cause: first.by.place,
      key: 'reset',
      assumptions: first.verdict.write.assumptions,
      remedies: [remedy],
    },
  ]
}

function namesStringData({ verdict }: Reset, path: Path): boolean {
  return ignoreRulesFor(verdict.resource).some(
    ({ jsonPointers, jqPathExpressions }) =>
      jsonPointers.some((pointer) => startsWith(path, pointerSteps(pointer))) ||
      jqPathExpressions.some((expression) => expression.includes('stringData')),
  )
}
