import type { Application } from '../model/application.js'
import { type Place, placeIn } from '../model/document.js'
import { isObject, listAt, stringAt, stringsAt, valueAt } from '../model/json.js'
import type { Manifest } from '../model/manifest.js'
import { memoized, oncePer } from '../system/collections.js'

export const CONTROL_PLANE_NAMESPACE = 'argocd'

// KubeVela and the Kubernetes SIG have a kind `Application` too. A pasted snippet may have no apiVersion at all.
const isArgoKind = (kind: string) => (manifest: Manifest) =>
  manifest.kind === kind && (manifest.group === 'argoproj.io' || manifest.version === '')

export const isApplication = isArgoKind('Application')
export const isApplicationSet = isArgoKind('ApplicationSet')
export const isProject = isArgoKind('AppProject')

/** Meant for an Application or an ApplicationSet, as `kind: application` is. */
export function isMiscased({ group, kind }: Manifest): boolean {
  return group === 'argoproj.io' && /^application(?:set)?$/i.test(kind) && !/^Application(?:Set)?$/.test(kind)
}

/** An Application or an ApplicationSet. */
export function isDefinition(manifest: Manifest): boolean {
  return isApplication(manifest) || isApplicationSet(manifest) || isMiscased(manifest)
}

const readingsOf = oncePer<Manifest, Map<string, Application>>(() => new Map())

/** `namespace` is where the manifest lands if it names none. */
export function readApplication(manifest: Manifest, namespace: string): Application {
  return memoized(readingsOf(manifest), namespace, () => readAnew(manifest, namespace))
}

function readAnew(manifest: Manifest, namespace: string): Application {
  const spec = valueAt(manifest.data, 'spec')
  const automated = valueAt(spec, 'syncPolicy', 'automated')
  return {
    manifest,
    name: manifest.name || (stringAt(manifest.data, 'metadata', 'generateName') ?? ''),
    namespace: manifest.namespace || namespace,
    project: stringAt(spec, 'project') || 'default',
    sources: sourcesOf(manifest),
    destination: {
      server: stringAt(spec, 'destination', 'server') || undefined,
      name: stringAt(spec, 'destination', 'name') || undefined,
      namespace: stringAt(spec, 'destination', 'namespace') ?? '',
    },
    syncOptions: stringsAt(spec, 'syncPolicy', 'syncOptions'),
    ...(isObject(automated) &&
      automated.enabled !== false && {
        automated: { prune: automated.prune === true, selfHeal: automated.selfHeal === true },
      }),
  }
}

function sourcesOf(manifest: Manifest): Place[] {
  const block = (...path: string[]) =>
    isObject(valueAt(manifest.data, 'spec', ...path)) ? [placeIn(manifest, 'spec', ...path)] : undefined
  const listed = listAt(manifest.data, 'spec', 'sources').map((_, index) => placeIn(manifest, 'spec', 'sources', index))
  return block('sourceHydrator', 'drySource') ?? (listed.length > 0 ? listed : (block('source') ?? []))
}
