import { isDeepStrictEqual } from 'node:util'
import type { JsonObject } from '../../model/json.js'
import type { Workspace } from '../../repository/workspace.js'
import { memoized, uniqueBy } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import type { Gap } from '../../system/gap.js'
import { LIMITS } from '../../system/limits.js'
import { isApplicationSet } from '../application.js'
import type { Checkouts } from '../checkouts/open.js'
import type { Site } from '../instances/site.js'
import { type Item, type Node, type Outcome, type Seed, type Tree, identityOf, isUnit } from './tree.js'
import { type Render, visit } from './visit.js'

type VisitItem = (seed: Seed, item: Item) => Promise<Outcome>

const MOST_HANDOVERS = 3

const TOO_MANY: Gap = {
  code: 'limit',
  reason: `what it defines goes past the limit of ${LIMITS.applications} Applications`,
}
const TOO_DEEP: Gap = {
  code: 'limit',
  reason: `what it defines is nested deeper than the limit of ${LIMITS.applicationDepth} Applications`,
}

/** Follows each seed to all that it deploys. A root that manages itself gives way to the form in which it does. */
export async function walk(seeds: readonly Seed[], visit: VisitItem): Promise<Tree[]> {
  let starts = seeds.map((seed): Start => ({ seed, item: seed }))
  let trees = await walkFrom(starts, visit)
  for (let round = 0; round < MOST_HANDOVERS; round++) {
    const successors = trees.map(successorIn)
    if (!successors.some(Boolean)) break
    starts = starts.map(({ seed, item }, index) => ({ seed, item: successors[index] ?? item }))
    trees = await walkFrom(starts, visit)
  }
  // Several ways to bootstrap one root all end in the same tree.
  return uniqueBy(trees, ({ seed, nodes: [root] }) =>
    root && isUnit(seed.subject) ? `${seed.file} ${contentOf(root.item)}` : seed,
  )
}

interface Start {
  seed: Seed
  item: Item
}

interface Step {
  tree: Tree
  seen: Set<string>
  item: Item
  parent?: Node
}

/** Level by level, so that neither the order of the result nor a limit depends on which render ends first. */
async function walkFrom(starts: readonly Start[], visit: VisitItem): Promise<Tree[]> {
  let level = starts.map(({ seed, item }): Step => ({
    tree: { seed, nodes: [] },
    seen: new Set([contentOf(item)]),
    item,
  }))
  const trees = level.map(({ tree }) => tree)
  let count = level.length
  for (let depth = 1; level.length > 0; depth++) {
    const visited = await Promise.all(
      level.map(async (step, index) => ({
        ...step,
        outcome: index < LIMITS.applications ? await visit(step.tree.seed, step.item) : refused(),
      })),
    )
    level = visited.flatMap(({ tree, seen, item, parent, outcome }) => {
      const node: Node = { ...outcome, item, parent, seed: tree.seed }
      tree.nodes.push(node)
      const children = outcome.children.filter((child) => !seen.has(contentOf(child)))
      if (children.length === 0) return []
      if (depth >= LIMITS.applicationDepth || count + children.length > LIMITS.applications) {
        node.gaps = [...node.gaps, depth >= LIMITS.applicationDepth ? TOO_DEEP : TOO_MANY]
        return []
      }
      count += children.length
      for (const child of children) seen.add(contentOf(child))
      return children.map((child) => ({
        tree,
        seen,
        item: { ...child, guess: child.guess ?? item.guess },
        parent: node,
      }))
    })
  }
  return trees
}

function refused(): Outcome {
  const reason = `the repository defines more than the limit of ${LIMITS.applications} Applications`
  return { sources: [], gaps: [{ code: 'limit', reason }], notices: [], children: [] }
}

/** A descendant that overwrites the root: it has the root's name, or deploys the same chart or overlay. */
function successorIn({ nodes: [root, ...descendants] }: Tree): Item | undefined {
  if (!root) return undefined
  const { subject, host, guess, origin } = root.item
  const identity = identityOf(root.item)
  // A root that deploys to a named cluster and finds itself there lives on that cluster.
  const homes = [host, root.children[0]?.host]
  const overwritesRoot = ({ item, sources, children }: Node) =>
    isUnit(subject)
      ? children.length > 0 && sources.some(({ directory }) => directory === subject.path)
      : identityOf(item) === identity && homes.includes(item.host)
  const item = descendants.find((node) => node.item.guess === guess && overwritesRoot(node))?.item
  return item && { ...item, origin: { ...item.origin, inputs: [...origin.inputs, ...item.origin.inputs] } }
}

const digests = new WeakMap<JsonObject, string>()

/** Equal for two items that would render alike. */
function contentOf({ subject, host = '' }: Item): string {
  if (isUnit(subject)) return subject.id
  const { data, namespace } = subject.manifest
  return `${host} ${namespace || subject.namespace} ${memoized(digests, data, () => digest(data))}`
}

interface Visit {
  outcome: Outcome
  site: Site
}

/** Visits each item once, and again only when something that its render depends on has changed. */
export class Visitor {
  /** How many renders and expansions have been started. */
  started = 0
  private finished = 0
  private readonly visits = new Map<string, Visit>()

  constructor(
    private readonly workspace: Workspace,
    private readonly checkouts: Checkouts,
    private readonly render: Render,
  ) {}

  async visit(seed: Seed, item: Item, site: Site): Promise<Outcome> {
    const key = `${seed.key} ${contentOf(item)}`
    const earlier = this.visits.get(key)
    if (earlier && this.stillHolds(earlier, item, site)) return earlier.outcome
    this.started++
    const outcome = await visit({
      item,
      site,
      workspace: this.workspace,
      checkouts: this.checkouts,
      render: this.render,
    })
    this.workspace.runtime.progress.advance(++this.finished, this.started)
    this.visits.set(key, { outcome, site })
    return outcome
  }

  private stillHolds({ outcome, site: before }: Visit, item: Item, now: Site): boolean {
    if (before === now) return true
    if (!isUnit(item.subject) && isApplicationSet(item.subject.manifest))
      return before.generatorKey === now.generatorKey
    if (before.toolKey !== now.toolKey || before.kubernetesVersionFor(item) !== now.kubernetesVersionFor(item))
      return false
    return !outcome.askedForApis || isDeepStrictEqual(before.apiVersionsFor(item), now.apiVersionsFor(item))
  }
}
