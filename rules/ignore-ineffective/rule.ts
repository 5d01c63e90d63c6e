import {
  type ArgoSettings,
  type IgnoreRule,
  Judge,
  type Problem,
  RESPECT_IGNORE,
  type Remedy,
  type Rule,
  type Target,
  type Verdict,
  below,
  comparedState,
  groupBy,
  ignoreRuleAt,
  isEmpty,
  listOf,
  nameOf,
  mayNeedRule,
  needsRespecting,
  once,
  oncePer,
  ownIgnoreRules,
  parseObject,
  placeIn,
  printYaml,
  respectSteps,
  selects,
  statusOf,
  subDocument,
  unique,
} from '../../src/api.js'
import { expressionFlaws } from './expressions.js'
import { type Flaw, type Scope, replacing } from './flaw.js'
import { keyFlaws, misplacedRules } from './keys.js'
import { keylessItems } from './keyless-items.js'
import { selfMadeDrift } from './self-made-drift.js'
import { pointerFlaws } from './pointers.js'
import { selectorFlaws } from './selector.js'

/** The rules of one Application, or those of argocd-cm, with what they could apply to. */
interface Audit extends Pick<Scope, 'cluster' | 'resources'> {
  target: Target
  verdicts: readonly Verdict[]
  judge: Judge
  sharedBy?: string
}

// Large CRDs would cost jq seconds, and a rule's flaws show on smaller objects too.
const LARGEST_SAMPLE = 100_000

export const ignoreIneffective: Rule = {
  id: 'ignore-ineffective',
  summary: 'An ignore rule is written in a way that Argo CD does not act on.',
  severity: 'error',
  spansTargets: true,
  async inspect(cluster, verdicts, judge) {
    const byTarget = groupBy(verdicts, ({ resource }) => resource.target)
    const audits = cluster.targets.map((target) =>
      auditApplication({
        cluster,
        target,
        judge,
        resources: cluster.resourcesOf(target),
        verdicts: byTarget.get(target) ?? [],
      }),
    )
    const [target] = cluster.targets
    if (target)
      audits.push(
        auditSettings({
          cluster,
          target,
          judge,
          resources: cluster.compared(),
          verdicts,
          sharedBy: `argocd-cm of ${cluster.instance.id}`,
        }),
      )
    const resources = cluster.targets.flatMap((one) => cluster.resourcesOf(one))
    audits.push(
      selfMadeDrift(resources, verdicts, judge, ignoreIneffective.id),
      keylessItems(resources, verdicts, judge),
    )
    return (await Promise.all(audits)).flat()
  },
}

async function auditApplication(audit: Audit): Promise<Problem[]> {
  const { application, instance } = audit.target
  if (!application) return []
  const rules = ownIgnoreRules(audit.target)
  const problems = await Promise.all([
    ...rules.map((rule) => auditRule(rule, [...rules, ...instance.settings.ignoreRules], audit)),
    ...misplacedRules(application.manifest).map(async ({ flaw, rules: meant }) => [
      toProblem(flaw, await driftHiddenBy(meant, audit), audit),
    ]),
  ])
  return problems.flat()
}

async function auditSettings(audit: Audit): Promise<Problem[]> {
  const { settings } = audit.cluster.instance
  const problems = await Promise.all([
    ...settings.ignoreRules.map((rule) => auditRule(rule, settings.ignoreRules, audit)),
    ...updateFilters(settings).map(async ({ flaw, rules }) => {
      const drift = (await driftHiddenBy(rules, audit)).filter(({ outcome }) => outcome === 'drift')
      return drift.length > 0 ? [toProblem(flaw, drift, audit)] : []
    }),
  ])
  return [...problems.flat(), ...settingsFaults(settings).map((flaw) => toProblem(flaw, [], audit))]
}

