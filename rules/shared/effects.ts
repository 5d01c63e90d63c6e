import type { Cluster } from '../../src/live/cluster.js'
import type { Change } from '../../src/model/change.js'
import { type Path, isEmpty, isObject, valueAt } from '../../src/model/json.js'
import { startsWith } from '../../src/model/path.js'
import type { Resource } from '../../src/model/resource.js'
import { MERGES_BY_SCHEMA } from './server-side.js'

const GROUPS_WITHOUT_GO_TYPES = ['apiextensions.k8s.io', 'apiregistration.k8s.io']
const STRING_MAPS: Path = ['annotations', 'labels', 'data', 'stringData', 'binaryData']

/** Argo CD passes these kinds through their Go types before it compares, which drops empty optional fields. */
export function hasGoType(cluster: Cluster, { group, kind }: Resource): boolean {
  return cluster.schemas.isBuiltIn(group, kind) && !GROUPS_WITHOUT_GO_TYPES.includes(group)
}

/** Argo CD passes both sides of a `knownTypeFields` entry through its Go type. The entry's path skips list indexes. */
export function hasKnownType({ group, kind, target }: Resource, path: Path): boolean {
  const keys = path.filter((step) => typeof step === 'string')
  return target.instance.settings.knownTypeFields.some(
    (known) => known.group === group && known.kind === kind && startsWith(keys, known.field.split('.')),
  )
}

/** The effect of a controller writing to a field that Git declares. */
export function effectOfWriting(
  cluster: Cluster,
  resource: Resource,
  path: Path,
): Pick<Change, 'effect' | 'visibleUnder'> {
  const declared = valueAt(resource.data, ...path) ?? null
  if (!isEmpty(declared)) return { effect: 'overwritten' }
  if (hasGoType(cluster, resource))
    return { effect: STRING_MAPS.includes(path.at(-2) ?? '') ? 'overwritten' : 'empty-filled' }
  if (isObject(declared)) return { effect: 'key-added' }
  // With no Go type to drop it, a null is applied server-side. A merge patch passes over it, except inside a list.
  const isPassedOver = declared === null && path.every((step) => typeof step === 'string')
  return { effect: 'overwritten', ...(isPassedOver && { visibleUnder: MERGES_BY_SCHEMA }) }
}

/** The effect of a controller adding an item to a list that Git declares with items of its own. */
export function effectOfAppending(
  cluster: Cluster,
  resource: Resource,
  path: Path,
): Pick<Change, 'effect' | 'assumptions'> {
  const list = cluster.schemas.listType(resource, path)
  const isAtomic = list?.type === 'atomic'
  if (hasGoType(cluster, resource)) return { effect: isAtomic ? 'atomic-item-added' : 'key-added' }
  if (list && !list.assumption) return { effect: isAtomic ? 'atomic-item-added' : 'custom-keyed-item-added' }
  // Client-side, a custom resource's list is compared whole whatever its type, so the doubt does not matter.
  if (resource.strategies.includes('client-side')) return { effect: 'custom-keyed-item-added' }
  const doubt = `the installed CRD of ${resource.kind} does not merge ${String(path.at(-1))} item by item`
  return {
    effect: 'atomic-item-added',
    assumptions: [`${doubt}; install the CRD from this repository, or set assume.operators`],
  }
}
