import type { JqRunner } from '../diff/jq.js'
import { Judge, type Prediction, type Verdict } from '../diff/verdicts.js'
import type { Cluster } from '../live/cluster.js'
import type { Statement } from '../model/change.js'
import { recordingAssumptions } from '../model/fact.js'
import type { Resource } from '../model/resource.js'
import type { Rule } from '../rule.js'
import { type Result, resultOf } from './result.js'

/** Asks each rule what is written to the cluster's objects, has that judged, and lets the rules see the verdicts. */
export async function runRules(
  rules: readonly Rule[],
  cluster: Cluster,
  jq: JqRunner,
  targets = cluster.targets,
): Promise<{ verdicts: Verdict[]; results: Result[] }> {
  const applied = targets.flatMap((target) => cluster.resourcesOf(target)).filter(({ role }) => role !== 'excluded')
  const judge = new Judge(cluster, jq)
  const verdicts = await judge.judge(
    await predictionsOf(
      rules,
      applied.filter(({ role }) => role === 'compared'),
      cluster,
    ),
  )
  const problems = rules.map(async (rule) => {
    const checked = rule.check
      ? applied.flatMap((resource) => withRecord(() => rule.check?.(resource, cluster) ?? []))
      : []
    const found = await Promise.all([...checked, ...withRecord(() => rule.inspect?.(cluster, verdicts, judge) ?? [])])
    return found.flat().map((problem) => ({ ...problem, rule: rule.id }))
  })
  const judged = new Set(targets)
  const results = [...verdicts.flatMap(resultOf), ...(await Promise.all(problems)).flat()]
  return { verdicts, results: results.filter(({ target, sharedBy }) => sharedBy !== undefined || judged.has(target)) }
}

async function predictionsOf(
  rules: readonly Rule[],
  resources: readonly Resource[],
  cluster: Cluster,
): Promise<Prediction[]> {
  const asked = rules
    .filter((rule) => rule.predict !== undefined)
    .flatMap((rule) =>
      resources.flatMap((resource) =>
        withRecord(() => rule.predict?.(resource, cluster) ?? []).map(async (writes) =>
          (await writes).map((write) => ({ rule: rule.id, resource, write })),
        ),
      ),
    )
  return (await Promise.all(asked)).flat()
}

/** A rule's statements, each with what the rule assumed to make them. Nearly every answer is empty, and costs no promise. */
function withRecord<Made extends Statement>(ask: () => readonly Made[] | Promise<readonly Made[]>): Promise<Made[]>[] {
  const { result, assumptions } = recordingAssumptions(ask)
  if ('length' in result && result.length === 0) return []
  const record = (made: Made) => ({ ...made, assumptions: [...(made.assumptions ?? []), ...assumptions] })
  return [Promise.resolve(result).then((all) => all.map(record))]
}
