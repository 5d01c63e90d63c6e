import { type Place, below, placeIn, valueOf } from '../../../model/document.js'
import { type Path, listAt, objectAt, stringAt, valueAt } from '../../../model/json.js'
import type { Manifest } from '../../../model/manifest.js'
import { expandPattern, toPointer } from '../../../model/path.js'
import { memoized } from '../../../system/collections.js'
import type { Directive } from '../layer.js'
import { documentsIn } from '../load/loading.js'
import type { Author } from './authors.js'
import { generatedBy, isGenerator } from './generators.js'
import { fragmentOf, patchActions } from './patches.js'
import { type Identity, currentId, identityOf, isSameObject, renamed, selects } from './selector.js'
import { fieldPathAuthor, imageAuthor, namespaceAuthor, pairsAuthor, replicasAuthor } from './transformers.js'

/**
 * One thing that a directive does to the objects that it meets. Kustomize does the real work; this is known only
 * well enough to trace a field, and to tell what cannot run while a part is missing.
 */
export interface Action {
  place: Place
  appliesTo(object: Identity): boolean
  authors: Author[]
  /** The object afterwards; `undefined` if it is deleted. */
  change?(object: Identity): Identity | undefined
  /** The build fails if this meets no object. */
  needsMatch?: boolean
  /** For one document of a patch: where its directive names or holds the patch, and the document's text. */
  part?: { at: Path; text: string }
  /** What it says about an object that could not be had. */
  fragment?(): Manifest | undefined
}

const SCALED_KINDS = ['Deployment', 'ReplicationController', 'ReplicaSet', 'StatefulSet']
const NEVER_RENAMED = ['CustomResourceDefinition', 'APIService', 'Namespace']
const SELECTOR_KEYS = ['labels', 'matchLabels', 'selector']
const always = () => true

const known = new WeakMap<Directive, Action[]>()

export function actionsOf(directive: Directive): Action[] {
  return memoized(known, directive, () => {
    if (/^patch/i.test(directive.role)) return patchActions(directive)
    return isGenerator(directive) ? generatorActions(directive) : transformerActions(directive)
  })
}

function generatorActions(directive: Directive): Action[] {
  const { data, behavior, authors } = generatedBy(directive)
  if (behavior !== 'merge' && behavior !== 'replace') return []
  const { place } = directive
  const own = identityOf(data)
  const appliesTo = (object: Identity) => isSameObject(own, object)
  return [{ place, appliesTo, authors, needsMatch: true, fragment: () => fragmentOf(data, authors, place) }]
}

function transformerActions(directive: Directive): Action[] {
  const { role, place } = directive
  const isSet = (key: string) => valueAt(valueOf(place), key) === true
  switch (role) {
    case 'namespace':
      return [namespaceAction(place)]
    case 'NamespaceTransformer':
      return [namespaceAction(below(place, 'metadata', 'namespace'))]
    case 'namePrefix':
      return [affixAction(place, stringAt(valueOf(place)), '')]
    case 'nameSuffix':
      return [affixAction(place, '', stringAt(valueOf(place)))]
    case 'PrefixTransformer':
    case 'SuffixTransformer':
    case 'PrefixSuffixTransformer':
      return [affixAction(place, stringAt(valueOf(place), 'prefix'), stringAt(valueOf(place), 'suffix'))]
    case 'labels':
      return [
        pairsAction(
          below(place, 'pairs'),
          'labels',
          isSet('includeSelectors') ? SELECTOR_KEYS : ['labels'],
          !isSet('includeSelectors') && !isSet('includeTemplates'),
        ),
      ]
    case 'commonLabels':
      return [pairsAction(place, 'labels', SELECTOR_KEYS)]
    case 'LabelTransformer':
      return [pairsAction(below(place, 'labels'), 'labels', SELECTOR_KEYS)]
    case 'commonAnnotations':
      return [pairsAction(place, 'annotations')]
    case 'AnnotationsTransformer':
      return [pairsAction(below(place, 'annotations'), 'annotations')]
    case 'replicas':
      return [replicasAction(place)]
    case 'ReplicaCountTransformer':
      return [replicasAction(below(place, 'replica'))]
    case 'images':
    case 'imageTags':
      return [{ place, appliesTo: always, authors: [imageAuthor(place)] }]
    case 'ImageTagTransformer':
      return [{ place, appliesTo: always, authors: [imageAuthor(below(place, 'imageTag'))] }]
    case 'replacements':
    case 'ReplacementTransformer':
      return replacementsOf(directive).flatMap(replacementActions)
    case 'vars':
      return [
        {
          place,
          appliesTo: (object) => selects(objectAt(valueOf(place), 'objref'), object),
          authors: [],
          needsMatch: true,
        },
      ]
    default:
      return []
  }
}

function namespaceAction(place: Place): Action {
  const namespace = stringAt(valueOf(place))
  const change = (object: Identity) =>
    renamed(object, object.kind === 'Namespace' ? { name: namespace } : { namespace })
  return { place, appliesTo: () => Boolean(namespace), authors: [namespaceAuthor(place)], change }
}

function affixAction(place: Place, prefix = '', suffix = ''): Action {
  return {
    place,
    appliesTo: ({ kind }) => !NEVER_RENAMED.includes(kind),
    authors: [],
    change: (object) => renamed(object, { name: prefix + currentId(object).name + suffix }),
  }
}

function pairsAction(
  place: Place,
  map: 'labels' | 'annotations',
  parents: string[] = [map],
  onlyAtTop = false,
): Action {
  return {
    place,
    appliesTo: always,
    authors: [pairsAuthor(place, parents, onlyAtTop)],
    change: (object) => ({ ...object, [map]: { ...object[map], ...objectAt(valueOf(place)) } }),
  }
}

function replicasAction(place: Place): Action {
  const wanted = stringAt(valueOf(place), 'name')
  // A `configurations` file can add kinds, and Argo Rollouts publishes one.
  const appliesTo = ({ kind, ids }: Identity) =>
    [...SCALED_KINDS, 'Rollout'].includes(kind) && ids.some(({ name }) => name === wanted)
  return { place, appliesTo, authors: [replicasAuthor(place)], needsMatch: true }
}

function replacementsOf({ role, place, files }: Directive): Place[] {
  return expandPattern(valueOf(place), role === 'replacements' ? [] : ['replacements', '*']).flatMap((at) => {
    const file = files.get(toPointer([...at, 'path']))
    if (!file) return below(place, ...at)
    return documentsIn(file).flatMap(({ value, trace }) => {
      // A document's data is a map, and this file may hold a list.
      const content = placeIn({ data: { value }, trace: ([, ...path]) => trace(path) }, 'value')
      return Array.isArray(value) ? value.map((_, index) => below(content, index)) : content
    })
  })
}

function replacementActions(place: Place): Action[] {
  const replacement = valueOf(place)
  const targets = listAt(replacement, 'targets').map((target, index): Action => ({
    place,
    appliesTo: (object) =>
      selects(objectAt(target, 'select'), object) &&
      !listAt(target, 'reject').some((rejected) => selects(rejected, object)),
    authors: listAt(target, 'fieldPaths').map((_, at) =>
      fieldPathAuthor(below(place, 'targets', index, 'fieldPaths', at)),
    ),
  }))
  const source = valueAt(replacement, 'source')
  if (!source) return targets
  return [{ place, appliesTo: (object) => selects(source, object), authors: [], needsMatch: true }, ...targets]
}
