import { posix } from 'node:path'
import { type Document, below, tracePlace } from '../model/document.js'
import { type JsonObject, type Path, isObject, mergePatch, valueAt } from '../model/json.js'
import type { Rendering } from '../model/source.js'
import { parseObject } from '../yaml/parse.js'
import type { RenderContext, SourceRequest } from './context.js'
import { tracedFrom } from './foreign.js'
import { faultTracer } from './manifest-file.js'
import { fileDocument } from './trace-file.js'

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
    const { data, error } = parseObject(text)
    if (error) {
      const trace = tracedFrom(checkout, pullsIn, faultTracer(file, error), false)
      const message = `Argo CD cannot read ${file}: ${error.message}`
      into.failures.push({ kind: 'render', message, trace: () => trace([]) })
    }
    const patch = Object.fromEntries(Object.entries(data).filter(([key]) => !FIXED_KEYS.includes(key)))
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
