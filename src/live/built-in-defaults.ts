// The defaults of built-in kinds that depend on other fields, which a schema cannot hold.
import {
  type Json,
  type JsonObject,
  type Path,
  isEmpty,
  isObject,
  listAt,
  objectAt,
  stringAt,
  valueAt,
  withValue,
} from '../model/json.js'
import { splitApiVersion } from '../model/manifest.js'

const TEMPLATE = ['spec', 'template']
const POD_TEMPLATES = new Map<string, Path>([
  ['/Pod', []],
  ['/PodTemplate', ['template']],
  ['/ReplicationController', TEMPLATE],
  ['apps/DaemonSet', TEMPLATE],
  ['apps/Deployment', TEMPLATE],
  ['apps/ReplicaSet', TEMPLATE],
  ['apps/StatefulSet', TEMPLATE],
  ['batch/Job', TEMPLATE],
  ['batch/CronJob', ['spec', 'jobTemplate', ...TEMPLATE]],
])

/** `apps/Deployment`, or `/Service`. */
export function groupKindOf(object: JsonObject): string {
  return `${splitApiVersion(stringAt(object, 'apiVersion') ?? '').group}/${stringAt(object, 'kind') ?? ''}`
}

/** Where a built-in kind has the `metadata` and `spec` of its pods. */
function podTemplatePath(object: JsonObject): Path | undefined {
  return POD_TEMPLATES.get(groupKindOf(object))
}

/** One map in an object that is being defaulted. A map that is absent takes no defaults. */
class Defaulting {
  constructor(
    readonly root: { object: JsonObject },
    readonly path: Path = [],
  ) {}

  get(...path: Path): Json | undefined {
    return valueAt(this.root.object, ...this.path, ...path) ?? undefined
  }

  at(...path: Path): Defaulting {
    return new Defaulting(this.root, [...this.path, ...path])
  }

  each(...path: Path): Defaulting[] {
    return listAt(this.get(...path)).map((_, index) => this.at(...path, index))
  }

  set(key: string, value: Json | undefined): void {
    if (value !== undefined && isObject(this.get()))
      this.root.object = withValue(this.root.object, [...this.path, key], value)
  }

  /** For a pointer, where only an absent value is unset. */
  fill(key: string, value: Json | undefined): this {
    if (this.get(key) === undefined) this.set(key, value)
    return this
  }

  fillZero(key: string, value: Json | undefined): this {
    const own = this.get(key)
    if (!own || isEmpty(own)) this.set(key, value)
    return this
  }

  /** Adds the keys that a map lacks. */
  complete(key: string, entries: JsonObject): void {
    if (!isEmpty(entries)) this.set(key, { ...entries, ...objectAt(this.get(key)) })
  }
}

function pullPolicy(image: string): string {
  const [name = '', digest] = image.split('@')
  const tag = /:([^/:]+)$/.exec(name)?.[1] ?? (digest ? '' : 'latest')
  // The server cannot parse a name with capitals in its path, and so finds no tag.
  return tag === 'latest' && /^([^/]*[.:][^/]*\/)?[a-z\d][a-z\d._/-]*(:latest)?$/.test(name) ? 'Always' : 'IfNotPresent'
}

const containersOf = (pod: Defaulting) => [...pod.each('initContainers'), ...pod.each('containers')]

function podSpec(pod: Defaulting): void {
  for (const container of containersOf(pod))
    container.fillZero('imagePullPolicy', pullPolicy(stringAt(container.get('image')) ?? ''))
  for (const volume of pod.each('volumes'))
    if (Object.entries(objectAt(volume.get())).every(([key, source]) => key === 'name' || source === null))
      volume.set('emptyDir', {})
  const account = [pod.get('serviceAccountName'), pod.get('serviceAccount')].find(Boolean)
  pod.set('serviceAccountName', account)
  pod.set('serviceAccount', account)
}

function pod(object: Defaulting): void {
  const spec = object.at('spec').fill('enableServiceLinks', true)
  for (const container of containersOf(spec)) {
    container.at('resources').complete('requests', objectAt(container.get('resources', 'limits')))
    if (spec.get('hostNetwork') === true)
      for (const port of container.each('ports')) port.fillZero('hostPort', port.get('containerPort'))
  }
}

function rollsByDefault(spec: Defaulting, key: string): void {
  if (spec.fill(key, {}).at(key).fillZero('type', 'RollingUpdate').get('type') === 'RollingUpdate')
    spec.at(key).fill('rollingUpdate', {})
}

function statefulSet(object: Defaulting): void {
  const spec = object.at('spec')
  if (!spec.get('updateStrategy', 'type')) rollsByDefault(spec, 'updateStrategy')
  for (const claim of spec.each('volumeClaimTemplates'))
    claim.fill('status', {}).at('status').fillZero('phase', 'Pending')
}

