import { Checkouts } from '../../discover/checkouts/open.js'
import { withInstalledCharts } from '../../discover/walk/annotate.js'
import type { Discovery, Target } from '../../model/target.js'
import { Snapshot } from '../../repository/snapshot.js'
import type { Workspace } from '../../repository/workspace.js'
import { attempt } from '../../system/cache-files.js'
import { Change } from '../changed-files.js'
import { type Outlines, readOnly } from './graph.js'
import { type KeptDiscovery, restoreDiscovery } from './kept-discovery.js'
import { Renders, type Wish, looksAlike, withSources } from './renders.js'
import { leavesDiscovery } from './same-discovery.js'

/** Edits since the kept discovery may reach this many Applications that the run has no other need to render. */
const MOST_BYSTANDERS = 8

/** Makes the renders of a run's head. */
export type Start = (wanted: ReadonlySet<string>, wish: Wish) => Renders

/**
 * Does the work from an earlier run's discovery, in place of discovering. `undefined` if the work comes to need what
 * that does not hold.
 */
export async function resuming<Result>(
  stored: string,
  workspace: Workspace,
  graph: Outlines,
  work: (start: Start) => Promise<Result>,
): Promise<{ result: Result } | undefined> {
  // A renderer turns any error into a gap, so the error alone would not tell.
  const attempted = { hasLacked: false }
  const lack = (): never => {
    attempted.hasLacked = true
    throw new Error('the kept discovery does not hold this')
  }
  const kept = restoreDiscovery(stored, workspace.snapshot, () => Promise.resolve().then(lack))
  try {
    const result = await work(
      (wanted, wish) => new ResumedRenders(workspace, readOnly(graph), wanted, wish, kept, lack),
    )
    return attempted.hasLacked ? undefined : { result }
  } catch (error) {
    if (attempted.hasLacked) return undefined
    throw error
  }
}

class ResumedRenders extends Renders {
  /** The workspace as it was kept. Of a file that has been edited since, only the id is left. */
  private readonly earlier: Workspace
  private readonly change: Change

  constructor(
    workspace: Workspace,
    graph: Outlines,
    wanted: ReadonlySet<string>,
    wish: Wish,
    private readonly kept: KeptDiscovery,
    private readonly lack: () => never,
  ) {
    super(workspace, graph, wanted, wish)
    const { snapshot } = workspace
    const entries = new Map(snapshot.entries)
    for (const [file, id] of kept.editable)
      if (attempt(() => snapshot.contentId(file)) !== id) entries.set(file, { id: () => id, read: lack, isLink: false })
    this.earlier = { ...workspace, snapshot: new Snapshot(entries, snapshot.absent) }
    this.change = new Change(this.earlier.snapshot, snapshot)

    const checkouts = new Checkouts(workspace, kept.mentions)
    for (const [{ application }, { render, facts, places, apiVersions }] of kept.renders) {
      const definition = application?.manifest.data ?? {}
      this.note({ ...checkouts.contextFor(definition, facts, () => apiVersions ?? lack()), places, render })
    }
  }

  override async discover(): Promise<Discovery> {
    const { kept, change, earlier, workspace } = this
    const { targets, notices, restsOn } = kept
    const reached = targets.filter(({ sources }) => sources.some((each) => change.reaches(each, workspace.snapshot)))
    const askedFor = new Set(targets.filter((target) => this.isAskedFor(target)))
    const context = targets.flatMap((target) => this.known(target)?.context ?? [])[0]
    const holds =
      reached.filter((target) => !askedFor.has(target)).length <= MOST_BYSTANDERS &&
      (context && this.keyOfWorkspace(context)) === kept.keyOfWorkspace &&
      leavesDiscovery(change, [earlier, workspace], kept, reached)
    if (!holds) this.lack()
    const isReached = new Set(reached)
    const current = targets.map(async (target) =>
      isReached.has(target) || askedFor.has(target) ? this.renewed(target, isReached.has(target)) : target,
    )
    return { targets: await Promise.all(current), notices, restsOn }
  }

  private isAskedFor(target: Target): boolean {
    const [known, kept] = [this.known(target), this.kept.renders.get(target)?.render]
    return !!known && !!kept?.isOutline && (this.wanted.has(kept.key) || this.wish(known.context, kept.sources))
  }

  /** With its objects, provided that discovery would make of them what it made before. */
  private async renewed(target: Target, isEdited: boolean): Promise<Target> {
    const [known, before] = [this.known(target), this.kept.renders.get(target)?.render]
    if (!known || !before || !target.application) return this.lack()
    const now = await this.render(known, true)
    // A complete discovery has seen the very objects that unedited files give.
    const isAsSeen = looksAlike(before, now) || (this.kept.isComplete && !isEdited)
    return isAsSeen ? withSources(target, now.sources.map(withInstalledCharts)) : this.lack()
  }
}
