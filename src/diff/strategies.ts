import { ARGO_CD_MANAGER, CLAIM_TEMPLATES } from '../live/api-server.js'
import { jsonMerge, strategicMerge, trimmedTo, withReplacedFields } from '../live/client-side-apply.js'
import { throughGoType, withGoDefaults } from '../live/go-types.js'
import {
  applied,
  compareFields,
  fieldsOf,
  fieldsWhere,
  holdsAny,
  mergeFields,
  withoutFields,
} from '../live/managed-fields.js'
import { type Schema, childOf } from '../live/schemas/schema.js'
import type { Simulation } from '../live/simulate.js'
import { TRACKING_ANNOTATION } from '../live/tracking.js'
import { COMPARE_OPTIONS, type IgnoreRule, SYNC_OPTIONS, type Strategy } from '../model/application.js'
import { unknownValue } from '../model/change.js'
import {
  type Json,
  type JsonObject,
  isEmpty,
  isEqual,
  isObject,
  mapEntries,
  mapItems,
  objectAt,
  stringAt,
  valueAt,
  withValue,
} from '../model/json.js'
import { LAST_APPLIED_PATH, annotationOptions } from '../model/manifest.js'
import type { Resource } from '../model/resource.js'
import { isAtLeast } from '../model/version.js'
import type { ArgoTypes } from './argo-types.js'
import { withoutIgnored, withoutTrustedChanges } from './ignore-rules.js'
import { JqRunner } from './jq.js'
import { evenedOut, withKindQuirks, withKnownTypes } from './normalize.js'

/** One Argo CD, about to compare one object. */
export interface Comparer extends ArgoTypes {
  resource: Resource
  release: string
  rules: readonly IgnoreRule[]
  jq: JqRunner
}

/** The object is OutOfSync if these two differ. */
export interface Sides {
  live: JsonObject
  predicted: JsonObject
}

/** What has changed between releases in how Argo CD compares. Releases that agree on all of it give one verdict. */
export function behaviourOf(release: string) {
  return {
    /** Only its own fields are taken from a dry run; before, all that had an owner. */
    keepsOwnFieldsOfDryRun: isAtLeast(release, 3, 0),
    /** Before, ignored fields were taken out of the object that is sent. */
    sendsIgnoredFields: isAtLeast(release, 3, 2),
    /** Before, its merge kept a list in which it had removed every item. */
    dropsEmptiedLists: isAtLeast(release, 3, 2),
    /** Before, a map that it owns only in part was taken from the live object whole. */
    keepsPartlyOwnedMaps: isAtLeast(release, 3, 4, 6),
    /** Before, an instance label hid another's tracking annotation: https://github.com/argoproj/argo-cd/issues/17965 */
    seesForeignMark: isAtLeast(release, 3, 4, 6),
    /** Before, a sync that respects ignore rules copied a live list even if Git's holds nothing that is ignored. */
    keepsUnignoredLists: isAtLeast(release, 3, 5),
  }
}

export async function diff(strategy: Strategy, simulation: Simulation, comparer: Comparer): Promise<Sides> {
  const { goType, mergeSchema, rules } = comparer
  const tracked = withMigratedMark(simulation, comparer)
  const trusted = withoutTrustedChanges(simulation.desired, { ...simulation.live, object: tracked }, rules, mergeSchema)
  const [config, live] = [evenedOut(trusted.desired, goType), evenedOut(trusted.live, goType)]
  return DIFFS[strategy](config, live, simulation, comparer)
}

type Diff = (config: JsonObject, live: JsonObject, simulation: Simulation, comparer: Comparer) => Promise<Sides>

export async function normalized(object: JsonObject, { resource, rules, jq, release }: Comparer): Promise<JsonObject> {
  const { settings } = resource.target.instance
  const kept = await withoutIgnored(withKindQuirks(object, resource, settings), resource, rules, { jq, release })
  return withKnownTypes(kept, resource, settings)
}

