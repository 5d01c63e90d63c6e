import { compareText, memoized, unique } from '../../system/collections.js'
import type { Runtime } from '../../system/runtime.js'
import { decodeText } from '../../system/text.js'
import type { RenderContext } from '../context.js'
import type { Tree, TreeFile } from './trace/tree.js'

/** What templates and values could ask of their surroundings. Whatever they cannot ask stays out of the cache key. */
interface Mentions {
  readsFiles: boolean
  /** The ids of the files that are in UTF-16. */
  wide: string[]
  /** The arguments of `APIVersions.Has` that are spelt in the call. */
  named: string[]
  /** It asks in another way too, so it may ask for any. */
  asksForAny: boolean
}

const scanned = new Map<string, Mentions>()
// A few files are quicker to read again than a cache entry is to write.
const WORTH_CACHING = 8

export function mentionsIn(runtime: Runtime, files: readonly TreeFile[]): Promise<Mentions> {
  const scanAll = () =>
    Promise.resolve(mergeMentions(files.map((file) => memoized(scanned, file.id, () => scan(file)))))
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
    wide: all.flatMap(({ wide }) => wide),
    named: unique(all.flatMap(({ named }) => named)),
    asksForAny: all.some(({ asksForAny }) => asksForAny),
  }
}

function scan(file: TreeFile): Mentions {
  const bytes = file.read()
  const text = decodeText(bytes)
  const uses = [...text.matchAll(/\.APIVersions\b(?:\.Has +\\?["`]([^"`\\]*))?/g)]
  const printsAll = /\bto(?:Json|Yaml) +\$?\.Capabilities(?!\.)|\.Capabilities *\| *to/.test(text)
  return {
    readsFiles: /\bFiles\b/.test(text),
    wide: ['fffe', 'feff'].includes(bytes.toString('hex', 0, 2)) ? [file.id] : [],
    named: uses.flatMap(([, named]) => named ?? []),
    asksForAny: printsAll || uses.some(([, named]) => named === undefined),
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
  const executable = [...files.values()].filter(({ role }) => role)
  const { named, asksForAny } = await mentionsIn(context.runtime, executable)
  if (!asksForAny && named.length === 0) return []
  // A render that asks the cluster is made again as discovery learns more, and most ask only for what every cluster has.
  const builtIn = builtInApiVersions(context.kubernetesVersion)
  if (!asksForAny && named.every((entry) => builtIn.includes(entry))) return named.toSorted(compareText)
  return servedApiVersions(context).filter((entry) => asksForAny || named.includes(entry))
}

export function servedApiVersions({ kubernetesVersion, apiVersions }: RenderContext): string[] {
  return unique([...builtInApiVersions(kubernetesVersion), ...apiVersions]).sort(compareText)
}
