import type { Document } from '../model/document.js'
import { type Json, type Path, isObject, stringAt } from '../model/json.js'
import { seal, toManifest, unwrapList } from '../model/manifest.js'
import type { RenderedSource } from '../model/source.js'
import type { Target } from '../model/target.js'
import type { Workspace } from '../repository/workspace.js'
import { unique } from '../system/collections.js'
import { UsageError } from '../system/errors.js'
import { listOf, nearMiss } from '../system/prose.js'
import { parseManifestStream } from '../yaml/manifest-stream.js'
import { everythingUnder } from './accounting.js'
import type { RenderContext } from './context.js'
import { faultTracer, objectTracer } from './manifest-file.js'
import { declaredTypes } from './source-type.js'

/** What `--rendered` gives for this Application. */
export function renderedPathFor({ rendered, application, standalone }: RenderContext): string | undefined {
  const { name, qualifiedName, id } = application
  const names = standalone ? [] : [id, qualifiedName, name]
  return names.map((each) => rendered?.find((given) => given.application === each)?.path).find(Boolean)
}

/** Takes the user's own render in place of a source. It stands for the whole Application, so one source gets `path`. */
export function readRendered(source: RenderedSource, { snapshot }: RenderContext, path: string | undefined): void {
  const directory = snapshot.resolve(stringAt(source.spec, 'path') ?? '/')
  source.type = declaredTypes(source.spec)[0] ?? 'directory'
  if (directory !== undefined && snapshot.isDirectory(directory)) {
    source.directory = directory
    source.inputs.push(...everythingUnder({ checkout: { snapshot }, directory }))
  }
  if (path === undefined) return
  source.rendered = path
  const files = snapshot.isFile(path)
    ? [path]
    : snapshot.filesUnder(path).filter((file) => /\.(?:ya?ml|json)$/.test(file))
  source.inputs.push(...files)
  for (const file of files) {
    for (const { value, error, line, start, text } of parseManifestStream(snapshot.text(file))) {
      const objects = objectsIn(value)
      for (const { sealed, prefix } of objects) {
        const trace = objectTracer(snapshot, file, { prefix, line, start, end: start + text.length })
        source.manifests.push(toManifest(sealed, readOnly(trace)))
      }
      const where = `${file}:${error?.line ?? line}`
      if (error?.overLimit) source.gaps.push({ code: 'limit', reason: `${where} was not read: ${error.message}` })
      else if (error) {
        const message = `${where} is neither YAML nor JSON: ${error.message}`
        source.failures.push({ kind: 'render', message, trace: faultTracer(file, error) })
      } else if (objects.length === 0 && !isEmptyList(value))
        source.gaps.push({ code: 'no-source', reason: `${where} is no Kubernetes object` })
    }
  }
}

const isEmptyList = (value: Json) =>
  isObject(value) ? unwrapList(value).length === 0 : Array.isArray(value) && !value[0]

/** Jsonnet, Tanka and CUE print objects in lists and maps of any depth. */
function objectsIn(node: Json, at: Path = []): { sealed: ReturnType<typeof seal>; prefix: Path }[] {
  if (isObject(node) && stringAt(node, 'kind'))
    return unwrapList(node).map(({ data, prefix }) => ({ sealed: seal(data), prefix: [...at, ...prefix] }))
  if (Array.isArray(node)) return node.flatMap((item, index) => objectsIn(item, [...at, index]))
  if (!isObject(node) || 'apiVersion' in node) return []
  return Object.entries(node).flatMap(([key, child]) => objectsIn(child, [...at, key]))
}

/** An edit to generated output would be lost with the next render. */
function readOnly(trace: Document['trace']): Document['trace'] {
  return async (path) => ({ location: (await trace(path)).location })
}

/** Throws for a `--rendered` that names no one Application, or that gives it nothing. */
export function requireRendered({ rendered = [] }: Workspace, targets: readonly Target[]): void {
  const applications = targets.filter(({ application }) => application)
  for (const { application: name, path } of rendered) {
    const refuse = (fault: string) => new UsageError(`--rendered ${name}: ${fault}`)
    if (rendered.filter(({ application }) => application === name).length > 1)
      throw refuse('it is given twice; put both files in one folder, and name that')
    const takers = applications.filter(
      (target) =>
        target.sources[0]?.rendered === path && (target.id === name || name.replace(/^[^_]*_/, '') === target.name),
    )
    const [taker] = takers
    if (!taker) {
      const meant = nearMiss(name, unique(applications.map((target) => target.name)))
      throw refuse(
        `no Application has this name${meant ? `; did you mean ${meant}?` : '; `driftlint list` shows them'}`,
      )
    }
    if (takers.length > 1)
      throw refuse(`several Applications have this name; use one of the ids ${listOf(takers.map(({ id }) => id))}`)
    const { manifests = [], failures = [] } = taker.sources[0] ?? {}
    const file = path.replace(/^\.driftlint-rendered\/\d+\//, '')
    if (manifests.length === 0) throw refuse(failures[0]?.message ?? `${file} holds no Kubernetes object`)
  }
}
