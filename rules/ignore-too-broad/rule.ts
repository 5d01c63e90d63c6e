import {
  type Cluster,
  type IgnoreRule,
  Judge,
  type Problem,
  RESPECT_IGNORE,
  type Rule,
  type Target,
  below,
  comparedState,
  matchesGlob,
  nameOf,
  noOutcomes,
  ownIgnoreRules,
  pathsRemovedBy,
  respectsIgnoreRules,
  selects,
  toPointer,
  valueAt,
} from '../../src/api.js'

export const ignoreTooBroad: Rule = {
  id: 'ignore-too-broad',
  summary: 'An ignore rule hides, or keeps from syncing, much more than the field that drifts.',
  severity: 'note',
  spansTargets: true,
  async inspect(cluster, _, judge) {
    const { targets, instance } = cluster
    const shared = targets
      .slice(0, 1)
      .flatMap((target) => instance.settings.ignoreRules.flatMap((rule) => sweeping(rule, target)))
      .map((problem) => ({ ...problem, sharedBy: `argocd-cm of ${instance.id}` }))
    const own = targets.flatMap((target) => ownIgnoreRules(target).flatMap((rule) => sweeping(rule, target)))
    const frozen = await Promise.all(targets.map((target) => frozenLists(target, cluster, judge)))
    return [...shared, ...own, ...frozen.flat()]
  },
}

function sweeping(rule: IgnoreRule, target: Target): Problem[] {
  const coversEverySecret = matchesGlob(rule.group, '') && matchesGlob(rule.kind, 'Secret') && !rule.name
  const subject = `${rule.name ? '' : 'every '}${rule.kind === '*' ? 'object' : rule.kind} ${rule.name}`.trim()
  return (['jsonPointers', 'jqPathExpressions'] as const).flatMap((list) =>
    rule[list].flatMap((path, index): Problem[] => {
      const field = /^[/.](spec|data)$/.exec(path.trim())?.[1]
      if (field === undefined || (field === 'data' && !coversEverySecret)) return []
      return [
        {
          target,
          severity: 'note',
          message: `this ignores ${field === 'data' ? 'the data of every Secret' : `the whole spec of ${subject}`}, so no real change to it will show`,
          cause: below(rule.place, list, index),
          key: [rule.group, rule.kind, rule.name, field].join('/'),
          remedies: [
            { kind: 'source', description: 'name the object, and only the fields that something else writes' },
          ],
        },
      ]
    }),
  )
}

/** In a custom resource, respecting a declared field inside a list copies the whole live list over Git's. */
async function frozenLists(target: Target, cluster: Cluster, judge: Judge): Promise<Problem[]> {
  if (!respectsIgnoreRules(target.application)) return []
  const custom = cluster
    .resourcesOf(target)
    .filter(({ group, kind, role }) => role === 'compared' && !cluster.schemas.isBuiltIn(group, kind))
  const problems = [...ownIgnoreRules(target), ...target.instance.settings.ignoreRules].map(async (rule) => {
    const resources = custom.filter((resource) => selects(rule, resource))
    if (resources.length === 0) return []
    const objects = resources.map(comparedState)
    const outcomes = await Promise.all(
      rule.jqPathExpressions.map((expression) => judge.jq.evaluate(expression, objects).catch(noOutcomes)),
    )
    return resources.flatMap((resource, index): Problem[] => {
      const byJq = outcomes.flatMap(({ [index]: outcome }) => (outcome && 'paths' in outcome ? outcome.paths : []))
      const declared = [
        ...pathsRemovedBy(rule.jsonPointers, resource.data),
        ...byJq.filter((path) => valueAt(resource.data, ...path) !== undefined),
      ]
      const inList = declared.find((path) => path.some((step) => typeof step === 'number'))
      if (!inList) return []
      const list = inList.slice(
        0,
        inList.findIndex((step) => typeof step === 'number'),
      )
      return [
        {
          target,
          resource,
          severity: 'note',
          message: `with ${RESPECT_IGNORE}, this freezes all of ${toPointer(list)} in ${nameOf(resource)}: no edit to that list is synced`,
          fields: [list],
          cause: rule.place,
          key: toPointer(list),
          remedies: [
            {
              kind: 'source',
              description: 'stop declaring the ignored field, which lets Argo CD 3.5 apply the rest of the list',
            },
          ],
        },
      ]
    })
  })
  return (await Promise.all(problems)).flat()
}
