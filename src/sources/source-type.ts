import { posix } from 'node:path'
import type { ArgoSettings } from '../model/application.js'
import { type Document, type Place, below, tracePlace, valueOf } from '../model/document.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isEmpty,
  isObject,
  mergePatch,
  objectAt,
  valueAt,
  withValue,
} from '../model/json.js'
import type { Rendering } from '../model/source.js'
import { fileDocument, tracedFrom } from '../repository/trace-file.js'
import { compareText } from '../system/collections.js'
import { parseDocuments } from '../yaml/parse.js'
import type { RenderContext, SourceRequest } from './context.js'
import { faultTracer } from './manifest-file.js'

const TYPES = ['helm', 'kustomize', 'directory', 'plugin'] as const
export type SourceType = (typeof TYPES)[number]

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization']

export function isEnabled({ config }: ArgoSettings, tool: 'helm' | 'kustomize' | 'jsonnet'): boolean {
  return ['', 'true'].includes(config.get(`${tool}.enable`)?.value ?? '')
}

/** The fields that `IsZero` of each block looks at, in Argo CD's pkg/apis/application/v1alpha1/types.go. */
const TELLING_FIELDS = {
  helm:
    'version releaseName valueFiles parameters fileParameters values passCredentials ignoreMissingValueFiles ' +
    'skipCrds skipTests skipSchemaValidation kubeVersion apiVersions namespace',
  kustomize:
    'namePrefix nameSuffix version namespace images replicas commonLabels commonAnnotations patches components ' +
    'kubeVersion apiVersions ignoreMissingComponents',
  directory: 'recurse include exclude jsonnet.extVars jsonnet.tlas jsonnet.libs',
}

/** A source as the repo server gets it. The controller erases a block of zero values, but not in `spec.sources`. */
export function normalizedSource(source: Place): JsonObject {
  const spec = objectAt(valueOf(source))
  if (source.path.at(-2) === 'sources') return spec
  const isSet = (value: Json = null) => value !== false && !isEmpty(value)
  const isZero = (type: string, fields: string) =>
    !isObject(valueAt(spec, type, 'valuesObject')) &&
    !fields.split(' ').some((field) => isSet(valueAt(spec, type, ...field.split('.'))))
  return Object.entries(TELLING_FIELDS).reduce(
    (kept, [type, fields]) => (isZero(type, fields) ? withValue(kept, [type], undefined) : kept),
    spec,
  )
}

export function declaredTypes(spec: JsonObject): SourceType[] {
  return TYPES.filter((type) => isObject(spec[type]))
}

/** `GetAppSourceType` in Argo CD's reposerver/repository/repository.go. */
export function sourceType(settings: ArgoSettings, { spec, checkout, directory }: SourceRequest): SourceType {
  const [declared] = declaredTypes(spec)
  if (declared === 'helm' || declared === 'kustomize') return isEnabled(settings, declared) ? declared : 'directory'
  if (declared) return declared
  const found = checkout.snapshot
    .list(directory)
    .toSorted(compareText)
    .flatMap((name) => (name.endsWith('Chart.yaml') ? 'helm' : KUSTOMIZATION_NAMES.includes(name) ? 'kustomize' : []))
  return found.findLast((type) => isEnabled(settings, type)) ?? 'directory'
}

const FIXED_KEYS = ['repoURL', 'path', 'chart', 'targetRevision']

/** Merges the `.argocd-source` files of the folder into a source. What a file sets is then traced to that file. */
export function withOverrideFiles(context: RenderContext, request: SourceRequest, into: Rendering): SourceRequest {
  const { checkout, directory } = request
  const pullsIn = below(request.place, 'path')
  let merged = request
  for (const name of ['.argocd-source.yaml', `.argocd-source-${context.application.qualifiedName}.yaml`]) {
    const file = posix.join(directory, name)
    if (!checkout.snapshot.isFile(file)) continue
    if (checkout.foreign === undefined) into.inputs.push(file)
    const text = checkout.snapshot.text(file)
    const [first] = parseDocuments(text)
    const data = objectAt(first?.value)
    const error = isObject(first?.value)
      ? undefined
      : (first?.error ?? { line: 1, column: 1, message: 'it holds no map' })
    if (error) {
      const trace = tracedFrom(checkout, pullsIn, faultTracer(file, error), false)
      const message = `Argo CD cannot read ${file}: ${error.message}`
      into.failures.push({ kind: 'render', message, trace: () => trace([]) })
    }
    // The result is decoded onto the source, so a null removes nothing but what lies within the values.
    const values = valueAt(data, 'helm', 'valuesObject') ?? undefined
    const setting = withValue(mergePatch({}, data), ['helm', 'valuesObject'], values)
    const patch = Object.fromEntries(Object.entries(setting).filter(([key]) => !FIXED_KEYS.includes(key)))
    const written = fileDocument(file, text)
    merged = overridden(merged, { data: patch, trace: tracedFrom(checkout, pullsIn, (path) => written.trace(path)) })
  }
  return merged
}

function overridden(request: SourceRequest, override: Document): SourceRequest {
  const spec = mergePatch(request.spec, override.data)
  const trace = (path: Path) =>
    decides(override.data, path) ? override.trace(path) : tracePlace(below(request.place, ...path))
  return { ...request, spec, place: { document: { data: spec, trace }, path: [] } }
}

/** The patch holds the path, or replaces something above it whole. */
function decides(patch: JsonObject, path: Path): boolean {
  return path.some((_, index) => {
    const value = valueAt(patch, ...path.slice(0, index + 1))
    return value !== undefined && (!isObject(value) || index === path.length - 1)
  })
}
