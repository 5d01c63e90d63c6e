import { posix } from 'node:path'
import { below, tracePlace } from '../../model/document.js'
import { matchesGlob } from '../../model/glob.js'
import { stringAt, valueAt } from '../../model/json.js'
import { isSecret, toManifest } from '../../model/manifest.js'
import { type Rendering, emptyRendering } from '../../model/source.js'
import { isAtLeast } from '../../model/version.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { tracedFrom } from '../../repository/trace-file.js'
import { compareText } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import { type Accounted, pathWithin } from '../accounting.js'
import type { RenderContext, SourceRequest } from '../context.js'
import { type ManifestFile, faultTracer, objectTracer, readManifestFile } from '../manifest-file.js'
import { isEnabled } from '../source-type.js'

/** Reads a folder of plain manifests as `findManifests` in Argo CD's reposerver/repository/repository.go does. */
export async function renderDirectory(context: RenderContext, request: SourceRequest): Promise<Accounted> {
  const { checkout, directory, spec } = request
  const include = stringAt(spec, 'directory', 'include')
  const exclude = stringAt(spec, 'directory', 'exclude')
  const recurse = valueAt(spec, 'directory', 'recurse') === true
  const ignores = (path: string) => {
    const name = pathWithin(directory, path)
    if (!recurse && name.includes('/')) return true
    // A pattern that takes a star for a name takes any name.
    if (name.endsWith('/')) return exclude !== undefined && matchesGlob(exclude, `${name}*`)
    if (!/\.(?:yaml|yml|json|jsonnet)$/.test(name) || (exclude && matchesGlob(exclude, name))) return true
    return Boolean(include) && !matchesGlob(include ?? '', name)
  }
  const files = walk(checkout.snapshot, directory, recurse).filter((file) => !ignores(file))
  return { ...(await readFiles(context, request, files)), ignores }
}

export async function readFiles(context: RenderContext, request: SourceRequest, files: string[]): Promise<Rendering> {
  const { snapshot, foreign } = request.checkout
  const rendering = emptyRendering()
  for (const file of files) {
    if (foreign === undefined) rendering.inputs.push(file, snapshot.resolve(file) ?? file)
    try {
      await addFile(context, request, file, rendering)
    } catch (error) {
      if (!(error instanceof GapError)) throw error
      rendering.gaps.push(error.gap)
    }
  }
  return rendering
}

/** Go's `filepath.Walk`: by name within each folder, and never through a link to a folder. */
function walk(snapshot: Snapshot, directory: string, recurse: boolean): string[] {
  return snapshot
    .list(directory)
    .toSorted(compareText)
    .flatMap((name) => {
      const path = posix.join(directory, name)
      if (!snapshot.entries.has(path)) return recurse ? walk(snapshot, path, true) : []
      return snapshot.isFile(path) || snapshot.resolve(path) === undefined ? [path] : []
    })
}

async function addFile(context: RenderContext, request: SourceRequest, link: string, into: Rendering): Promise<void> {
  const { checkout, place } = request
  const { snapshot } = checkout
  const file = snapshot.resolve(link)
  if (file === undefined) {
    const message = `${link} is a link that leads out of the repository, which Argo CD refuses`
    if (context.standalone) throw new GapError('outside-repository', message)
    into.failures.push({ kind: 'render', message, trace: () => tracePlace(below(place, 'path')) })
    return
  }
  if (link.endsWith('.jsonnet')) {
    if (!isEnabled(context.settings, 'jsonnet')) return
    throw new GapError('jsonnet', `${link} is Jsonnet, which is not evaluated; give its output with --rendered`)
  }
  const content = await readManifestFile(context.runtime, snapshot, link, request.filter)
  if (content.standsIn) throw new GapError('unsupported', `${link} is ${content.standsIn}`)
  if (content.hasSkipMarker && !request.filter && isAtLeast(context.settings.version, 3, 1)) return
  if (content.encrypted) into.gaps.push({ code: 'encrypted', reason: `${link} is encrypted with SOPS` })
  if (!context.standalone && isIgnored(link, content)) return
  for (const object of content.objects) {
    const { data } = object.sealed
    if (context.standalone && stringAt(data, 'apiVersion')?.startsWith('kustomize.config.k8s.io/')) continue
    const trace = tracedFrom(checkout, below(place, 'path'), objectTracer(snapshot, file, object), !isSecret(data))
    into.manifests.push(toManifest(object.sealed, trace))
  }
  addFault(context, request, file, content, into)
}

/** Argo CD passes over a YAML file whose first document is no manifest, unless the text looks like one. */
function isIgnored(file: string, { faults: [fault], looksLikeManifest }: ManifestFile): boolean {
  return (
    fault !== undefined &&
    !fault.overLimit &&
    !fault.afterObject &&
    !fault.hasPlaceholder &&
    !looksLikeManifest &&
    !file.endsWith('.json')
  )
}

function addFault(
  context: RenderContext,
  request: SourceRequest,
  file: string,
  content: ManifestFile,
  into: Rendering,
) {
  const fault = content.faults.find(({ kindless }) => !(context.standalone && kindless))
  if (!fault) return
  if (fault.overLimit) throw new GapError('limit', `${file} was not read: ${fault.message}`)
  if (fault.hasPlaceholder)
    throw new GapError('plugin', `${file}:${fault.line} cannot be read without the values that its plugin fills in`)
  if (context.standalone && !content.looksLikeManifest) return
  if (context.standalone && content.hasTemplateActions)
    throw new GapError(
      'unresolved-parameters',
      `${file} is a template, not plain YAML; to have it rendered, put it in the templates folder of a chart`,
    )
  const trace = tracedFrom(request.checkout, below(request.place, 'path'), faultTracer(file, fault), false)
  const message = `Argo CD cannot read ${file} as manifests: ${fault.message}`
  into.failures.push({ kind: 'render', message, trace: () => trace([]) })
}
