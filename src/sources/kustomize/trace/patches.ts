import { type Place, below, tracePlace, valueOf } from '../../../model/document.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isObject,
  listAt,
  mergePatch,
  objectAt,
  stringAt,
  valueAt,
  withValue,
} from '../../../model/json.js'
import { type Manifest, seal, toManifest } from '../../../model/manifest.js'
import { expandPattern, pointerSteps, toPointer } from '../../../model/path.js'
import { LIMITS } from '../../../system/limits.js'
import { parseDocuments } from '../../../yaml/parse.js'
import type { Directive } from '../layer.js'
import { documentsIn } from '../load/loading.js'
import type { Action } from './actions.js'
import {
  type Author,
  type Written,
  baseAuthor,
  claimWithin,
  isSameItem,
  mergePatchAuthor,
  traceAuthors,
  withoutAnchor,
} from './authors.js'
import { currentId, identityOf, isSameObject, renamed, selects } from './selector.js'

const PATCH_PLACES: Path[] = [[], ['path'], ['patch'], ['jsonOp'], ['patches'], ['paths', '*']]

export function patchActions(directive: Directive): Action[] {
  const entry = valueOf(directive.place)
  return PATCH_PLACES.flatMap((pattern) => expandPattern(entry, pattern)).flatMap((at) =>
    patchesAt(directive, at).map(({ text, ...patch }) => ({
      ...(Array.isArray(patch.value) ? operationsAction(directive.place, patch) : mergeAction(directive.place, patch)),
      part: { at, text },
    })),
  )
}

function patchesAt({ files, place }: Directive, at: Path): (Written & { text: string })[] {
  const file = files.get(toPointer(at))
  if (file) return documentsIn(file)
  const inline = below(place, ...at)
  return parseDocuments(stringAt(valueOf(inline)) ?? '').map(({ value, text }, index) => ({
    value,
    text,
    // A path runs on only into the first document of a string.
    trace: async (path) => (index === 0 ? tracePlace(below(inline, ...path)) : withoutAnchor(await tracePlace(inline))),
  }))
}

function mergeAction(place: Place, patch: Written): Action {
  const target = valueAt(valueOf(place), 'target') ?? undefined
  const own = identityOf(patch.value)
  const allows = (option: string) => valueAt(valueOf(place), 'options', option) === true
  return {
    place,
    appliesTo: (object) => (target ? selects(target, object) : isSameObject(own, object)),
    authors: [mergePatchAuthor(patch)],
    needsMatch: !target,
    change(object) {
      if (valueAt(patch.value, '$patch') === 'delete') return undefined
      return {
        ...(allows('allowNameChange') ? renamed(object, { name: currentId(own).name }) : object),
        kind: allows('allowKindChange') ? own.kind : object.kind,
        labels: mergePatch(object.labels, own.labels),
        annotations: mergePatch(object.annotations, own.annotations),
      }
    },
    fragment() {
      if (!isObject(patch.value) || patch.value.$patch === 'delete') return undefined
      const data = target ? { ...patch.value, ...heading(target, patch.value) } : patch.value
      return fragmentOf(data, [baseAuthor(patch)], place)
    },
  }
}

function operationsAction(place: Place, patch: Written): Action {
  const target = valueAt(valueOf(place), 'target') ?? {}
  return {
    place,
    appliesTo: (object) => selects(target, object),
    authors: operationAuthors(patch),
    change(object) {
      const { metadata } = applied(patch, {
        metadata: { ...currentId(object), labels: object.labels, annotations: object.annotations },
      }).data
      const after = identityOf({ metadata: metadata ?? null })
      return { ...renamed(object, currentId(after)), labels: after.labels, annotations: after.annotations }
    },
    fragment() {
      const { data, operations } = applied(patch, {})
      const named = mergePatch(data, heading(target, data))
      return fragmentOf(named, operationAuthors({ ...patch, value: operations }), place)
    },
  }
}

