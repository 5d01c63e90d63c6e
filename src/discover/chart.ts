import fs from 'node:fs'
import path from 'node:path'
import { unpackChart } from '../fetch/archive.js'
import { downloadChart } from '../fetch/chart.js'
import { withoutCredentials } from '../fetch/hosts.js'
import type { Discovery, Target } from '../model/target.js'
import { existingPath } from '../repository/open.js'
import { Snapshot } from '../repository/snapshot.js'
import type { ChartRequest, Workspace } from '../repository/workspace.js'
import { readData, textAt } from '../sources/helm/chart.js'
import { renderSources } from '../sources/sources.js'
import { UsageError } from '../system/errors.js'
import { GapError } from '../system/gap.js'
import { LIMITS, mebibytes } from '../system/limits.js'
import type { Runtime } from '../system/runtime.js'
import { ControlPlane } from './instances/control-plane.js'
import { evidenceInObjects } from './instances/evidence.js'
import { DEFAULT_SCOPE } from './instances/scopes.js'
import { standalonePackage } from './search/standalone.js'

/** Outranks `--values`. Without those it is always there, so that advice names it and not the chart's own file. */
export const TRIAL_VALUES = 'your values'

/** The files of a chart that is to be vetted, in a folder that is named like its archive. */
export async function chartSnapshot(runtime: Runtime, request: ChartRequest, cwd: string): Promise<Snapshot> {
  const chart = await fetchChart(runtime, request, cwd).catch((error: unknown) => {
    throw error instanceof GapError ? new UsageError(error.message) : error
  })
  const metadata = readData({ snapshot: chart }, '.', 'Chart.yaml')
  const folder = `${textAt(metadata, 'name')}-${textAt(metadata, 'version')}.tgz`.replace(/[^\w.+-]/g, '_')
  // Helm reads every file of an archive.
  const entries = [...chart.entries].filter(([file]) => file !== '.helmignore')
  return new Snapshot(new Map(entries.map(([file, entry]) => [`${folder}/${file}`, entry]))).with([[TRIAL_VALUES, '']])
}

async function fetchChart(runtime: Runtime, { reference, repo, version }: ChartRequest, cwd: string) {
  if (repo !== undefined) return (await downloadChart(runtime, { repository: repo, name: reference, version })).snapshot
  if (reference.startsWith('oci://')) {
    const [, repository = reference, tag, digest] =
      /^(oci:\/\/[^/]+\/[^:@]+)(?::([^@]+))?(?:@(.+))?$/.exec(reference) ?? []
    const named = digest ?? tag?.replace('_', '+')
    if (named && version && named !== version)
      throw new UsageError(`${withoutCredentials(reference)} names a version, and --chart-version names another`)
    return (await downloadChart(runtime, { repository, name: '', version: named ?? version })).snapshot
  }
  if (/^https?:\/\//.test(reference)) {
    const { downloadFile } = await import('../fetch/file.js')
    return unpackChart(await downloadFile(runtime, reference), withoutCredentials(reference))
  }
  const file = existingPath(cwd, reference)
  const stats = fs.statSync(file)
  if (!stats.isFile()) throw new UsageError(`${reference} is no file`)
  if (stats.size > LIMITS.downloadBytes)
    throw new UsageError(`${reference} is larger than the limit of ${mebibytes(LIMITS.downloadBytes)}`)
  return unpackChart(fs.readFileSync(file), path.basename(reference))
}

/** Renders the chart of a `chartSnapshot` once. Its examples and the Applications that it yields are not followed. */
export async function discoverChart(workspace: Workspace): Promise<Discovery> {
  const { snapshot, runtime, config, chartOverrides } = workspace
  const directory = snapshot.directories.find((name) => name.endsWith('.tgz')) ?? '.'
  const name = textAt(readData({ snapshot }, directory, 'Chart.yaml'), 'name')
  const hasTrial = chartOverrides.valueFiles.length === 0 || snapshot.text(TRIAL_VALUES) !== ''
  const valueFiles = [...chartOverrides.valueFiles, ...(hasTrial ? [TRIAL_VALUES] : [])]
  const {
    source: place,
    releaseName,
    namespace,
  } = standalonePackage(
    { type: 'helm', directory, file: `${directory}/Chart.yaml`, name, isPart: false, references: [] },
    { ...workspace, chartOverrides: { ...chartOverrides, valueFiles } },
  )
  const own = new ControlPlane(DEFAULT_SCOPE, evidenceInObjects([]), workspace).targetByItself(directory)
  const { instance, kubernetes } = own
  const context = {
    ...{ runtime, snapshot, root: workspace.repository.root, settings: instance.settings },
    kubernetesVersion: kubernetes.allowed[0],
    apiVersions: (config.assume.apiVersions ?? []).toSorted(),
    application: { name: releaseName, qualifiedName: releaseName, project: 'default', destinationNamespace: namespace },
    standalone: true,
    openRepository: () => Promise.resolve({ snapshot }),
  }
  const target: Target = {
    ...own,
    origin: { kind: 'standalone', from: directory, inputs: [] },
    place,
    sources: await renderSources(context, [place]),
    gaps: [],
  }
  return { targets: [target], notices: instance.settings.notices ?? [] }
}
