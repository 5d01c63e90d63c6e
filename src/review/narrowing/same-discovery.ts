import { scansAlike } from '../../discover/search/scan.js'
import type { Target } from '../../model/target.js'
import type { Workspace } from '../../repository/workspace.js'
import { unique } from '../../system/collections.js'
import type { Change } from '../changed-files.js'
import { DATA_FILE } from '../unchecked.js'
import type { Render } from './renders.js'

// When an edit changes no more than the objects of some Applications, so that the other side need not be discovered.

/** Whether discovery takes nothing from the edited files itself. `reached` are the targets that render them. */
export function leavesDiscovery(
  change: Change,
  sides: [Workspace, Workspace],
  targets: readonly Target[],
  reached: readonly Target[],
): boolean {
  const { argocdCm, argocdCmdParamsCm } = sides[0].config.assume
  const rendered = new Set(reached.flatMap(({ sources }) => sources.flatMap(({ inputs }) => inputs)))
  const sets = unique(targets.map(({ instance }) => instance)).flatMap(({ applicationSets }) => applicationSets)
  return (
    // A git generator may read any file, also one of which it then makes no Application.
    !sets.some(({ data }) => JSON.stringify(data).includes('"files":')) &&
    ![argocdCm ?? [], argocdCmdParamsCm ?? [], ...targets.map(({ origin }) => origin.inputs)]
      .flat()
      .some(change.touches) &&
    [...change.paths].every((file) => (rendered.has(file) || !DATA_FILE.test(file)) && scansAlike(file, ...sides))
  )
}

/** Discovery looks into a render that fails, or that defines or installs something. Of others it takes only this much. */
export function looksAlikeToDiscovery(...renders: [Render, Render]): boolean {
  const [one, other] = renders.map(({ sources, footprint, opened, isOutline }) => {
    const { shapesDiscovery, hasTellingValues, defines, installs } = footprint
    const isLookedInto = shapesDiscovery || hasTellingValues || defines.length + installs.length > 0
    if (isOutline || isLookedInto) return undefined
    const taken = sources.map(({ type, directory, inputs, gaps, manifests, remotes }) => [
      [type, directory, inputs, gaps, manifests.length > 0, remotes.map(({ url, revision }) => [url, revision])],
      manifests.filter(({ group }) => group === 'apps').map(({ kind, namespace, name }) => [kind, namespace, name]),
    ])
    return JSON.stringify([footprint.groups, opened, taken])
  })
  return one !== undefined && one === other
}
