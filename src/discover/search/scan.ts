import { posix } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { Place } from '../../model/document.js'
import { type Manifest, toManifest } from '../../model/manifest.js'
import type { Notice } from '../../model/source.js'
import type { Config } from '../../repository/config/config.js'
import { pathMatcher } from '../../repository/globs.js'
import { type Snapshot, isWithin } from '../../repository/snapshot.js'
import type { Workspace } from '../../repository/workspace.js'
import { type FileFault, faultTracer, objectTracer, readAhead, readManifestFile } from '../../sources/manifest-file.js'
import { KUSTOMIZATION_NAMES } from '../../sources/source-type.js'
import { memoized, oncePer, unique } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import { isDefinition } from '../application.js'
import { repositoryId } from '../checkouts/identity.js'
import { isAboutInstance } from '../instances/evidence.js'
import { Layout, marksPackage, readPackage } from './layout.js'
import { definitionsListedIn, isOutside } from './outside.js'

export interface FoundObject {
  file: string
  manifest: Manifest
}

export interface Unreadable extends Notice {
  file: string
  /** Set where the file is known to be meant for an Application. */
  holdsDefinition?: boolean
}

/** What the files say before anything is rendered. */
export interface Scan {
  layout: Layout
  /** YAML and JSON files that are neither excluded nor inside a chart. */
  plainFiles: string[]
  definitions: FoundObject[]
  /** Argo CD's settings, AppProjects and cluster Secrets. */
  instanceObjects: FoundObject[]
  /** Files that may hold values for a chart whose settings matter. */
  valuesFiles: string[]
  /** Folders whose render may yield Applications. */
  emitting: ReadonlySet<string>
  /** Folders whose render may yield Argo CD's settings. */
  installing: ReadonlySet<string>
  /** Folders whose render may install an operator or a CRD. */
  extending: ReadonlySet<string>
  /** For each `repoURL` in the files, its `repositoryId`. */
  repositories: string[]
  /** Files that may define Applications or Secrets, but cannot be read. */
  unreadable: Unreadable[]
  notices: Notice[]
}

