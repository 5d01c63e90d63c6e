import type { IgnoreRule } from '../model/application.js'
import { type Place, placeIn, valueOf } from '../model/document.js'
import { matchesGlob } from '../model/glob.js'
import { type Json, type Path, isObject, listAt, stringAt, stringsAt, valueAt } from '../model/json.js'
import type { Manifest } from '../model/manifest.js'
import { pointerSteps, startsWith } from '../model/path.js'
import type { Resource } from '../model/resource.js'
import type { Target } from '../model/target.js'
import { memoized } from '../system/collections.js'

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
