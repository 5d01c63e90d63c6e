import type { Application } from '../../model/application.js'
import { valueOf } from '../../model/document.js'
import { isObject } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { Notice, RenderedSource } from '../../model/source.js'
import type { Target } from '../../model/target.js'
import { isWithin } from '../../repository/snapshot.js'
import { groupBy, memoized, oncePer } from '../../system/collections.js'
import type { Gap } from '../../system/gap.js'
import { referencedFiles } from '../checkouts/identity.js'
import { foldersAbove } from '../search/layout.js'
import type { Standalone } from '../search/standalone.js'

/** Something to render or expand. */
export interface Deployable {
  /** An Application or an ApplicationSet, with the namespace in which it lands; or files that nothing deploys. */
  subject: { manifest: Manifest; namespace: string } | Standalone
  origin: Omit<Target['origin'], 'parent'>
  guess?: string
  /** The cluster that holds it, if its parent deploys to another than its own. `in-cluster` then means that one. */
  host?: string
}

/** Where a tree starts: something in the files that, as far as is known, nothing else deploys. */
export interface Root extends Deployable {
  key: string
  /** The file that places it among its neighbours. */
  file: string
  /** The environment or cluster that its path or value file names. */
  environment?: string
  /** It is an instance of its own, as each environment of one root chart is. */
  isApart?: boolean
  /** `configured` roots are never taken to be deployed by another. The values of a `tried` chart may be incomplete. */
  standing?: 'configured' | 'tried'
  /** A kustomization lists the Applications around it, but not this one. */
  isLeftOut?: boolean
  /** It comes from `applications`, so a definition of the same name in this repository is the original. */
  isOutside?: boolean
  /** A leftover that can say nothing of any cluster, and so is not rendered. */
  isIdle?: boolean
}

/** A folder of this repository that is deployed from another revision, whether or not that could be had. */
export interface Pinned {
  path: string
  revision: string
}

/** What rendering or expanding a deployable gave. */
export interface Outcome {
  application?: Application
  sources: RenderedSource[]
  gaps: Gap[]
  notices: Notice[]
  children: Deployable[]
  /** Why a file that is missing here may yet exist for Argo CD. */
  doubt?: string
  pinned?: Pinned[]
  /** The render depends on which APIs the cluster serves. */
  askedForApis?: boolean
}

export interface Member extends Outcome {
  deployable: Deployable
  root: Root
  parent?: Member
}

/** A root with all that it deploys, parents first. */
export interface Tree {
  root: Root
  members: Member[]
}

export function isStandalone(subject: Deployable['subject']): subject is Standalone {
  return 'source' in subject
}

/** No instance can hold two definitions with the same identity. */
export function identityOf({ subject }: Deployable): string {
  if (isStandalone(subject)) return subject.id
  const { manifest, namespace } = subject
  return `${manifest.kind} ${manifest.namespace || namespace}/${manifest.name}`
}

/** Which files, charts and overlays some trees take in. */
export class Deployed {
  private readonly readers = new Map<string, Reader[]>()
  private readonly byPlugins = new Set<string>()

  constructor(trees: readonly Tree[]) {
    for (const tree of trees) for (const member of tree.members) this.add(tree, member)
  }

  readsFile(file: string): boolean {
    return this.readers.has(file) || this.isBehindPlugin(file)
  }

  isBehindPlugin(file: string): boolean {
    return foldersAbove(file).some((folder) => this.byPlugins.has(folder))
  }

  /** Whether a render turned this file into objects, which then count in its stead. */
  rendersFile(file: string): boolean {
    return this.readers.get(file)?.some(({ source }) => source !== undefined && yieldsItsFiles(source)) ?? false
  }

  /** The trees that deploy what a root stands for, its own among them if it manages itself. */
  treesOver(root: Root): Tree[] {
    const { subject, file, standing } = root
    if (standing === 'configured' || isLoose(root)) return []
    const deploys = ({ tree, source }: Reader) => {
      if (isLoose(tree.root)) return false
      if (!isStandalone(subject)) {
        const { kind, name } = subject.manifest
        return (
          source &&
          (yieldsItsFiles(source) || source.manifests.some((each) => each.kind === kind && each.name === name))
        )
      }
      const isTwin = tree.root.file === file && tree.root !== root
      return !isTwin && !(tree.root.standing === 'tried' && source?.failures.length)
    }
    const paths = isStandalone(subject) ? [file, subject.path] : [file]
    return paths
      .flatMap((path) => this.readers.get(path) ?? [])
      .filter(deploys)
      .map(({ tree }) => tree)
  }

