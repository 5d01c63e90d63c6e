import { posix } from 'node:path'
import { type Manifest, toManifest } from '../../model/manifest.js'
import { deploysOwnFiles } from '../../model/target.js'
import { isWithin } from '../../repository/snapshot.js'
import type { Workspace } from '../../repository/workspace.js'
import { objectTracer, readManifestFile } from '../../sources/manifest-file.js'
import { groupBy } from '../../system/collections.js'
import { isDefinition } from '../application.js'
import type { Arrangement } from '../instances/arrange.js'
import { isAboutInstance } from '../instances/evidence.js'
import type { Root } from '../walk/tree.js'
import { type Package, foldersAbove } from './layout.js'
import { standaloneRoot } from './roots.js'
import type { Scan } from './scan.js'
import { standaloneFiles, standalonePackage } from './standalone.js'

const OF_OTHER_TOOLS = /(?:^|\/)\.(?:github|gitlab|gitea|forgejo|circleci|devcontainer|vscode)\//

/** Groups of configuration files that look like Kubernetes objects, but never reach a cluster. */
const NOT_SERVED =
  /(?:^|\.)(?:backstage\.io|config\.k8s\.io|kind\.x-k8s\.io|kubeadm\.k8s\.io|audit\.k8s\.io|eksctl\.io|k3d\.io|viaduct\.ai|skaffold|kuttl\.dev|(?:chainsaw|cli)\.kyverno\.io)$/

/**
 * One root for each folder of plain manifests that no render has taken in. Where no Application deploys any file,
 * nothing shows what is in use, so the files beside a chart or kustomization count too.
 */
export async function findManifestFolders(
  scan: Scan,
  { deployed, targets }: Arrangement,
  workspace: Workspace,
): Promise<Root[]> {
  const { layout } = scan
  const takesAll = !deploysOwnFiles([...targets.keys()])
  const isLoose = (file: string) =>
    layout.packages.has(posix.dirname(file)) ? takesAll && !deployed.rendersFile(file) : !deployed.readsFile(file)
  const { crds, applications } = workspace.config
  const isOnlyEvidence = (file: string) => crds.some((path) => isWithin(path, file)) || applications.includes(file)
  const loose = scan.plainFiles.filter(
    (file) => isLoose(file) && !layout.isReferenced(file) && !OF_OTHER_TOOLS.test(file) && !isOnlyEvidence(file),
  )
  const manifestFiles: string[] = []
  for (const file of loose) if (await holdsManifests(workspace, file, targets.size === 0)) manifestFiles.push(file)
  return [...groupBy(manifestFiles, (file) => posix.dirname(file))].map(([folder, files]) =>
    standaloneRoot({
      ...standaloneFiles(folder, files),
      id: layout.packages.has(folder) ? `${folder}:unlisted` : folder,
    }),
  )
}

/** One root for each path that the user named, and in which no target has an input. */
export function findNamedPaths(scan: Scan, touched: ReadonlySet<string>, workspace: Workspace): Root[] {
  const { snapshot, paths } = workspace
  return paths
    .map((path) => snapshot.resolve(path) ?? path)
    .filter((path) => !touched.has(path))
    .map((path) => {
      const top = scan.layout.packages.get(path)
      if (top) return standalonePackage(top, workspace)
      const chart = chartOfValues(path, scan, workspace)
      if (chart)
        return {
          ...standalonePackage(chart, workspace, [path]),
          id: `${chart.directory}:${posix.relative(chart.directory, path)}`,
        }
      if (snapshot.isFile(path)) return { ...standaloneFiles(posix.dirname(path), [path]), id: path, path }
      const [first, ...others] = snapshot
        .list(path)
        .map((name) => posix.join(path, name))
        .filter((file) => snapshot.isFile(file))
      return standaloneFiles(path, [first ?? snapshot.filesUnder(path)[0] ?? path, ...others])
    })
    .map((standalone) => standaloneRoot(standalone))
}

/** The chart in whose folder a file lies, if that file is YAML and no manifest. */
function chartOfValues(file: string, { layout }: Scan, { snapshot }: Workspace): Package | undefined {
  const around = foldersAbove(file).flatMap((folder) => layout.packages.get(folder) ?? [])[0]
  if (around?.type !== 'helm' || around.isPart || !/\.ya?ml$/.test(file) || !snapshot.isFile(file)) return undefined
  return /^apiVersion:/m.test(snapshot.text(file)) ? undefined : around
}

/** Argo CD's own objects are linted by themselves only if they are all that there is. */
async function holdsManifests({ runtime, snapshot }: Workspace, file: string, isAlone: boolean): Promise<boolean> {
  const namesKind = () => /\bkind["']?\s*:/.test(snapshot.text(file)) || undefined
  if (!runtime.cache.sieve.note('kind', snapshot.contentId(file), namesKind)) return false
  const { objects, faults, looksLikeManifest, encrypted } = await readManifestFile(runtime, snapshot, file)
  if (encrypted || (looksLikeManifest && faults.some(({ kindless }) => !kindless))) return true
  return objects
    .map((object) => toManifest(object.sealed, objectTracer(snapshot, file, object)))
    .some(
      (manifest) => isKubernetesObject(manifest) && !isDefinition(manifest) && (isAlone || !isAboutInstance(manifest)),
    )
}

function isKubernetesObject({ group, version, kind, data }: Manifest): boolean {
  const hasBody = ['metadata', 'spec', 'data', 'stringData'].some((key) => key in data)
  return hasBody && /^[A-Z]/.test(kind) && /^(?:v\d|$)/.test(version) && !NOT_SERVED.test(group)
}
