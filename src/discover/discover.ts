import { placeIn, startOfFile } from '../model/document.js'
import { type RenderedSource, emptyRendering } from '../model/source.js'
import { type Discovery, type Target, isSetAside } from '../model/target.js'
import { manifestsIn } from '../repository/trace-file.js'
import type { Workspace } from '../repository/workspace.js'
import { faultTracer } from '../sources/manifest-file.js'
import { renderSources } from '../sources/sources.js'
import { oncePer, unique } from '../system/collections.js'
import { parseManifestStream } from '../yaml/manifest-stream.js'
import { mentionsIn } from './checkouts/identity.js'
import { Checkouts } from './checkouts/open.js'
import { type Arrangement, arrange } from './instances/arrange.js'
import { ControlPlane } from './instances/control-plane.js'
import { evidenceInObjects } from './instances/evidence.js'
import { DEFAULT_SCOPE } from './instances/scopes.js'
import { setAsideFolder } from './search/environments.js'
import { foldersAbove } from './search/layout.js'
import { findManifestFolders, findNamedPaths } from './search/leftovers.js'
import { isOutside } from './search/outside.js'
import { findRoots, installsArgoCd, shapesTheRest, testValuesRoots } from './search/roots.js'
import { type Scan, type Unreadable, placeOfFault, scanFiles } from './search/scan.js'
import { LEFTOVER, SCAFFOLD, isNamed, isTemplateFile, setAside, unwantedTest } from './set-aside.js'
import { namelessAmong } from './walk/annotate.js'
import {
  type Deployable,
  type Outcome,
  type Root,
  type Tree,
  isStandalone,
  outermost,
  withoutCopies,
} from './walk/tree.js'
import type { Render } from './walk/visit.js'
import { Visitor, walk } from './walk/walk.js'

/** All of discovery reads through this but the scan and the renders, so no part can forget to say what it rests on. */
const watchedIn = oncePer((workspace: Workspace) => {
  const read = new Set<string>()
  return { workspace: { ...workspace, snapshot: workspace.snapshot.watched(read) }, read }
})

/** Finds and renders everything that a snapshot deploys, and then what nothing deploys. */
export async function discover(given: Workspace, render: Render = renderSources): Promise<Discovery> {
  const scan = await scanFiles(given)
  const { workspace, read } = watchedIn(given)
  const checkouts = new Checkouts(given, mentionsIn(scan))
  const visitor = new Visitor(workspace, checkouts, render)
  const worklist = new Worklist(scan, workspace, visitor)
  const isStructural = ({ subject }: Deployable) => shapesTheRest(subject, scan, workspace)
  // Of the Applications that live elsewhere, most deploy other repositories.
  const concernsThis = ({ subject, isOutside }: Root) =>
    !isOutside || isStandalone(subject) || checkouts.isUsedBy(subject.manifest.data) || installsArgoCd(subject.manifest)
  const roots = findRoots(scan, workspace).filter(concernsThis)

  const early = roots.filter(
    (root) => !isStandalone(root.subject) || root.standing === 'configured' || isStructural(root),
  )
  // An Application nearly always turns out to deploy Argo CD's own chart, and then that need not be tried by itself.
  const onlyInstalls = ({ subject }: Deployable) => isStandalone(subject) && !scan.emitting.has(subject.path)
  const defining = (deployable: Deployable) => isStructural(deployable) && !onlyInstalls(deployable)
  await worklist.settle(early, defining)
  if (worklist.trees.some(({ root }) => isStructural(root) && onlyInstalls(root)))
    await worklist.settle([], isStructural)
  await worklist.settle([])
  const taken = new Set(early)
  const late = roots.filter((root) => !taken.has(root))
  const isUnwanted = unwantedTest(worklist.arrangement.targets, scan, workspace)
  const marked = (root: Root): Root => {
    const path = isStandalone(root.subject) ? root.subject.path : ''
    const isTelling = scan.extending.has(path) || scan.installing.has(path) || scan.emitting.has(path)
    return { ...root, isIdle: !isTelling && isUnwanted(root) }
  }
  const tests = late.flatMap((root) => (isUnwanted(root) ? [] : testValuesRoots(root, scan, workspace)))
  await worklist.add([...late.map(marked), ...tests])
  await worklist.add((await findManifestFolders(scan, worklist.arrangement, workspace)).map(marked))
  if (workspace.paths.length > 0) await worklist.add(findNamedPaths(scan, worklist.touchedPaths(), workspace))

  const { main, deployed } = worklist.arrangement
  const { targets, compared } = await setAside(worklist.arrangement.targets, scan, workspace)
  const linted = new Set(
    targets.flatMap((target) => (isSetAside(target) ? [] : target.sources.flatMap(({ inputs }) => inputs))),
  )
  const unread = scan.unreadable.filter(
    ({ file }) => isOutside(file, workspace) || (!linted.has(file) && !deployed.isBehindPlugin(file)),
  )
  const unreadTargets = unread.flatMap((each) => (each.holdsDefinition ? unreadDefinition(each, main, workspace) : []))
  const quiet = new Set(unreadTargets.filter(isSetAside).map(({ id }) => id))
  const notices = [
    ...scan.notices,
    ...unread.filter(({ file }) => !quiet.has(file)),
    ...(main.instance.settings.notices ?? []),
    ...worklist.trees.flatMap(({ members }) => members.flatMap((member) => member.notices)),
  ]
  const listed = new Set(targets.flatMap(({ sources }) => sources.map(({ inputs }) => inputs)))
  // Whether a render was right to be dropped may turn on what it gave.
  const dropped = visitor.sources().flatMap(({ inputs }) => (listed.has(inputs) ? [] : inputs))
  const restsOn = new Set([...read, ...dropped, ...compared.flatMap(({ inputs }) => inputs)])
  return { targets: [...targets, ...unreadTargets], notices, restsOn }
}

