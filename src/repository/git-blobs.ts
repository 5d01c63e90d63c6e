import { once, unique } from '../system/collections.js'
import { GapError } from '../system/gap.js'
import { refuseIfTooLarge } from './disk.js'
import { type Git, complaintOf } from './git.js'

interface Blob {
  file: string
  id: string
}

const SINGLE_READS = 12
const LIKELY_READ = /\.(?:ya?ml|json|tpl|txt|lock|helmignore)$/
// As git itself fetches what a partial clone lacks, but many objects at once.
const FETCH = ['-c', 'fetch.negotiationAlgorithm=noop', 'fetch', '--quiet', '--no-tags', '--no-write-fetch-head']
const FETCH_OPTIONS = ['--no-auto-gc', '--recurse-submodules=no', '--filter=blob:none', '--stdin']

/** Reads files from git's objects. One that git cannot supply throws a GapError that says why. */
export class BlobReader {
  private readonly loaded = new Map<string, Buffer>()
  private reads = 0
  /** Once a fetch has failed, no other is tried. */
  private fetchFailure: string | undefined
  private readonly partialClone = once(() => {
    const promisors = this.git.runNow(['config', '--get-regexp', '^remote\\..*\\.promisor$', 'true'])
    const remote = /^remote\.(\w.*)\.promisor /.exec(promisors.stdout.toString())?.[1]
    if (remote === undefined) return undefined
    const objects = this.git.runNow(['cat-file', '--batch-all-objects', '--unordered', '--batch-check=%(objectname)'])
    return { remote, present: new Set(objects.stdout.toString().split('\n')) }
  })

  /** `others` are those that may be asked for later. */
  constructor(
    private readonly git: Git,
    private readonly others: () => readonly Blob[],
  ) {}

  read(blob: Blob): Buffer {
    const content = this.loaded.get(blob.id) ?? this.load(blob)
    refuseIfTooLarge(blob.file, content.length)
    return content
  }

  private load({ file, id }: Blob): Buffer {
    const clone = this.partialClone()
    const isPresent = (wanted: string) => clone?.present.has(wanted) ?? true
    const likely = () => this.others().flatMap((other) => (LIKELY_READ.test(other.file) ? other.id : []))
    if (clone && !isPresent(id)) {
      if (!this.git.mayFetch) {
        this.git.hasLackedFiles = true
        throw new GapError('offline', `this partial clone lacks ${file}, and this run fetches nothing`)
      }
      const lacking = unique([id, ...likely()]).filter((wanted) => !isPresent(wanted))
      this.fetchFailure ??= this.fetch(clone.remote, lacking)
      if (this.fetchFailure !== undefined)
        throw new GapError('download-failed', `this partial clone lacks ${file}: ${this.fetchFailure}`)
      for (const fetched of lacking) clone.present.add(fetched)
    }
    // Many reads mean a distant commit, a sparse checkout or converted line ends, and then one call is cheaper.
    const ids = ++this.reads === SINGLE_READS ? unique([id, ...likely()]).filter(isPresent) : [id]
    const result = this.git.runNow(['cat-file', '--batch'], ids)
    for (const [key, content] of blobsIn(result.stdout)) this.loaded.set(key, content)
    const content = this.loaded.get(id)
    if (content) return content
    const cause = result.stderr === '' ? 'the clone lacks it' : complaintOf(result)
    throw new GapError('download-failed', `git cannot read ${file}: ${cause}`)
  }

  /** Gives what went wrong, if anything. */
  private fetch(remote: string, ids: readonly string[]): string | undefined {
    const result = this.git.runNow([...FETCH, ...FETCH_OPTIONS, remote], ids)
    return result.code === 0 ? undefined : complaintOf(result)
  }
}

/** `git cat-file --batch` prints a line for each object, then its content and a line break. It may stop at any byte. */
function* blobsIn(output: Buffer): Generator<[string, Buffer]> {
  for (let offset = 0, end = output.indexOf('\n'); end >= 0; end = output.indexOf('\n', offset)) {
    const [id = '', type, size] = output.toString('utf8', offset, end).split(' ')
    offset = end + 1
    if (type !== 'blob') continue
    const content = output.subarray(offset, offset + Number(size))
    if (content.length === Number(size)) yield [id, content]
    offset += content.length + 1
  }
}
