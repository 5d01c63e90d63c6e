import { placeIn } from '../../model/document.js'
import { listAt, stringAt, valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { Notice } from '../../model/source.js'
import { manifestsIn } from '../../repository/trace-file.js'
import type { Workspace } from '../../repository/workspace.js'
import { GapError } from '../../system/gap.js'
import { parseDocuments } from '../../yaml/parse.js'
import { type Entries, type Layer, entriesAt, processOf } from './layer.js'
import { pinOfTag } from './releases.js'

export const CONFIG_MAP = 'argocd-cm'
export const PARAMETERS_MAP = 'argocd-cmd-params-cm'

const COMPONENT =
  /argo-?cd.*-(application-controller|applicationset-controller|repo-server|server|notifications-controller)$/
const IMAGE = /(?:^|\/)argo-?cd:([^@]+)/

export function isConfigMap(manifest: Manifest, name: string): boolean {
  return manifest.kind === 'ConfigMap' && (manifest.stableName ?? manifest.name) === name
}

/** Which part of Argo CD a workload runs. */
export function componentOf({ kind, name, data }: Manifest): string | undefined {
  if (kind !== 'StatefulSet' && kind !== 'Deployment') return undefined
  const label = stringAt(data, 'metadata', 'labels', 'app.kubernetes.io/name') ?? ''
  return (COMPONENT.exec(name) ?? COMPONENT.exec(label))?.[1]
}

/** Reads a whole object or a patch of one. */
export function manifestLayer(manifest: Manifest): Layer {
  const data = placeIn(manifest, 'data')
  if (isConfigMap(manifest, CONFIG_MAP)) return { config: entriesAt(data), configHome: data }
  if (isConfigMap(manifest, PARAMETERS_MAP)) return { parameters: entriesAt(data) }
  const component = componentOf(manifest)
  if (!component) return {}
  // A sidecar may run another release of the same image.
  const containers = listAt(manifest.data, 'spec', 'template', 'spec', 'containers')
  const container = containers.find((each) => stringAt(each, 'name')?.endsWith(component)) ?? containers[0]
  const process = processOf([valueAt(container, 'command'), valueAt(container, 'args')], [valueAt(container, 'env')])
  return {
    pin: pinOfTag(IMAGE.exec(stringAt(container, 'image') ?? '')?.[1], placeIn(manifest, 'spec', 'template')),
    ...(component === 'application-controller' && { controller: process }),
    ...(component === 'applicationset-controller' && { setController: process }),
  }
}

const CONFIG_MAPS = { argocdCm: CONFIG_MAP, argocdCmdParamsCm: PARAMETERS_MAP }

/** The keys of a ConfigMap that was saved from the cluster and is named under `assume`. */
export function readExport(
  { config, snapshot }: Workspace,
  key: keyof typeof CONFIG_MAPS,
): { entries?: Entries; notice?: Notice } {
  const file = config.assume[key]
  if (file === undefined) return {}
  const unread = (reason: string) => ({
    notice: {
      message: `assume.${key} is not used: ${reason}`,
      place: config.document && placeIn(config.document, 'assume', key),
    },
  })
  if (!snapshot.isFile(file)) return unread(`${file} is not a file of the repository`)
  try {
    const documents = parseDocuments(snapshot.text(file))
    const manifests = documents.flatMap((document) => manifestsIn(snapshot.resolve(file) ?? file, document))
    const found = pick(manifests, CONFIG_MAPS[key])
    if (found) return { entries: entriesAt(placeIn(found, 'data')) }
    const error = documents.find((document) => document.error)?.error
    return unread(error ? `${file}:${error.line}: ${error.message}` : `${file} holds no ConfigMap ${CONFIG_MAPS[key]}`)
  } catch (error) {
    if (error instanceof GapError) return unread(error.message)
    throw error
  }
}

/** An export that was trimmed by hand may have lost its name. */
function pick(manifests: Manifest[], name: string): Manifest | undefined {
  return manifests.find((each) => isConfigMap(each, name)) ?? manifests.find((each) => !each.name && each.data.data)
}