/** Under annotation tracking, a live object with the instance label is taken to date from tracking by label. */
function withMigratedMark({ desired, live: { object } }: Simulation, { resource, release }: Comparer): JsonObject {
  const { instanceLabelKey } = resource.target.instance.settings
  const label = ['metadata', 'labels', instanceLabelKey]
  const mark = stringAt(desired, ...TRACKING_ANNOTATION)
  if (mark === undefined || !stringAt(object, ...label)) return object
  const isKept = behaviourOf(release).seesForeignMark && stringAt(object, ...TRACKING_ANNOTATION)
  const marked = isKept ? object : withValue(object, TRACKING_ANNOTATION, mark)
  return stringAt(desired, ...label) ? marked : withValue(marked, label, undefined)
}

/**
 * What `kubectl apply` would leave, worked out locally. After `Replace=true` no last applied state is on record, and
 * an ignore rule that covers its annotation hides it.
 */
const clientSide: Diff = async (rawConfig, rawLive, { live: { lastApplied } }, comparer) => {
  const [whole, annotated, recorded] = await Promise.all([
    normalized(rawConfig, comparer),
    normalized(withValue(rawLive, LAST_APPLIED_PATH, '{}'), comparer),
    lastApplied && normalized(lastApplied, comparer),
  ])
  const [config, live] = [lessEmptyAnnotations(whole), withValue(annotated, LAST_APPLIED_PATH, undefined)]
  const last = recorded && valueAt(annotated, ...LAST_APPLIED_PATH) ? lessEmptyAnnotations(recorded) : config
  const { goType } = comparer
  if (!goType) return { live, predicted: objectAt(jsonMerge(last, config, live, trimmedTo(last, live))) }
  const predicted = objectAt(strategicMerge(last, withLiveClaims(last, config, live), live, goType))
  return withDefaultsOnBoth({ live, predicted }, goType)
}

function lessEmptyAnnotations(object: JsonObject): JsonObject {
  const placeless = withValue(object, ['metadata', 'namespace'], undefined)
  const annotations = valueAt(object, 'metadata', 'annotations')
  return annotations !== undefined && isEmpty(annotations)
    ? withValue(placeless, ['metadata', 'annotations'], undefined)
    : placeless
}

/** A StatefulSet's claim templates count as unchanged if all that was applied of them is. */
function withLiveClaims(last: JsonObject, config: JsonObject, live: JsonObject): JsonObject {
  const [before, wanted, present] = [last, config, live].map((side) => valueAt(side, ...CLAIM_TEMPLATES))
  const isUnchanged = config.kind === 'StatefulSet' && present && isEqual(trimmedTo(before, present), wanted)
  return isUnchanged ? withValue(config, CLAIM_TEMPLATES, present) : config
}

/** What a server-side apply would leave, worked out locally, and so without webhooks or a CRD's defaults. */
const structuredMerge: Diff = async (rawConfig, rawLive, simulation, comparer) => {
  const [config, live] = await Promise.all([normalized(rawConfig, comparer), normalized(rawLive, comparer)])
  if (losesItsChoice(rawConfig, config, comparer.resource)) return clientSide(rawConfig, rawLive, simulation, comparer)
  const { managers } = simulation.live
  const { dropsEmptiedLists } = behaviourOf(comparer.release)
  const predicted = applied(
    { object: live, managers },
    config,
    ARGO_CD_MANAGER,
    comparer.mergeSchema,
    !dropsEmptiedLists,
  ).object
  return comparer.goType ? withDefaultsOnBoth({ live, predicted }, comparer.goType) : { live, predicted }
}

/** Argo CD reads an object's own `ServerSideApply=true` only after the ignore rules, which may have taken it out. */
function losesItsChoice(declared: JsonObject, config: JsonObject, { target }: Resource): boolean {
  const optsIn = (data: JsonObject) => annotationOptions({ data }, SYNC_OPTIONS).includes('ServerSideApply=true')
  return (
    optsIn(declared) && !optsIn(config) && target.application?.syncOptions.includes('ServerSideApply=true') === false
  )
}

function withDefaultsOnBoth({ live, predicted }: Sides, goType: Schema): Sides {
  if (isEqual(live, predicted)) return { live, predicted }
  const defaulted = (object: JsonObject) => {
    const typed = throughGoType(object, goType) as JsonObject
    const filled = withGoDefaults(typed, goType)
    return withReplacedFields(objectAt(patchedLike(object, typed, filled, goType)), filled, goType)
  }
  return { live: defaulted(live), predicted: defaulted(predicted) }
}

