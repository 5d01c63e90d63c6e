import { type Document, type Place, below, placeIn, subDocument, tracePlace, valueOf } from '../../../model/document.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isObject,
  listAt,
  objectAt,
  stringAt,
  valueAt,
  withValue,
} from '../../../model/json.js'
import { startsWith } from '../../../model/path.js'
import { compareText, uniqueBy } from '../../../system/collections.js'
import { type SourceRequest, substitute } from '../../context.js'
import { Refusal } from './loading.js'

const TARGET_KEYS = ['group', 'version', 'kind', 'name', 'namespace', 'labelSelector', 'annotationSelector']

/**
 * The kustomization after the `kustomize edit` calls that Argo CD makes for an Application
 * (util/kustomize/kustomize.go). What they set is traced to the Application.
 */
export function withOverrides(kustomization: Document, request: SourceRequest): Document {
  const block = placeIn(subDocument(request.place, request.spec), 'kustomize')
  let document = kustomization
  for (const field of ['namePrefix', 'nameSuffix', 'namespace']) {
    const value = stringAt(request.spec, 'kustomize', field)
    if (value) document = set(document, [field], value, below(block, field))
  }
  for (const edit of [setImages, setReplicas, addLabels, addAnnotations, addPatches, addComponents])
    document = edit(document, block, request)
  return document
}

function set(document: Document, at: Path, value: Json, place: Place): Document {
  return {
    data: withValue(document.data, at, value),
    trace: (path) => (startsWith(path, at) ? tracePlace(below(place, ...path.slice(at.length))) : document.trace(path)),
  }
}

function append(document: Document, field: string, value: Json, place: Place): Document {
  return set(document, [field, listAt(document.data, field).length], value, place)
}

interface Entry {
  value: Json
  place: Place
}

function entriesAt(place: Place): Entry[] {
  return listAt(valueOf(place)).map((value, index) => ({ value, place: below(place, index) }))
}

/** `edit set` keeps one entry for each name, sorted. */
function setByName(document: Document, field: string, overrides: Entry[]): Document {
  if (overrides.length === 0) return document
  const nameOf = ({ value }: Entry) => stringAt(value, 'name') ?? ''
  return uniqueBy([...overrides.toReversed(), ...entriesAt(placeIn(document, field))], nameOf)
    .sort((left, right) => compareText(nameOf(left), nameOf(right)))
    .reduce<Document>((edited, { value, place }) => append(edited, field, value, place), {
      ...document,
      data: { ...document.data, [field]: [] },
    })
}

function setImages(document: Document, block: Place, { variables }: SourceRequest): Document {
  const overrides = entriesAt(below(block, 'images')).map(({ value, place }) => {
    const image =
      typeof value === 'string' && imageOverride(substitute(value, variables), listAt(document.data, 'images'))
    if (!image) throw Refusal.at(place, 'invalid format of image: it needs a new name, a tag or a digest')
    return { value: image, place }
  })
  return setByName(document, 'images', overrides)
}

function setReplicas(document: Document, block: Place): Document {
  const overrides = entriesAt(below(block, 'replicas')).map(({ value, place }) => {
    const written = valueAt(value, 'count')
    const count = typeof written === 'string' && /^\d+$/.test(written) ? Number(written) : written
    if (typeof count !== 'number') throw Refusal.at(below(place, 'count'), 'expected an integer value for count')
    return { value: { name: stringAt(value, 'name') ?? '', count }, place }
  })
  return setByName(document, 'replicas', overrides)
}

