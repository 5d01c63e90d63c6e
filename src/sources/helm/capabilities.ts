import { splitApiVersion } from '../../model/manifest.js'
import { compareText, memoized, unique } from '../../system/collections.js'
import type { Runtime } from '../../system/runtime.js'
import type { RenderContext } from '../context.js'
import { type Tree, type TreeFile, textOf } from './trace/tree.js'

/** What templates and values could ask of their surroundings. Whatever they cannot ask stays out of the cache key. */
interface Mentions {
  readsFiles: boolean
  /** `named` asks only for API versions spelt in the call, `mentioned` for any that the text holds. */
  asks: 'named' | 'mentioned' | 'all'
  /** The arguments of `APIVersions.Has`. */
  named: string[]
  /** Whatever looks like an API group. */
  groups: string[]
}

const scanned = new Map<string, Mentions>()
// A few files are quicker to read again than a cache entry is to write.
const WORTH_CACHING = 8

export function mentionsIn(runtime: Runtime, files: readonly TreeFile[]): Promise<Mentions> {
  const scanAll = () =>
    Promise.resolve(mergeMentions(files.map((file) => memoized(scanned, file.id, () => scan(textOf(file))))))
  if (files.length < WORTH_CACHING) return scanAll()
  return runtime.cache.remember(
    'helm-mentions',
    files.map(({ id }) => id),
    scanAll,
  )
}

function mergeMentions(all: readonly Mentions[]): Mentions {
  return {
    readsFiles: all.some(({ readsFiles }) => readsFiles),
    asks: (['all', 'mentioned'] as const).find((level) => all.some(({ asks }) => asks === level)) ?? 'named',
    named: unique(all.flatMap(({ named }) => named)),
    groups: unique(all.flatMap(({ groups }) => groups)),
  }
}

function scan(text: string): Mentions {
  const uses = [...text.matchAll(/\.APIVersions\b(\.Has\b(?: +\\?["`]([^"`\\]*))?)?/g)]
  const groups = text.matchAll(
    /(?<![\w.-])([a-z][a-z\d.-]{0,252})\/(?:v\d|%)|"((?:[a-z\d-]{1,63}\.){1,6}[a-z]{1,63})\/?"/g,
  )
  return {
    readsFiles: /\bFiles\b/.test(text),
    asks: uses.some(([, has]) => !has)
      ? 'all'
      : uses.some(([, , named]) => named === undefined)
        ? 'mentioned'
        : 'named',
    named: uses.flatMap(([, , named]) => named ?? []),
    groups: unique([...groups].map(([, versioned, quoted]) => versioned ?? quoted ?? '')),
  }
}

/**
 * What a cluster serves by default, with the first and the last Kubernetes minor where that matters. Helm's own list has
 * no kinds. https://kubernetes.io/docs/reference/using-api/deprecation-guide/
 */
const SERVED: [apiVersion: string, kinds: string, since?: number, until?: number][] = [
  ['v1', 'Binding ComponentStatus ConfigMap Endpoints Event LimitRange Namespace Node PersistentVolume'],
  ['v1', 'PersistentVolumeClaim Pod PodTemplate ReplicationController ResourceQuota Secret Service ServiceAccount'],
  ['admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration ValidatingWebhookConfiguration'],
  ['admissionregistration.k8s.io/v1', 'ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding', 30],
  ['apiextensions.k8s.io/v1', 'CustomResourceDefinition'],
  ['apiregistration.k8s.io/v1', 'APIService'],
  ['apps/v1', 'ControllerRevision DaemonSet Deployment ReplicaSet StatefulSet'],
  ['authentication.k8s.io/v1', 'TokenReview'],
  ['authentication.k8s.io/v1', 'SelfSubjectReview', 28],
  [
    'authorization.k8s.io/v1',
    'LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview',
  ],
  ['autoscaling/v1', 'HorizontalPodAutoscaler'],
  ['autoscaling/v2', 'HorizontalPodAutoscaler', 23],
  ['autoscaling/v2beta1', 'HorizontalPodAutoscaler', 0, 24],
  ['autoscaling/v2beta2', 'HorizontalPodAutoscaler', 0, 25],
  ['batch/v1', 'Job'],
  ['batch/v1', 'CronJob', 21],
  ['batch/v1beta1', 'CronJob', 0, 24],
  ['certificates.k8s.io/v1', 'CertificateSigningRequest'],
  ['coordination.k8s.io/v1', 'Lease'],
  ['discovery.k8s.io/v1', 'EndpointSlice', 21],
  ['events.k8s.io/v1', 'Event'],
  ['extensions/v1beta1', 'Ingress', 0, 21],
  ['flowcontrol.apiserver.k8s.io/v1', 'FlowSchema PriorityLevelConfiguration', 29],
  ['flowcontrol.apiserver.k8s.io/v1beta2', 'FlowSchema PriorityLevelConfiguration', 23, 28],
  ['flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema PriorityLevelConfiguration', 26, 31],
  ['networking.k8s.io/v1', 'Ingress IngressClass NetworkPolicy'],
  ['networking.k8s.io/v1', 'IPAddress ServiceCIDR', 33],
  ['networking.k8s.io/v1beta1', 'Ingress IngressClass', 0, 21],
  ['node.k8s.io/v1', 'RuntimeClass'],
  ['policy/v1', 'PodDisruptionBudget', 21],
  ['policy/v1beta1', 'PodDisruptionBudget PodSecurityPolicy', 0, 24],
  ['rbac.authorization.k8s.io/v1', 'ClusterRole ClusterRoleBinding Role RoleBinding'],
  ['resource.k8s.io/v1', 'DeviceClass ResourceClaim ResourceClaimTemplate ResourceSlice', 34],
  ['scheduling.k8s.io/v1', 'PriorityClass'],
  ['storage.k8s.io/v1', 'CSIDriver CSINode StorageClass VolumeAttachment'],
  ['storage.k8s.io/v1', 'CSIStorageCapacity', 24],
  ['storage.k8s.io/v1', 'VolumeAttributesClass', 34],
]

/** Both `group/version` and `group/version/Kind`, as Argo CD passes them. */
function builtInApiVersions(kubernetesVersion: string): string[] {
  const minor = parseInt(kubernetesVersion.split('.')[1] ?? '')
  return SERVED.filter(([, , since = 0, until = Infinity]) => since <= minor && minor <= until).flatMap(
    ([apiVersion, kinds]) => [apiVersion, ...kinds.split(' ').map((kind) => `${apiVersion}/${kind}`)],
  )
}

/**
 * The entries of the cluster's API list that these files could ask about. Leaving the others out changes no output, and
 * keeps the cache key the same while discovery finds more CRDs.
 */
export async function askedApiVersions(context: RenderContext, files: Tree): Promise<string[]> {
  const withRole = (role: string) =>
    mentionsIn(
      context.runtime,
      [...files.values()].filter((file) => file.role === role),
    )
  const { asks, named, groups } = mergeMentions(await Promise.all(['template', 'values', 'text'].map(withRole)))
  if (asks === 'named' && named.length === 0) return []
  const mentioned = new Set(asks === 'named' ? [] : ['', ...groups])
  const isAsked = (entry: string) =>
    asks === 'all' || named.includes(entry) || mentioned.has(splitApiVersion(entry.replace(/\/[A-Z]\w*$/, '')).group)
  return unique([...builtInApiVersions(context.kubernetesVersion), ...context.apiVersions])
    .filter(isAsked)
    .sort(compareText)
}
