// The checks of built-in kinds that no schema holds. Each follows a Validate function under
// https://github.com/kubernetes/kubernetes/tree/v1.34.3/pkg/apis, and was seen on a real server.
import net from 'node:net'
import {
  DATA_KEY,
  DNS_LABEL,
  type Field,
  type Format,
  PORT_NAME,
  QUALIFIED_NAME,
  SUBDOMAIN,
  checkLabels,
  checkPort,
  checkSelector,
  format,
  refuseRepeats,
} from './field.js'
import {
  checkCronJob,
  checkDaemonSet,
  checkDeployment,
  checkJob,
  checkPodSpec,
  checkReplicaSet,
  checkShare,
  checkStatefulSet,
} from './workloads.js'

const HOST: Format = {
  test: (text) => SUBDOMAIN.test(text.replace(/^\*\./, '')),
  description: 'a domain name in small letters, with no scheme, port or path',
}
const CIDR = format(/^\s*[\da-f:.]+\/\d+\s*$/i, Infinity, 'an address with a prefix length, such as 10.0.0.0/8')
const PATH_SEGMENT = format(/^(?!\.\.?$)[^/%]+$/, Infinity, 'free of / and %')
const WEBHOOK_NAME: Format = {
  test: (text) => SUBDOMAIN.test(text) && text.split('.').length > 2,
  description: 'a domain name of at least three parts',
}
const KEYS_BY_SECRET_TYPE = new Map([
  ['kubernetes.io/tls', ['tls.crt', 'tls.key']],
  ['kubernetes.io/dockerconfigjson', ['.dockerconfigjson']],
])

function checkService(object: Field): void {
  const spec = object.at('spec')
  const type = spec.at('type').isBlank ? 'ClusterIP' : spec.at('type').text
  const [address, ports] = [spec.at('clusterIP'), spec.each('ports')]
  const mayBeHeadless = [address, spec.at('clusterIPs', 0)].some((one) => !one.isBlank && !net.isIP(one.text ?? ''))
  if (type === 'ExternalName') spec.at('externalName').require()
  else if (type && !mayBeHeadless) spec.at('ports').require()
  checkLabels(spec.at('selector'))
  spec.at('internalTrafficPolicy').mustNotBeEmpty()
  for (const port of ports) {
    if (ports.length > 1 && port.at('name').isBlank)
      port.at('name').refuse('has several ports, and one without a name', 'absent')
    port.at('name').mustBe(DNS_LABEL, 'port name')
    port.at('appProtocol').mustBe(QUALIFIED_NAME)
    port.at('appProtocol').mustNotBeEmpty()
    for (const key of ['port', 'targetPort']) checkPort(port.at(key))
    if (type === 'ClusterIP' && port.at('nodePort').isSet) port.at('nodePort').forbid('its type is ClusterIP')
  }
  refuseRepeats(
    ports.map((port) => port.at('name')),
    'port name',
  )
  if (address.text === 'None' && (type === 'LoadBalancer' || type === 'NodePort'))
    address.refuse(`is headless although its type is ${type}`)
  const misplaced = [
    ...(type === 'LoadBalancer' ? [] : ['loadBalancerSourceRanges', 'loadBalancerClass']),
    ...(type === 'ClusterIP' && spec.at('externalIPs').isBlank ? ['externalTrafficPolicy'] : []),
  ]
  for (const key of misplaced) if (type && spec.at(key).isSet) spec.at(key).forbid(`its type is ${type}`)
  for (const range of spec.each('loadBalancerSourceRanges')) range.mustBe(CIDR, 'source range')
}

function checkBackend(backend: Field): void {
  if (!backend.isPresent) return
  backend.requireOneOf('service', 'resource')
  if (!backend.at('service').isPresent) return
  const port = backend.at('service', 'port')
  backend.at('service', 'name').mustBe(DNS_LABEL, 'service name')
  if (port.at('name').isSet && port.at('number').isSet) port.refuse('gives a backend both a port name and a number')
  if (port.at('name').isBlank && port.at('number').isBlank) port.refuse('has a backend without a port', 'absent')
  port.at('name').mustBe(PORT_NAME, 'port name')
  checkPort(port.at('number'))
}

