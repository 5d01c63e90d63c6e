import { posix } from 'node:path'
import type { Place } from '../../model/document.js'
import { pathGlob } from '../../model/glob.js'
import { holdsPlaceholder } from '../../model/placeholder.js'
import { type RenderFailure, failureAt } from '../../model/source.js'
import { Snapshot } from '../../repository/snapshot.js'
import { GapError } from '../../system/gap.js'
import { nearMiss } from '../../system/prose.js'
import { refuseIfAbsent } from '../accounting.js'
import { type Checkout, type RenderContext, type SourceRequest, substitute } from '../context.js'

export interface ValueFile {
  checkout: Checkout
  file: string
  /** The entry that names it. */
  place: Place
  fromGlob?: boolean
}

/** An entry on which Argo CD would fail. */
export class EntryError extends Error {
  readonly failure: RenderFailure

  constructor(
    place: Place,
    message: string,
    /** `ignoreMissingValueFiles` forgives it. */
    readonly isAbsent = false,
  ) {
    super(message)
    this.failure = failureAt('missing', place, message)
  }
}

/** The files that an entry of `valueFiles` or `fileParameters` names (argo-cd util/io/path/resolved.go). */
export async function resolveEntry(
  context: RenderContext,
  request: SourceRequest,
  entry: string,
  place: Place,
  globs: boolean,
): Promise<ValueFile[]> {
  const [, ref, below = ''] = /^\$([\w-]+)(?:\/|$)(.*)/s.exec(entry) ?? []
  const referenced = ref === undefined ? undefined : request.openRef?.(ref)
  if (ref !== undefined && !referenced && request.openRef) {
    throw new EntryError(place, `${entry} refers to a source with ref: ${ref}, and there is none`)
  }
  const path = substitute(referenced ? `/${below}` : entry, request.variables)
  if (/^[a-z][a-z\d+.-]*:\/\//i.test(path)) return [await download(context, path, place)]

  const checkout = referenced ? await referenced : request.checkout
  const { snapshot, foreign } = checkout
  const file = posix.join(path.startsWith('/') ? '.' : request.directory, path.replace(/^\/+/, ''))
  if (snapshot.resolve(file) === undefined) {
    throw new EntryError(place, `the file ${entry} lies outside ${foreign ?? 'the repository'}`)
  }
  if (globs && /[*?[]/.test(path)) {
    const matches = matchesOf(snapshot, file).map((match) => ({ checkout, file: match, place, fromGlob: true }))
    if (matches.length > 0) return matches
  } else if (snapshot.isFile(file)) return [{ checkout, file, place }]
  throw absence(checkout, file, place)
}

function matchesOf(snapshot: Snapshot, pattern: string): string[] {
  const base = posix.dirname(pattern.replace(/[*?[{].*/s, '_'))
  // Doublestar lists a folder's own files before it descends.
  const order = (file: string) => `${posix.dirname(file).replaceAll('/', '\x01')}\0${posix.basename(file)}`
  return snapshot
    .filesReachedFrom(base)
    .filter(pathGlob(pattern))
    .sort((left, right) => (order(left) < order(right) ? -1 : 1))
}

function absence({ snapshot, foreign }: Checkout, file: string, place: Place): Error {
  refuseIfAbsent(snapshot, file)
  if (/\{\{|<[^<>]*>/.test(file) || holdsPlaceholder(file))
    return new GapError('unresolved-parameters', `the value file ${file} holds a placeholder`)
  const likely = nearMiss(posix.basename(file), snapshot.list(posix.dirname(file)))
  const hint = likely ? ` (the nearest is ${likely})` : ''
  return new EntryError(place, `the value file ${file} does not exist in ${foreign ?? 'this repository'}${hint}`, true)
}

async function download({ runtime, settings }: RenderContext, url: string, place: Place): Promise<ValueFile> {
  const scheme = url.slice(0, url.indexOf(':')).toLowerCase()
  if (scheme.startsWith('secrets'))
    throw new GapError('encrypted', 'one of its value files is encrypted for helm-secrets')
  if (!['http', 'https'].includes(scheme))
    throw new GapError('plugin', `a value file needs a Helm plugin for ${scheme}://`)
  const allowed = settings.config
    .get('helm.valuesFileSchemes')
    ?.value.split(',')
    .map((one) => one.trim())
  if (allowed && !allowed.includes(scheme)) {
    throw new EntryError(place, `helm.valuesFileSchemes in argocd-cm does not allow value files from ${scheme}://`)
  }
  const { downloadFile } = await import('../../fetch/file.js')
  const snapshot = Snapshot.of([['values.yaml', await downloadFile(runtime, url)]])
  return { checkout: { snapshot, foreign: `values from ${new URL(url).host}` }, file: 'values.yaml', place }
}