async function auditRule(rule: IgnoreRule, companions: readonly IgnoreRule[], audit: Audit): Promise<Problem[]> {
  const corrected = (flaws: Flaw[]) => flaws.reduce((result, { correct }) => correct?.(result) ?? result, rule)
  const misread = keyFlaws(rule)
  const missed = selectorFlaws(corrected(misread), {
    ...audit,
    isComplete: once(() => isSoleUser(rule, audit.target, audit.cluster.allTargets)),
  })
  const aimed = corrected([...misread, ...missed])
  const objects = [
    ...audit.verdicts.filter(({ resource }) => selects(aimed, resource)).map(({ live }) => live),
    ...audit.resources
      .filter((resource) => selects(aimed, resource) && resource.bytes < LARGEST_SAMPLE)
      .map(comparedState),
  ]
  const flaws = [
    ...misread,
    ...missed,
    ...pointerFlaws(rule, objects),
    ...stringDataFlaws(rule, companions),
    ...(await expressionFlaws(rule, objects, audit.judge.jq)),
  ]
  if (flaws.length === 0) return []
  const meant = corrected(flaws)
  const drift = await driftHiddenBy([meant], audit)
  const identity = [rule.settingsKey, rule.group, rule.kind, rule.namespace, rule.name].join('/')
  return flaws.map((flaw) =>
    toProblem({ ...flaw, key: `${identity} ${flaw.key}` }, drift, audit, flaw.steps && snippetOf(meant)),
  )
}

async function driftHiddenBy(rules: readonly IgnoreRule[], { verdicts, judge }: Audit): Promise<Verdict[]> {
  const open = verdicts.filter(
    ({ outcome, resource }) => outcome !== 'ignored' && rules.some((rule) => selects(rule, resource)),
  )
  const retried = await judge.judge(open, (resource) => rules.filter((rule) => selects(rule, resource)))
  const hidden = new Set(
    retried.filter(({ outcome, ignored }) => outcome === 'ignored' || ignored.length > 0).map(({ write }) => write),
  )
  return open.filter(({ write }) => hidden.has(write))
}

function snippetOf({
  group,
  kind,
  name,
  namespace,
  jsonPointers,
  jqPathExpressions,
  managedFieldsManagers,
  settingsKey,
}: IgnoreRule): string {
  const lists = { jsonPointers, jqPathExpressions, managedFieldsManagers }
  const fields = settingsKey === undefined ? { group, kind, name, namespace, ...lists } : lists
  const entry = Object.fromEntries(Object.entries(fields).filter(([, value]) => !isEmpty(value)))
  return printYaml(settingsKey === undefined ? [entry] : entry)
}

function toProblem(flaw: Flaw, hidden: readonly Verdict[], { target, sharedBy }: Audit, snippet?: string): Problem {
  const drifting = hidden.filter(({ outcome }) => outcome !== 'hidden')
  const repair: Remedy = { kind: 'source', description: flaw.advice, steps: flaw.steps, snippet }
  const named = unique(drifting.map(({ rule, resource }) => `${nameOf(resource)} (${rule})`))
  return {
    target,
    sharedBy,
    severity: flaw.isFatal ? 'error' : 'warning',
    message: flaw.message,
    details: named.length > 0 ? [`written correctly, it would hide the drift of ${listOf(named)}`] : [],
    cause: flaw.place,
    key: flaw.key,
    related: hidden.slice(0, 5).map(({ resource, write: { fields } }) => ({
      message: `the field of ${nameOf(resource)} that it was meant to ignore`,
      place: placeIn(resource, ...(fields[0]?.path ?? [])),
    })),
    remedies: [repair, ...respecting(repair, drifting, target)],
  }
}

/** A rule that starts to hide a declared field would leave each sync resetting it, unless it is respected too. */
function respecting(repair: Remedy, drifting: readonly Verdict[], { application }: Target): Remedy[] {
  const isNeeded = drifting.some(({ resource, write }) => needsRespecting(resource, write.fields))
  const steps = application && isNeeded ? respectSteps(application) : []
  if (!repair.steps || steps.length === 0) return []
  const consequence = 'edits in Git to an ignored field no longer reach the cluster'
  return [
    {
      kind: 'source',
      description: `${repair.description}, and add ${RESPECT_IGNORE}`,
      consequence,
      steps: [...repair.steps, ...steps],
    },
  ]
}

