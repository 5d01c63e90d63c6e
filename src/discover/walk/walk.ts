import { isDeepStrictEqual } from 'node:util'
import type { JsonObject } from '../../model/json.js'
import type { RenderedSource } from '../../model/source.js'
import type { Workspace } from '../../repository/workspace.js'
import { oncePer, uniqueBy } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import type { Gap } from '../../system/gap.js'
import { LIMITS } from '../../system/limits.js'
import { isApplicationSet } from '../application.js'
import type { Checkouts } from '../checkouts/open.js'
import type { ControlPlane, Home } from '../instances/control-plane.js'
import { type Deployable, type Member, type Outcome, type Root, type Tree, identityOf, isStandalone } from './tree.js'
import { type Render, visit } from './visit.js'

type VisitOne = (root: Root, deployable: Deployable) => Promise<Outcome>

const MOST_HANDOVERS = 3

const TOO_MANY: Gap = {
  code: 'limit',
  reason: `what it defines goes past the limit of ${LIMITS.applications} Applications`,
}
const TOO_DEEP: Gap = {
  code: 'limit',
  reason: `what it defines is nested deeper than the limit of ${LIMITS.applicationDepth} Applications`,
}

/** Follows each root to all that it deploys. A root that manages itself gives way to the form in which it does. */
export async function walk(roots: readonly Root[], visit: VisitOne): Promise<Tree[]> {
  let starts = roots.map((root): Start => ({ root, deployable: root }))
  let trees = await walkFrom(starts, visit)
  for (let round = 0; round < MOST_HANDOVERS; round++) {
    const successors = trees.map(successorIn)
    if (!successors.some(Boolean)) break
    starts = starts.map(({ root, deployable }, index) => ({ root, deployable: successors[index] ?? deployable }))
    trees = await walkFrom(starts, visit)
  }
  // Several ways to bootstrap one root all end in the same tree.
  return uniqueBy(trees, ({ root, members: [top] }) =>
    top && isStandalone(root.subject) ? `${root.file} ${contentOf(top.deployable)}` : root,
  )
}

interface Start {
  root: Root
  deployable: Deployable
}

interface Step {
  tree: Tree
  seen: Set<string>
  deployable: Deployable
  parent?: Member
}

/** Level by level, so that neither the order of the result nor a limit depends on which render ends first. */
async function walkFrom(starts: readonly Start[], visit: VisitOne): Promise<Tree[]> {
  let level = starts.map(({ root, deployable }): Step => ({
    tree: { root, members: [] },
    seen: new Set([contentOf(deployable)]),
    deployable,
  }))
  const trees = level.map(({ tree }) => tree)
  let count = level.length
  for (let depth = 1; level.length > 0; depth++) {
    const visited = await Promise.all(
      level.map(async (step, index) => ({
        ...step,
        outcome: index < LIMITS.applications ? await visit(step.tree.root, step.deployable) : refused(),
      })),
    )
    level = visited.flatMap(({ tree, seen, deployable, parent, outcome }) => {
      const member: Member = { ...outcome, deployable, parent, root: tree.root }
      tree.members.push(member)
      const children = outcome.children.filter((child) => !seen.has(contentOf(child)))
      if (children.length === 0) return []
      if (depth >= LIMITS.applicationDepth || count + children.length > LIMITS.applications) {
        member.gaps = [...member.gaps, depth >= LIMITS.applicationDepth ? TOO_DEEP : TOO_MANY]
        return []
      }
      count += children.length
      for (const child of children) seen.add(contentOf(child))
      return children.map((child) => ({
        tree,
        seen,
        deployable: { ...child, guess: child.guess ?? deployable.guess },
        parent: member,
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
function successorIn({ members: [top, ...descendants] }: Tree): Deployable | undefined {
  if (!top) return undefined
  const { subject, host, guess, origin } = top.deployable
  const identity = identityOf(top.deployable)
  // A root that deploys to a named cluster and finds itself there lives on that cluster.
  const homes = [host, top.children[0]?.host]
  const overwritesRoot = ({ deployable, sources, children }: Member) =>
    isStandalone(subject)
      ? children.length > 0 && sources.some(({ directory }) => directory === subject.path)
      : identityOf(deployable) === identity && homes.includes(deployable.host)
  const deployable = descendants.find(
    (member) => member.deployable.guess === guess && overwritesRoot(member),
  )?.deployable
  return (
    deployable && {
      ...deployable,
      origin: { ...deployable.origin, inputs: [...origin.inputs, ...deployable.origin.inputs] },
    }
  )
}

const digestOf = oncePer((data: JsonObject) => digest(data))

/** Equal for two items that would render alike. */
function contentOf({ subject, host = '' }: Deployable): string {
  if (isStandalone(subject)) return subject.id
  const { data, namespace } = subject.manifest
  return `${host} ${namespace || subject.namespace} ${digestOf(data)}`
}

interface Visit {
  outcome: Outcome
  controlPlane: ControlPlane
}

/** Visits each deployable once, and again only when something that its render depends on has changed. */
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

  async visit(root: Root, deployable: Deployable, { scope, controlPlane }: Home): Promise<Outcome> {
    // Only `--rendered` knows an Application by its id.
    const key = `${root.key} ${this.workspace.rendered?.length ? scope : ''} ${contentOf(deployable)}`
    const earlier = this.visits.get(key)
    if (earlier && this.stillHolds(earlier, deployable, controlPlane)) return earlier.outcome
    this.started++
    const outcome = await visit({
      deployable,
      scope,
      controlPlane,
      workspace: this.workspace,
      checkouts: this.checkouts,
      render: this.render,
    })
    this.workspace.runtime.progress.advance(++this.finished, this.started)
    this.visits.set(key, { outcome, controlPlane })
    return outcome
  }

  /** Of every visit, also those that no tree has kept. */
  sources(): RenderedSource[] {
    return [...this.visits.values()].flatMap(({ outcome }) => outcome.sources)
  }

  private stillHolds({ outcome, controlPlane: before }: Visit, deployable: Deployable, now: ControlPlane): boolean {
    if (before === now) return true
    if (!isStandalone(deployable.subject) && isApplicationSet(deployable.subject.manifest))
      return before.generatorKey === now.generatorKey
    if (
      before.toolKey !== now.toolKey ||
      before.kubernetesVersionFor(deployable) !== now.kubernetesVersionFor(deployable)
    )
      return false
    return !outcome.askedForApis || isDeepStrictEqual(before.apiVersionsFor(deployable), now.apiVersionsFor(deployable))
  }
}
