import { posix } from 'node:path'
import { type Place, startOfFile } from '../../model/document.js'
import type { JsonObject } from '../../model/json.js'
import type { ChartUse } from '../../model/source.js'
import type { Workspace } from '../../repository/workspace.js'
import { settingsIn } from '../../sources/helm/values.js'
import type { Package } from './layout.js'

/** Files that are rendered by themselves, since no Application deploys them. */
export interface Standalone {
  id: string
  /** The folder or file. */
  path: string
  /** The file that stands for it. */
  file: string
  /** A source block such as an Application would have for it. */
  source: Place
  releaseName: string
  namespace: string
  /** Plain files that only happen to share a folder. A definition among them is a root of its own. */
  isLoose?: boolean
  /** Set for a loose values file, which has nothing to render. */
  charts?: ChartUse[]
}

const LONGEST_RELEASE_NAME = 53

export function standaloneOf(path: string, file: string, spec: JsonObject, name = posix.basename(path)): Standalone {
  const trace = () => Promise.resolve({ location: startOfFile(file) })
  const releaseName = name
    .toLowerCase()
    .replace(/[^a-z\d]+/g, '-')
    .slice(0, LONGEST_RELEASE_NAME)
    .replace(/^-|-$/g, '')
  return {
    id: path,
    path,
    file,
    source: { document: { data: { path, ...spec }, trace }, path: [] },
    releaseName: releaseName || 'release-name',
    namespace: 'default',
  }
}

/** A chart gets `--values` and `--set` after the value files given here. */
export function standalonePackage(
  { type, directory, file, name }: Package,
  { chartOverrides }: Workspace,
  valueFiles: string[] = [],
): Standalone {
  if (type === 'kustomize') return standaloneOf(directory, file, {})
  const helm = {
    valueFiles: [...valueFiles, ...chartOverrides.valueFiles].map((path) => `/${unexpanded(path)}`),
    parameters: chartOverrides.set.flatMap(settingsIn).map(({ name, text }) => ({ name, value: unexpanded(text) })),
  }
  return standaloneOf(directory, file, { helm }, name)
}

/** Some of the files that lie directly in one folder. */
export function standaloneFiles(folder: string, files: readonly [string, ...string[]]): Standalone {
  const names = files.map((file) => posix.basename(file).replace(/[\\*?[\]{},]/g, '\\$&'))
  return { ...standaloneOf(folder, files[0], { directory: { include: `{${names.join(',')}}` } }), isLoose: true }
}

/** Argo CD would take `$name` for a variable. */
function unexpanded(text: string): string {
  return text.replaceAll('$', () => '$$')
}
