import { argoTypesOf } from '../diff/argo-types.js'
import { differencesIn } from '../diff/attribution.js'
import { ignoreRulesFor } from '../diff/ignore-rules.js'
import { JqRunner } from '../diff/jq.js'
import { respectedState, strayDirectives } from '../diff/respect.js'
import { diff } from '../diff/strategies.js'
import type { Verdict } from '../diff/verdicts.js'
import { maskerOf } from '../findings/masking.js'
import { ARGO_CD_MANAGER, ApiServer, type Live, type ServedKind, storedPath } from '../live/api-server.js'
import type { Cluster } from '../live/cluster.js'
import { servedKindsOf } from '../live/examine.js'
import { desiredState } from '../live/simulate.js'
import { withObjectFields } from '../live/survey.js'
import { type Writer, writerOf } from '../live/writers.js'
import { STRATEGIES, type Strategy, respectsIgnoreRules } from '../model/application.js'
import type { WrittenField } from '../model/change.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isEqual,
  isObject,
  mapEntries,
  mapItems,
  objectAt,
  valueAt,
} from '../model/json.js'
import { holdsSecretValues } from '../model/manifest.js'
import { overlaps } from '../model/path.js'
import { holdsPlaceholder } from '../model/placeholder.js'
import type { Resource } from '../model/resource.js'
import type { Observation } from '../rule.js'
import { type LiveObject, liveStateOf } from './live-input.js'
import { ownersOf, schemaFromOwners, shiftedList } from './ownership.js'

export interface Observed extends Observation {
  shownAt?: Path
  visibleUnder: Strategy[]
  /** The prediction that this confirms. */
  foreseen?: Verdict
}

export interface Comparison {
  observed: Observed[]
  /** Of an object that is in sync: what a sync that respects ignore rules would make differ. */
  looming: Path[]
}

const isOther = ({ kind }: Writer) => kind !== 'argo-cd'