/**
 * Argo CD adds defaults as a patch. So a list that is replaced whole takes the Go type's spelling if any default lies
 * in it, and stays as it was written if none does.
 */
function patchedLike(
  value: Json | undefined,
  before: Json | undefined,
  after: Json,
  schema: Schema | undefined,
): Json | undefined {
  if (isEqual(before, after)) return value
  if (Array.isArray(value) && Array.isArray(before) && Array.isArray(after) && schema?.patchKey)
    return mapItems(value, (item, at) => patchedLike(item, before[at], after[at] ?? null, schema.items))
  if (!isObject(before) || !isObject(after) || schema?.patchReplaces) return after
  const present = objectAt(value)
  const changed = mapEntries(after, (child, key) =>
    patchedLike(valueAt(present, key), valueAt(before, key), child, childOf(schema, key)),
  )
  return { ...present, ...changed }
}

/** A dry run on the API server, less what others would change in it. */
const serverSide: Diff = async (rawConfig, rawLive, simulation, comparer) => {
  const { resource, release, mergeSchema, goType } = comparer
  const behaviour = behaviourOf(release)
  const prepared = async (object: JsonObject) =>
    behaviour.sendsIgnoredFields
      ? withKindQuirks(object, resource, resource.target.instance.settings)
      : normalized(object, comparer)
  const [config, live] = await Promise.all([prepared(rawConfig), prepared(rawLive)])
  const dryRun = simulation.server.sync(config, 'server-side', simulation.live)

  const owners = dryRun.managers.filter(({ name }) => name === ARGO_CD_MANAGER || !behaviour.keepsOwnFieldsOfDryRun)
  const owned = new Set(owners.flatMap(({ fields }) => [...fields]))
  const isOwned = behaviour.keepsPartlyOwnedMaps ? holdsAny(owned) : (field: string) => owned.has(field)
  const foreign = fieldsWhere(fieldsOf(dryRun.object, mergeSchema), (field) => !isOwned(field))
  const removed = behaviour.keepsOwnFieldsOfDryRun
    ? compareFields(live, dryRun.object, mergeSchema).removed
    : new Set<string>()
  const overLive = mergeFields(live, withoutFields(dryRun.object, foreign, mergeSchema), mergeSchema) as JsonObject
  const result = includesWebhooks(resource) ? dryRun.object : withoutFields(overLive, removed, mergeSchema)

  const [predicted, shown] = await Promise.all([
    normalized(evenedOut(result, goType), comparer),
    normalized(live, comparer),
  ])
  const isNewGeneration =
    includesWebhooks(resource) &&
    isEqual(shown, predicted) &&
    (startsGeneration(resource, simulation.live.object, result) || simulation.server.prunesMutation(dryRun.object))
  return {
    live: shown,
    predicted: isNewGeneration ? withValue(predicted, ['metadata', 'generation'], unknownValue('the next')) : predicted,
  }
}

const GROUPS_WITHOUT_GENERATIONS = /^(?:|autoscaling|(?:rbac\.authorization|storage|scheduling)\.k8s\.io)$/

/** A dry run that is taken whole counts a generation up, even for a change that is ignored. */
function startsGeneration({ group, kind }: Resource, before: JsonObject, after: JsonObject): boolean {
  const counted = ({ metadata, ...rest }: JsonObject) => ({
    ...rest,
    status: null,
    annotations: (kind === 'Deployment' && valueAt(metadata, 'annotations')) || null,
  })
  return !GROUPS_WITHOUT_GENERATIONS.test(group) && !isEqual(counted(before), counted(after))
}

function includesWebhooks({ target: { application } }: Resource): boolean {
  return application
    ? annotationOptions(application.manifest, COMPARE_OPTIONS).includes('IncludeMutationWebhook=true')
    : false
}

const DIFFS: Record<Strategy, Diff> = {
  'client-side': clientSide,
  'server-side-apply': structuredMerge,
  'server-side-diff': serverSide,
}
