import { posix } from 'node:path'
import type { Trace } from '../../model/document.js'
import { type Json, type JsonObject, type Path, isObject } from '../../model/json.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { tracerFor } from '../../repository/trace-file.js'
import { memoized } from '../../system/collections.js'
import { type ParsedDocument, type YamlError, parseDocuments } from '../../yaml/parse.js'
import { KUSTOMIZATION_NAMES } from '../source-type.js'

/** The fields that do something, in the order in which Kustomize acts on them (api/internal/target). */
export const FIELDS = [
  'openapi',
  'resources',
  'bases',
  'configurations',
  'crds',
  'configMapGenerator',
  'secretGenerator',
  'helmCharts',
  'helmChartInflationGenerator',
  'generators',
  'components',
  'patchesStrategicMerge',
  'patches',
  'namespace',
  'namePrefix',
  'nameSuffix',
  'labels',
  'commonLabels',
  'commonAnnotations',
  'patchesJson6902',
  'replicas',
  'images',
  'imageTags',
  'replacements',
  'transformers',
  'validators',
  'vars',
] as const
export type Field = (typeof FIELDS)[number]

export const SINGLE_FIELDS: readonly string[] = [
  'openapi',
  'namespace',
  'namePrefix',
  'nameSuffix',
  'commonLabels',
  'commonAnnotations',
]

const FILE_KEYS = ['path', 'paths', 'files', 'envs', 'env', 'targetFilePath']
const CHART_KEYS = ['helmGlobals', 'releaseName', 'valuesFile', 'valuesInline', 'additionalValuesFiles', 'includeCRDs']
const fold = (key: string) => key.toUpperCase().toLowerCase()
const SPELLINGS = new Map([...FIELDS, ...FILE_KEYS, ...CHART_KEYS, 'buildMetadata'].map((key) => [fold(key), key]))

/** Go matches keys whatever their case. With one spelling for each, no file is named by a key that we overlook. */
export function withCanonicalKeys(config: JsonObject): JsonObject {
  const respell = (map: JsonObject, visit: (value: Json) => Json): JsonObject =>
    Object.fromEntries(
      Object.entries(map)
        .filter(([key]) => key !== '<<')
        .map(([key, value]) => [SPELLINGS.get(fold(key)) ?? key, visit(value)]),
    )
  const respellEntry = (entry: Json) => (isObject(entry) ? respell(entry, (value) => value) : entry)
  return respell(config, (value) => (Array.isArray(value) ? value.map(respellEntry) : value))
}

export function kustomizationsIn(snapshot: Snapshot, directory: string): string[] {
  return KUSTOMIZATION_NAMES.map((name) => posix.join(directory, name)).filter((file) => snapshot.isFile(file))
}

interface Kustomization {
  data: JsonObject
  trace: (path: Path) => Promise<Trace>
  error?: YamlError
}

const parsed = new Map<string, ParsedDocument & { data: JsonObject }>()

export function readKustomization(snapshot: Snapshot, link: string): Kustomization {
  const document = memoized(parsed, snapshot.contentId(link), () => {
    const text = snapshot.text(link)
    const [first = { line: 1, text, value: null }] = parseDocuments(text)
    return { ...first, data: isObject(first.value) ? withCanonicalKeys(first.value) : {} }
  })
  const trace = tracerFor(snapshot.resolve(link) ?? link, document)
  const asWritten = (field: string | number) =>
    Object.keys(isObject(document.value) ? document.value : {}).findLast((key) => fold(key) === fold(String(field)))
  return {
    data: document.data,
    error: document.error,
    trace: (path) => trace(path.map((step, index) => (index === 0 ? (asWritten(step) ?? step) : step))),
  }
}
