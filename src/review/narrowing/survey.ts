import { assembleClusters } from '../../live/cluster.js'
import type { Strategy } from '../../model/application.js'
import type { Discovery, Target } from '../../model/target.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { unique } from '../../system/collections.js'
import { changeBetween } from '../changed-files.js'
import { neededToTellApis, neededToTellPeers } from './needed.js'
import { type Interests, noteHints, noteSurroundings } from './neighbours.js'
import type { Renders } from './renders.js'
import { type Side, isOfInterest } from './scope.js'

type Test = (target: Target, side: Side) => boolean

/** The head and the base, rendered further and further. Each step wants more renders than the last, so every loop ends. */
export class Survey {
  /** The head first. */
  sides: Side[] = []
  private isBaseDerived = false
  /** The keys of the renders of which the latest discovery saw only the outline. */
  private unseen = new Set<string>()

  /** `wanted` is what the renders of both sides go by. */
  constructor(
    readonly head: Renders,
    private readonly base: Renders | undefined,
    private readonly wanted: Set<string>,
    private readonly assumeDiff: Strategy | undefined,
  ) {}

  /** For the head with some of its files edited. */
  trying(snapshot: Snapshot): Survey {
    const { workspace } = this.head
    const renders = this.head.for({ ...workspace, snapshot }, changeBetween(workspace.snapshot, snapshot))
    return new Survey(renders, undefined, this.wanted, this.assumeDiff)
  }

  async discover(): Promise<Side[]> {
    do await this.discoverOnce()
    while (this.want(neededToTellApis(this.sides)))
    return this.sides
  }

  private async discoverOnce(): Promise<void> {
    const { head, base, assumeDiff } = this
    const now = await head.discover()
    const derived = await base?.derive(now)
    this.isBaseDerived = derived !== undefined
    this.sides = [sideOf(head, now, assumeDiff)]
    if (base) this.sides.push(sideOf(base, derived ?? (await base.discover()), assumeDiff))
    const renders = this.sides.flatMap((side) => side.targets.flatMap((target) => side.renders.of(target) ?? []))
    this.unseen = new Set(renders.filter(({ isOutline }) => isOutline).map(({ key }) => key))
  }

  /** Asks for the renders of the targets that pass a test. False if they all have them. */
  want(test: Test): boolean {
    const before = this.wanted.size
    for (const side of this.sides) {
      for (const target of side.targets) {
        const render = side.renders.of(target)
        if (render?.isOutline && test(target, side)) this.wanted.add(render.key)
      }
    }
    return this.wanted.size > before
  }

  /** Whether discovery has yet to see the objects of a target that passes a test, even if they are rendered by now. */
  private isUnseen(test: Test): boolean {
    return this.sides.some((side) =>
      side.targets.some((target) => this.unseen.has(side.renders.of(target)?.key ?? '') && test(target, side)),
    )
  }

  /** Renders whatever is of interest to the judged targets. False if nothing was lacking, and the sides are as they were. */
  async renderNeighbours(
    isJudged: (target: Target) => boolean,
    interests: Interests,
    may: Test = () => true,
  ): Promise<boolean> {
    const before = this.sides
    const isNeighbour: Test = (target, side) => may(target, side) && isOfInterest(target, side, interests)
    const isHint: Test = (target, { renders }) => {
      const render = renders.of(target)
      return render !== undefined && interests.hints(render.footprint)
    }
    for (;;) {
      const clusters = this.sides.flatMap(({ clusters }) =>
        clusters.flatMap((cluster) => {
          const judged = cluster.targets.filter(isJudged)
          return judged.length > 0 ? { cluster, judged } : []
        }),
      )
      for (const { cluster, judged } of clusters)
        for (const target of judged) noteSurroundings(target, cluster, interests)
      if (this.want(isNeighbour)) {
        await this.complete(isJudged)
        continue
      }
      const tellsPeers = neededToTellPeers(this.meetingOtherFolders(isJudged, isNeighbour))
      if (this.isUnseen(tellsPeers)) {
        this.want(tellsPeers)
        await this.discover()
        continue
      }
      for (const { cluster, judged } of clusters) noteHints(cluster, judged, interests)
      if (!this.want(isHint)) return this.sides !== before
      await this.complete(isJudged)
    }
  }

  private meetingOtherFolders(isJudged: (target: Target) => boolean, isNeighbour: Test): Target[] {
    return this.sides.flatMap((side) =>
      side.clusters.flatMap(({ targets }) => {
        const judged = targets.filter((target) => target.peerFolder !== undefined && isJudged(target))
        const met = judged.length > 0 ? targets.filter((target) => isJudged(target) || isNeighbour(target, side)) : []
        return unique(met.flatMap(({ peerFolder }) => peerFolder ?? [])).length > 1 ? judged : []
      }),
    )
  }

  private async complete(isJudged: (target: Target) => boolean): Promise<void> {
    const completed: Side[] = []
    for (const side of this.sides) {
      const [head] = completed
      const discovery = await (head && this.isBaseDerived ? side.renders.derive(head) : side.renders.complete(side))
      if (!discovery) {
        await this.discover()
        return
      }
      completed.push(sideOf(side.renders, discovery, this.assumeDiff))
    }
    this.sides = completed
    // Only discovery works out which API versions a chart is told of.
    const asksForApis = ({ clusters, renders }: Side) =>
      clusters.some(
        ({ targets }) => targets.some(isJudged) && targets.some((target) => renders.of(target)?.apiVersions),
      )
    if (completed.some(asksForApis)) await this.discover()
  }
}

function sideOf(renders: Renders, discovery: Discovery, assumeDiff: Strategy | undefined): Side {
  const { workspace } = renders
  const clusters = assembleClusters(discovery.targets, workspace.config, assumeDiff)
  const placed = clusters.flatMap((cluster) =>
    cluster.targets.map((target) => [target.id, { target, cluster }] as const),
  )
  return { ...discovery, workspace, renders, clusters, placed: new Map(placed) }
}