const DATA_FILE = /\.(?:ya?ml|json)$/
const DEFINITION = /\bkind["']?\s*:\s*["']?Application(?:Set)?\b/
const MISCASED_DEFINITION = /^kind: *["']?application(?:set)?\b/im
const APPLICATIONS_AS_VALUES = /argocd-apps|app-of-app|^application(?:s|sets|Sets):/m
const INSTANCE_OBJECT =
  /argocd-cm|openshift-gitops-operator|argocd-cmd-params-cm|argoproj\.io\/secret-type|\bAppProject\b|kind["']?\s*:\s*["']?ArgoCD\b|argo-?cd[\w-]{0,63}-(?:controller|server)\b/
/** As a chart's name or Argo CD's repository, and not as any other step of a link. */
const INSTALLATION = /(?<![\w/.-])argo-cd\b(?!\.\w)|argoproj\/argo-cd\b|(?:chart|repoURL)["']?:.{0,200}\bargo-cd\b/i
const COMMENT = /^ *#.*/gm
const EXTENSION =
  /CustomResourceDefinition|\bkind: *(?:Subscription|HelmRelease|HelmChart)\b|^(?:helmCharts|dependencies):|^ *- *["']?(?:https?:|git@|github\.com)|stakater\/reloader/m
/** Quicker than the next, and rules out most files. */
const VALUES_WORD = /reloadStrategy|resource\.|kustomize\.|configs:|argo-cd:|argocd-apps:|applications(?:ets)?:/
const VALUES =
  /reloadStrategy|^ +["']?(?:resource\.(?:customizations|compareoptions|exclusions)|kustomize\.buildOptions)|^(?:configs|argo-cd|argocd-apps|applications|applicationsets):/m
const REPOSITORY_URL = /repoURL["']?:\s*(?:&\S+\s+)?["']?([^\s"',}]+)/gi

const scansOf = oncePer<Snapshot, WeakMap<Config, Promise<Scan>>>(() => new WeakMap())

export function scanFiles(workspace: Workspace): Promise<Scan> {
  return memoized(scansOf(workspace.snapshot), workspace.config, () => scanAnew(workspace))
}

/** What a render that reads this text may yield. The last two count only where it may yield a kind that fits. */
export function wordsOfDiscovery(text: string) {
  const { emits, hasInstanceObject, installs } = readHints(text)
  return {
    shapesDiscovery: emits || text.includes('argoproj.io/secret-type'),
    namesSettings: hasInstanceObject,
    namesArgoCd: installs,
  }
}

/** Whether the scan gives the same for two workspaces that differ in the content of this file. */
export function scansAlike(file: string, ...sides: [Workspace, Workspace]): boolean {
  const [one, other] = sides.map((workspace) => {
    const { snapshot, runtime, config } = workspace
    const hints = hintsIn(workspace, file, [])
    const isListed = config.applications.some((path) => isWithin(path, file))
    if (!hints || isListed || hints.hasDefinition || hints.hasInstanceObject || hints.hasValues) return undefined
    const marked = marksPackage(file) && readPackage(snapshot, posix.dirname(file), runtime.cache.sieve)
    return JSON.stringify([hints, marked])
  })
  return one !== undefined && one === other
}

async function scanAnew(workspace: Workspace): Promise<Scan> {
  const { snapshot, config, runtime } = workspace
  const isExcluded = pathMatcher(config.exclude)
  const files = snapshot.files.filter((file) => !isExcluded(file))
  const layout = new Layout(snapshot, files, runtime.cache.sieve)
  const found = { definitions: [], instanceObjects: [], unreadable: [], notices: [] }
  const scan: Omit<Scan, 'emitting' | 'installing' | 'extending'> = {
    ...found,
    layout,
    plainFiles: [],
    valuesFiles: [],
    repositories: [],
  }
  const emitting: string[] = []
  const installing: string[] = []
  const withObjects: { file: string; hasDefinition: boolean }[] = []
  const extending = files.filter((file) => file.includes('crds/'))

  // A chart's crds folder is large, and defines kinds, never objects of them.
  const isCrd = (file: string) => file.includes('crds/') && layout.isInsideChart(file) && !file.includes('templates/')
  for (const file of files.filter((each) => /\.(?:ya?ml|json|tpl)$|Kustomization$/.test(each) && !isCrd(each))) {
    const isPlain =
      DATA_FILE.test(file) && !KUSTOMIZATION_NAMES.includes(posix.basename(file)) && !layout.isInsideChart(file)
    const hints = hintsIn(workspace, file, isPlain ? scan.unreadable : [])
    if (!hints) continue
    const { hasDefinition, hasInstanceObject } = hints
    if (hints.emits) emitting.push(file)
    if (hints.installs) installing.push(file)
    if (hints.extends) extending.push(file)
    for (const id of hints.repositories) scan.repositories.push(id)
    // A link is another name for a file that is scanned under its own.
    if (!isPlain || snapshot.resolve(file) !== file) continue
    scan.plainFiles.push(file)
    if (hints.hasGenerator && !layout.isReferenced(file)) scan.unreadable.push(misnamedKustomization(file))
    if (hints.hidesDocuments) scan.notices.push(hiddenDocuments(file))
    if (hints.hasValues) scan.valuesFiles.push(file)
    if (hasDefinition || hasInstanceObject)
      withObjects.push({ file, hasDefinition: hasDefinition && !isOutside(file, workspace) })
  }
  await readAhead(
    runtime,
    snapshot,
    withObjects.map(({ file }) => file),
  )
  for (const { file, hasDefinition } of withObjects) await addObjects(workspace, file, hasDefinition, scan)
  for (const path of config.applications) addListed(path, workspace, scan)
  return {
    ...scan,
    repositories: unique(scan.repositories),
    emitting: layout.foldersReaching(emitting),
    installing: layout.foldersReaching(installing),
    extending: layout.foldersReaching(extending),
  }
}

/** Takes in the lists of Applications at a path, which have no kind to be known by, nor always a file extension. */
function addListed(path: string, workspace: Workspace, into: Pick<Scan, 'definitions' | 'unreadable'>): void {
  const { snapshot } = workspace
  const isKnown = (file: string) => [...into.definitions, ...into.unreadable].some((found) => found.file === file)
  const isNamed = snapshot.isFile(path)
  const files = isNamed ? [path] : snapshot.filesUnder(path).filter((file) => DATA_FILE.test(file))
  for (const file of files.filter((each) => !isKnown(each))) {
    const unreadable = (reason: string) =>
      into.unreadable.push({
        file,
        holdsDefinition: true,
        message: `${file} is named under applications, but ${reason}`,
      })
    try {
      const manifests = definitionsListedIn(file, workspace)
      for (const manifest of manifests) into.definitions.push({ file, manifest })
      if (isNamed && manifests.length === 0) unreadable('it holds none; write it with argocd app list -o json')
    } catch (error) {
      if (!(error instanceof GapError)) throw error
      if (isNamed || hintsIn(workspace, file, [])?.hasDefinition) unreadable(error.message)
    }
  }
}

function misnamedKustomization(file: string): Unreadable {
  const message = `${file} has a secretGenerator, which is not checked: Kustomize reads only a file named kustomization.yaml`
  return { file, message, place: placeOfFault(file, { line: 1, column: 1 }) }
}

function hiddenDocuments(file: string): Notice {
  const message = `${file} ends its lines with a carriage return alone, so Argo CD reads only its first document; save it with LF line ends`
  return { message, place: placeOfFault(file, { line: 1, column: 1 }) }
}

function readHints(text: string) {
  const [hasDefinition, hasInstanceObject] = [
    DEFINITION.test(text) || (text.includes('argoproj.io/') && MISCASED_DEFINITION.test(text)),
    INSTANCE_OBJECT.test(text),
  ]
  return {
    hasDefinition,
    hasInstanceObject,
    emits: hasDefinition || APPLICATIONS_AS_VALUES.test(text),
    installs: hasInstanceObject || (text.includes('argo-cd') && INSTALLATION.test(text.replace(COMMENT, ''))),
    extends: EXTENSION.test(text),
    hasGenerator: /^secretGenerator:/m.test(text),
    hidesDocuments: /\r---\r(?!\n)/.test(text),
    hasValues: VALUES_WORD.test(text) && VALUES.test(text),
    repositories: unique(unique([...text.matchAll(REPOSITORY_URL)].map(([, url = '']) => url)).map(repositoryId)),
  }
}

const NO_HINTS = readHints('')

function hintsIn({ snapshot, runtime }: Workspace, file: string, unreadable: Scan['unreadable']) {
  try {
    if (!snapshot.isFile(file)) return undefined
    const id = snapshot.contentId(file)
    const find = () => {
      const hints = readHints(snapshot.text(file))
      return isDeepStrictEqual(hints, NO_HINTS) ? undefined : hints
    }
    return runtime.cache.sieve.note('hints', id, find) ?? NO_HINTS
  } catch (error) {
    if (!(error instanceof GapError)) throw error
    unreadable.push({ file, message: `${error.message}, so no Application is looked for in it` })
    return undefined
  }
}

async function addObjects(
  { runtime, snapshot }: Workspace,
  file: string,
  hasDefinition: boolean,
  into: Pick<Scan, 'definitions' | 'instanceObjects' | 'unreadable'>,
): Promise<void> {
  const { objects, faults, hasTemplateActions } = await readManifestFile(runtime, snapshot, file)
  for (const object of objects) {
    const manifest = toManifest(object.sealed, objectTracer(snapshot, file, object))
    if (isDefinition(manifest)) into.definitions.push({ file, manifest })
    else if (isAboutInstance(manifest)) into.instanceObjects.push({ file, manifest })
  }
  const fault = faults.find(({ kindless }) => !kindless)
  if (!fault || !hasDefinition) return
  const cause = hasTemplateActions && !fault.overLimit ? 'it is a template, not plain YAML' : fault.message
  into.unreadable.push({
    file,
    holdsDefinition: true,
    message: `${file} seems to define an Application, which is not checked: ${cause}`,
    place: placeOfFault(file, fault),
  })
}

export function placeOfFault(file: string, fault: Pick<FileFault, 'line' | 'column'>): Place {
  return { document: { data: {}, trace: faultTracer(file, fault) }, path: [] }
}
