import type { Cluster } from '../../src/live/cluster.js'
import type { Change } from '../../src/model/change.js'
import { placeIn } from '../../src/model/document.js'
import { stringsAt } from '../../src/model/json.js'
import { annotationOptions, nameOf } from '../../src/model/manifest.js'
import type { Resource } from '../../src/model/resource.js'
import type { Target } from '../../src/model/target.js'
import { isAtLeast } from '../../src/model/version.js'
import { groupBy, oncePer } from '../../src/system/collections.js'

const FINALIZERS = ['metadata', 'finalizers']

// https://github.com/argoproj/argo-cd/blob/master/controller/hook.go
const DELETE_HOOKS = [
  { argoCd: 'PreDelete', helm: 'pre-delete', since: [3, 3] },
  { argoCd: 'PostDelete', helm: 'post-delete', since: [2, 10] },
] as const

const childrenIn = oncePer((targets: readonly Target[]) =>
  groupBy(targets, ({ origin, name }) => `${origin.parent ?? ''}\0${name}`),
)

/** Argo CD adds finalizers to an Application whose render holds a delete hook. No row can say so: it takes the render. */
export function finalizerChanges(cluster: Cluster): Change[] {
  return cluster.ofKind('argoproj.io', 'Application').flatMap((resource) => {
    const declared = stringsAt(resource.data, ...FINALIZERS)
    const child =
      declared.length > 0
        ? childrenIn(cluster.allTargets).get(`${resource.target.id}\0${resource.name}`)?.[0]
        : undefined
    const missing = child ? finalizersFor(child).filter((finalizer) => !declared.includes(finalizer)) : []
    return child && missing.length > 0 ? [additionOf(missing, resource, declared.length, child)] : []
  })
}

function finalizersFor({ sources, instance }: Target): string[] {
  const manifests = sources.flatMap((source) => source.manifests)
  return DELETE_HOOKS.filter(
    ({ argoCd, helm, since: [major, minor] }) =>
      isAtLeast(instance.settings.version, major, minor) &&
      manifests.some(
        (manifest) =>
          annotationOptions(manifest, 'argocd.argoproj.io/hook').includes(argoCd) ||
          annotationOptions(manifest, 'helm.sh/hook').includes(helm),
      ),
  ).flatMap(({ helm }) => [`${helm}-finalizer.argocd.argoproj.io`, `${helm}-finalizer.argocd.argoproj.io/cleanup`])
}

function additionOf(missing: string[], resource: Resource, count: number, child: Target): Change {
  const place = placeIn(resource, ...FINALIZERS)
  const dependsOnRelease = child.instance.settings.versionIsAssumed && missing.every((name) => name.startsWith('pre-'))
  return {
    resource,
    effect: 'custom-keyed-item-added',
    fields: missing.map((live, index) => ({ path: [...FINALIZERS, count + index], live })),
    message: `${nameOf(resource)} declares finalizers, and Argo CD adds its own because the Application has a delete hook`,
    cause: place,
    assumptions: [
      ...(dependsOnRelease ? ['Argo CD is 3.3 or later; set assume.argoCdVersion'] : []),
      ...(child.guess ? [`${child.name} renders the hook with its real values too`] : []),
    ],
    remedies: [
      {
        kind: 'source',
        description: `declare the delete hook's finalizers on ${nameOf(resource)}`,
        steps: missing.map((value) => ({ action: 'append', place, value })),
      },
    ],
  }
}
