import { basename } from 'node:path'
import { type Json, type JsonObject, isObject, listAt, stringAt, stringsAt } from '../../model/json.js'
import type { Workspace } from '../../repository/workspace.js'
import { groupBy, once, uniqueBy } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import type { Scan } from '../search/scan.js'

/** `likely` rests on paths that exist here, so it cannot be held against a path that does not. */
type Ownership = 'certain' | 'likely' | 'other'

/** What a repository's files say of repositories. */
export interface Mentions {
  /** The id of each `repoURL`. */
  repositories: readonly string[]
  /** Those of its plain definitions. */
  claims: readonly Claim[]
}

export function mentionsIn({ repositories, definitions }: Scan): Mentions {
  return { repositories, claims: definitions.flatMap(({ manifest }) => claimsIn(manifest.data)) }
}

/** Decides whether a `repoURL` means this repository. The answer never depends on the order of the questions. */
export class Identity {
  private readonly keys: Set<string>
  private readonly names: Set<string>
  private readonly isNamedSomewhere: boolean

  constructor(
    private readonly workspace: Workspace,
    private readonly mentions: Mentions,
  ) {
    const { repository, config } = workspace
    const own = [...repository.remotes, ...config.repository.aliases]
    this.keys = new Set(own.map(repositoryKey))
    this.names = new Set(own.length > 0 ? own.map(repositoryName) : [basename(repository.root).toLowerCase()])
    this.isNamedSomewhere = own.some((url) => mentions.repositories.includes(repositoryId(url)))
  }

  /** `ownClaims` are those of the Application or ApplicationSet that asks. */
  of(url: string, ownClaims: () => Claim[]): Ownership {
    const key = repositoryKey(url)
    if (this.keys.has(key)) return 'certain'
    const isNamesake = this.names.has(repositoryName(url))
    if (isNamesake && isInClusterAddress(url)) return 'certain'
    if (this.isNamedSomewhere && !isPlaceholder(url)) return 'other'

    const asked = ownClaims().filter((claim) => repositoryKey(claim.url) === key)
    if (isPlaceholder(url)) return asked.length === 0 || this.found(asked) > 0 ? 'likely' : 'other'
    const claims = uniqueBy([...(this.claimsByKey().get(key) ?? []), ...asked], ({ path }) => path)
    if (claims.length === 0) return isNamesake ? 'likely' : 'other'
    const found = this.found(claims)
    return this.fits(claims) && (isNamesake || found >= this.mostFound()) ? 'likely' : 'other'
  }

  private readonly claimsByKey = once(() => {
    const claims = this.mentions.claims.filter(({ url }) => !isPlaceholder(url))
    const groups = [...groupBy(claims, ({ url }) => repositoryKey(url))]
    return new Map(groups.map(([key, group]) => [key, uniqueBy(group, ({ path }) => path)]))
  })

  /** Another repository may have a path in common with this one, but not more of them than this one has. */
  private readonly mostFound = once(() =>
    [...this.claimsByKey()]
      .filter(([, claims]) => this.fits(claims))
      .reduce(
        (most, [key, claims]) => Math.max(most, this.names.has(repositoryName(key)) ? Infinity : this.found(claims)),
        0,
      ),
  )

  private fits(claims: Claim[]): boolean {
    return this.found(claims) * 2 >= claims.length
  }

  private found(claims: Claim[]): number {
    const { snapshot } = this.workspace
    return claims.filter(({ path }) => snapshot.isDirectory(path) || snapshot.isFile(path)).length
  }
}

/** `host/owner/name`, whatever the scheme, user, port, case or `.git`. */
export function repositoryKey(url: string): string {
  return url
    .trim()
    .toLowerCase()
    .replace(/^[a-z][a-z\d+]*:\/\//, '')
    .replace(/^[^/]*@/, '')
    .replace(/^([^/:]+)(?::\d+\/|:\/?)/, '$1/')
    .replace(/^(?:www|ssh|altssh)\./, '')
    .replace(/^(dev\.azure\.com)\/v3\//, '$1/')
    .replace(/\/(?:_git|scm)\//, '/')
    .replace(/(?:\.git)?\/?$/, '')
}

/** Equal where the keys are, and safe to keep whatever a URL holds. */
export function repositoryId(url: string): string {
  return digest(repositoryKey(url))
}

function repositoryName(url: string): string {
  return repositoryKey(url).split('/').at(-1) ?? ''
}

/** Text that something fills in before Argo CD sees it: `$REPO_URL`, `<your repo>`, `{{ url }}`, `CHANGE_ME`. */
export function isPlaceholder(url: string): boolean {
  return /[$<{\s]|^[^:]*$/.test(url.trim())
}

/** An address that only the cluster can reach, as a mirror of the repository has. */
function isInClusterAddress(url: string): boolean {
  const [host = ''] = repositoryKey(url).split('/', 1)
  const isServiceAndNamespace = /^(?:http|git):\/\/[\w-]+\.[\w-]+:\d+\//.test(url)
  return url.startsWith('file:') || /\.(?:svc|local)$|^[^.]+$/.test(host) || isServiceAndNamespace
}

/** A statement that a repository holds a path. */
interface Claim {
  url: string
  path: string
}

/** What the sources and git generators of an Application or an ApplicationSet expect to find. */
export function claimsIn(data: JsonObject): Claim[] {
  const blocks = blocksIn(data.spec)
  const own = blocks.flatMap((block) => {
    const globs = [...listAt(block, 'directories'), ...listAt(block, 'files')]
    return [block, ...globs].map((each) => ({ url: urlOf(block), path: fixedPart(stringAt(each, 'path') ?? '') }))
  })
  return [...own, ...referencedFiles(blocks)].filter(({ path }) => !/^[./]*$/.test(path))
}

export function repositoriesIn(data: JsonObject): string[] {
  return blocksIn(data.spec).flatMap((block) => ('chart' in block ? [] : (stringAt(block, 'repoURL') ?? [])))
}

/** The value files that sources take from one another as `$ref/path`. */
export function referencedFiles(sources: JsonObject[]): Claim[] {
  return sources
    .flatMap((source) => stringsAt(source, 'helm', 'valueFiles'))
    .flatMap((file) => {
      const [, ref, path = ''] = /^\$([\w-]+)\/(.+)/.exec(file) ?? []
      const source = ref === undefined ? undefined : sources.find((each) => each.ref === ref)
      return source ? [{ url: urlOf(source), path: fixedPart(path) }] : []
    })
}

function urlOf(block: JsonObject): string {
  return stringAt(block, 'repoURL') ?? ''
}

function blocksIn(node: Json | undefined): JsonObject[] {
  if (Array.isArray(node)) return node.flatMap(blocksIn)
  if (!isObject(node)) return []
  return 'repoURL' in node || 'path' in node ? [node] : Object.values(node).flatMap(blocksIn)
}

/** The folders before the first wildcard or template action. */
function fixedPart(path: string): string {
  const steps = path.split('/')
  const open = steps.findIndex((step) => /[*?[{$]/.test(step))
  return (open < 0 ? steps : steps.slice(0, open)).join('/')
}