/** A file that is meant for an Application and cannot be read is unchecked work, unless it is a template or an example. */
function unreadDefinition({ file, message, place }: Unreadable, main: ControlPlane, workspace: Workspace): Target {
  const isWanted = isNamed(file, workspace) || isOutside(file, workspace)
  const isTemplate = !isWanted && isTemplateFile(file, false, workspace)
  const aside = isTemplate ? SCAFFOLD : !isWanted && setAsideFolder(file) !== undefined ? LEFTOVER : undefined
  return {
    ...main.targetByItself(file),
    origin: { kind: aside ? 'standalone' : 'file', from: file, inputs: [file] },
    place: place ?? placeOfFault(file, { line: 1, column: 1 }),
    sources: [],
    gaps: [aside ?? { code: 'render-failed', reason: message }],
  }
}

/** Renders yield settings and settings shape renders, which need not ever settle. */
const MOST_ROUNDS = 4
const POSTPONED: Outcome = { sources: [], gaps: [], notices: [], children: [] }

/** The trees so far, and the instances that they form. */
class Worklist {
  trees: Tree[] = []
  arrangement: Arrangement
  private roots: Root[] = []

  constructor(
    private readonly scan: Scan,
    private readonly workspace: Workspace,
    private readonly visitor: Visitor,
  ) {
    this.arrangement = arrange([], scan, workspace)
  }

  /** Takes in those of the roots that nothing deploys so far. */
  async add(roots: Root[]): Promise<void> {
    const free = roots.filter((root) => this.arrangement.deployed.treesOver(root).length === 0)
    if (free.length > 0) await this.settle(free)
  }

  /** Walks and arranges in turn, until the instances that the renders show are those that they were made for. */
  async settle(added: Root[], isDue: (deployable: Deployable) => boolean = () => true): Promise<void> {
    this.roots = [...this.roots, ...added]
    for (let round = 0; round < MOST_ROUNDS; round++) {
      const { arrangement, visitor } = this
      const live = new Set(this.trees.map(({ root }) => root))
      const roots = this.roots.filter((root) => live.has(root) || arrangement.deployed.treesOver(root).length === 0)
      const before = visitor.started
      const trees = await walk(roots, (root, deployable) =>
        isDue(deployable) && !root.isIdle
          ? visitor.visit(root, deployable, arrangement.homeOf(root, deployable))
          : Promise.resolve(POSTPONED),
      )
      if (round > 0 && visitor.started === before) return
      this.trees = outermost(trees)
      this.arrangement = arrange(withoutCopies(this.trees), this.scan, this.workspace)
    }
  }

  /** The files on which some target depends, and the folders that hold them. */
  touchedPaths(): Set<string> {
    const files = [...this.arrangement.targets.keys()].flatMap(({ origin, sources }) => [
      ...origin.inputs,
      ...sources.flatMap(({ inputs, directory }) => [...inputs, directory ?? []].flat()),
    ])
    return new Set(unique(files).flatMap((file) => [file, ...foldersAbove(file)]))
  }
}

const STDIN = '-'

/** Takes rendered YAML for one target. An Application in it is an object like any other, and is not followed. */
export function discoverStream(workspace: Workspace, text: string): Promise<Discovery> {
  const place = placeIn({ data: {}, trace: () => Promise.resolve({ location: startOfFile(STDIN) }) })
  const source: RenderedSource = { ...emptyRendering(), type: 'directory', place, spec: {} }
  for (const document of parseManifestStream(text)) {
    const { error, line } = document
    const objects = manifestsIn(STDIN, document).filter(({ kind }) => kind !== '')
    source.manifests.push(...objects)
    if (error?.overLimit)
      source.gaps.push({ code: 'limit', reason: `the document at line ${line} was not read: ${error.message}` })
    else if (error) {
      const message = `line ${error.line} of the input is not YAML: ${error.message}`
      source.failures.push({ kind: 'render', message, trace: faultTracer(STDIN, error) })
    } else if (objects.length === 0) {
      source.notices.push({
        message: `the document at line ${line} holds no Kubernetes object`,
        place: placeOfFault(STDIN, { line, column: 1 }),
      })
    }
  }
  source.notices.push(...namelessAmong(source.manifests))
  const isSilent = source.manifests.length + source.failures.length + source.gaps.length === 0
  const controlPlane = new ControlPlane(DEFAULT_SCOPE, evidenceInObjects(source.manifests), workspace)
  const { instance } = controlPlane
  const target: Target = {
    ...controlPlane.targetByItself(STDIN),
    name: 'stdin',
    origin: { kind: 'stdin', from: STDIN, inputs: [] },
    place,
    sources: [source],
    gaps: isSilent ? [{ code: 'no-source', reason: 'the input holds no Kubernetes object' }] : [],
  }
  return Promise.resolve({ targets: [target], notices: instance.settings.notices ?? [] })
}
