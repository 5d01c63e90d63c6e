import { posix } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import { valueOf } from '../model/document.js'
import { stringAt } from '../model/json.js'
import type { Manifest } from '../model/manifest.js'
import type { RenderFailure, RenderedSource } from '../model/source.js'
import { type Target, deploysOwnFiles, gapsOf } from '../model/target.js'
import { isWithin } from '../repository/snapshot.js'
import type { Workspace } from '../repository/workspace.js'
import { groupBy } from '../system/collections.js'
import { type Gap, GapError } from '../system/gap.js'
import { isDefinition } from './application.js'
import { isPlaceholder } from './checkouts/identity.js'
import { shapesDiscovery } from './instances/evidence.js'
import { setAsideFolder } from './search/environments.js'
import { isOutside } from './search/outside.js'
import type { Scan } from './search/scan.js'
import type { Standalone } from './search/standalone.js'
import { type Member, type Root, isAwaitedBy, isStandalone } from './walk/tree.js'

export const SCAFFOLD: Gap = {
  code: 'scaffold',
  reason: 'it is a template with placeholders; name its path to lint it',
}
export const LEFTOVER: Gap = { code: 'leftover', reason: 'no Application deploys it; name its path to lint it' }

/** As Backstage, Cookiecutter, Jinja and `sed` scripts write them. */
const PLACEHOLDER = /<[A-Z][A-Z\d_-]{2,80}>|\b__[A-Z][A-Z\d_]{0,80}__\b|\$\{\{|\{\{-? *cookiecutter|\{%/
/** Outside a chart, also what Go, `envsubst` and Terraform would fill in where a key or an item belongs. */
const TEMPLATE_ACTION = /^ *(?:- +)?(?:[\w./-]+: +)?\{\{|^ *[$%]\{/

/** Whether a file has a line, other than a comment, that something fills in before Kubernetes sees it. */
export function isTemplateFile(file: string, isInChart: boolean, { snapshot }: Workspace): boolean {
  const isOpen = (line: string) =>
    !line.trimStart().startsWith('#') && (PLACEHOLDER.test(line) || (!isInChart && TEMPLATE_ACTION.test(line)))
  try {
    return snapshot.isFile(file) && snapshot.text(file).split('\n').some(isOpen)
  } catch (error) {
    if (error instanceof GapError) return false
    throw error
  }
}

/** Whether the user asked for a path, for a folder around it, or for something in it. */
export function isNamed(path: string, { paths }: Workspace, inputs: readonly string[] = []): boolean {
  return paths.some((named) => isWithin(named, path) || inputs.some((file) => isWithin(named, file)))
}

/**
 * Sets scaffolds and leftovers aside, and keeps a standalone source from repeating what an Application deploys.
 * `compared` are the sources of Applications whose objects decide that.
 */
export async function setAside(
  members: ReadonlyMap<Target, Member>,
  scan: Scan,
  workspace: Workspace,
): Promise<{ targets: Target[]; compared: RenderedSource[] }> {
  const applications = [...members].filter(([{ application }]) => application)
  const byRoot = groupBy(applications, ([, { root }]) => root)
  const pins = applications.flatMap(([target, { pinned = [] }]) => pinned.map(({ path }) => ({ path, target })))
  const pinsOf = groupBy(pins, ({ path }) => path)
  const isUnwanted = unwantedTest(members, scan, workspace)
  const compared: RenderedSource[] = []

  const settle = async (target: Target, member: Member): Promise<Target | undefined> => {
    const { subject } = member.deployable
    if (isSpareFragment(member) && !isNamed(member.root.file, workspace))
      return {
        ...notLinted(target, LEFTOVER),
        application: undefined,
        origin: { ...target.origin, kind: 'standalone' },
      }
    if (!isStandalone(subject)) return withUnfilledPlaceholders(target, workspace)
    const descendants = byRoot.get(member.root)?.map(([descendant]) => descendant) ?? []
    const inputs = [...target.origin.inputs, ...target.sources.flatMap((source) => source.inputs)]
    const overlapping = sourcesOverlapping(descendants, target)
    const pinning = pinsOf.get(subject.path)?.map((pin) => pin.target) ?? []
    compared.push(...overlapping, ...pinning.flatMap(({ sources }) => sources))
    if (!member.root.isIdle && isNamed(subject.path, workspace, inputs)) return withoutObjectsOf(overlapping, target)
    if (pinning.some((application) => rendersTheSame(application, target))) return undefined
    if (member.children.length > 0) return withoutObjectsOf(overlapping, target)
    if (isOutside(subject.path, workspace)) return undefined
    // What lies beside a chart or kustomization is covered by that one's line.
    if (subject.isLoose && scan.layout.packages.has(subject.path) && isUnwanted(member.root)) return undefined
    if (member.root.isIdle) return idle(target, subject, workspace)
    if (await isScaffold(target, workspace)) return notLinted(target, SCAFFOLD)
    return isUnwanted(member.root) && !mayBeApplied(target, subject, scan) ? notLinted(target, LEFTOVER) : target
  }
  const settled = await Promise.all([...members].map(([target, member]) => settle(target, member)))
  return { targets: settled.filter((target) => target !== undefined), compared }
}

/** An Application that waits to be listed in the kustomization which would give it a `repoURL`. */
function isSpareFragment({ root, parent, application }: Member): boolean {
  const lacksUrl = application?.sources.some((source) => !stringAt(valueOf(source), 'repoURL')) ?? false
  return root.isLeftOut === true && !parent && lacksUrl
}

function idle(target: Target, { path, isLoose }: Standalone, workspace: Workspace): Target {
  const { snapshot } = workspace
  const files = snapshot.filesUnder(path).filter((file) => !isLoose || posix.dirname(file) === path)
  const isChart = snapshot.isFile(posix.join(path, 'Chart.yaml'))
  const isTemplate = files.some(
    (file) => posix.dirname(file) === path && /\.ya?ml$/.test(file) && isTemplateFile(file, isChart, workspace),
  )
  return { ...notLinted(target, isTemplate ? SCAFFOLD : LEFTOVER), origin: { ...target.origin, inputs: files } }
}

function notLinted(target: Target, gap: Gap): Target {
  const sources = target.sources.map((source) => ({ ...source, calls: [], gaps: [], failures: [], notices: [] }))
  return { ...target, sources, gaps: [gap] }
}

/**
 * Whether the repository is one of Applications. Snippets side by side have no remote, and the Application among a
 * chart's examples says nothing of what is in use.
 */
function hasApplications(members: ReadonlyMap<Target, Member>, { repository }: Workspace): boolean {
  const isInUse = ({ application, root }: Member) => application && setAsideFolder(root.file) === undefined
  return deploysOwnFiles([...members.keys()]) || (repository.remotes.length > 0 && [...members.values()].some(isInUse))
}

/** Tells, before it is rendered, whether nothing asks for a standalone source. */
export function unwantedTest(members: ReadonlyMap<Target, Member>, { layout }: Scan, workspace: Workspace) {
  const { valueFiles, set } = workspace.chartOverrides
  const applies = hasApplications(members, workspace)
  const blocks = [...members.keys()].flatMap(({ application }) => application?.sources ?? [])
  const published = new Set(blocks.map((source) => stringAt(valueOf(source), 'chart')))
  const awaited = [...members.values()].flatMap(({ pinned = [] }) => pinned)
  const reachingNamed = layout.foldersReaching(workspace.paths)
  return ({ subject, standing }: Root): boolean => {
    // The values of a chart that is installed by hand are settings.
    if (!applies || !isStandalone(subject) || standing === 'configured' || subject.charts) return false
    const { path, isLoose } = subject
    const chart = isLoose ? undefined : layout.packages.get(path)?.name
    const isAsked =
      isNamed(path, workspace) ||
      (isLoose
        ? workspace.paths.some((named) => [named, posix.dirname(named)].includes(path))
        : reachingNamed.has(path))
    const isAwaited = awaited.some((pin) => isAwaitedBy(pin, subject))
    return (
      !isAsked && !isAwaited && !(chart !== undefined && (published.has(chart) || valueFiles.length + set.length > 0))
    )
  }
}

/** Argo CD's own installation is applied by hand, and a root may only have failed to render. */
function mayBeApplied(target: Target, { path, isLoose }: Standalone, { emitting }: Scan): boolean {
  return target.sources.some(shapesDiscovery) || (!isLoose && emitting.has(path) && gapsOf(target).length > 0)
}

async function isScaffold({ sources }: Target, workspace: Workspace): Promise<boolean> {
  const isUnfilled = ({ name, namespace }: Manifest) => `${name}${namespace}`.includes('{{')
  if (sources.some(({ manifests }) => manifests.some(isUnfilled))) return true
  const causes = sources.flatMap((source) =>
    source.failures.map((failure) => liesInTemplate(failure, source, workspace)),
  )
  return (await Promise.all(causes)).includes(true)
}

async function liesInTemplate(failure: RenderFailure, { type }: RenderedSource, workspace: Workspace) {
  return isTemplateFile((await failure.trace()).location.file, type === 'helm', workspace)
}

/** What fills in an Application's `repoURL` may fill in its files too, or write more. */
async function withUnfilledPlaceholders(target: Target, workspace: Workspace): Promise<Target> {
  const sources = target.sources.map(async (source): Promise<RenderedSource> => {
    const url = stringAt(source.spec, 'repoURL')
    if (source.failures.length === 0 || !url || !isPlaceholder(url) || url.includes('ARGOCD_APP_')) return source
    const lacksFiles = source.failures.every(({ message }) => message.includes('no such file'))
    if (!lacksFiles && !(await isScaffold({ ...target, sources: [source] }, workspace))) return source
    const reason = `${source.failures[0]?.message ?? ''} (its repoURL is a placeholder, so its files may be filled in too)`
    return { ...source, failures: [], gaps: [...source.gaps, { code: 'unresolved-parameters', reason }] }
  })
  return { ...target, sources: await Promise.all(sources) }
}

const manifestsOf = ({ sources }: Target) => sources.flatMap(({ manifests }) => manifests)

function rendersTheSame(application: Target, standalone: Target): boolean {
  const [deployed, own] = [application, standalone].map((target) => manifestsOf(target).map(({ data }) => data))
  return gapsOf(application).length === 0 && isDeepStrictEqual(deployed, own)
}

function sourcesOverlapping(descendants: readonly Target[], root: Target): RenderedSource[] {
  const inputs = new Set(root.sources.flatMap((source) => source.inputs))
  return descendants
    .flatMap(({ sources }) => sources)
    .filter((source) => source.inputs.some((file) => inputs.has(file)))
}

/** A root that takes in the folders which its Applications deploy is applied once, by hand, and never compared. */
function withoutObjectsOf(overlapping: readonly RenderedSource[], root: Target): Target {
  const keyOf = ({ group, kind, name }: Manifest) => `${group}/${kind} ${name}`
  const objects = new Set(overlapping.flatMap(({ manifests }) => manifests.map(keyOf)))
  if (!manifestsOf(root).some((manifest) => objects.has(keyOf(manifest)))) return root
  const faults = new Set(overlapping.flatMap(({ failures }) => failures.map(({ message }) => message)))
  const reasons = new Set(overlapping.flatMap(({ gaps }) => gaps.map(({ reason }) => reason)))
  const sources = root.sources.map((source) => ({
    ...source,
    manifests: source.manifests.filter((manifest) => !objects.has(keyOf(manifest)) && !isDefinition(manifest)),
    failures: source.failures.filter(({ message }) => !faults.has(message)),
    gaps: source.gaps.filter(({ reason }) => !reasons.has(reason)),
  }))
  return { ...root, sources }
}
