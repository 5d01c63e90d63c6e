import type { IgnoreRule } from '../model/application.js'
import type { Change, FieldChange } from '../model/change.js'
import { type Json, type JsonObject, type Path, differingPaths, isEmpty, isObject, valueAt } from '../model/json.js'
import { startsWith } from '../model/path.js'
import type { Cache } from '../system/cache.js'
import { groupBy, unique } from '../system/collections.js'
import { GapError } from '../system/gap.js'
import { ignoreRulesFor, pathsRemovedBy } from './ignore-rules.js'
import { JqRunner } from './jq.js'
import { comparedPath, desiredSide, liveSide } from './sides.js'
import type { Verdict } from './verdict.js'
import { strategiesShowing } from './visibility.js'

export interface Prediction {
  rule: string
  change: Change
}

/** One change with the ignore rules that select its object, and the paths that each removes from either side. */
interface Hearing extends Prediction {
  desired: JsonObject
  live: JsonObject
  removals: Removal[]
  unjudged?: GapError
}

interface Removal {
  by: IgnoreRule
  desired: Path[]
  live: Path[]
}

/** Decides, the same way for every rule, whether Argo CD sees a predicted change. */
export class Judge {
  readonly jq: JqRunner

  constructor(cache: Cache) {
    this.jq = new JqRunner(cache)
  }

  /** `rulesFor` lets a caller ask what other ignore rules would do. */
  async judge(predictions: readonly Prediction[], rulesFor = ignoreRulesFor): Promise<Verdict[]> {
    const hearings = predictions
      .filter(isCompared)
      .map((prediction) => open(prediction, rulesFor(prediction.change.resource)))
    await this.addJqRemovals(hearings)
    return hearings.map(decide)
  }

  private async addJqRemovals(hearings: Hearing[]): Promise<void> {
    const uses = hearings.flatMap((hearing) =>
      hearing.removals.flatMap((removal) =>
        removal.by.jqPathExpressions.map((expression) => ({ expression, hearing, removal })),
      ),
    )
    for (const [expression, batch] of groupBy(uses, (use) => use.expression)) {
      try {
        const outcomes = await this.jq.evaluate(
          expression,
          batch.flatMap(({ hearing }) => [hearing.desired, hearing.live]),
        )
        const paths = outcomes.map((outcome) => ('paths' in outcome ? outcome.paths : []))
        batch.forEach(({ removal }, index) => {
          removal.desired.push(...(paths[2 * index] ?? []))
          removal.live.push(...(paths[2 * index + 1] ?? []))
        })
      } catch (error) {
        if (!(error instanceof GapError)) throw error
        for (const { hearing } of batch) hearing.unjudged = error
      }
    }
  }
}

function isCompared({ change: { resource, fields } }: Prediction): boolean {
  const { ignoreStatus } = resource.target.instance.settings
  const skipsStatus = ignoreStatus === 'all' || (ignoreStatus === 'crd' && resource.kind === 'CustomResourceDefinition')
  const isAllStatus = fields.length > 0 && fields.every(({ path }) => path[0] === 'status')
  return resource.role === 'compared' && !(skipsStatus && isAllStatus)
}

function open(prediction: Prediction, rules: IgnoreRule[]): Hearing {
  const { resource, fields, effect } = prediction.change
  // Away from client-side, the API server refuses an unknown field before any ignore rule is consulted.
  const isRefused = effect === 'pruned' && !resource.strategies.includes('client-side')
  if (rules.length === 0 || isRefused) return { ...prediction, desired: {}, live: {}, removals: [] }
  const desired = desiredSide(resource)
  const live = liveSide(resource, fields)
  const removals = rules.map((by) => ({
    by,
    desired: pathsRemovedBy(by.jsonPointers, desired),
    live: pathsRemovedBy(by.jsonPointers, live),
  }))
  return { ...prediction, desired, live, removals }
}

function decide(hearing: Hearing): Verdict {
  const { rule, change, unjudged } = hearing
  const rulings = change.fields.map((field) => ({
    field,
    by: ruleHidingPath(hearing, field) ?? ruleHidingManagers(hearing, field),
  }))
  const ignored = rulings.flatMap(({ field, by }) => (by ? [{ field, by }] : []))
  const remaining = rulings.filter(({ by }) => !by).map(({ field }) => field)
  const visibleUnder = strategiesShowing(change)
  const seenBy = change.resource.strategies.filter((strategy) => visibleUnder.includes(strategy)).length
  const visibility = seenBy === 0 ? 'hidden' : seenBy === change.resource.strategies.length ? 'drift' : 'possible'
  const outcome = ignored.length > 0 && remaining.length === 0 ? 'ignored' : visibility
  return { rule, change, visibleUnder, outcome, remaining, ignored, unjudged: unjudged?.gap, ...managerDoubt(hearing) }
}

function ruleHidingPath({ change, desired, live, removals }: Hearing, field: FieldChange): IgnoreRule | undefined {
  const path = comparedPath(change.resource, field.path)
  const touches = (removed: Path) => startsWith(path, removed) || startsWith(removed, path)
  const relevant = removals.filter((removal) => removal.desired.some(touches) || removal.live.some(touches))
  if (relevant.length === 0) return undefined
  const left = survivorAt(
    desired,
    path,
    relevant.flatMap((removal) => removal.desired),
  )
  const right = survivorAt(
    live,
    path,
    relevant.flatMap((removal) => removal.live),
  )
  // An emptied map or list does not differ from an absent one.
  const isHidden =
    [left, right].every((side) => side === undefined || isEmpty(side)) || differingPaths(left, right).length === 0
  return isHidden ? relevant[0]?.by : undefined
}

/** What is left of the node at a path once the removed paths are gone. */
function survivorAt(root: JsonObject, path: Path, removed: Path[]): Json | undefined {
  if (removed.some((gone) => startsWith(path, gone))) return undefined
  const node = valueAt(root, ...path)
  if (!removed.some((gone) => startsWith(gone, path))) return node
  const survivors = (steps: (string | number)[]) =>
    steps.flatMap((step) => {
      const child = survivorAt(root, [...path, step], removed)
      return child === undefined ? [] : [[step, child] as const]
    })
  if (Array.isArray(node)) return survivors([...node.keys()]).map(([, child]) => child)
  return isObject(node) ? Object.fromEntries(survivors(Object.keys(node))) : node
}

/** `managedFieldsManagers` covers only a value that both sides have, and an atomic list counts as one value. */
function ruleHidingManagers({ change, desired, removals }: Hearing, field: FieldChange): IgnoreRule | undefined {
  const rules = removals.map(({ by }) => by).filter((rule) => !rule.managersUnread)
  const writers = change.managers ?? (change.effect === 'render-varies' ? ['argocd-controller'] : [])
  const trusting = unique(writers.map((writer) => rules.find((rule) => rule.managedFieldsManagers.includes(writer))))
  if (trusting.length === 0 || trusting.includes(undefined)) return undefined
  const declared = valueAt(desired, ...comparedPath(change.resource, field.path))
  const isModified = declared !== undefined && field.live !== undefined && !isObject(field.live)
  return isModified || change.effect === 'atomic-item-added' ? trusting[0] : undefined
}

function managerDoubt({ change, removals }: Hearing): Pick<Verdict, 'trustedManagers'> {
  const isWriterUnknown = !change.managers?.length && ['overwritten', 'atomic-item-added'].includes(change.effect)
  const trusted = removals.flatMap(({ by }) => (by.managersUnread ? [] : by.managedFieldsManagers))
  return isWriterUnknown && trusted.length > 0 ? { trustedManagers: unique(trusted) } : {}
}
