import {
  type Cluster,
  type Resource,
  type Target,
  type Write,
  annotationOptions,
  groupBy,
  isAtLeast,
  nameOf,
  oncePer,
  placeIn,
  stringsAt,
} from '../../src/api.js'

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
export function finalizerWrites(resource: Resource, cluster: Cluster): Write[] {
  const declared =
    resource.kind === 'Application' && resource.group === 'argoproj.io' ? stringsAt(resource.data, ...FINALIZERS) : []
  if (declared.length === 0) return []
  const child = childrenIn(cluster.allTargets).get(`${resource.target.id}\0${resource.name}`)?.[0]
  const missing = child ? finalizersFor(child).filter((finalizer) => !declared.includes(finalizer)) : []
  return child && missing.length > 0 ? [additionOf(missing, resource, declared.length, child)] : []
}

function finalizersFor({ sources, instance }: Target): string[] {
  const manifests = sources.flatMap((source) => source.manifests)
  return DELETE_HOOKS.filter(
    ({ argoCd, helm, since: [major, minor] }) =>
      manifests.some(
        (manifest) =>
          annotationOptions(manifest, 'argocd.argoproj.io/hook').includes(argoCd) ||
          annotationOptions(manifest, 'helm.sh/hook').includes(helm),
      ) && instance.settings.release.ask((release) => isAtLeast(release, major, minor)),
  ).flatMap(({ helm }) => [`${helm}-finalizer.argocd.argoproj.io`, `${helm}-finalizer.argocd.argoproj.io/cleanup`])
}

function additionOf(missing: string[], resource: Resource, count: number, child: Target): Write {
  const place = placeIn(resource, ...FINALIZERS)
  return {
    stage: 'controller',
    fields: missing.map((live, index) => ({ path: [...FINALIZERS, count + index], live })),
    message: `${nameOf(resource)} declares finalizers, and Argo CD adds its own because the Application has a delete hook`,
    cause: place,
    assumptions: child.guess ? [`${child.name} renders the hook with its real values too`] : [],
    remedies: [
      {
        kind: 'source',
        description: `declare the delete hook's finalizers on ${nameOf(resource)}`,
        steps: missing.map((value) => ({ action: 'append', place, value })),
      },
    ],
  }
}
