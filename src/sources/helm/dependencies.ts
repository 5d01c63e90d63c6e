import fs from 'node:fs'
import path, { posix } from 'node:path'
import satisfies from 'semver/functions/satisfies.js'
import validVersion from 'semver/functions/valid.js'
import validRange from 'semver/ranges/valid.js'
import { listAt } from '../../model/json.js'
import { diskEntry, walk } from '../../repository/disk.js'
import { Snapshot } from '../../repository/snapshot.js'
import { type Gap, GapError } from '../../system/gap.js'
import type { RenderContext } from '../context.js'
import { type Chart, type Dependency, loadChart, loadPacked, loadUnpacked, readData, textAt } from './chart.js'

/** What became of a dependency. `fault` is why `helm dependency build` would fail. */
export interface Resolved {
  chart?: Chart
  /** Exact where the lock file settles it. */
  version: string
  gap?: Gap
  fault?: string
}

/** Helm's ranges also take commas. */
export function rangeOf(range: string): string | null {
  return validRange(range.replaceAll(',', ' '), { loose: true })
}

/** A range or version that cannot be read is given the benefit of the doubt. */
function fitsVersion(version: string, range: string): boolean {
  const constraint = rangeOf(range)
  if (constraint === null || validVersion(version, { loose: true }) === null) return true
  return satisfies(version, constraint, { loose: true, includePrerelease: true })
}

function lockFileOf({ requirements }: Chart): string {
  return requirements.replace('.yaml', '.lock')
}

/** The subchart that Helm takes for a dependency: one of its name, if possible of a fitting version. */
export function subchartFor({ subcharts }: Chart, { name, version }: Dependency): Chart | undefined {
  const named = subcharts.filter((subchart) => subchart.name === name)
  return named.find((subchart) => fitsVersion(subchart.version, version)) ?? named[0]
}

/** Argo CD runs `helm dependency build` only if a name is missing from charts/. */
export function needsBuild(chart: Chart): boolean {
  return chart.dependencies.some((dependency) => !subchartFor(chart, dependency))
}

/** Gets a dependency as `helm dependency build` would. One that is switched off is not worth a download. */
export async function buildDependency(
  context: RenderContext,
  parent: Chart,
  dependency: Dependency,
  isEnabled: boolean,
): Promise<Resolved> {
  const locked = lockedVersion(parent, dependency)
  const version = locked ?? dependency.version
  if (locked === '') {
    return {
      version: dependency.version,
      fault: `${lockFileOf(parent)} is out of sync with ${parent.requirements} for ${dependency.name}; run helm dependency update`,
    }
  }
  const present = subchartFor(parent, { ...dependency, version })
  // The build replaces an archive of another version, and leaves folders alone.
  if (present && (!present.archive || fitsVersion(present.version, version))) return { chart: present, version }
  if (dependency.repository !== '' && parent.isIgnored?.(`charts/${dependency.name}-${version}.tgz`)) {
    return {
      version,
      fault: `.helmignore hides the archive of the dependency ${dependency.name}, so Helm finds it missing after the build`,
    }
  }
  try {
    if (dependency.repository === '' || dependency.repository.startsWith('file://')) {
      return { version, ...(await localDependency(context, parent, dependency)) }
    }
    return {
      version,
      chart: isEnabled ? await remoteDependency(context, parent, { ...dependency, version }) : undefined,
    }
  } catch (error) {
    if (!(error instanceof GapError)) throw error
    return { version, gap: error.gap }
  }
}

/** Empty if there is a lock file, and it has no version that fits. */
function lockedVersion(parent: Chart, { name, version }: Dependency): string | undefined {
  const entries = listAt(readData(parent.checkout, parent.directory, lockFileOf(parent)), 'dependencies')
  if (entries.length === 0) return undefined
  const versions = entries.filter((entry) => textAt(entry, 'name') === name).map((entry) => textAt(entry, 'version'))
  const fitting = versions.find((locked) => locked === version || fitsVersion(locked, version))
  return fitting === undefined ? '' : fitting || undefined
}

async function localDependency(context: RenderContext, parent: Chart, { name, version, repository }: Dependency) {
  const { snapshot } = parent.checkout
  const relative = repository === '' ? `charts/${name}` : repository.slice('file://'.length)
  const directory = posix.isAbsolute(relative) ? undefined : snapshot.resolve(`${parent.directory}/${relative}`)
  if (directory === undefined)
    throw new GapError('outside-repository', `the dependency ${name} lies outside the repository`)
  if (snapshot.submodules.some((folder) => `${directory}/`.startsWith(`${folder}/`))) {
    throw new GapError('other-repository', `the dependency ${name} is in a submodule that is not checked out`)
  }
  if (!snapshot.isFile(posix.join(directory, 'Chart.yaml')))
    return { fault: `the dependency ${name} has no chart at ${directory}` }
  const chart = await loadChart(context.runtime, parent.checkout, directory)
  if (chart.name !== name) return { fault: `the dependency ${name} leads to a chart named ${chart.name}` }
  return fitsVersion(chart.version, version)
    ? { chart }
    : { fault: `the dependency ${name} asks for version ${version}, but ${directory} holds ${chart.version}` }
}

async function remoteDependency(context: RenderContext, parent: Chart, dependency: Dependency): Promise<Chart> {
  const built = await builtOnDisk(context, parent, dependency)
  if (built) return built
  const { downloadChart } = await import('../../fetch/chart.js')
  const { repository, name, version } = dependency
  return loadUnpacked(context.runtime, (await downloadChart(context.runtime, { repository, name, version })).snapshot)
}

/** What `helm dependency build` left in the working tree, which git ignores and so no snapshot holds. */
async function builtOnDisk({ root, runtime }: RenderContext, parent: Chart, { name, version }: Dependency) {
  const folder = path.join(root, parent.directory, 'charts')
  const stats = fs.lstatSync(folder, { throwIfNoEntry: false })
  if (parent.checkout.foreign !== undefined || !stats?.isDirectory()) return undefined
  if (!fs.realpathSync(folder).startsWith(fs.realpathSync(root) + path.sep)) return undefined
  for (const file of fs
    .readdirSync(folder)
    .filter((entry) => entry.startsWith(name))
    .sort()) {
    const fileStats = fs.lstatSync(path.join(folder, file))
    const entry = file.endsWith('.tgz') && fileStats.isFile() ? diskEntry(folder, file, fileStats) : undefined
    const chart = entry
      ? await loadPacked(runtime, new Snapshot(new Map([[file, entry]])), file)
      : fileStats.isDirectory()
        ? await loadUnpacked(runtime, new Snapshot(new Map(walk(path.join(folder, file)))))
        : undefined
    if (chart?.name === name && fitsVersion(chart.version, version)) return { ...chart, archive: undefined }
  }
  return undefined
}
