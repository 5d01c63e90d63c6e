import { knownClusters } from '../../src/discover/instances/clusters.js'
import { expandApplicationSet } from '../../src/discover/sets/expand.js'
import { readSettings } from '../../src/discover/settings/read.js'
import { defaultConfig } from '../../src/repository/config/config.js'
import { Snapshot } from '../../src/repository/snapshot.js'
import { manifestsIn } from '../../src/repository/trace-file.js'
import { GapError } from '../../src/system/gap.js'
import { createRuntime } from '../../src/system/runtime.js'
import { parseDocuments } from '../../src/yaml/parse.js'
import { printYaml } from '../../src/yaml/print.js'
import { ORIGIN } from './repository.js'

const textOf = (content) => (typeof content === 'string' ? content : [content].flat().map(printYaml).join('---\n'))

export function manifestsOf(content, file = 'argocd.yaml') {
  return parseDocuments(textOf(content)).flatMap((document) => manifestsIn(file, document))
}

function workspaceOf(files = {}, config = {}) {
  return {
    runtime: createRuntime({ offline: true }),
    repository: { remotes: [ORIGIN] },
    snapshot: Snapshot.of(Object.entries(files).map(([file, content]) => [file, textOf(content)])),
    config: { ...defaultConfig(), ...config },
  }
}

export function settingsOf(evidence = {}, files = {}, config = {}) {
  return readSettings(
    { manifests: [], fragments: [], charts: [], remotes: [], ...evidence },
    workspaceOf(files, config),
  )
}

/** A set named `all` whose Applications have this name. `spec` and `templateSpec` are added. */
export function applicationSet(generators, name, spec = {}, templateSpec = {}) {
  return {
    apiVersion: 'argoproj.io/v1alpha1',
    kind: 'ApplicationSet',
    metadata: { name: 'all', namespace: 'argocd' },
    spec: { generators: [generators].flat(), template: { metadata: { name }, spec: templateSpec }, ...spec },
  }
}

/** Expands a set that lies in `set.yaml`. `objects` are the instance's ConfigMaps and cluster Secrets. */
export async function expand(set, { files = {}, config = {}, objects = [], clusterList } = {}) {
  const workspace = { ...workspaceOf({ ...files, 'set.yaml': set }, config), clusterList }
  const manifests = manifestsOf(objects)
  const { applications, gaps, failures, notices } = await expandApplicationSet(manifestsOf(set, 'set.yaml')[0], {
    workspace,
    settings: settingsOf({ manifests }, {}, config),
    clusters: knownClusters(
      manifests.filter(({ kind }) => kind === 'Secret'),
      workspace,
    ),
    isUnderTest: () => false,
    openRepository: (url) =>
      url === ORIGIN
        ? Promise.resolve({ snapshot: workspace.snapshot })
        : Promise.reject(new GapError('offline', `${url} is not cached`)),
  })
  const traces = await Promise.all(failures.map((failure) => failure.trace()))
  return {
    applications,
    names: applications.map(({ manifest, guess }) => manifest.name + (guess ? '?' : '')),
    specs: applications.map(({ manifest }) => manifest.data.spec),
    said: [
      ...failures.map(
        ({ message }, index) => `${traces[index].location.file}:${traces[index].location.line} ${message}`,
      ),
      ...gaps.map(({ code, reason }) => `${code}: ${reason}`),
      ...notices.map(({ message }) => message),
    ],
  }
}
