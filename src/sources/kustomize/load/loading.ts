import { posix } from 'node:path'
import { withoutCredentials } from '../../../fetch/hosts.js'
import { type Document, type Place, type Trace, tracePlace } from '../../../model/document.js'
import { isObject } from '../../../model/json.js'
import { isSecret } from '../../../model/manifest.js'
import { holdsPlaceholder } from '../../../model/placeholder.js'
import type { Rendering } from '../../../model/source.js'
import { Snapshot, isWithin } from '../../../repository/snapshot.js'
import { tracedFrom, tracerFor } from '../../../repository/trace-file.js'
import { GapError } from '../../../system/gap.js'
import { LIMITS } from '../../../system/limits.js'
import { type YamlError, parseDocuments } from '../../../yaml/parse.js'
import { refuseIfAbsent } from '../../accounting.js'
import type { RenderContext, SourceRequest } from '../../context.js'
import { faultTracer } from '../../manifest-file.js'
import { bundledRelease } from '../../tool-releases.js'
import { kustomizationsIn, readKustomization } from '../kustomization.js'
import type { InputFile, Located } from '../layer.js'
import { type BuildOptions, permissionFailure } from '../options.js'
import { type RemoteBase, isFileUrl, parseRemoteBase } from '../references.js'

/** A fault on which Kustomize would stop, found before it runs. */
export class Refusal extends Error {
  constructor(
    message: string,
    readonly trace: () => Promise<Trace>,
  ) {
    super(message)
  }

  static at(place: Place, message: string): Refusal {
    return new Refusal(message, () => tracePlace(place))
  }
}

/** Finds what the kustomizations of one source name, by Kustomize's rules, and keeps the account of it. */
export class Loading {
  private names = 0
  private readonly refused = new Set<string>()

  constructor(
    readonly context: RenderContext,
    readonly request: SourceRequest,
    readonly options: BuildOptions,
    readonly rendering: Rendering,
  ) {}

  isExhausted(): boolean {
    return this.names >= LIMITS.kustomizeInputs
  }

  scratchName(): string {
    if (this.isExhausted())
      throw new GapError(
        'limit',
        `its kustomizations name more than the limit of ${LIMITS.kustomizeInputs} files and folders`,
      )
    return `driftlint-input-${this.names++}`
  }

  /** Enters a refusal as a failure and a GapError as a gap. Anything else is a fault of ours, and is not taken. */
  record(error: unknown): boolean {
    if (error instanceof GapError) this.rendering.gaps.push(error.gap)
    else if (error instanceof Refusal)
      this.rendering.failures.push({ kind: 'render', message: error.message, trace: error.trace })
    else return false
    return true
  }

  /** Notes that a line needs a build option. The build goes on, so that the rest is still checked. */
  require(permission: 'helm' | 'anyFolder', place: Place, fault: string): void {
    const failure = permissionFailure(this.options, permission, place, fault)
    if (!failure || this.context.standalone || this.refused.has(permission)) return
    this.refused.add(permission)
    this.rendering.failures.push(failure)
  }

  dependOn({ checkout }: Located, ...paths: string[]): void {
    if (checkout.foreign === undefined) this.rendering.inputs.push(...paths)
  }

  /** A file that a directive names, by path or URL. */
  async file(from: Located, target: string, place: Place): Promise<InputFile> {
    const found = isFileUrl(target) ? await this.download(target, place) : this.local(from, target, place)
    if (found.checkout.snapshot.isDirectory(found.path)) throw Refusal.at(place, `${target} is a folder, not a file`)
    return this.admit(from, found, place)
  }

  /** Takes a file into the build, under the load restrictor. */
  admit(from: Located, file: Located, place: Place): InputFile {
    if (file.checkout === from.checkout && !isWithin(from.path, file.path))
      this.require('anyFolder', place, `the file ${file.path} is not in or below ${from.path}`)
    // An unreadable or oversized file shows here, where it costs only its own entry.
    file.checkout.snapshot.contentId(file.path)
    return { ...file, scratchName: this.scratchName() }
  }

  /** A file or a folder that `resources` or the like names. */
  async resource(from: Located, target: string, place: Place): Promise<Located> {
    const base = parseRemoteBase(target)
    const namesFile = /\.(?:ya?ml|json)(?:\?|$)/i.test(target)
    if (isFileUrl(target) && (!base || namesFile)) return this.download(target, place)
    if (!base) return this.local(from, target, place)
    const url = withoutCredentials(base.directory === '.' ? base.url : `${base.url}//${base.directory}`)
    this.rendering.remotes.push({ url, ...(base.revision && { revision: base.revision }), place })
    try {
      return await this.clone(base, place)
    } catch (error) {
      if (base.isExplicit || this.context.runtime.offline || !(error instanceof GapError)) throw error
      // Kustomize tries such a URL as a file too. What answers may as well be a web page.
      const file = await this.fetch(target, place).catch(() => undefined)
      if (file && /^kind: /m.test(file.checkout.snapshot.text(file.path))) return file
      throw error
    }
  }