/** Writes what the operations add to an object that is mostly unknown, so lists close up and operations move along. */
function applied(patch: Written, object: JsonObject): { data: JsonObject; operations: Json[] } {
  let data = object
  const operations = listAt(patch.value).map((operation) => {
    const verb = stringAt(operation, 'op') ?? ''
    const value = valueAt(operation, 'value')
    if (!isObject(operation) || !['add', 'replace'].includes(verb) || value === undefined) return null
    const path: (string | number)[] = []
    for (const step of pointerSteps(stringAt(operation, 'path') ?? '').slice(0, LIMITS.yamlDepth)) {
      const { length } = listAt(data, ...path)
      path.push(step === '-' ? length : /^\d+$/.test(step) ? Math.min(Number(step), length) : step)
    }
    data = withValue(data, path, value)
    return { ...operation, path: toPointer(path) }
  })
  return { data, operations }
}

/** The kind and name of a patched object, which its `target` knows better than the patch. */
function heading(target: Json, patch: JsonObject): JsonObject {
  const [group, version, kind, name, namespace] = ['group', 'version', 'kind', 'name', 'namespace'].map((key) =>
    stringAt(target, key),
  )
  const labelled = /(?:^|,)\s*app\.kubernetes\.io\/name\s*==?\s*([\w.-]+)/.exec(
    stringAt(target, 'labelSelector') ?? '',
  )?.[1]
  const inferred = kind ?? stringAt(patch, 'kind') ?? ('data' in patch && name?.endsWith('-cm') ? 'ConfigMap' : '')
  const knownGroup = group ?? (['Deployment', 'StatefulSet', 'DaemonSet'].includes(inferred) ? 'apps' : '')
  return {
    apiVersion: stringAt(patch, 'apiVersion') ?? `${knownGroup && `${knownGroup}/`}${version ?? 'v1'}`,
    kind: inferred,
    metadata: {
      ...objectAt(patch, 'metadata'),
      name: name ?? labelled ?? stringAt(patch, 'metadata', 'name') ?? '',
      ...(namespace && { namespace }),
    },
  }
}

export function fragmentOf(data: JsonObject, authors: Author[], place: Place): Manifest | undefined {
  const sealed = seal(data)
  const trace = async (path: Path) =>
    (await traceAuthors(authors, sealed.data, path)) ?? withoutAnchor(await tracePlace(place))
  const manifest = toManifest(sealed, trace)
  return manifest.kind && manifest.name ? manifest : undefined
}

/** One author for each operation of a JSON patch that writes. */
function operationAuthors(patch: Written): Author[] {
  return listAt(patch.value).flatMap((operation, index): Author | [] => {
    const verb = stringAt(operation, 'op') ?? ''
    if (!['add', 'replace', 'copy', 'move'].includes(verb)) return []
    const steps = pointerSteps(stringAt(operation, 'path') ?? '')
    return (object, path) => {
      if (!wrote(operation, steps, object, path)) return undefined
      const built = valueAt(object, ...path.slice(0, steps.length))
      if (verb === 'copy' || verb === 'move')
        return { depth: path.length, trace: async () => withoutAnchor(await patch.trace([index])) }
      const claim = claimWithin(patch, [index, 'value'], built, path.slice(steps.length))
      return {
        depth: steps.length + claim.depth,
        async trace(rest) {
          const trace = await claim.trace(rest)
          if (!trace.anchor || path.length + rest.length > steps.length) return trace
          return { ...trace, anchor: { ...trace.anchor, entry: (await patch.trace([index])).location } }
        },
      }
    }
  })
}

/** An index in the operation counts items as they stood then, so a new item is known by its content. */
function wrote(operation: Json, steps: string[], object: JsonObject, path: Path): boolean {
  if (steps.length > path.length) return false
  return steps.every((step, depth) => {
    const isNewItem =
      typeof path[depth] === 'number' && depth === steps.length - 1 && valueAt(operation, 'op') === 'add'
    if (!isNewItem) return step === String(path[depth])
    return isSameItem(valueAt(operation, 'value'), valueAt(object, ...path.slice(0, depth + 1)))
  })
}
