// The checks of pods, and of the kinds that make them, which no schema holds.
import { objectAt } from '../../model/json.js'
import { matchesSelector } from '../../model/label-selector.js'
import { parseQuantity } from '../../model/quantity.js'
import {
  DATA_KEY,
  DNS_LABEL,
  type Field,
  PORT_NAME,
  QUALIFIED_NAME,
  SUBDOMAIN,
  checkExpressions,
  checkLabels,
  checkMetadata,
  checkPort,
  checkSelector,
  format,
  isUnsettled,
  refuseRepeats,
} from './field.js'

const RELATIVE_PATH = format(/^(?!\/|(.*\/)?\.\.(\/|$))/, Infinity, 'a relative path without ..')
const RESOURCE_NAME = format(
  /^(cpu|memory|ephemeral-storage|hugepages-.*)$|\//,
  Infinity,
  'cpu, memory, ephemeral-storage, hugepages-SIZE or a name with a domain',
)
const POD_FIELD = format(
  /^(metadata\.(name|namespace|uid|(labels|annotations)\['.*'\])|spec\.(nodeName|host|serviceAccountName)|status\.(host|pod)IPs?)$/,
  Infinity,
  "one of the pod's fields that a variable can take, such as metadata.name",
)
const PERCENTAGE = format(/^\d+%$/, Infinity, 'a number without quotes, or a percentage')
const SCHEDULE = format(/^(@|(CRON_)?TZ=|\s*(\S+\s+){4}\S+\s*$)/, Infinity, 'five fields, or a word such as @daily')

function checkVariable(variable: Field): void {
  const from = variable.at('valueFrom')
  if (!from.isPresent) return
  if (variable.at('value').isSet) from.refuse('sets both value and valueFrom in env')
  // Behind its feature gate, fileKeyRef is one more; otherwise it is dropped.
  if (from.at('fileKeyRef').value === undefined)
    from.requireOneOf('fieldRef', 'resourceFieldRef', 'configMapKeyRef', 'secretKeyRef')
  from.at('fieldRef', 'fieldPath').mustBe(POD_FIELD)
  for (const reference of [from.at('configMapKeyRef'), from.at('secretKeyRef')].filter(({ isPresent }) => isPresent)) {
    reference.at('name').require().mustBe(SUBDOMAIN)
    reference.at('key').mustBe(DATA_KEY)
  }
}

function checkProbe(probe: Field): void {
  if (!probe.isPresent) return
  probe.requireOneOf('exec', 'httpGet', 'tcpSocket', 'grpc')
  if (probe.at('exec').isPresent) probe.at('exec', 'command').require()
  for (const handler of ['httpGet', 'tcpSocket', 'grpc']) checkPort(probe.at(handler, 'port'))
  if (probe.name !== 'readinessProbe' && (probe.at('successThreshold').number ?? 0) > 1)
    probe.at('successThreshold').refuse(`sets successThreshold above 1 in a ${probe.name}`, 'forbidden')
}

function checkResources(resources: Field): void {
  for (const limit of resources.at('limits').entries) limit.keyMustBe(RESOURCE_NAME, 'resource')
  for (const request of resources.at('requests').entries) {
    request.keyMustBe(RESOURCE_NAME, 'resource')
    const [asked, most] = [request, resources.at('limits', request.name)].map(({ value }) => parseQuantity(value))
    if (asked && most && asked.nanos > most.nanos) request.refuse(`requests more ${request.name} than its limit`)
  }
}

function checkContainer(container: Field, pod: Field, volumes: Field[]): void {
  container.at('name').mustBe(DNS_LABEL, 'container name')
  container.at('image').require()
  const ports = container.each('ports')
  for (const port of ports) {
    const [inner, outer] = [port.at('containerPort'), port.at('hostPort')]
    port.at('name').mustBe(PORT_NAME, 'port name')
    checkPort(inner)
    checkPort(outer)
    if (
      pod.at('hostNetwork').value === true &&
      container.name === 'containers' &&
      inner.number &&
      outer.number &&
      inner.number !== outer.number
    )
      outer.refuse('has a hostPort that is not its containerPort, although hostNetwork is true')
  }
  refuseRepeats(
    ports.map((port) => port.at('name')),
    'port name',
  )
  container.each('env').forEach(checkVariable)
  for (const source of container.each('envFrom')) {
    source.requireOneOf('configMapRef', 'secretRef')
    for (const key of ['configMapRef', 'secretRef']) if (source.at(key).isPresent) source.at(key, 'name').require()
  }
  for (const mount of container.each('volumeMounts')) {
    const name = mount.at('name')
    mount.at('subPath').mustBe(RELATIVE_PATH)
    if (name.text && !volumes.some(({ value }) => value === name.text || isUnsettled(value)))
      name.refuse(`mounts "${name.text}", which is none of its volumes`, 'absent')
  }
  for (const key of ['livenessProbe', 'readinessProbe', 'startupProbe']) checkProbe(container.at(key))
  checkResources(container.at('resources'))
  const escalation = container.at('securityContext', 'allowPrivilegeEscalation')
  if (escalation.value === false && container.at('securityContext', 'privileged').value === true)
    escalation.refuse('sets allowPrivilegeEscalation to false in a privileged container')
}

