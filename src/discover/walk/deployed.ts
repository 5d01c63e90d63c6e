import { valueOf } from '../../model/document.js'
import { isObject } from '../../model/json.js'
import type { RenderedSource } from '../../model/source.js'
import { groupBy, memoized } from '../../system/collections.js'
import { referencedFiles } from '../checkouts/identity.js'
import { foldersAbove } from '../search/layout.js'
import { type Node, type Seed, type Tree, isUnit } from './tree.js'

/** Which files, charts and overlays some trees take in. */
export class Deployed {
  private readonly readers = new Map<string, Reader[]>()
  private readonly byPlugins = new Set<string>()

  constructor(trees: readonly Tree[]) {
    for (const tree of trees) for (const node of tree.nodes) this.add(tree, node)
  }

  readsFile(file: string): boolean {
    return this.readers.has(file) || foldersAbove(file).some((folder) => this.byPlugins.has(folder))
  }

  /** Whether a render turned this file into objects, which then count in its stead. */
  rendersFile(file: string): boolean {
    return this.readers.get(file)?.some(({ source }) => source !== undefined && yieldsItsFiles(source)) ?? false
  }

  /** The trees that deploy what a seed stands for, its own among them if it manages itself. */
  treesOver(seed: Seed): Tree[] {
    const { subject, file, standing } = seed
    if (standing === 'configured' || isLoose(seed)) return []
    const deploys = ({ tree, source }: Reader) => {
      if (isLoose(tree.seed)) return false
      if (!isUnit(subject)) {
        const { kind, name } = subject.manifest
        return (
          source &&
          (yieldsItsFiles(source) || source.manifests.some((each) => each.kind === kind && each.name === name))
        )
      }
      const isTwin = tree.seed.file === file && tree.seed !== seed
      return !isTwin && !(tree.seed.standing === 'tried' && source?.failures.length)
    }
    const paths = isUnit(subject) ? [file, subject.path] : [file]
    return paths
      .flatMap((path) => this.readers.get(path) ?? [])
      .filter(deploys)
      .map(({ tree }) => tree)
  }

  private add(tree: Tree, { application, sources, item }: Node): void {
    const read = (path: string, source?: RenderedSource) =>
      memoized(this.readers, path, () => []).push({ tree, source })
    for (const source of sources) {
      for (const file of source.inputs) read(file, source)
      if (source.directory === undefined) continue
      if (source.type !== 'directory' || source.manifests.length > 0) read(source.directory, source)
      if (source.type === 'plugin') this.byPlugins.add(source.directory)
    }
    if (item.origin.kind === 'application-set') for (const file of item.origin.inputs) read(file)
    const blocks = application?.sources.map(valueOf).filter(isObject) ?? []
    for (const { path } of referencedFiles(blocks)) read(path)
  }
}

interface Reader {
  tree: Tree
  source?: RenderedSource
}

function isLoose({ subject }: Seed): boolean {
  return isUnit(subject) && subject.isLoose === true
}

/** A chart depends on every file in its folder, but turns only its templates into objects. */
function yieldsItsFiles({ type, manifests, fragments, gaps, failures }: RenderedSource): boolean {
  return type !== 'helm' && (manifests.length + fragments.length > 0 || gaps.length + failures.length === 0)
}

/** Drops each tree that another deploys. Of trees that deploy each other, the one that reaches furthest stays. */
export function outermost(trees: readonly Tree[]): Tree[] {
  const deployed = new Deployed(trees)
  const above = new Map(
    trees.map((tree) => [tree, new Set(deployed.treesOver(tree.seed).filter((other) => other !== tree))]),
  )
  const reach = groupBy(
    [...above.values()].flatMap((each) => [...each]),
    (tree) => tree,
  )
  const rank = (tree: Tree) =>
    (reach.get(tree)?.length ?? 0) * 4 + (tree.nodes.length > 1 ? 2 : 0) + (isUnit(tree.seed.subject) ? 0 : 1)
  const isFree = (tree: Tree) => above.get(tree)?.size === 0
  const kept = new Set(trees.filter(isFree))
  for (const tree of trees.filter((each) => !isFree(each)).toSorted((left, right) => rank(right) - rank(left))) {
    if (![...(above.get(tree) ?? [])].some((other) => kept.has(other))) kept.add(tree)
  }
  return trees.filter((tree) => kept.has(tree))
}
