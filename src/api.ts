// All that a rule may touch. Each name is described where it is defined.

// A rule, and what it returns
export type { Observation, Revised, Rule } from './rule.js'
export {
  type Problem,
  type Remedy,
  type Stage,
  type Statement,
  type Step,
  type Write,
  type WrittenField,
  unknownValue,
} from './model/change.js'
export { separately } from './model/fact.js'

// JSON values and paths
export {
  type Json,
  type JsonObject,
  type Path,
  differingPaths,
  isEmpty,
  isEqual,
  isObject,
  listAt,
  mapEntries,
  mapItems,
  mergePatch,
  numberAt,
  objectAt,
  stringAt,
  stringsAt,
  valueAt,
  withValue,
} from './model/json.js'
export {
  dotted,
  expandPattern,
  fieldName,
  itemIdentity,
  jqKey,
  outermostList,
  overlaps,
  pointerSteps,
  stablePointer,
  startsWith,
  toPointer,
} from './model/path.js'

// Objects, Applications and the lines that they come from
export {
  type Application,
  type ArgoSettings,
  COMPARE_OPTIONS,
  type IgnoreRule,
  RESPECT_IGNORE,
  SYNC_OPTIONS,
  respectsIgnoreRules,
} from './model/application.js'
export { type Place, type Trace, below, placeIn, subDocument, tracePlace, valueOf } from './model/document.js'
export { isGlob, matchesGlob } from './model/glob.js'
export { matchesSelector } from './model/label-selector.js'
export { holdsPlaceholder } from './model/placeholder.js'
export {
  LAST_APPLIED,
  type Manifest,
  annotationOf,
  annotationOptions,
  isSecret,
  nameOf,
  splitApiVersion,
} from './model/manifest.js'
export { canonicalDuration, canonicalQuantity, parseQuantity } from './model/quantity.js'
export { type Resource, identityOf } from './model/resource.js'
export type { ChartUse, Reach, RenderedSource, ValueSwitch, VaryingCall } from './model/source.js'
export { type Instance, type RegisteredCluster, type Target, gapsOf, sharesCluster, statusOf } from './model/target.js'
export { isAtLeast } from './model/version.js'

// The cluster: what it holds, and what its API server knows
export { ARGO_CD_MANAGER, CLAIM_TEMPLATES, CLAIM_TYPE } from './live/api-server.js'
export { trimmedTo } from './live/client-side-apply.js'
export { type Cluster, isAppliable } from './live/cluster.js'
export { type Selection, noteOf, patternOf, roundTripOf, selector } from './live/controllers.js'
export {
  type Examined,
  MERGES_BY_SCHEMA,
  type Consequence,
  examined,
  hasStatusEndpoint,
  observed,
  refusalOf,
  storedState,
} from './live/examine.js'
export { roleOf } from './live/handling.js'
export { isGranular } from './live/managed-fields.js'
export { isInClusterOf, namespaceAssumption, nearestTo, selectsNamespace } from './live/neighbours.js'
export { builtInSchema, builtWith } from './live/schemas/built-with.js'
export { CRD_GROUP, CRD_KIND } from './live/schemas/installed.js'
export { OPERATORS, operatorOf, operatorWithId } from './live/schemas/operators.js'
export { type Schema, childOf, schemaAt } from './live/schemas/schema.js'
export { KUBERNETES, tableOf } from './live/schemas/table.js'
export { comparedPath, comparedState } from './live/simulate.js'
export { type Noted, type Survey, fitsType, surveyOf, withObjectFields } from './live/survey.js'
export { trackingMarks } from './live/tracking.js'
export { recordOf } from './live/writers.js'

// What the API server refuses
export {
  type Allocation,
  type RefusedChange,
  blankedAllocations,
  immutableFieldsOf,
  refusedChanges,
} from './live/second-sync.js'
export { type Refusal, refusalsOf } from './live/validation.js'
export { nameOfType } from './live/validation/structure.js'

// Argo CD's comparison, for rules about ignore rules and options
export { isIgnoredByName, isKeptFromLive, isRecreated, varies } from './diff/applied-fields.js'
export { goTypeOf } from './diff/argo-types.js'
export {
  ignoreRuleAt,
  ignoreRulesFor,
  mayNeedRule,
  ownIgnoreRules,
  pathsRemovedBy,
  selects,
  trustedManagers,
} from './diff/ignore-rules.js'
export { JqRunner, noOutcomes } from './diff/jq.js'
export { evenedOut, withKnownTypes } from './diff/normalize.js'
export { Judge, type Verdict } from './diff/verdicts.js'
export { needsRespecting, respectSteps } from './findings/ignore-remedy.js'

// Small tools
export { isApplication, isApplicationSet, isDefinition, isProject } from './discover/application.js'
export { IN_CLUSTER } from './discover/instances/clusters.js'
export { withoutCredentials } from './fetch/hosts.js'
export type { ControllerRow } from './repository/config/controller-row.js'
export { KUSTOMIZATION_NAMES } from './sources/source-type.js'
export { compareText, groupBy, memoized, once, oncePer, unique, uniqueBy } from './system/collections.js'
export { GapError, type ReasonCode } from './system/gap.js'
export { LIMITS } from './system/limits.js'
export { countOf, listOf, nearMiss } from './system/prose.js'
export { parseDocuments, parseObject } from './yaml/parse.js'
export { printYaml } from './yaml/print.js'
