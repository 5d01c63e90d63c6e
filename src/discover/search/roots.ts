import { posix } from 'node:path'
import { type Document, placeIn, subDocument, valueOf } from '../../model/document.js'
import { type Json, type JsonObject, type Path, isObject, objectAt, stringAt, valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { ChartUse } from '../../model/source.js'
import { CONFIG_FILE, type ConfiguredRoot } from '../../repository/config/config.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { fileDocument } from '../../repository/trace-file.js'
import type { Workspace } from '../../repository/workspace.js'
import { CONTROL_PLANE_NAMESPACE, isApplicationSet, readApplication } from '../application.js'
import { type Deployable, type Root, isStandalone } from '../walk/tree.js'
import { environmentIn, environmentsOf } from './environments.js'
import { type Package, foldersAbove } from './layout.js'
import { isOutside } from './outside.js'
import type { FoundObject, Scan } from './scan.js'
import { type Standalone, standaloneOf, standalonePackage } from './standalone.js'

export function standaloneRoot(standalone: Standalone, from = standalone.id, inputs: string[] = []): Root {
  const origin = { kind: 'standalone' as const, from, inputs }
  return {
    key: standalone.id,
    file: standalone.file,
    environment: environmentIn(standalone.file),
    subject: standalone,
    origin,
  }
}

/** Every definition in a plain file, the configured roots, and each chart, overlay and values file on top. */
export function findRoots(scan: Scan, workspace: Workspace): Root[] {
  const { snapshot, config } = workspace
  const configured = config.roots.map((entry, index) => configuredRoot(entry, index, scan, workspace))
  const taken = new Set(config.roots.map(({ path }) => snapshot.resolve(path)))
  const plainFiles = new Set(scan.plainFiles)
  const isLoose = (file: string) =>
    !scan.layout.isReferenced(file) && !snapshot.isFile(posix.join(posix.dirname(file), 'Chart.yaml'))
  return [
    ...configured,
    ...definitionRoots(scan, workspace),
    ...scan.layout
      .tops()
      .filter(({ directory }) => !taken.has(directory))
      .flatMap((top) =>
        top.type === 'helm' && (scan.emitting.has(top.directory) || top.charts?.includes('argo-cd'))
          ? chartRoots(top, workspace, plainFiles)
          : [standaloneRoot(standalonePackage(top, workspace))],
      ),
    ...scan.valuesFiles
      .filter(isLoose)
      .flatMap((file) => standaloneValues(snapshot, file) ?? [])
      .map((standalone) => standaloneRoot(standalone)),
  ]
}

function isPatch({ file, manifest }: FoundObject, { layout }: Scan): boolean {
  const spec = valueAt(manifest.data, 'spec')
  const isWhole = [
    ['project', 'destination'],
    ['generators', 'template'],
  ].some((keys) => keys.every((key) => valueAt(spec, key) !== undefined))
  return !isWhole && layout.isReferenced(file)
}

function definitionRoots(scan: Scan, workspace: Workspace): Root[] {
  const { definitions, layout } = scan
  const whole = definitions.filter((found) => !isPatch(found, scan))
  const packageAround = (file: string) => foldersAbove(file).find((folder) => layout.packages.has(folder))
  const listing = new Set(whole.filter(({ file }) => layout.isReferenced(file)).map(({ file }) => packageAround(file)))
  listing.delete(undefined)
  return whole.map(({ file, manifest }, index): Root => {
    const subject = { manifest, namespace: CONTROL_PLANE_NAMESPACE }
    // A root is applied by hand, so it is in use though it is not listed.
    const isLeftOut =
      listing.has(packageAround(file)) && !layout.isReferenced(file) && !shapesTheRest(subject, scan, workspace)
    return {
      key: `${file}#${index}`,
      file,
      environment: environmentIn(file),
      subject,
      origin: { kind: 'file', from: file, inputs: [file] },
      isLeftOut,
      isOutside: isOutside(file, workspace),
    }
  })
}

/** Whether something may yield Applications or settings. Those go first, so that the many others are rendered once. */
export function shapesTheRest(
  subject: Deployable['subject'],
  { emitting, installing }: Scan,
  { snapshot }: Workspace,
): boolean {
  const reaches = (path?: string) => path !== undefined && (emitting.has(path) || installing.has(path))
  if (isStandalone(subject)) return reaches(subject.path)
  if (isApplicationSet(subject.manifest)) return true
  const sources = readApplication(subject.manifest, subject.namespace).sources.map(valueOf)
  return sources.some((source) => {
    const path = stringAt(source, 'path')
    return reaches(path && snapshot.resolve(path)) || /argo-?cd|app-of-app/.test(stringAt(source, 'chart') ?? '')
  })
}

export function installsArgoCd(definition: Manifest): boolean {
  return readApplication(definition, '').sources.some((source) => stringAt(valueOf(source), 'chart') === 'argo-cd')
}

function chartRoots(chart: Package, workspace: Workspace, plainFiles: ReadonlySet<string>): Root[] {
  const { snapshot, chartOverrides } = workspace
  const { directory } = chart
  if (chartOverrides.valueFiles.length > 0)
    return [{ ...standaloneRoot(standalonePackage(chart, workspace)), standing: 'tried' }]
  return environmentsOf(snapshot, directory, plainFiles).map(({ name, valueFiles, isIncomplete }): Root => {
    const standalone = standalonePackage(chart, workspace, valueFiles)
    if (name === undefined) {
      const guess = `${directory} is rendered with its default values, which seem incomplete; give its values under roots`
      return {
        ...standaloneRoot(standalone),
        standing: 'tried',
        guess: isIncomplete && chartOverrides.set.length === 0 ? guess : undefined,
      }
    }
    const from = `${directory} with ${posix.relative(directory, valueFiles.at(-1) ?? '')}`
    const root = standaloneRoot({ ...standalone, id: `${standalone.id}:${name}` }, from, valueFiles)
    return { ...root, environment: name, isApart: true, standing: 'tried' }
  })
}

/** A chart that no Application deploys, with each of the value files that chart-testing would install it with. */
export function testValuesRoots({ subject }: Root, { layout }: Scan, workspace: Workspace): Root[] {
  const { snapshot, chartOverrides } = workspace
  const chart = isStandalone(subject) ? layout.packages.get(subject.path) : undefined
  if (chart?.type !== 'helm' || chartOverrides.valueFiles.length > 0) return []
  const folder = posix.join(chart.directory, 'ci')
  return snapshot
    .list(folder)
    .filter((name) => name.endsWith('-values.yaml'))
    .map((name) => {
      const file = posix.join(folder, name)
      const id = `${chart.directory}:ci/${name}`
      return standaloneRoot({ ...standalonePackage(chart, workspace, [file]), id }, id, [file])
    })
}

function configuredRoot(entry: ConfiguredRoot, index: number, { layout }: Scan, workspace: Workspace): Root {
  const { releaseName, namespace = CONTROL_PLANE_NAMESPACE, valueFiles = [], values } = entry
  const path = workspace.snapshot.resolve(entry.path) ?? entry.path
  const top = layout.packages.get(path)
  const helm: JsonObject = { valueFiles, ...(values && { valuesObject: values }), ...(releaseName && { releaseName }) }
  const file = top?.file ?? workspace.snapshot.filesUnder(path)[0] ?? CONFIG_FILE
  const standalone = standaloneOf(path, file, top?.type === 'helm' ? { helm } : {}, top?.name)
  const environment = entry.name ?? twinName(entry, workspace.config.roots)
  const id = environment ? `${path}:${environment}` : path
  const root = standaloneRoot(
    { ...standalone, id, namespace, source: placeIn(writtenIn(index, standalone.source.document, workspace)) },
    valueFiles.length > 0 ? `${path} with ${valueFiles.join(', ')}` : id,
    valueFiles.flatMap((each) => workspace.snapshot.resolve(`${path}/${each}`) ?? []),
  )
  const isApart = environment !== undefined
  return { ...root, environment: environment ?? root.environment, isApart, standing: 'configured' }
}

/** Tells apart the unnamed roots that have one path. */
function twinName(entry: ConfiguredRoot, roots: readonly ConfiguredRoot[]): string | undefined {
  const twins = roots.filter(({ path }) => path === entry.path)
  return twins.length > 1 ? `root-${twins.indexOf(entry) + 1}` : undefined
}

/** Traces a root's source block to its entry in the configuration, unless that file lies outside the repository. */
function writtenIn(index: number, block: Document, { config, snapshot }: Workspace): Document {
  return {
    data: block.data,
    async trace(path) {
      const [tool, key = 'path', ...rest] = path
      const field = tool === 'helm' ? [key === 'valuesObject' ? 'values' : key, ...rest] : ['path']
      const trace = await config.document?.trace(['roots', index, ...field])
      return trace && snapshot.isFile(trace.location.file) ? trace : block.trace(path)
    },
  }
}

const holds = (values: Json | undefined, ...path: Path) => valueAt(values, ...path) !== undefined
const anyEntry = (values: Json | undefined, key: string, test: (entry: Json) => boolean) =>
  Object.values(objectAt(values, key)).some(test)

/** How to tell, from its values alone, a chart that is installed by hand, by Terraform or the like. */
const SIGNS: Record<string, (values: Json | undefined) => boolean> = {
  // The last two are mistakes for the first, which the rule points out.
  reloader: (values) =>
    [['reloader', 'reloadStrategy'], ['reloadStrategy'], ['reloader.reloadStrategy']].some((path) =>
      holds(values, ...path),
    ),
  'argo-cd': (values) =>
    holds(values, 'configs', 'cm') ||
    holds(values, 'configs', 'params') ||
    Object.keys(objectAt(values, 'server', 'config')).some((key) => /^(?:resource|kustomize|application)\./.test(key)),
  'argocd-apps': (values) =>
    anyEntry(values, 'applications', (entry) => holds(entry, 'destination') && holds(entry, 'project')) ||
    anyEntry(values, 'applicationsets', (entry) => holds(entry, 'generators')),
}

/** A file of values for a chart that the repository does not pull in. */
function standaloneValues(snapshot: Snapshot, file: string): Standalone | undefined {
  const document = fileDocument(file, snapshot.text(file))
  if (holds(document.data, 'kind')) return undefined
  const charts = Object.entries(SIGNS).flatMap(([name, fits]) => {
    if (fits(document.data)) return [chartUse(name, document)]
    const scoped = valueAt(document.data, name)
    return isObject(scoped) && fits(scoped) ? [chartUse(name, subDocument(placeIn(document, name)))] : []
  })
  return charts.length > 0 ? { ...standaloneOf(file, file, {}), charts } : undefined
}

function chartUse(name: string, values: Document): ChartUse {
  return { name, place: placeIn(values), values: [values], valuesHome: placeIn(values) }
}
