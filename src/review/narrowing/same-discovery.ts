import type { Opened } from '../../discover/checkouts/open.js'
import { workloadsOf } from '../../discover/instances/peers.js'
import { scansAlike } from '../../discover/search/scan.js'
import type { RenderedSource } from '../../model/source.js'
import type { Discovery, Target } from '../../model/target.js'
import type { Workspace } from '../../repository/workspace.js'
import { digest } from '../../system/digest.js'
import type { Change } from '../changed-files.js'
import { DATA_FILE } from '../unchecked.js'
import type { Footprint } from './footprint.js'

// When an edit changes no more than the objects of some Applications, so that one discovery serves both sides.

/** Whether discovery takes nothing from the edited files itself. `reached` are the targets that render them. */
export function leavesDiscovery(
  change: Change,
  sides: [Workspace, Workspace],
  { targets, restsOn = new Set() }: Discovery,
  reached: readonly Target[],
): boolean {
  const rendered = new Set(reached.flatMap(({ sources }) => sources.flatMap(({ inputs }) => inputs)))
  return (
    ![...restsOn, ...targets.flatMap(({ origin }) => origin.inputs)].some(change.touches) &&
    [...change.paths].every((file) => (rendered.has(file) || !DATA_FILE.test(file)) && scansAlike(file, ...sides))
  )
}

/**
 * Equal for two renders of which discovery makes the same. It looks into one that fails, or that defines or installs
 * something, and that has no likeness. Of others it takes only this much.
 */
export function likenessOf(sources: RenderedSource[], footprint: Footprint, opened: Opened): string | undefined {
  const { shapesDiscovery, hasTellingValues, defines, installs, groups } = footprint
  if (shapesDiscovery || hasTellingValues || defines.length + installs.length > 0) return undefined
  const taken = sources.map(({ type, directory, inputs, gaps, manifests, fragments, remotes }) => [
    [type, directory, inputs, gaps.map(({ code }) => code), manifests.length > 0, fragments.length > 0],
    remotes.map(({ url, revision }) => [url, revision]),
  ])
  return digest(groups, opened, taken, workloadsOf({ sources }))
}