  private add(tree: Tree, { application, sources, deployable }: Member): void {
    const read = (path: string, source?: RenderedSource) =>
      memoized(this.readers, path, () => []).push({ tree, source })
    for (const source of sources) {
      for (const file of inputsBesideTemplates(source)) read(file, source)
      if (source.directory === undefined) continue
      if (source.type !== 'directory' || source.manifests.length > 0) read(source.directory, source)
      if (source.type === 'plugin') this.byPlugins.add(source.directory)
    }
    if (deployable.origin.kind === 'application-set') for (const file of deployable.origin.inputs) read(file)
    if (application) for (const { path } of filesReferencedBy(application)) read(path)
  }
}

/** Nothing among a chart's templates is a root or a plain file, and they are most of all inputs. */
const inputsBesideTemplates = oncePer(({ type, inputs }: RenderedSource) => {
  const charts = type === 'helm' ? inputs.filter((file) => /(?:^|\/)Chart\.yaml$/.test(file)) : []
  const folders = charts.map((file) => file.replace(/Chart\.yaml$/, 'templates/'))
  return inputs.filter((file) => !folders.some((folder) => file.startsWith(folder)))
})

const filesReferencedBy = oncePer(({ sources }: Application) => referencedFiles(sources.map(valueOf).filter(isObject)))

interface Reader {
  tree: Tree
  source?: RenderedSource
}

function isLoose({ subject }: Root): boolean {
  return isStandalone(subject) && subject.isLoose === true
}

/** A chart depends on every file in its folder, but turns only its templates into objects. */
function yieldsItsFiles({ type, manifests, fragments, gaps, failures }: RenderedSource): boolean {
  return type !== 'helm' && (manifests.length + fragments.length > 0 || gaps.length + failures.length === 0)
}

/** Drops each tree that another deploys. Of trees that deploy each other, the one that reaches furthest stays. */
export function outermost(trees: readonly Tree[]): Tree[] {
  const deployed = new Deployed(trees)
  const above = new Map(
    trees.map((tree) => [tree, new Set(deployed.treesOver(tree.root).filter((other) => other !== tree))]),
  )
  const reach = groupBy(
    [...above.values()].flatMap((each) => [...each]),
    (tree) => tree,
  )
  const rank = (tree: Tree) =>
    (reach.get(tree)?.length ?? 0) * 4 + (tree.members.length > 1 ? 2 : 0) + (isStandalone(tree.root.subject) ? 0 : 1)
  const isFree = (tree: Tree) => above.get(tree)?.size === 0
  const kept = new Set(trees.filter(isFree))
  for (const tree of trees.filter((each) => !isFree(each)).toSorted((left, right) => rank(right) - rank(left))) {
    if (![...(above.get(tree) ?? [])].some((other) => kept.has(other))) kept.add(tree)
  }
  return trees.filter((tree) => kept.has(tree))
}

/** Whether these are the files that a pinned source will deploy next. */
export function isAwaitedBy({ path }: Pinned, standalone: Standalone): boolean {
  return path === '.' ? standalone.path === path : isWithin(path, standalone.path)
}

/**
 * Drops each Application that another tree holds the original of: one that is only listed from outside, and the copy
 * in the working tree of one that is deployed from another revision.
 */
export function withoutCopies(trees: readonly Tree[]): Tree[] {
  const pins = new Map(trees.map(({ root, members }) => [root, members.flatMap(({ pinned = [] }) => pinned)]))
  const namesakes = groupBy(
    trees.flatMap(({ members }) => members),
    ({ deployable }) => identityOf(deployable),
  )
  const copies = new Set<Member>()
  const isCopy = ({ root, parent, deployable }: Member) =>
    namesakes.get(identityOf(deployable))?.some((other) => {
      if (other.root === root || copies.has(other)) return false
      return root.isOutside ? !parent : pins.get(other.root)?.some(({ path }) => isWithin(path, root.file))
    })
  return trees.flatMap(({ root, members }) => {
    for (const member of members) if ((member.parent && copies.has(member.parent)) || isCopy(member)) copies.add(member)
    const own = members.filter((member) => !copies.has(member))
    return own.length > 0 ? { root, members: own } : []
  })
}
