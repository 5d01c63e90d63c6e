import { unknownValue } from '../model/change.js'
import {
  type Json,
  type JsonObject,
  isEqual,
  listAt,
  mapEntries,
  objectAt,
  stringAt,
  valueAt,
  withValue,
} from '../model/json.js'

const ALLOCATED = unknownValue('set by Kubernetes')

/** What the API server sets in a built-in object after admission, given what it held before. */
export function withAllocations(object: JsonObject, before: JsonObject | undefined): JsonObject {
  if (object.kind === 'DaemonSet') return withTemplateGeneration(object, before)
  return object.kind === 'Service' ? withAddresses(withoutIdlePolicy(object, before), before) : object
}

export const TEMPLATE_GENERATION = ['metadata', 'annotations', 'deprecated.daemonset.template.generation']

/** It counts the changes to the pod template. */
function withTemplateGeneration(object: JsonObject, before: JsonObject | undefined): JsonObject {
  const [now, earlier] = [object, before].map((side) => stringAt(side, ...TEMPLATE_GENERATION))
  if (now !== '0' && now !== earlier) return object
  const isSame = isEqual(valueAt(object, 'spec', 'template'), valueAt(before, 'spec', 'template'))
  return withValue(object, TEMPLATE_GENERATION, isSame ? earlier : String((Number(earlier) || 0) + 1))
}

/** A Service that is no longer reached from outside loses its policy for that. */
function withoutIdlePolicy(object: JsonObject, before: JsonObject | undefined): JsonObject {
  const policy = ['spec', 'externalTrafficPolicy']
  const isExposed = (side: JsonObject | undefined) =>
    ['NodePort', 'LoadBalancer'].includes(stringAt(side, 'spec', 'type') ?? '') ||
    listAt(side, 'spec', 'externalIPs').length > 0
  const isIdle = isExposed(before) && !isExposed(object) && valueAt(object, ...policy) === valueAt(before, ...policy)
  return isIdle ? withValue(object, policy, undefined) : object
}

/** What a Service leaves open is chosen once, and kept from then on. */
function withAddresses(object: JsonObject, before: JsonObject | undefined): JsonObject {
  const type = stringAt(object, 'spec', 'type')
  if (type === 'ExternalName') return object
  const spec = objectAt(object, 'spec')
  const chosen: JsonObject = {
    clusterIP: ALLOCATED,
    clusterIPs: [spec.clusterIP ?? ALLOCATED],
    ipFamilies: [ALLOCATED],
    ipFamilyPolicy: 'SingleStack',
  }
  const hasNodePorts = type === 'NodePort' || (type === 'LoadBalancer' && spec.allocateLoadBalancerNodePorts !== false)
  const withNodePort = (port: Json) => {
    const earlier = listAt(before, 'spec', 'ports').find((other) => valueAt(other, 'name') === valueAt(port, 'name'))
    return { nodePort: valueAt(earlier, 'nodePort') ?? ALLOCATED, ...objectAt(port) }
  }
  const kept = mapEntries(chosen, (value, key) => valueAt(before, 'spec', key) ?? value)
  return {
    ...object,
    spec: { ...kept, ...spec, ...(hasNodePorts && { ports: listAt(spec, 'ports').map(withNodePort) }) },
  }
}
