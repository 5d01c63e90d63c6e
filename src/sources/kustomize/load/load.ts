import { posix } from 'node:path'
import { type Document, type Place, below, placeIn, subDocument, valueOf } from '../../../model/document.js'
import { isObject, listAt, stringAt, withValue } from '../../../model/json.js'
import { unwrapList } from '../../../model/manifest.js'
import { toPointer } from '../../../model/path.js'
import { isWithin } from '../../../repository/snapshot.js'
import { messageOf } from '../../../system/errors.js'
import { GapError } from '../../../system/gap.js'
import { parseDocuments } from '../../../yaml/parse.js'
import { FIELDS, type Field, SINGLE_FIELDS, withCanonicalKeys } from '../kustomization.js'
import type { Directive, Layer, Located, Step } from '../layer.js'
import { fileReferences, isInline } from '../references.js'
import { type Loading, Refusal, documentsIn, openKustomization, yamlFault } from './loading.js'

const BUILT_IN_KINDS =
  /^(?:(?:ConfigMap|Secret|IAMPolicy)Generator|(?:Annotations|Hash|ImageTag|Label|Namespace|Patch|PatchJson6902|PatchStrategicMerge|Prefix|PrefixSuffix|Suffix|Replacement|ReplicaCount|ValueAdd)Transformer)$/

/** Follows a kustomization to everything that it needs. `parents` are the layers that led here, outermost first. */
export async function loadLayer(
  loading: Loading,
  folder: Located,
  document: Document,
  parents: Layer[] = [],
): Promise<Layer> {
  const layer: Layer = { ...folder, scratchName: loading.scratchName(), document, steps: [] }
  for (const field of FIELDS) {
    for (const place of entriesOf(document, field))
      layer.steps.push(...(await orHole(loading, field, () => stepsFor(loading, layer, parents, field, place))))
  }
  return layer
}

function entriesOf(document: Document, field: Field): Place[] {
  if (SINGLE_FIELDS.includes(field)) return field in document.data ? [placeIn(document, field)] : []
  return listAt(document.data, field).map((_, index) => placeIn(document, field, index))
}

/** An entry that fails costs only itself: the rest may hold Argo CD's settings or further Applications. */
async function orHole(loading: Loading, field: Field, load: () => Promise<Step[]>): Promise<Step[]> {
  try {
    return await load()
  } catch (error) {
    if (loading.isExhausted() || !loading.record(error)) throw error
    const onlyAdds = /^(?:resources|bases|helm)|[gG]enerators?$/.test(field)
    const couldChange = `the entry of ${field} that was left out does not change it (${messageOf(error)})`
    return [onlyAdds ? { type: 'hole' } : { type: 'hole', couldChange }]
  }
}

async function stepsFor(loading: Loading, layer: Layer, parents: Layer[], field: Field, place: Place): Promise<Step[]> {
  // A validator changes nothing, so it has no bearing on drift.
  if (field === 'validators') return []
  if (field === 'helmChartInflationGenerator')
    throw new GapError(
      'unsupported',
      'the deprecated field helmChartInflationGenerator is not rendered; use helmCharts',
    )
  if (field === 'helmCharts') return [await (await import('./charts.js')).loadChartEntry(loading, layer, place)]
  const entry = valueOf(place)
  if (typeof entry === 'string' && ['resources', 'bases', 'components'].includes(field))
    return [await loadResource(loading, layer, parents, field === 'components' ? 'component' : 'base', entry, place)]
  if (typeof entry !== 'string' || (field !== 'generators' && field !== 'transformers'))
    return [await loadDirective(loading, layer, field, field, place)]
  const steps: Step[] = []
  for (const config of await pluginConfigs(loading, layer, place))
    steps.push(...(await orHole(loading, field, () => loadPlugin(loading, layer, field, config))))
  return steps
}

