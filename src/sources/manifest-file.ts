import type { Document, Trace } from '../model/document.js'
import { type JsonObject, type Path, isObject, stringAt } from '../model/json.js'
import { type SealedObject, seal, unwrapList } from '../model/manifest.js'
import type { Snapshot } from '../repository/snapshot.js'
import { memoized, once } from '../system/collections.js'
import type { Runtime } from '../system/runtime.js'
import {
  type ParsedDocument,
  type YamlError,
  parseDocumentText,
  parseDocuments,
  splitDocuments,
} from '../yaml/parse.js'
import { tracerFor } from './trace-file.js'

export interface FileObject {
  sealed: SealedObject
  /** The line on which its document starts, and its path there if it is the item of a list. */
  line: number
  prefix: Path
}

export interface FileFault extends YamlError {
  /** The text is sound, but is no Kubernetes object. */
  kindless: boolean
  /** Objects come before it in the file. */
  afterObject: boolean
}

/** What a YAML or JSON file holds, fit for the cache. */
export interface ManifestFile {
  objects: FileObject[]
  faults: FileFault[]
  encrypted: boolean
  /** Argo CD's test of whether a file that it cannot decode was meant as a manifest. */
  looksLikeManifest: boolean
  hasSkipMarker: boolean
  hasTemplateActions: boolean
}

// Below this size, parsing again is quicker than keeping a cache entry.
const WORTH_CACHING = 32 * 1024
const parsed = new WeakMap<Runtime, Map<string, Promise<ManifestFile>>>()

export function readManifestFile(runtime: Runtime, snapshot: Snapshot, file: string): Promise<ManifestFile> {
  const isJson = file.endsWith('.json')
  const key = `${snapshot.contentId(file)}${isJson ? '.json' : ''}`
  const results = memoized(parsed, runtime, () => new Map<string, Promise<ManifestFile>>())
  return memoized(results, key, () => {
    const text = snapshot.text(file)
    const parse = () => Promise.resolve(parseManifestFile(text, isJson))
    return text.length < WORTH_CACHING ? parse() : runtime.cache.remember('manifests', key, parse)
  })
}

/** Traces an object of a file to its own text, which is read again only when asked. */
export function objectTracer(snapshot: Snapshot, file: string, { line, prefix }: FileObject): Document['trace'] {
  const trace = once(() => {
    const text = snapshot.text(file)
    return tracerFor(file, splitDocuments(text).findLast((document) => document.line === line) ?? { line, text })
  })
  return (path) => trace()([...prefix, ...path])
}

export function faultTracer(file: string, { line, column }: { line: number; column: number }): () => Promise<Trace> {
  return () => Promise.resolve({ location: { file, line, column, endLine: line, endColumn: column + 1 } })
}

/** A SopsSecret is deployed as it stands, and its operator decrypts it. */
export function isEncrypted(data: JsonObject): boolean {
  return stringAt(data, 'sops', 'mac') !== undefined && data.kind !== 'SopsSecret'
}

function parseManifestFile(text: string, isJson: boolean): ManifestFile {
  const result: ManifestFile = {
    objects: [],
    faults: [],
    encrypted: false,
    looksLikeManifest: ['apiVersion:', 'kind:', 'metadata:'].every((word) => text.includes(word)),
    hasSkipMarker: text.includes('+argocd:skip-file-rendering'),
    hasTemplateActions: text.includes('{{'),
  }
  for (const document of isJson ? [parseJson(text)] : parseDocuments(text)) {
    const { value, error, line } = document
    const afterObject = result.objects.length > 0
    if (error) result.faults.push({ ...error, kindless: false, afterObject })
    else if (!isObject(value) || !stringAt(value, 'kind'))
      result.faults.push({ ...missingKind(document), kindless: true, afterObject })
    else if (isEncrypted(value)) result.encrypted = true
    else for (const { data, prefix } of unwrapList(value)) result.objects.push({ sealed: seal(data), line, prefix })
  }
  return result
}

function missingKind({ text, line }: ParsedDocument): YamlError {
  const firstContent = text.split('\n').findIndex((content) => !/^(?:---)?\s*(?:#|$)/.test(content))
  return { message: 'this document has no kind', line: line + Math.max(firstContent, 0), column: 1, overLimit: false }
}

function parseJson(text: string): ParsedDocument {
  const document = parseDocumentText({ line: 1, text })
  try {
    JSON.parse(text)
    return document
  } catch {
    // JSON.parse quotes the text in its message, and the text may be a Secret.
    const { line = 1, column = 1 } = document.error ?? {}
    return { ...document, error: { message: 'it is not exactly one JSON object', line, column, overLimit: false } }
  }
}
