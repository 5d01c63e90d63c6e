import { decodes } from '../live/go-types.js'
import { type Owned, compareFields, fieldsWhere, withoutFields } from '../live/managed-fields.js'
import { CRD_KIND } from '../live/schemas/installed.js'
import type { Schema } from '../live/schemas/schema.js'
import type { IgnoreRule } from '../model/application.js'
import { type Place, placeIn, valueOf } from '../model/document.js'
import { matchesGlob } from '../model/glob.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isObject,
  listAt,
  stringAt,
  stringsAt,
  valueAt,
  withValue,
  withoutPaths,
} from '../model/json.js'
import type { Manifest } from '../model/manifest.js'
import { pointerSteps, startsWith } from '../model/path.js'
import type { Resource } from '../model/resource.js'
import { type Target, statusOf } from '../model/target.js'
import { isAtLeast } from '../model/version.js'
import { memoized } from '../system/collections.js'
import { JqRunner } from './jq.js'

const parsed = new WeakMap<Target, IgnoreRule[]>()

export function ignoreRuleAt(place: Place): IgnoreRule {
  const entry = valueOf(place)
  return {
    group: stringAt(entry, 'group') ?? '',
    kind: stringAt(entry, 'kind') ?? '',
    name: stringAt(entry, 'name') ?? '',
    namespace: stringAt(entry, 'namespace') ?? '',
    jsonPointers: stringsAt(entry, 'jsonPointers'),
    jqPathExpressions: stringsAt(entry, 'jqPathExpressions'),
    managedFieldsManagers: stringsAt(entry, 'managedFieldsManagers'),
    place,
  }
}

/** The entries of the Application's own `spec.ignoreDifferences`. */
export function ownIgnoreRules(target: Target): IgnoreRule[] {
  const manifest = target.application?.manifest
  if (!manifest) return []
  return memoized(parsed, target, () =>
    listAt(manifest.data, 'spec', 'ignoreDifferences').map((_, index) =>
      ignoreRuleAt(placeIn(manifest, 'spec', 'ignoreDifferences', index)),
    ),
  )
}

/** Group and kind are globs, and an empty group is the core group. Name and namespace are exact. */
export function selects(rule: IgnoreRule, { group, kind, name, namespace }: Manifest): boolean {
  return (
    matchesGlob(rule.group, group) &&
    matchesGlob(rule.kind, kind) &&
    (!rule.name || rule.name === name) &&
    (!rule.namespace || rule.namespace === namespace)
  )
}

/** Whether a target has an object that the rule selects in some namespace, or was not rendered in full. */
export function mayNeedRule(target: Target, rule: IgnoreRule): boolean {
  const anywhere = { ...rule, namespace: '' }
  return (
    statusOf(target) !== 'checked' ||
    target.sources.some(({ manifests }) => manifests.some((manifest) => selects(anywhere, manifest)))
  )
}

/** The Application's rules and argocd-cm's add up. */
export function ignoreRulesFor(resource: Resource): IgnoreRule[] {
  const { target } = resource
  return [...ownIgnoreRules(target), ...target.instance.settings.ignoreRules].filter((rule) => selects(rule, resource))
}

/**
 * The nodes that a list of `jsonPointers` removes, by their paths in the untouched object. Argo CD removes one after
 * another, so each removed list item shifts the indexes that later pointers see.
 */
export function pathsRemovedBy(pointers: readonly string[], root: Json): Path[] {
  const removed: Path[] = []
  for (const pointer of pointers) {
    const path = resolve(pointerSteps(pointer), root, removed)
    if (path?.length) removed.push(path)
  }
  return removed
}

function resolve(steps: string[], root: Json, removed: Path[]): Path | undefined {
  let path: Path = []
  for (const step of steps) {
    const node = valueAt(root, ...path)
    const isLeft = (key: string | number) => !removed.some((gone) => startsWith([...path, key], gone))
    const index =
      Array.isArray(node) && /^[-+]?\d+$/.test(step) ? [...node.keys()].filter(isLeft).at(Number(step)) : undefined
    if (index !== undefined) path = [...path, index]
    else if (isObject(node) && Object.hasOwn(node, step) && isLeft(step)) path = [...path, step]
    else return undefined
  }
  return path
}

/** One side less all that the rules' pointers and jq expressions name, and less the status where Argo CD skips that. */
export async function withoutIgnored(
  object: JsonObject,
  { kind, target }: Resource,
  rules: readonly IgnoreRule[],
  { jq, release }: { jq: JqRunner; release: string },
): Promise<JsonObject> {
  let kept = object
  for (const { jsonPointers, jqPathExpressions } of rules) {
    kept = withoutPaths(kept, pathsRemovedBy(jsonPointers, kept))
    for (const expression of jqPathExpressions) kept = withoutPaths(kept, await jq.pathsIn(kept, expression))
  }
  const [ignoreStatus] = target.instance.settings.ignoredStatus.allowed
  if (kind === CRD_KIND && ignoreStatus === 'crd' && !isAtLeast(release, 3, 0))
    kept = withValue(kept, ['spec', 'preserveUnknownFields'], undefined)
  const skipsStatus = ignoreStatus === 'all' || (ignoreStatus === 'crd' && kind === CRD_KIND)
  return skipsStatus ? withValue(kept, ['status'], undefined) : kept
}

export function trustedManagers(rules: readonly IgnoreRule[]): string[] {
  return rules.flatMap((rule) => (rule.managersUnread ? [] : rule.managedFieldsManagers))
}

/**
 * `managedFieldsManagers` takes a field off both sides only if both have it, with other values, and a trusted manager
 * owns it. It does nothing for an object that does not fit its schema.
 */
export function withoutTrustedChanges(desired: JsonObject, live: Owned, rules: readonly IgnoreRule[], schema: Schema) {
  const trusted = trustedManagers(rules)
  const owners = live.managers.filter(({ name }) => trusted.includes(name))
  if (owners.length === 0 || !decodes(desired, schema)) return { desired, live: live.object }
  const { modified } = compareFields(live.object, desired, schema)
  const theirs = fieldsWhere(modified, (field) => owners.some(({ fields }) => fields.has(field)))
  return { desired: withoutFields(desired, theirs, schema), live: withoutFields(live.object, theirs, schema) }
}