function checkIngress(object: Field): void {
  const spec = object.at('spec')
  spec.at('ingressClassName').mustNotBeEmpty()
  if (spec.at('rules').isBlank && spec.at('defaultBackend').value === undefined)
    spec.at('rules').refuse('has neither rules nor a defaultBackend', 'absent')
  checkBackend(spec.at('defaultBackend'))
  for (const rule of spec.each('rules')) {
    rule.at('host').mustBe(HOST)
    if (net.isIPv4(rule.at('host').text ?? '')) rule.at('host').refuse('has an IP address for a host')
    for (const route of rule.each('http', 'paths')) {
      const path = route.at('path')
      const needsPath = /^(Exact|Prefix)$/.test(route.at('pathType').text ?? '')
      if (path.text ? !path.text.startsWith('/') : path.isBlank && needsPath)
        path.refuse('has a path that does not start with /')
      checkBackend(route.at('backend'))
    }
  }
  for (const host of spec.each('tls').flatMap((tls) => tls.each('hosts'))) {
    if (host.isBlank) host.refuse('has an empty host under tls')
    host.mustBe(HOST, 'host')
  }
}

function checkNetworkPolicy(object: Field): void {
  const spec = object.at('spec')
  checkSelector(spec.at('podSelector'))
  for (const rule of [...spec.each('ingress'), ...spec.each('egress')]) {
    for (const port of rule.each('ports')) checkPort(port.at('port'))
    for (const peer of rule.each(rule.name === 'ingress' ? 'from' : 'to')) {
      const selectors = [peer.at('podSelector'), peer.at('namespaceSelector')]
      selectors.forEach(checkSelector)
      peer.at('ipBlock', 'cidr').mustBe(CIDR)
      if ([peer.at('ipBlock'), ...selectors].every(({ value }) => value === undefined))
        peer.refuse(`has an item of ${peer.name} with neither a selector nor an ipBlock`)
      if (peer.at('ipBlock').isPresent && selectors.some(({ isPresent }) => isPresent))
        peer.refuse(`has an item of ${peer.name} with both a selector and an ipBlock`)
    }
  }
}

function checkDataKeys(...maps: Field[]): void {
  for (const entry of maps.flatMap(({ entries }) => entries)) entry.keyMustBe(DATA_KEY, 'key')
}

function checkSecret(object: Field): void {
  const maps = [object.at('data'), object.at('stringData')]
  checkDataKeys(...maps)
  const keys = maps.flatMap(({ entries }) => entries.map(({ name }) => name))
  if (maps.some(({ value }) => typeof value === 'string') || !keys.every(DATA_KEY.test)) return
  for (const key of KEYS_BY_SECRET_TYPE.get(object.at('type').text ?? '') ?? [])
    if (!keys.includes(key)) object.at('data', key).refuse(`lacks the key ${key}, which its type needs`, 'absent')
}

function checkClaim(object: Field): void {
  object.at('spec', 'storageClassName').mustBe(SUBDOMAIN)
  object.at('spec', 'accessModes').require()
  object.at('spec', 'resources', 'requests', 'storage').require()
}

function checkAutoscaler(object: Field): void {
  const spec = object.at('spec').require()
  if ((spec.at('minReplicas').number ?? 0) > (spec.at('maxReplicas').number || Infinity))
    spec.at('minReplicas').refuse('has a minReplicas above its maxReplicas')
  for (const metric of spec.each('metrics')) {
    if (metric.at('type').text !== 'Resource') continue
    const target = metric.at('resource').require().at('target')
    if (target.isPresent) target.requireOneOf('averageUtilization', 'averageValue')
  }
}

function checkDisruptionBudget(object: Field): void {
  const [least, most] = [object.at('spec', 'minAvailable'), object.at('spec', 'maxUnavailable')]
  if (least.isPresent && most.isPresent) most.refuse('sets both minAvailable and maxUnavailable')
  checkShare(least)
  checkShare(most)
  checkSelector(object.at('spec', 'selector'))
}

function checkRole(object: Field): void {
  for (const rule of object.each('rules')) {
    const urls = rule.at('nonResourceURLs')
    if (urls.isBlank) for (const key of ['apiGroups', 'resources']) rule.at(key).require()
    else if (urls.isSet && object.at('kind').text === 'Role') urls.forbid('it is no ClusterRole')
    else if (urls.isSet && (rule.at('apiGroups').isSet || rule.at('resources').isSet))
      urls.refuse('has one rule for both resources and nonResourceURLs')
  }
}

