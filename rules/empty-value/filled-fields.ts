import { type JsonObject, type Path, type Stage, stringAt, valueAt } from '../../src/api.js'

/** Fields of a built-in kind that Kubernetes gives a value of its own when Git leaves them empty. */
export interface FilledField {
  group: string
  kind: string
  /** `*` stands for every item. */
  paths: Path[]
  stage: Stage
  /** Ends the sentence `..., and ...`. */
  outcome: string
  when?: (data: JsonObject) => boolean
  /** Where only `null` is filled, since the Go type is a pointer and keeps other empty values. */
  onlyNull?: boolean
  managers?: string[]
  assumption?: string
}

const CONTROLLER_MANAGER = ['kube-controller-manager']
const serviceType = (data: JsonObject) => stringAt(data, 'spec', 'type')
const isToken = (data: JsonObject) => data.type === 'kubernetes.io/service-account-token'

export const FILLED_FIELDS: readonly FilledField[] = [
  // https://kubernetes.io/docs/reference/kubernetes-api/service-resources/service-v1/#ServiceSpec
  {
    group: '',
    kind: 'Service',
    paths: ['clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy'].map((field) => ['spec', field]),
    when: (data) => serviceType(data) !== 'ExternalName',
    stage: 'admission',
    outcome: 'the API server chooses a value',
  },
  {
    group: '',
    kind: 'Service',
    paths: [['spec', 'ports', '*', 'nodePort']],
    when: (data) =>
      serviceType(data) === 'NodePort' ||
      (serviceType(data) === 'LoadBalancer' && valueAt(data, 'spec', 'allocateLoadBalancerNodePorts') !== false),
    stage: 'admission',
    outcome: 'the API server allocates a port',
  },
  {
    group: '',
    kind: 'Service',
    paths: [['spec', 'healthCheckNodePort']],
    when: (data) => serviceType(data) === 'LoadBalancer' && stringAt(data, 'spec', 'externalTrafficPolicy') === 'Local',
    stage: 'admission',
    outcome: 'the API server allocates a port',
  },
  // https://kubernetes.io/docs/concepts/storage/persistent-volumes/#binding
  {
    group: '',
    kind: 'PersistentVolumeClaim',
    paths: [['spec', 'volumeName']],
    stage: 'controller',
    outcome: 'Kubernetes fills it in when it binds the claim',
    managers: CONTROLLER_MANAGER,
  },
  {
    group: '',
    kind: 'PersistentVolume',
    paths: [['spec', 'claimRef']],
    onlyNull: true,
    stage: 'controller',
    outcome: 'Kubernetes fills it in when it binds the volume',
    managers: CONTROLLER_MANAGER,
  },
  // https://kubernetes.io/docs/reference/access-authn-authz/admission-controllers/#defaultstorageclass
  {
    group: '',
    kind: 'PersistentVolumeClaim',
    paths: [['spec', 'storageClassName']],
    onlyNull: true,
    stage: 'admission',
    outcome: 'the API server fills in the default class',
    assumption: 'the cluster has a default StorageClass',
  },
  // https://kubernetes.io/docs/reference/access-authn-authz/admission-controllers/#defaultingressclass
  {
    group: 'networking.k8s.io',
    kind: 'Ingress',
    paths: [['spec', 'ingressClassName']],
    when: (data) => !stringAt(data, 'metadata', 'annotations', 'kubernetes.io/ingress.class'),
    onlyNull: true,
    stage: 'admission',
    outcome: 'the API server fills in the default class',
    assumption: 'the cluster has a default IngressClass',
  },
  // https://kubernetes.io/docs/concepts/storage/persistent-volumes/#storage-object-in-use-protection
  ...['PersistentVolumeClaim', 'PersistentVolume'].map((kind): FilledField => ({
    group: '',
    kind,
    paths: [['metadata', 'finalizers']],
    stage: 'admission',
    outcome: 'the API server adds its protection finalizer',
  })),
  {
    group: '',
    kind: 'Namespace',
    paths: [['spec', 'finalizers']],
    stage: 'admission',
    outcome: 'the API server adds its own finalizer',
  },
  // https://kubernetes.io/docs/concepts/workloads/controllers/statefulset/#partitions
  {
    group: 'apps',
    kind: 'StatefulSet',
    paths: [['spec', 'updateStrategy', 'rollingUpdate', 'partition']],
    onlyNull: true,
    stage: 'storage',
    outcome: 'the API server stores 0, which a dry run without the null removes',
  },
  // https://kubernetes.io/docs/concepts/workloads/controllers/job/#job-labels
  {
    group: 'batch',
    kind: 'Job',
    paths: [['spec', 'template', 'metadata', 'labels']],
    when: (data) => valueAt(data, 'spec', 'manualSelector') !== true,
    stage: 'admission',
    outcome: "the API server adds the labels of the Job's selector",
  },
  // https://kubernetes.io/docs/concepts/configuration/secret/#serviceaccount-token-secrets
  {
    group: '',
    kind: 'Secret',
    paths: [['data']],
    when: isToken,
    stage: 'controller',
    outcome: 'the token controller fills it in',
    managers: CONTROLLER_MANAGER,
  },
  {
    group: '',
    kind: 'Secret',
    paths: [['stringData']],
    // Argo CD folds only a map into `data`.
    when: (data) => isToken(data) && data.stringData !== null,
    stage: 'controller',
    outcome: 'the token controller fills it in',
    managers: CONTROLLER_MANAGER,
  },
  {
    group: '',
    kind: 'Secret',
    paths: ['token', 'ca.crt', 'namespace'].flatMap((key) => [
      ['data', key],
      ['stringData', key],
    ]),
    when: isToken,
    stage: 'controller',
    outcome: 'the token controller fills it in',
    managers: CONTROLLER_MANAGER,
  },
]
