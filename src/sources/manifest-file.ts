import type { Document, Trace } from '../model/document.js'
import { type JsonObject, type Path, isObject, stringAt } from '../model/json.js'
import { type SealedObject, seal, unwrapList } from '../model/manifest.js'
import { holdsPlaceholder } from '../model/placeholder.js'
import type { Snapshot } from '../repository/snapshot.js'
import { tracerFor } from '../repository/trace-file.js'
import { memoized, once, oncePer } from '../system/collections.js'
import type { Runtime } from '../system/runtime.js'
import { parseJsonFile, parseManifestStream } from '../yaml/manifest-stream.js'
import type { ParsedDocument, YamlError } from '../yaml/parse.js'
import type { Filter } from './context.js'

/** Where an object's document lies in a file, and its path there if it is the item of a list. */
export interface ObjectSpan {
  line: number
  start: number
  end: number
  prefix: Path
}

interface FileObject extends ObjectSpan {
  sealed: SealedObject
}

export interface FileFault extends YamlError {
  /** The text is sound, but is no Kubernetes object. */
  kindless: boolean
  /** Objects come before it in the file. */
  afterObject: boolean
  /** What a plugin fills in may mend it. */
  hasPlaceholder: boolean
}

/** What a YAML or JSON file holds, fit for the cache. */
export interface ManifestFile {
  objects: FileObject[]
  faults: FileFault[]
  encrypted: boolean
  /** Why the file that Argo CD reads is another than this one. */
  standsIn?: string
  /** Argo CD's test of whether a file that it cannot decode was meant as a manifest. */
  looksLikeManifest: boolean
  hasSkipMarker: boolean
  hasTemplateActions: boolean
}

// Below this size, parsing again is quicker than keeping a cache entry.
const WORTH_CACHING = 32 * 1024
/** As many small files together are worth one. */
const MANY_FILES = 20
const parsedIn = oncePer<Runtime, Map<string, Promise<ManifestFile>>>(() => new Map())

const isJson = (file: string) => file.endsWith('.json')
const keyOf = (snapshot: Snapshot, file: string) => `${snapshot.contentId(file)}${isJson(file) ? '.json' : ''}`

export function readManifestFile(
  runtime: Runtime,
  snapshot: Snapshot,
  file: string,
  filter?: Filter,
): Promise<ManifestFile> {
  const key = keyOf(snapshot, file) + (filter?.key ?? '')
  return memoized(parsedIn(runtime), key, () => {
    const text = snapshot.text(file)
    const parse = () => Promise.resolve(parseManifestFile(text, isJson(file), filter))
    return text.length < WORTH_CACHING ? parse() : runtime.cache.remember('manifests', key, parse)
  })
}

/** Readies files for `readManifestFile` from one cache entry, which holds while none of them changes. */
export async function readAhead(runtime: Runtime, snapshot: Snapshot, files: readonly string[]): Promise<void> {
  const keys = files.map((file) => keyOf(snapshot, file))
  if (keys.filter((key) => !parsedIn(runtime).has(key)).length < MANY_FILES) return
  const readAll = () => Promise.all(files.map((file) => readManifestFile(runtime, snapshot, file)))
  const results = await runtime.cache.remember('manifest-files', keys, readAll)
  results.forEach((result, index) => parsedIn(runtime).set(keys[index] ?? '', Promise.resolve(result)))
}

const tracedFiles = new WeakMap<Snapshot, Map<string, { text: string; tracers: Map<number, Document['trace']> }>>()

/** Traces an object of a file to its own text, which is read again only when asked, and once for all its objects. */
export function objectTracer(snapshot: Snapshot, file: string, { line, start, end, prefix }: ObjectSpan) {
  const trace = once(() => {
    const files = memoized(tracedFiles, snapshot, () => new Map<string, never>())
    const { text, tracers } = memoized(files, file, () => ({
      text: snapshot.text(file),
      tracers: new Map<number, Document['trace']>(),
    }))
    // The items of a list share their document.
    return memoized(tracers, start, () => {
      const column = start - (start === 0 ? 0 : text.lastIndexOf('\n', start - 1) + 1)
      return tracerFor(file, { line, text: ' '.repeat(column) + text.slice(start, end) })
    })
  })
  const tracer: Document['trace'] = (path) => trace()([...prefix, ...path])
  madeFrom.set(tracer, { snapshot, file, span: { line, start, end, prefix } })
  return tracer
}

const madeFrom = new WeakMap<object, { snapshot: Snapshot; file: string; span: ObjectSpan }>()

/** What it takes to make this tracer again, if it is an `objectTracer` of that snapshot. */
export function argumentsOfTracer(tracer: object, snapshot: Snapshot): [string, ObjectSpan] | undefined {
  const made = madeFrom.get(tracer)
  return made?.snapshot === snapshot ? [made.file, made.span] : undefined
}

export function faultTracer(file: string, { line, column }: { line: number; column: number }): () => Promise<Trace> {
  return () => Promise.resolve({ location: { file, line, column, endLine: line, endColumn: column + 1 } })
}

/** A SopsSecret is deployed as it stands, and its operator decrypts it. */
export function isEncrypted(data: JsonObject): boolean {
  return stringAt(data, 'sops', 'mac') !== undefined && data.kind !== 'SopsSecret'
}

const STAND_INS: [start: string, reason: string][] = [
  ['version https://git-lfs', 'a Git LFS pointer'],
  ['\0GITCRYPT', 'encrypted with git-crypt'],
]

function parseManifestFile(text: string, asJson: boolean, filter?: Filter): ManifestFile {
  const result: ManifestFile = {
    objects: [],
    faults: [],
    encrypted: false,
    standsIn: STAND_INS.find(([start]) => text.startsWith(start))?.[1],
    looksLikeManifest: ['apiVersion:', 'kind:', 'metadata:'].every((word) => text.includes(word)),
    hasSkipMarker: text.includes('+argocd:skip-file-rendering'),
    hasTemplateActions: text.includes('{{'),
  }
  for (const written of asJson ? [parseJsonFile(text)] : parseManifestStream(text)) {
    const span = { line: written.line, start: written.start, end: written.start + written.text.length }
    const filled = filter?.apply(written.text) ?? written.text
    const documents = filled === written.text ? [written] : parseManifestStream(filled)
    for (const { value, error } of documents) {
      const fault = { afterObject: result.objects.length > 0, hasPlaceholder: holdsPlaceholder(filled) }
      if (error) result.faults.push({ ...error, ...(filled !== written.text && span), ...fault, kindless: false })
      else if (!isObject(value) || !stringAt(value, 'kind'))
        result.faults.push({ ...missingKind(written), ...fault, kindless: true })
      else if (isEncrypted(value)) result.encrypted = true
      else
        for (const { data, prefix } of unwrapList(value)) result.objects.push({ sealed: seal(data), ...span, prefix })
    }
  }
  return result
}

function missingKind({ text, line }: ParsedDocument): YamlError {
  const firstContent = text.split('\n').findIndex((content) => !/^(?:---)?\s*(?:#|$)/.test(content))
  return { message: 'this document has no kind', line: line + Math.max(firstContent, 0), column: 1, overLimit: false }
}