function checkBinding(object: Field): void {
  const isClusterWide = object.at('kind').text === 'ClusterRoleBinding'
  if (isClusterWide && object.at('roleRef', 'kind').text === 'Role')
    object.at('roleRef', 'kind').refuse('refers to a Role, where only a ClusterRole may stand')
  for (const subject of object.each('subjects')) {
    if (subject.at('kind').text !== 'ServiceAccount') continue
    subject.at('name').mustBe(SUBDOMAIN, 'subject')
    if (isClusterWide) subject.at('namespace').require()
    if (subject.at('apiGroup').text === 'rbac.authorization.k8s.io')
      subject.at('apiGroup').forbid('the subject is a ServiceAccount')
  }
}

function checkWebhooks(object: Field): void {
  for (const webhook of object.each('webhooks')) {
    webhook.at('name').mustBe(WEBHOOK_NAME, 'webhook name')
    webhook.at('timeoutSeconds').mustLieIn(1, 30)
    if (webhook.at('clientConfig').isPresent) webhook.at('clientConfig').requireOneOf('url', 'service')
  }
}

function checkDefinition(object: Field): void {
  const name = object.at('metadata', 'name')
  const [plural, group] = [object.at('spec', 'names', 'plural').text, object.at('spec', 'group').text]
  if (name.text && plural && group && name.text !== `${plural}.${group}`) name.refuse(`is not named ${plural}.${group}`)
  const versions = object.each('spec', 'versions')
  for (const version of versions) if (version.at('schema').isBlank) version.at('schema').require()
  const stored = versions.map((version) => version.at('storage')).filter(({ isBlank }) => !isBlank)
  if (versions.length > 0 && (stored.length === 0 || stored.filter(({ isSet }) => isSet).length > 1))
    object.at('spec', 'versions').refuse('does not have exactly one version with storage: true')
}

/** By `group/Kind`: the format of its name, and its other checks. */
export const KIND_CHECKS: ReadonlyMap<string, [Format, ((object: Field) => void)?]> = new Map([
  ['/ConfigMap', [SUBDOMAIN, (object) => checkDataKeys(object.at('data'), object.at('binaryData'))]],
  ['/Namespace', [DNS_LABEL]],
  ['/PersistentVolume', [SUBDOMAIN, (object) => object.at('spec', 'accessModes').require()]],
  ['/PersistentVolumeClaim', [SUBDOMAIN, checkClaim]],
  ['/Pod', [SUBDOMAIN, (object) => checkPodSpec(object.at('spec').require())]],
  ['/Secret', [SUBDOMAIN, checkSecret]],
  ['/Service', [DNS_LABEL, checkService]],
  ['/ServiceAccount', [SUBDOMAIN]],
  ['admissionregistration.k8s.io/MutatingWebhookConfiguration', [SUBDOMAIN, checkWebhooks]],
  ['admissionregistration.k8s.io/ValidatingWebhookConfiguration', [SUBDOMAIN, checkWebhooks]],
  ['apiextensions.k8s.io/CustomResourceDefinition', [SUBDOMAIN, checkDefinition]],
  ['apps/DaemonSet', [SUBDOMAIN, checkDaemonSet]],
  ['apps/Deployment', [SUBDOMAIN, checkDeployment]],
  ['apps/ReplicaSet', [SUBDOMAIN, checkReplicaSet]],
  ['apps/StatefulSet', [DNS_LABEL, checkStatefulSet]],
  ['autoscaling/HorizontalPodAutoscaler', [SUBDOMAIN, checkAutoscaler]],
  ['batch/CronJob', [SUBDOMAIN, checkCronJob]],
  ['batch/Job', [SUBDOMAIN, checkJob]],
  ['networking.k8s.io/Ingress', [SUBDOMAIN, checkIngress]],
  ['networking.k8s.io/NetworkPolicy', [SUBDOMAIN, checkNetworkPolicy]],
  ['policy/PodDisruptionBudget', [PATH_SEGMENT, checkDisruptionBudget]],
  ['rbac.authorization.k8s.io/ClusterRole', [PATH_SEGMENT, checkRole]],
  ['rbac.authorization.k8s.io/ClusterRoleBinding', [PATH_SEGMENT, checkBinding]],
  ['rbac.authorization.k8s.io/Role', [PATH_SEGMENT, checkRole]],
  ['rbac.authorization.k8s.io/RoleBinding', [PATH_SEGMENT, checkBinding]],
  ['scheduling.k8s.io/PriorityClass', [SUBDOMAIN]],
  ['storage.k8s.io/StorageClass', [SUBDOMAIN]],
])
