import type { ApplyMode } from '../live/api-server.js'
import { withReplacedFields } from '../live/client-side-apply.js'
import { type Schema, childOf } from '../live/schemas/schema.js'
import type { Simulation } from '../live/simulate.js'
import type { Strategy } from '../model/application.js'
import type { WrittenField } from '../model/change.js'
import { type Json, type JsonObject, isEqual, isObject, listAt, mapEntries, objectAt, valueAt } from '../model/json.js'
import { unique } from '../system/collections.js'
import { withoutIgnored, withoutTrustedChanges } from './ignore-rules.js'
import { type Comparer, behaviourOf } from './strategies.js'

const RETAIN_KEYS = '$retainKeys'

/**
 * The live values come as a patch, whose directive stays in a struct that Git leaves out. Server-side apply refuses it,
 * and the client-side diff finds it in the last applied state.
 */
export function strayDirectives(sent: JsonObject, mode: ApplyMode, strategy: Strategy): WrittenField[] {
  if (mode !== 'server-side' && (mode !== 'client-side' || strategy !== 'client-side')) return []
  return Object.keys(objectAt(sent, 'spec'))
    .map((key) => ({ path: ['spec', key, RETAIN_KEYS], live: undefined }))
    .filter(({ path }) => valueAt(sent, ...path))
}

/** What a sync applies under `RespectIgnoreDifferences=true`: Git's object, with the live values of what is ignored. */
export async function respectedState(
  { desired, live }: Pick<Simulation, 'desired' | 'live'>,
  comparer: Comparer,
): Promise<JsonObject> {
  const { resource, rules, mergeSchema, goType, release } = comparer
  const trusted = withoutTrustedChanges(desired, live, rules, mergeSchema)
  const less = (object: JsonObject) => withoutIgnored(object, resource, rules, comparer)
  const [wanted, rest] = await Promise.all([less(trusted.desired), less(trusted.live)])
  const { keepsUnignoredLists } = behaviourOf(release)

  /** `whole` is the live value and `kept` what the rules leave of it; `inGit` and `target` are the same for Git's. */
  const restore = (target: Side, inGit: Side, kept: Side, whole: Json, schema: Schema | undefined): Side => {
    if (isEqual(kept, whole)) return target
    if (isObject(kept) && isObject(whole) && !(keepsUnignoredLists && inGit === undefined)) {
      const child = (key: string) =>
        restore(valueAt(target, key), valueAt(inGit, key), valueAt(kept, key), whole[key] ?? null, childOf(schema, key))
      const stray: JsonObject = schema?.retainKeys && target === undefined ? { [RETAIN_KEYS]: Object.keys(whole) } : {}
      return { ...objectAt(target), ...mapEntries(whole, (_, key) => child(key)), ...stray }
    }
    if (keepsUnignoredLists && kept !== undefined && isEqual(target, inGit)) return target
    if (schema?.patchMerges && !schema.patchKey && Array.isArray(kept) && Array.isArray(whole)) {
      const wanted = listAt(target)
      return unique([...whole.filter((item) => !kept.includes(item) || wanted.includes(item)), ...wanted])
    }
    const key = schema?.patchKey
    if (!key || !Array.isArray(kept) || !Array.isArray(whole)) return whole
    const like = (list: Side, item: Json) => listAt(list).find((other) => valueAt(other, key) === valueAt(item, key))
    const restored = whole.flatMap((item) => {
      const value = restore(like(target, item), like(inGit, item), like(kept, item), item, schema.items)
      return value === undefined ? [] : { ...objectAt(value), [key]: valueAt(item, key) ?? null }
    })
    return [...restored, ...listAt(target).filter((item) => !like(restored, item))]
  }
  const restored = objectAt(restore(wanted, desired, rest, live.object, goType))
  return keepsUnignoredLists ? restored : withReplacedFields(restored, live.object, goType)
}

type Side = Json | undefined
