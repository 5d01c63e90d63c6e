import { placeIn } from '../../src/model/document.js'
import { Fact } from '../../src/model/fact.js'
import { directorySnapshot } from '../../src/repository/disk.js'
import { fileDocument } from '../../src/repository/trace-file.js'
import { renderSources } from '../../src/sources/sources.js'
import { createRuntime } from '../../src/system/runtime.js'
import { printYaml } from '../../src/yaml/print.js'
import { temporaryFolder, write } from './repository.js'

export function folderWith(files) {
  const root = temporaryFolder()
  write(root, files)
  return root
}

/**
 * Renders one source of the Application `shop`, by default the folder `shop`, from files or from a folder. The source
 * block is the whole of `source.yaml`, with `path` on line 1. `argocdCm` holds keys of that ConfigMap.
 */
export async function renderSource(files, source = {}, options = {}) {
  const block = fileDocument('source.yaml', printYaml({ path: 'shop', ...source }))
  return (await renderPlaces(files, [placeIn(block)], options))[0]
}

/** Renders the source blocks at these places, as those of one Application. */
export function renderPlaces(files, places, options = {}) {
  const { argocdCm = {}, argoCd = '3.5.0', runtime = createRuntime({ offline: true }), foreign, ...context } = options
  const root = typeof files === 'string' ? files : folderWith(files)
  const snapshot = context.snapshot ?? directorySnapshot(root)
  const config = new Map(Object.entries(argocdCm).map(([key, value]) => [key, { value }]))
  const releases = [argoCd].flat()
  return renderSources(
    {
      runtime,
      snapshot,
      root,
      settings: {
        version: releases[0],
        release: new Fact(releases, { kind: 'guess' }),
        config,
        trackingMethod: 'annotation',
      },
      kubernetesVersion: '1.34.0',
      apiVersions: [],
      application: { name: 'shop', qualifiedName: 'shop', project: 'default', destinationNamespace: 'shop' },
      standalone: false,
      openRepository: async () => ({ snapshot, foreign }),
      ...context,
    },
    places,
  )
}

export const lineOf = ({ location }) => `${location.file}:${location.line}`

/** All that came of a source, a line for each thing. */
export async function outcome({ manifests, fragments, gaps, failures }) {
  const failed = async ({ trace, message, assumption }) =>
    `${lineOf(await trace())} ${message}${assumption ? ` (if ${assumption})` : ''}`
  return [
    ...manifests.map(
      ({ kind, name, stableName, provisional }) => `${kind}/${stableName ?? name}${provisional ? '?' : ''}`,
    ),
    ...fragments.map(({ kind, name }) => `fragment ${kind}/${name}`),
    ...gaps.map(({ code }) => `gap ${code}`),
    ...(await Promise.all(failures.map(failed))),
  ]
}

export const configMap = (name, data = {}) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data })

/** `replicas` is on line 6, the container on line 10 and its image on line 11. */
export const deployment = (name = 'web') => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: 2
  template:
    spec:
      containers:
        - name: app
          image: registry.example.com:5000/app:1
          env:
            - name: MODE
              value: plain
`