const UPDATES_KEY = 'resource.customizations.ignoreResourceUpdates.'

function settingsFaults({ faults }: ArgoSettings): Flaw[] {
  return faults.map(({ message, place }) => ({
    key: message,
    message,
    place,
    isFatal: true,
    advice: 'correct or delete the key',
  }))
}

/** `ignoreResourceUpdates` has a use of its own, so it is a flaw only where it names a field that drifts. */
function updateFilters({ config }: ArgoSettings): { flaw: Flaw; rules: IgnoreRule[] }[] {
  return [...config].flatMap(([key, { value, place }]) => {
    if (!key.startsWith(UPDATES_KEY) || key === `${UPDATES_KEY}all`) return []
    const [kind = '', group = ''] = key.slice(UPDATES_KEY.length).split('_').reverse()
    const rule = { ...ignoreRuleAt(placeIn(subDocument(place, parseObject(value).data))), group, kind }
    const message = 'ignoreResourceUpdates only spares Argo CD refreshes; it hides nothing from the diff'
    return [
      {
        flaw: {
          key,
          place,
          message,
          advice: `repeat it under ${key.replace('ignoreResourceUpdates', 'ignoreDifferences')}`,
        },
        rules: [rule],
      },
    ]
  })
}

const selectorOf = ({ group, kind, name }: IgnoreRule) => `${group}/${kind}/${name}`

/** By selector: the Applications that have such a rule and may need it, or were not rendered in full. */
const usersIn = oncePer((targets: readonly Target[]) => {
  const uses = targets.flatMap((target) => ownIgnoreRules(target).map((rule) => ({ target, rule })))
  return new Map(
    [...groupBy(uses, ({ rule }) => selectorOf(rule))].map(([selector, same]) => [
      selector,
      once(() => unique(same.flatMap(({ target, rule }) => (mayNeedRule(target, rule) ? target : [])))),
    ]),
  )
})

/** One template often gives many Applications the same rule, and it is enough that one of them needs it. */
function isSoleUser(rule: IgnoreRule, target: Target, allTargets: readonly Target[]): boolean {
  if (rule.settingsKey !== undefined || target.guess !== undefined || statusOf(target) !== 'checked') return false
  const users = usersIn(allTargets).get(selectorOf(rule))?.() ?? []
  return users.every((user) => user === target)
}

const LISTS = ['jsonPointers', 'jqPathExpressions'] as const

/** The diff folds `stringData` into `data` first, so naming it is of use only beside a rule for `data`. */
function stringDataFlaws(rule: IgnoreRule, others: readonly IgnoreRule[]): Flaw[] {
  if (rule.kind !== 'Secret') return []
  const secretRules = others.filter(({ kind }) => kind === 'Secret' || kind === '*')
  const pointers = secretRules.flatMap(({ jsonPointers }) => jsonPointers)
  const expressions = secretRules.flatMap(({ jqPathExpressions }) => jqPathExpressions)
  if (pointers.includes('/data') || expressions.some((expression) => /\.data\b/.test(expression))) return []
  return LISTS.flatMap((list) =>
    rule[list].flatMap((path, index): Flaw[] => {
      const meant = path.replace(/^([/.])stringData\b/, '$1data')
      const asPointer = list === 'jsonPointers' ? meant : meant.replaceAll('.', '/')
      if (meant === path || pointers.some((pointer) => pointer.startsWith(asPointer))) return []
      return [
        {
          key: path,
          place: below(rule.place, list, index),
          message: `${path} alone hides nothing, because Argo CD folds stringData into data before it compares`,
          advice: `add ${meant} beside it`,
          steps: [{ action: 'append', place: below(rule.place, list), value: meant }],
          correct: (old) => ({ ...old, [list]: replacing(old[list], path, meant, path) }),
        },
      ]
    }),
  )
}
