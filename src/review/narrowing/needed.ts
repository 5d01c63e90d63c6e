import { workloadsOf } from '../../discover/instances/peers.js'
import { destinationKey } from '../../live/cluster.js'
import { CRD_KIND } from '../../live/schemas/installed.js'
import type { Target } from '../../model/target.js'
import { inputsOf } from '../changed-files.js'
import { mayHold } from './footprint.js'
import type { Renders } from './renders.js'
import type { Side } from './scope.js'

// Which targets discovery itself has to see rendered.

/**
 * What has to be rendered before discovery has its last word on these targets: they, each that may deploy the files
 * of a standalone one, here or at a revision, and the folders that a pinned one awaits. Discovery keeps a standalone
 * source from repeating an Application.
 */
export function neededToDiscover(ids: ReadonlySet<string>, sides: readonly Side[]) {
  const standalone = sides.flatMap(({ targets }) =>
    targets.filter(({ id, application }) => !application && ids.has(id)),
  )
  const files = new Set(standalone.flatMap(inputsOf))
  const folders = new Set(standalone.flatMap(({ sources }) => sources.map(({ directory }) => directory)))
  const awaited = new Set(
    sides.flatMap(({ targets, renders }) =>
      targets.filter(({ id }) => ids.has(id)).flatMap((target) => pinnedFolders(target, renders)),
    ),
  )
  return (target: Target, { renders }: Side): boolean =>
    ids.has(target.id) ||
    (!target.application &&
      target.sources.some(({ directory }) => directory !== undefined && awaited.has(directory))) ||
    target.sources.some(({ inputs }) => files.size > 0 && inputs.some((file) => files.has(file))) ||
    pinnedFolders(target, renders).some((path) => folders.has(path))
}

function pinnedFolders(target: Target, renders: Renders): string[] {
  return renders.of(target)?.opened.pinned.map(({ path }) => path) ?? []
}

export function shapesApi(target: Target, { renders }: Side): boolean {
  const { kinds = [], installs = [] } = renders.of(target)?.footprint ?? {}
  return mayHold(kinds, CRD_KIND) || installs.length > 0
}

/** A chart that asks which APIs there are gives its real objects only once these are rendered. */
export function neededToTellApis(sides: readonly Side[]): (target: Target, side: Side) => boolean {
  const asking = sides.flatMap(({ targets, renders }) => targets.filter((target) => renders.of(target)?.apiVersions))
  const places = new Set(asking.map(destinationKey))
  return (target, side) => places.size > 0 && places.has(destinationKey(target)) && shapesApi(target, side)
}

/** Whether these targets' folders share a cluster shows only once all in their environment are rendered. */
export function neededToTellPeers(targets: readonly Target[]): (target: Target) => boolean {
  const scopeOf = ({ id }: Target) => id.split('/', 1)[0]
  const scopes = new Set(targets.filter(({ peerFolder }) => peerFolder !== undefined).map(scopeOf))
  return (target) => scopes.size > 0 && target.application !== undefined && scopes.has(scopeOf(target))
}

/** Those of the chosen that may deploy other workloads on one side than on the other. */
export function withOtherWorkloads(chosen: ReadonlySet<string>, sides: readonly Side[]): Target[] {
  return [...chosen].flatMap((id) => {
    const targets = sides.map(({ placed }) => placed.get(id)?.target)
    const [one, other] = targets.map((target) => JSON.stringify(target && workloadsOf(target)))
    return one === other ? [] : targets.filter((target) => target !== undefined)
  })
}