function addLabels(document: Document, block: Place, { variables }: SourceRequest): Document {
  const options = objectAt(valueOf(block))
  if (Object.keys(objectAt(options, 'commonLabels')).length === 0) return document
  const add = (into: Document, at: Path) =>
    addPairs(into, at, below(block, 'commonLabels'), options.forceCommonLabels === true, variables)
  const includeTemplates = options.labelIncludeTemplates === true
  if (options.labelWithoutSelector !== true) {
    if (!includeTemplates) return add(document, ['commonLabels'])
    throw Refusal.at(below(block, 'labelIncludeTemplates'), 'labelIncludeTemplates needs labelWithoutSelector')
  }
  const labels = listAt(document.data, 'labels')
  const index = labels.findIndex(
    (entry) =>
      valueAt(entry, 'includeSelectors') !== true && (valueAt(entry, 'includeTemplates') === true) === includeTemplates,
  )
  if (index >= 0) return add(document, ['labels', index, 'pairs'])
  return add(append(document, 'labels', { includeTemplates }, block), ['labels', labels.length, 'pairs'])
}

function addAnnotations(document: Document, block: Place, { variables }: SourceRequest): Document {
  const { forceCommonAnnotations, commonAnnotationsEnvsubst } = objectAt(valueOf(block))
  const pairs = below(block, 'commonAnnotations')
  const known = commonAnnotationsEnvsubst === true ? variables : undefined
  return addPairs(document, ['commonAnnotations'], pairs, forceCommonAnnotations === true, known)
}

function addPairs(document: Document, at: Path, pairs: Place, force: boolean, variables?: SourceRequest['variables']) {
  return Object.entries(objectAt(valueOf(pairs))).reduce((edited, [key, value]) => {
    const place = below(pairs, key)
    if (!force && valueAt(edited.data, ...at, key) !== undefined)
      throw Refusal.at(place, `${key} is already in the kustomization file, and the Application does not force it`)
    if (typeof value !== 'string') return set(edited, [...at, key], value, place)
    const text = variables ? substitute(value, variables) : value
    return set(edited, [...at, key], text.replace(/^"(.*)"$/s, '$1'), place)
  }, document)
}

/** The Application's schema prunes every other key. */
function addPatches(document: Document, block: Place): Document {
  const pick = (map: Json | undefined, keys: string[]): JsonObject =>
    Object.fromEntries(Object.entries(objectAt(map)).filter(([key]) => keys.includes(key)))
  return entriesAt(below(block, 'patches')).reduce((edited, { value, place }) => {
    const target = valueAt(value, 'target')
    const patch = {
      ...pick(value, ['path', 'patch', 'options']),
      ...(isObject(target) && { target: pick(target, TARGET_KEYS) }),
    }
    return append(edited, 'patches', patch, place)
  }, document)
}

function addComponents(document: Document, block: Place, { checkout, directory }: SourceRequest): Document {
  const ignoreMissing = valueOf(below(block, 'ignoreMissingComponents')) === true
  return entriesAt(below(block, 'components')).reduce((edited, { value, place }) => {
    if (typeof value !== 'string' || listAt(edited.data, 'components').includes(value)) return edited
    if (ignoreMissing && !checkout.snapshot.isDirectory(`${directory}/${value}`)) return edited
    return append(edited, 'components', value, place)
  }, document)
}

/** A colon before the first slash is a registry's port, not the start of a tag. */
export function splitImage(image: string): { name: string; newTag: string; digest: string } {
  const [, name = '', newTag = '', digest = ''] = /^((?:[^/]+\/)?[^:@]*)(?::([^@]*))?(?:@(.*))?$/s.exec(image) ?? []
  return { name, newTag, digest }
}

/** The entry that `kustomize edit set image` writes for an argument, in which `*` keeps what the file has. */
function imageOverride(argument: string, existing: Json[]): JsonObject | undefined {
  const equals = argument.indexOf('=')
  const { name, newTag, digest } = splitImage(argument.slice(equals + 1))
  if (name === argument) return undefined
  const entry: Record<string, string> =
    equals > 0 ? { name: argument.slice(0, equals), newName: name, newTag, digest } : { name, newTag, digest }
  const before = existing.find((image) => stringAt(image, 'name') === entry.name)
  return Object.fromEntries(
    Object.entries(entry)
      .map(([key, value]): [string, string] => [key, value === '*' ? (stringAt(before, key) ?? '') : value])
      .filter(([, value]) => value !== ''),
  )
}