function checkVolume(volume: Field): void {
  volume.at('name').mustBe(DNS_LABEL, 'volume name')
  const [source, second] = [
    'emptyDir',
    'hostPath',
    'configMap',
    'secret',
    'persistentVolumeClaim',
    'projected',
    'nfs',
    'csi',
  ]
    .map((key) => volume.at(key))
    .filter(({ isPresent }) => isPresent)
  if (!source) return
  if (second) second.refuse(`sets both ${source.name} and ${second.name} in one volume`)
  if (source.name === 'configMap') source.at('name').require()
  if (source.name === 'secret') source.at('secretName').require()
  if (!/^(configMap|secret|projected)$/.test(source.name)) return
  const mode = source.at('defaultMode')
  if ((mode.number ?? 0) > 0o777) mode.refuse(`has a defaultMode above 0777; without a leading 0, a number is decimal`)
}

function checkPlacement(pod: Field): void {
  checkLabels(pod.at('nodeSelector'))
  for (const toleration of pod.each('tolerations')) {
    const operator = toleration.at('operator')
    toleration.at('key').mustBe(QUALIFIED_NAME)
    if (operator.text === 'Exists') {
      if (toleration.at('value').isSet) toleration.at('value').forbid('the operator is Exists')
    } else if (toleration.at('key').isBlank && (operator.isBlank || operator.text === 'Equal'))
      toleration.refuse('has a toleration with neither a key nor the operator Exists')
  }
  const nodes = pod.at('affinity', 'nodeAffinity', 'requiredDuringSchedulingIgnoredDuringExecution')
  checkExpressions(nodes.each('nodeSelectorTerms').flatMap((term) => term.each('matchExpressions')))
  for (const affinity of pod.at('affinity').entries)
    for (const term of affinity.each('preferredDuringSchedulingIgnoredDuringExecution'))
      if (term.at('weight').isSet && /^(node|pod|podAnti)Affinity$/.test(affinity.name))
        term.at('weight').mustLieIn(1, 100)
}

/** `claims` are the volumes that a StatefulSet adds. */
export function checkPodSpec(pod: Field, claims: Field[] = []): void {
  const namesIn = (list: Field) => (isUnsettled(list.value) ? [list] : list.each().map((item) => item.at('name')))
  const volumes = [...namesIn(pod.at('volumes')), ...claims]
  const [main, initial] = [pod.each('containers'), pod.each('initContainers')]
  for (const container of [...main, ...initial]) checkContainer(container, pod, volumes)
  for (const name of initial.map((container) => container.at('name')))
    if (name.text && main.some((container) => container.at('name').text === name.text))
      name.refuse(`uses the container name "${name.text}" twice`)
  for (const volume of pod.each('volumes'))
    if (!claims.some(({ value }) => value === volume.at('name').value)) checkVolume(volume)
  checkPlacement(pod)
  for (const key of ['serviceAccountName', 'priorityClassName', 'runtimeClassName', 'nodeName'])
    pod.at(key).mustBe(SUBDOMAIN)
  if (pod.at('dnsPolicy').text === 'None') pod.at('dnsConfig', 'nameservers').require()
}

function checkTemplate(template: Field, claims?: Field[]): void {
  checkMetadata(template.at('metadata'))
  if (template.at('spec').value === undefined) template.at('spec').require()
  checkPodSpec(template.at('spec'), claims)
}