/** Compares an object from Git with the real one as its Argo CD does, and finds who is behind each difference. */
export async function observe(
  resource: Resource,
  real: LiveObject,
  predicted: readonly Verdict[],
  context: { cluster: Cluster; jq: JqRunner },
): Promise<Comparison> {
  const { cluster, jq } = context
  const writes = predicted.map(({ write }) => write)
  const isDescribed = Boolean(cluster.schemas.factsOf(resource)?.candidates.length)
  const kind: ServedKind = isDescribed
    ? servedKindsOf(cluster, resource, writes)[0].kind
    : {
        schema: withObjectFields(schemaFromOwners(real.sealed.data, real.managers)),
        isBuiltIn: false,
        hasStatusEndpoint: false,
      }
  const writerAt = (object: JsonObject, path: Path) => {
    const writers = ownersOf(object, path, real.managers, kind.schema).map((owner) => writerOf(owner, cluster.config))
    return writers.find(isOther) ?? writers[0]
  }
  const foreseenAt = (path: Path, writer: Writer | undefined) =>
    predicted.find((verdict) => foresees(verdict, path, writer))
  const live = liveStateOf(real, resource, (key) => {
    const writer = writerAt(real.sealed.data, ['data', key])
    return Boolean(foreseenAt(['data', key], writer) ?? (writer && isOther(writer)))
  })

  const mutations = writes.flatMap(({ stage, fields }) => (stage === 'admission' ? fields : []))
  // A Secret's live values are masks, and a webhook writes again what it wrote before.
  const asMasked = ({ path, live: value }: WrittenField) => ({
    path,
    live: value === undefined ? value : (valueAt(live.object, ...storedPath(live.object, path)) ?? value),
  })
  const server = new ApiServer(kind, resource.keyDigests ? mutations.map(asMasked) : mutations)
  const { version: release } = resource.target.instance.settings
  const comparer = { ...argoTypesOf(release, resource, kind), resource, release, rules: ignoreRulesFor(resource), jq }
  const differencesUnder = async (strategy: Strategy, desired: JsonObject) => {
    const found = differencesIn(await diff(strategy, { desired, live, server }, comparer), live.object)
    // A real dry run would add again what the API server or a webhook added to Argo CD's own write.
    const isAddedAgain = ({ path, live: value }: WrittenField) =>
      strategy === 'server-side-diff' &&
      value !== undefined &&
      valueAt(desired, ...path) === undefined &&
      !isDescribed &&
      isOwnField(path)
    return found.filter((difference) => !isAddedAgain(difference))
  }
  const isOwnField = (path: Path) => writerAt(live.object, path)?.kind === 'argo-cd'

  const desired = objectAt(withFilledIn(desiredState(resource), live.object))
  const [own = 'client-side'] = resource.strategies
  const differences = await differencesUnder(own, desired)
  // A sync that respects ignore rules applies live values too, so the last applied state may hold what Git never did.
  const isRespected = comparer.rules.length > 0 && respectsIgnoreRules(resource.target.application)
  const next = isRespected ? await respectedState({ desired, live }, comparer) : undefined
  if (differences.length === 0) {
    const { applyMode } = resource
    if (!next || !applyMode || !isDescribed) return { observed: [], looming: [] }
    const synced = server.sync(next, applyMode, live)
    const later = differencesIn(await diff(own, { desired, live: synced, server }, comparer), synced.object)
    return { observed: [], looming: [...later, ...strayDirectives(next, applyMode, own)].map(({ path }) => path) }
  }
  const [lasting, ...others] = await Promise.all([
    live.lastApplied && differencesUnder(own, live.lastApplied),
    ...STRATEGIES.map(async (strategy) => (strategy === own ? differences : differencesUnder(strategy, desired))),
  ])
  const isAppliedAgain = (path: Path) => {
    const applied = valueAt(live.lastApplied, ...path)
    return applied !== undefined && isEqual(applied, valueAt(next, ...path))
  }
  // A fix may copy from it into Git.
  const object = holdsSecretValues(live.object) ? live.object : maskerOf(resource.target).object(live.object)
  const observed = differences.map(({ path, live: value, shownAt }): Observed => {
    const shown = valueAt(object, ...path)
    const isAmong = (some: readonly WrittenField[] | undefined) =>
      some?.some((other) => overlaps(other.path, path)) ?? false
    const owner = writerAt(live.object, path)
    const list = owner && isOther(owner) ? undefined : shiftedList(desired, live.object, path, kind.schema)
    const writer = list ? [writerAt(live.object, list)].find((one) => one && isOther(one)) : owner
    const foreseen = foreseenAt(path, writer)
    // What another Application applied last is no earlier state of this one.
    const isRivals = foreseen?.write.managers?.includes(ARGO_CD_MANAGER) === true
    const isBehind = lasting && !isAmong(lasting) && !isAppliedAgain(path) && !isRivals
    return {
      resource,
      path:
        valueAt(resource.data, 'stringData', path[1] ?? '') === undefined || path[0] !== 'data'
          ? path
          : ['stringData', ...path.slice(1)],
      shownAt,
      live: isEqual(shown, valueAt(live.object, ...path)) ? value : shown,
      object,
      writer,
      state: stateOf(isBehind, writer, live, valueAt(desired, ...path)),
      visibleUnder: STRATEGIES.filter((_, index) => isAmong(others[index])),
      foreseen: isBehind && foreseen?.write.stage !== 'render' ? undefined : foreseen,
    }
  })
  return { observed, looming: [] }
}

function stateOf(
  isBehind: boolean | undefined,
  writer: Writer | undefined,
  live: Live,
  declared: Json | undefined,
): Observation['state'] {
  if (isBehind !== undefined) return isBehind ? 'behind' : 'drifted'
  if (writer) return isOther(writer) ? 'drifted' : 'undecided'
  // Nobody owns what is absent: Git may have just added it, or something may have removed it.
  return declared !== undefined || live.managers.length === 0 ? 'undecided' : 'drifted'
}

/** A prediction holds unless the record names another writer than the rule does. */
function foresees({ resource, write, remaining }: Verdict, path: Path, writer: Writer | undefined): boolean {
  const isThere = [...write.fields, ...remaining].some((field) => overlaps(storedPath(resource.data, field.path), path))
  if (!isThere || !writer || !isOther(writer)) return isThere
  return (
    write.stage === 'controller' &&
    (write.managers?.length ? write.managers.includes(writer.name) : writer.kind !== 'person')
  )
}

/** What a plugin fills in is taken to be what the cluster holds. */
function withFilledIn(desired: Json, live: Json | undefined): Json {
  if (typeof desired === 'string') return holdsPlaceholder(desired) ? (live ?? desired) : desired
  if (Array.isArray(desired)) return mapItems(desired, (item, index) => withFilledIn(item, valueAt(live, index)))
  return isObject(desired) ? mapEntries(desired, (value, key) => withFilledIn(value, valueAt(live, key))) : desired
}