  local(from: Located, target: string, place: Place): Located {
    const { snapshot, foreign } = from.checkout
    const path = posix.isAbsolute(target) ? undefined : snapshot.resolve(`${from.path}/${target}`)
    if (path === undefined) throw new GapError('outside-repository', `${target} leads out of the repository`)
    if (this.options.generated?.has(path))
      throw new GapError('plugin', `its plugin writes ${path}, which is no resource`)
    if (!snapshot.isDirectory(path)) this.dependOn(from, path, posix.join(from.path, target))
    if (snapshot.isFile(path) || snapshot.isDirectory(path))
      return { checkout: from.checkout, pullsIn: from.pullsIn, path }
    refuseIfAbsent(snapshot, path, foreign === undefined ? this.rendering.inputs : undefined)
    if (holdsPlaceholder(path)) throw new GapError('unresolved-parameters', `${path} holds a placeholder`)
    throw Refusal.at(place, `${path}${foreign ? ` in ${foreign}` : ''}: no such file or directory`)
  }

  private async clone({ url, revision, directory }: RemoteBase, place: Place): Promise<Located> {
    if (/^file:/i.test(url)) throw new GapError('outside-repository', `${url} leads out of the repository`)
    if (this.context.isUnderTest?.(url, revision))
      return this.local({ checkout: { snapshot: this.context.snapshot }, path: '.', pullsIn: place }, directory, place)
    const { downloadRepository } = await import('../../../fetch/git.js')
    const snapshot = await downloadRepository(this.context.runtime, url, revision || 'HEAD')
    const checkout = { snapshot, foreign: `${withoutCredentials(url)} at ${revision || 'HEAD'}` }
    return this.local({ checkout, path: '.', pullsIn: place }, directory, place)
  }

  private download(url: string, place: Place): Promise<Located> {
    this.rendering.remotes.push({ url: withoutCredentials(url), place })
    return this.fetch(url, place)
  }

  private async fetch(url: string, place: Place): Promise<Located> {
    const { downloadFile } = await import('../../../fetch/file.js')
    const path = /[\w-][\w.-]*$/.exec(withoutCredentials(url).slice(-100))?.[0] ?? 'download'
    const snapshot = Snapshot.of([[path, await downloadFile(this.context.runtime, url)]])
    return { checkout: { snapshot, foreign: withoutCredentials(url) }, path, pullsIn: place }
  }
}

/** The kustomization of a folder that `place` names. */
export function openKustomization(loading: Loading, folder: Located, place: Place): Document {
  const { checkout, path, pullsIn } = folder
  const [file, other] = kustomizationsIn(checkout.snapshot, path)
  if (file === undefined)
    throw Refusal.at(place, `unable to find one of kustomization.yaml, kustomization.yml or Kustomization in ${path}`)
  if (other !== undefined) throw Refusal.at(place, `found multiple kustomization files under ${path}`)
  const real = checkout.snapshot.resolve(file) ?? file
  loading.dependOn(folder, file, real)
  const { data, trace, error } = readKustomization(checkout.snapshot, file)
  if (error) throw yamlFault({ ...folder, path: real }, error)
  const document = { data, trace: tracedFrom(checkout, pullsIn, trace, !('secretGenerator' in data)) }
  const isOld = (argoCd: string) => parseInt(bundledRelease('kustomize', argoCd)) < 5
  return loading.context.settings.release.allowed.some(isOld) ? withOldPatches(document) : document
}

/** Before release 5, Kustomize takes `patches` for `patchesStrategicMerge` if it lists names of files. */
function withOldPatches(document: Document): Document {
  const { patches, ...rest } = document.data
  if (!Array.isArray(patches) || !patches.some((entry) => typeof entry === 'string')) return document
  return {
    data: { ...rest, patchesStrategicMerge: patches },
    trace: (path) => document.trace(path[0] === 'patchesStrategicMerge' ? path.with(0, 'patches') : path),
  }
}

export function yamlFault({ checkout, path, pullsIn }: Located, error: YamlError): Error {
  if (error.overLimit) return new GapError('limit', `${path} was not read: ${error.message}`)
  const trace = tracedFrom(checkout, pullsIn, faultTracer(path, error), false)
  return new Refusal(`${path} is not valid YAML: ${error.message}`, () => trace([]))
}

/** The documents of a file, each of any shape. Nothing in them is masked. */
export function documentsIn({ checkout, path, pullsIn }: Located) {
  return parseDocuments(checkout.snapshot.text(path)).map((document) => {
    const { value, error, text } = document
    const quote = isObject(value) && !isSecret(value) && value.kind !== 'SecretGenerator'
    return { value, error, text, trace: tracedFrom(checkout, pullsIn, tracerFor(path, document), quote) }
  })
}
