import { placeIn } from '../../model/document.js'
import { Fact } from '../../model/fact.js'
import type { RenderFailure, RenderedSource } from '../../model/source.js'
import { type Target, deploysOwnFiles } from '../../model/target.js'
import { groupBy } from '../../system/collections.js'
import type { Gap } from '../../system/gap.js'
import { isApplicationSet, readApplication } from '../application.js'
import { type Member, type Pinned, isAwaitedBy, isStandalone } from '../walk/tree.js'
import type { ControlPlane } from './control-plane.js'
import type { Peers } from './peers.js'
import type { Subtree } from './scopes.js'

type PlacedSubtree = Subtree & { controlPlane: ControlPlane; peers: Peers; companions?: string }

/** How Helm says that a template was sound, but met values that it cannot work with. */
const LACKS_VALUES =
  /execution error at|nil pointer|executing ".*" at <|values don't meet the specifications|error calling/

const EXAMPLE = /(?:^|\/)(?:examples?|samples?|docs?)\//

/** Turns members into targets, and enters each in its control plane. */
export function targetsOf(subtrees: readonly PlacedSubtree[]): Map<Target, Member> {
  const placed = subtrees.flatMap((subtree) => subtree.members.map((member) => ({ member, subtree })))
  const ids = new Map<Member, string>()
  const doubles = new Set<Member>()
  for (const [id, group] of groupBy(placed, ({ member, subtree }) => idOf(member, subtree.scope))) {
    for (const [index, { member }] of group.entries()) {
      ids.set(member, index === 0 ? id : `${id}#${index + 1}`)
      if (index > 0) doubles.add(member)
    }
  }
  const hasDeployedFiles = deploysOwnFiles(placed.map(({ member }) => member))
  const pins = placed.flatMap(({ member }) => member.pinned ?? [])
  const hasRealApplications = placed.some(({ member }) => member.application && !EXAMPLE.test(member.root.file))
  const listed = placed.flatMap(({ member, subtree: { controlPlane, peers, companions } }) => {
    const { subject, guess } = member.deployable
    if (!isStandalone(subject) && isApplicationSet(subject.manifest))
      controlPlane.instance.applicationSets.push(subject.manifest)
    if (member.parent && doubles.has(member.parent)) doubles.add(member)
    const id = ids.get(member) ?? ''
    const parent = deployerOf(member)
    const destination = controlPlane.destinationOf(member.deployable)
    const target: Target = {
      ...describe(member),
      id,
      instance: controlPlane.instance,
      destination,
      kubernetes: controlPlane.kubernetesOf(destination),
      deployed: deployment(member, { hasDeployedFiles, hasRealApplications, pins }),
      ...(doubles.has(member) ? { peerGroup: id } : peers),
      companions: isStandalone(subject) ? companions : undefined,
      origin: { ...member.deployable.origin, parent: parent && ids.get(parent) },
      guess,
      sources: hasFailures(member)
        ? member.sources.map((source) => withoutDoubtfulFailures(source, member))
        : member.sources,
      gaps: [...member.gaps],
    }
    if (member.application ?? member.children.length > 0) controlPlane.targets.push(target)
    return isListed(member) ? [[target, member] as const] : []
  })
  return new Map(listed)
}

interface Surroundings {
  hasDeployedFiles: boolean
  /** Some Application comes from outside the examples. */
  hasRealApplications: boolean
  pins: Pinned[]
}

function deployment({ deployable, root }: Member, around: Surroundings): Fact<boolean> {
  const { hasDeployedFiles, hasRealApplications, pins } = around
  const { subject, guess } = deployable
  const pin = isStandalone(subject) ? pins.find((each) => isAwaitedBy(each, subject)) : undefined
  const doubt = [
    guess,
    root.isLeftOut && `${root.file} is in use, although the kustomization around it does not list it`,
    pin && `these files get deployed, which takes a new targetRevision in place of ${pin.revision}`,
    isStandalone(subject) &&
      (hasDeployedFiles || pins.length > 0) &&
      'these files are deployed, although no Application in this repository does so',
    hasRealApplications &&
      root.standing !== 'configured' &&
      EXAMPLE.test(root.file) &&
      `${root.file} is in use, although it lies among examples; roots settles it`,
  ].find((reason) => typeof reason === 'string')
  return doubt ? new Fact([true, false], { kind: 'guess' }, doubt) : new Fact([true], { kind: 'repository' })
}

function idOf({ deployable: { subject }, application }: Member, scope: string): string {
  if (isStandalone(subject)) return subject.id
  const { name, namespace } = application ?? readApplication(subject.manifest, subject.namespace)
  return `${scope}/${namespace}/${isApplicationSet(subject.manifest) ? 'ApplicationSet/' : ''}${name || 'unnamed'}`
}

function describe({ deployable, application }: Member): Pick<Target, 'name' | 'application' | 'place'> {
  const { subject } = deployable
  if (isStandalone(subject)) return { name: subject.id, place: subject.source }
  const { manifest, namespace } = subject
  // A set is listed for the Applications that it could not give, so it stands among the Applications.
  const listed = application ?? { ...readApplication(manifest, namespace), sources: [] }
  return { name: listed.name || 'unnamed', application: listed, place: placeIn(listed.manifest, 'metadata', 'name') }
}

function isListed({ deployable: { subject }, gaps, sources }: Member): boolean {
  if (isStandalone(subject)) return subject.charts?.some(({ name }) => name === 'reloader') ?? true
  return !isApplicationSet(subject.manifest) || gaps.length + sources.length > 0
}

/** The nearest ancestor that renders something. */
function deployerOf({ parent }: Member): Member | undefined {
  if (!parent) return undefined
  const { subject } = parent.deployable
  if (isStandalone(subject)) return isListed(parent) ? parent : undefined
  return isApplicationSet(subject.manifest) ? deployerOf(parent) : parent
}

function hasFailures({ sources }: Member): boolean {
  return sources.some(({ failures }) => failures.length > 0)
}

/** Where the cause of a failure may be ours, the source is not checked rather than at fault. */
function withoutDoubtfulFailures(source: RenderedSource, member: Member): RenderedSource {
  const gaps = source.failures.map((failure) => gapFor(failure, member))
  return {
    ...source,
    failures: source.failures.filter((_, index) => !gaps[index]),
    gaps: [...source.gaps, ...gaps.filter((gap) => gap !== undefined)],
  }
}

function gapFor({ kind, message }: RenderFailure, { deployable, root, doubt }: Member): Gap | undefined {
  const unresolved = (advice: string): Gap => ({ code: 'unresolved-parameters', reason: `${message} (${advice})` })
  if (deployable.guess !== undefined && deployable.guess !== root.guess) return unresolved(deployable.guess)
  if (kind === 'missing' && doubt !== undefined) return { code: 'other-repository', reason: `${message} (${doubt})` }
  if (kind === 'missing' && !isStandalone(deployable.subject) && EXAMPLE.test(root.file))
    return unresolved(`${root.file} is taken to be an example`)
  const mayLackValues =
    root.standing === 'tried' && !isStandalone(deployable.subject) && (kind === 'missing' || LACKS_VALUES.test(message))
  return mayLackValues ? unresolved(`${root.origin.from} may need more values; give them under roots`) : undefined
}