function checkController(spec: Field, claims?: Field[]): void {
  const [selector, template] = [spec.at('selector'), spec.at('template')]
  const labels = template.at('metadata', 'labels')
  checkSelector(selector)
  if (selector.isPresent && selector.at('matchLabels').isBlank && selector.at('matchExpressions').isBlank)
    selector.refuse('has an empty selector', 'absent')
  if (!template.isPresent) return
  const asText = (map: Field) => Object.fromEntries(map.entries.map(({ name, value }) => [name, value ?? '']))
  if (
    selector.isSettled &&
    labels.isSettled &&
    !matchesSelector({ ...objectAt(selector.value), matchLabels: asText(selector.at('matchLabels')) }, asText(labels))
  )
    labels.refuse('has pod labels that its selector does not match', labels.isBlank ? 'absent' : 'value')
  checkTemplate(template, claims)
  const restart = template.at('spec', 'restartPolicy')
  if (/^(Never|OnFailure)$/.test(restart.text ?? ''))
    restart.refuse('has a restartPolicy other than Always', 'forbidden')
}

export function checkShare(share: Field): void {
  share.mustBe(PERCENTAGE)
  share.mustLieIn(0)
}

const isNone = ({ value }: Field) => value === 0 || value === '0%'

export function checkDeployment(object: Field): void {
  const spec = object.at('spec').require()
  checkController(spec)
  spec.at('replicas').mustLieIn(0)
  const rolling = spec.at('strategy', 'rollingUpdate')
  const shares = [rolling.at('maxSurge'), rolling.at('maxUnavailable')]
  if (spec.at('strategy', 'type').text === 'Recreate') {
    if (rolling.isPresent) rolling.forbid('its strategy is Recreate')
  } else if (shares.every(isNone)) rolling.refuse('sets both maxSurge and maxUnavailable to 0')
  else shares.forEach(checkShare)
}

export function checkDaemonSet(object: Field): void {
  const spec = object.at('spec').require()
  checkController(spec)
  const type = spec.at('updateStrategy', 'type')
  if (!type.isBlank && type.text !== 'RollingUpdate') return
  const rolling = spec.at('updateStrategy', 'rollingUpdate')
  const [surge, unavailable] = [rolling.at('maxSurge'), rolling.at('maxUnavailable')]
  if (surge.isSet && !isNone(surge) && !isNone(unavailable) && !isUnsettled(unavailable.value))
    surge.forbid('maxUnavailable, which defaults to 1, is not 0')
}

export function checkStatefulSet(object: Field): void {
  const spec = object.at('spec').require()
  const templates = spec.at('volumeClaimTemplates')
  checkController(
    spec,
    isUnsettled(templates.value) ? [templates] : templates.each().map((claim) => claim.at('metadata', 'name')),
  )
  spec.at('replicas').mustLieIn(0)
  const rolling = spec.at('updateStrategy', 'rollingUpdate')
  if (spec.at('updateStrategy', 'type').text === 'OnDelete' && rolling.isPresent)
    rolling.forbid('its strategy is OnDelete')
}

export function checkReplicaSet(object: Field): void {
  checkController(object.at('spec').require())
}

function checkJobSpec(spec: Field): void {
  const template = spec.at('template')
  if (!template.isPresent) return
  checkTemplate(template)
  const restart = template.at('spec', 'restartPolicy')
  if (restart.isBlank || restart.text === 'Always')
    restart.refuse('has no restartPolicy of Never or OnFailure', restart.isBlank ? 'absent' : 'value')
  const own = spec.at('selector', 'matchLabels').entries.filter(({ name }) => !/(controller-uid|job-name)$/.test(name))
  if (own.length > 0 && spec.at('manualSelector').isBlank) spec.at('selector').forbid('manualSelector is not true')
}

function checkNameLength(object: Field, longest: number): void {
  const name = object.at('metadata', 'name')
  if ((name.text?.length ?? 0) > longest) name.refuse(`has a name of more than ${longest} characters`)
}

export function checkJob(object: Field): void {
  checkJobSpec(object.at('spec').require())
  // The name becomes the value of a label.
  if (object.at('spec', 'manualSelector').isBlank) checkNameLength(object, 63)
}

export function checkCronJob(object: Field): void {
  const job = object.at('spec').require().at('jobTemplate')
  object.at('spec', 'schedule').mustBe(SCHEDULE)
  if (job.isPresent) checkJobSpec(job.at('spec').require())
  checkNameLength(object, 52)
}