async function loadResource(
  loading: Loading,
  layer: Layer,
  parents: Layer[],
  type: 'base' | 'component',
  target: string,
  place: Place,
): Promise<Step> {
  const call = loading.options.generated?.get(posix.join(layer.path, target))
  if (call) return (await import('./charts.js')).loadTemplateCall(loading, [...parents, layer], place, call)
  const found = await loading.resource(layer, target, place)
  if (found.checkout.snapshot.isFile(found.path)) {
    if (type === 'component') throw Refusal.at(place, `the component ${target} is a file, not a folder`)
    return { type: 'file', file: loading.admit(layer, found, place) }
  }
  const chain = [...parents, layer]
  // Each remote base is a clone of its own, so a folder of it may well contain the path of one in another clone.
  const visited = chain.find(({ checkout, path }) =>
    checkout === found.checkout
      ? isWithin(found.path, path)
      : checkout.foreign === found.checkout.foreign && found.path === path,
  )
  if (visited) throw Refusal.at(place, `cycle detected: ${found.path} contains ${visited.path}, which leads to it`)
  return { type, layer: await loadLayer(loading, found, openKustomization(loading, found, place), chain) }
}

async function loadPlugin(loading: Loading, layer: Layer, field: Field, config: Document) {
  const kind = stringAt(config.data, 'kind') ?? ''
  const isBuiltIn = config.data.apiVersion === 'builtin'
  if (isBuiltIn && kind === 'HelmChartInflationGenerator')
    return [await (await import('./charts.js')).loadChartEntry(loading, layer, placeIn(config))]
  if (isBuiltIn && BUILT_IN_KINDS.test(kind)) return [await loadDirective(loading, layer, field, kind, placeIn(config))]
  const name = `${kind} ${stringAt(config.data, 'metadata', 'name') ?? ''}`.trim()
  throw new GapError('plugin', `${name} in ${layer.path} is a Kustomize plugin, and plugins are never run`)
}

async function loadDirective(loading: Loading, layer: Layer, field: Field, role: string, place: Place) {
  const entry = valueOf(place) ?? null
  const directive: Directive = { type: 'directive', field, role, place, built: entry, files: new Map() }
  for (const { at, target, key } of fileReferences(role, entry)) {
    const file = await loading.file(layer, target, below(place, ...at))
    const name = key === undefined ? file.scratchName : `${key}=${file.scratchName}`
    directive.files.set(toPointer(at), file)
    directive.built = isObject(directive.built) ? withValue(directive.built, at, name) : name
  }
  // Its value defaults to the name of the folder, which the scratch copy does not keep.
  if (role === 'ValueAddTransformer' && isObject(directive.built) && !directive.built.value)
    directive.built = { ...directive.built, value: layer.path.replace(/^.*\//s, '') }
  return directive
}

const MAX_NESTING = 20
const ONLY_LISTING = ['apiVersion', 'kind', 'metadata', 'resources', 'bases']

/** The configurations that an entry of `generators` or `transformers` holds: inline, in a file or in a folder. */
async function pluginConfigs(loading: Loading, from: Located, place: Place, depth = 0): Promise<Document[]> {
  const entry = valueOf(place)
  if (typeof entry !== 'string') return []
  if (isInline(entry)) {
    return parseDocuments(entry).flatMap(({ value, error }) => {
      if (error) throw Refusal.at(place, `this plugin configuration is not valid YAML: ${error.message}`)
      return isObject(value) ? configsIn(subDocument(place, value)) : []
    })
  }
  const found = await loading.resource(from, entry, place)
  if (found.checkout.snapshot.isFile(found.path)) {
    return documentsIn(loading.admit(from, found, place)).flatMap(({ value, error, trace }) => {
      if (error) throw yamlFault(found, error)
      return isObject(value) ? configsIn({ data: value, trace }) : []
    })
  }
  const kustomization = openKustomization(loading, found, place)
  // Transforming a configuration could change which files it names, after we have checked them.
  if (depth >= MAX_NESTING || Object.keys(kustomization.data).some((key) => !ONLY_LISTING.includes(key)))
    throw new GapError('unsupported', `${found.path} builds plugin configurations and does more than list them`)
  loading.scratchName()
  const configs: Document[] = []
  for (const field of ['resources', 'bases']) {
    for (const index of listAt(kustomization.data, field).keys())
      configs.push(...(await pluginConfigs(loading, found, placeIn(kustomization, field, index), depth + 1)))
  }
  return configs
}

function configsIn(document: Document): Document[] {
  return unwrapList(document.data).map(({ data, prefix }) =>
    subDocument(placeIn(document, ...prefix), withCanonicalKeys(data)),
  )
}