function job(object: Defaulting): void {
  const spec = object.at('spec')
  if (spec.get('parallelism') === undefined) spec.fill('completions', 1)
  spec
    .fill('parallelism', 1)
    .fill('backoffLimit', spec.get('backoffLimitPerIndex') === undefined ? 6 : 2 ** 31 - 1)
    .fill('completionMode', 'NonIndexed')
    .fill('suspend', false)
    .fill('manualSelector', false)
    .fill('podReplacementPolicy', spec.get('podFailurePolicy') ? 'Failed' : 'TerminatingOrFailed')
  object.at('metadata').fillZero('labels', spec.get('template', 'metadata', 'labels'))
}

function service(object: Defaulting): void {
  const spec = object.at('spec')
  const type = spec.get('type')
  for (const port of spec.each('ports')) port.fillZero('targetPort', port.get('port'))
  if (spec.get('sessionAffinity') === 'ClientIP') spec.fill('sessionAffinityConfig', {})
  else object.root.object = withValue(object.root.object, ['spec', 'sessionAffinityConfig'], undefined)
  if (type === 'ExternalName') return
  spec.fill('internalTrafficPolicy', 'Cluster')
  if (type === 'LoadBalancer') spec.fill('allocateLoadBalancerNodePorts', true)
  if (type === 'LoadBalancer' || type === 'NodePort' || spec.each('externalIPs').length > 0)
    spec.fillZero('externalTrafficPolicy', 'Cluster')
}

function autoscaler(object: Defaulting): void {
  const behavior = object.at('spec', 'behavior').fill('scaleUp', {}).fill('scaleDown', {})
  const doubling = { type: 'Percent', value: 100, periodSeconds: 15 }
  behavior
    .at('scaleUp')
    .fill('stabilizationWindowSeconds', 0)
    .fill('policies', [{ type: 'Pods', value: 4, periodSeconds: 15 }, doubling])
  behavior.at('scaleDown').fill('policies', [doubling])
}

function binding(object: Defaulting): void {
  for (const subject of object.each('subjects'))
    if (subject.get('kind') !== 'ServiceAccount') subject.fillZero('apiGroup', 'rbac.authorization.k8s.io')
}

function limitRange(object: Defaulting): void {
  for (const limit of object.each('spec', 'limits').filter((one) => one.get('type') === 'Container')) {
    limit.complete('default', objectAt(limit.get('max')))
    limit.complete('defaultRequest', { ...objectAt(limit.get('min')), ...objectAt(limit.get('default')) })
  }
}

function definition(object: Defaulting): void {
  const names = object.at('spec', 'names')
  const kind = stringAt(names.get('kind'))
  names.fillZero('singular', kind?.toLowerCase()).fillZero('listKind', kind && `${kind}List`)
}

// Each follows a SetDefaults function under https://github.com/kubernetes/kubernetes/tree/v1.34.3/pkg/apis.
const BY_KIND: Record<string, ((object: Defaulting) => unknown) | undefined> = {
  '/LimitRange': limitRange,
  '/Namespace': (object) => {
    const labels = { ...objectAt(object.get('metadata', 'labels')) }
    object
      .at('metadata')
      .set('labels', { ...labels, 'kubernetes.io/metadata.name': object.get('metadata', 'name') ?? '' })
  },
  '/Pod': pod,
  '/Service': service,
  'apiextensions.k8s.io/CustomResourceDefinition': definition,
  'apps/DaemonSet': (object) => {
    rollsByDefault(object.at('spec'), 'updateStrategy')
  },
  'apps/Deployment': (object) => {
    rollsByDefault(object.at('spec'), 'strategy')
  },
  'apps/StatefulSet': statefulSet,
  'autoscaling/HorizontalPodAutoscaler': autoscaler,
  'batch/Job': job,
  'networking.k8s.io/NetworkPolicy': (object) =>
    object
      .fill('spec', {})
      .at('spec')
      .fillZero('policyTypes', object.each('spec', 'egress').length > 0 ? ['Ingress', 'Egress'] : ['Ingress']),
  'rbac.authorization.k8s.io/ClusterRoleBinding': binding,
  'rbac.authorization.k8s.io/RoleBinding': binding,
}

/** The object with these defaults. Those of its schema come after them, also inside the maps that are added here. */
export function withDependentDefaults(object: JsonObject): JsonObject {
  const top = new Defaulting({ object })
  const template = podTemplatePath(object)
  if (template) podSpec(top.at(...template, 'spec'))
  BY_KIND[groupKindOf(object)]?.(top)
  return top.root.object
}
