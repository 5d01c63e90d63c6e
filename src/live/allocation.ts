import { unknownValue } from '../model/change.js'
import { type Json, type JsonObject, listAt, mapEntries, objectAt, stringAt, valueAt } from '../model/json.js'

export const ALLOCATED = unknownValue('set by Kubernetes')

/** What the API server chooses for a Service that leaves it open, and keeps from then on. */
export function withAllocations(object: JsonObject, before: JsonObject | undefined): JsonObject {
  const type = stringAt(object, 'spec', 'type')
  if (object.kind !== 'Service' || type === 'ExternalName') return object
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
