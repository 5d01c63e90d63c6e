import { placeIn } from '../../model/document.js'
import { Fact } from '../../model/fact.js'
import type { RenderFailure, RenderedSource } from '../../model/source.js'
import { type Target, deploysOwnFiles } from '../../model/target.js'
import { groupBy } from '../../system/collections.js'
import type { Gap } from '../../system/gap.js'
import { isApplicationSet, readApplication } from '../application.js'
import { type Node, isUnit } from '../walk/tree.js'
import type { Branch } from './scopes.js'
import type { Site } from './site.js'

type PlacedBranch = Branch & { site: Site; family: string; companions?: string }

/** How Helm says that a template was sound, but met values that it cannot work with. */
const LACKS_VALUES =
  /execution error at|nil pointer|executing ".*" at <|values don't meet the specifications|error calling/

const EXAMPLE = /(?:^|\/)(?:examples?|samples?)\//

/** Turns nodes into targets, and enters each in its site. */
export function targetsOf(branches: readonly PlacedBranch[]): Target[] {
  const placed = branches.flatMap((branch) => branch.nodes.map((node) => ({ node, branch })))
  const ids = new Map<Node, string>()
  const doubles = new Set<Node>()
  for (const [id, group] of groupBy(placed, ({ node, branch }) => idOf(node, branch.scope))) {
    for (const [index, { node }] of group.entries()) {
      ids.set(node, index === 0 ? id : `${id}#${index + 1}`)
      if (index > 0) doubles.add(node)
    }
  }
  const hasDeployedFiles = deploysOwnFiles(placed.map(({ node }) => node))
  return placed.flatMap(({ node, branch: { site, family, companions } }) => {
    const { subject, guess } = node.item
    if (!isUnit(subject) && isApplicationSet(subject.manifest)) site.instance.applicationSets.push(subject.manifest)
    if (node.parent && doubles.has(node.parent)) doubles.add(node)
    const id = ids.get(node) ?? ''
    const parent = deployerOf(node)
    const destination = site.destinationOf(node.item)
    const target: Target = {
      ...describe(node),
      id,
      instance: site.instance,
      destination,
      kubernetes: site.kubernetesOf(destination),
      deployed: deployment(node, hasDeployedFiles),
      family: guess !== undefined || doubles.has(node) ? id : family,
      companions: isUnit(subject) ? companions : undefined,
      origin: { ...node.item.origin, parent: parent && ids.get(parent) },
      guess,
      sources: hasFailures(node) ? node.sources.map((source) => withoutDoubtfulFailures(source, node)) : node.sources,
      gaps: [...node.gaps],
    }
    if (node.application ?? node.children.length > 0) site.targets.push(target)
    return isListed(node) ? [target] : []
  })
}

function deployment({ item: { subject, guess } }: Node, hasDeployedFiles: boolean): Fact<boolean> {
  const isLeftOver = isUnit(subject) && hasDeployedFiles
  const doubt =
    guess ?? (isLeftOver ? 'these files are deployed, although no Application in this repository does so' : undefined)
  return doubt ? new Fact([true, false], { kind: 'guess' }, doubt) : new Fact([true], { kind: 'repository' })
}

function idOf({ item: { subject }, application }: Node, scope: string): string {
  if (isUnit(subject)) return subject.id
  const { name, namespace } = application ?? readApplication(subject.manifest, subject.namespace)
  return `${scope}/${namespace}/${isApplicationSet(subject.manifest) ? 'ApplicationSet/' : ''}${name || 'unnamed'}`
}

function describe({ item, application }: Node): Pick<Target, 'name' | 'application' | 'place'> {
  const { subject } = item
  if (isUnit(subject)) return { name: subject.id, place: subject.source }
  const { manifest, namespace } = subject
  // A set is listed for the Applications that it could not give, so it stands among the Applications.
  const listed = application ?? { ...readApplication(manifest, namespace), sources: [] }
  return { name: listed.name || 'unnamed', application: listed, place: placeIn(listed.manifest, 'metadata', 'name') }
}

function isListed({ item: { subject }, gaps, sources }: Node): boolean {
  if (isUnit(subject)) return subject.charts?.some(({ name }) => name === 'reloader') ?? true
  return !isApplicationSet(subject.manifest) || gaps.length + sources.length > 0
}

/** The nearest ancestor that renders something. */
function deployerOf({ parent }: Node): Node | undefined {
  if (!parent) return undefined
  const { subject } = parent.item
  if (isUnit(subject)) return isListed(parent) ? parent : undefined
  return isApplicationSet(subject.manifest) ? deployerOf(parent) : parent
}

function hasFailures({ sources }: Node): boolean {
  return sources.some(({ failures }) => failures.length > 0)
}

/** Where the cause of a failure may be ours, the source is not checked rather than at fault. */
function withoutDoubtfulFailures(source: RenderedSource, node: Node): RenderedSource {
  const gaps = source.failures.map((failure) => gapFor(failure, node))
  return {
    ...source,
    failures: source.failures.filter((_, index) => !gaps[index]),
    gaps: [...source.gaps, ...gaps.filter((gap) => gap !== undefined)],
  }
}

function gapFor({ kind, message }: RenderFailure, { item, seed, doubt }: Node): Gap | undefined {
  const unresolved = (advice: string): Gap => ({ code: 'unresolved-parameters', reason: `${message} (${advice})` })
  if (item.guess !== undefined && item.guess !== seed.guess) return unresolved(item.guess)
  if (kind === 'missing' && doubt !== undefined) return { code: 'other-repository', reason: `${message} (${doubt})` }
  if (kind === 'missing' && !isUnit(item.subject) && EXAMPLE.test(seed.file))
    return unresolved(`${seed.file} is taken to be an example`)
  const mayLackValues =
    seed.standing === 'tried' && !isUnit(item.subject) && (kind === 'missing' || LACKS_VALUES.test(message))
  return mayLackValues ? unresolved(`${seed.origin.from} may need more values; give them under roots`) : undefined
}
