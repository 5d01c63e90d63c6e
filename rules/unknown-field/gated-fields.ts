import type { Cluster } from '../../src/live/cluster.js'
import type { Change } from '../../src/model/change.js'
import { placeIn } from '../../src/model/document.js'
import { type Path, valueAt } from '../../src/model/json.js'
import { nameOf } from '../../src/model/manifest.js'
import { expandPattern } from '../../src/model/path.js'
import { fieldName } from '../shared/field-name.js'
import { remediesFor } from './statement.js'

/** A field of the schema that the API server drops while its feature gate is off. */
interface GatedField {
  group: string
  kind: string
  path: Path
  gate: string
  /** The first minor release of Kubernetes 1 in which the gate may be on by default. */
  offBefore: number
}

// https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates/
const GATED_FIELDS: readonly GatedField[] = [
  {
    group: 'apps',
    kind: 'StatefulSet',
    path: ['spec', 'updateStrategy', 'rollingUpdate', 'maxUnavailable'],
    gate: 'MaxUnavailableStatefulSet',
    offBefore: 35,
  },
  {
    group: 'autoscaling',
    kind: 'HorizontalPodAutoscaler',
    path: ['spec', 'behavior', '*', 'tolerance'],
    gate: 'HPAConfigurableTolerance',
    offBefore: 35,
  },
]

export function gatedFields(cluster: Cluster): Change[] {
  const minor = Number(/\.(\d+)/.exec(cluster.assumed.kubernetesVersion ?? '')?.[1] ?? 0)
  return GATED_FIELDS.filter(({ offBefore }) => minor < offBefore).flatMap(({ group, kind, path: pattern, gate }) =>
    cluster.ofKind(group, kind).flatMap((resource) =>
      expandPattern(resource.data, pattern)
        .filter((path) => resource.role === 'compared' && valueAt(resource.data, ...path) !== null)
        .map((path): Change => ({
          resource,
          effect: 'zero-dropped',
          fields: [{ path, live: undefined }],
          message: `${nameOf(resource)} sets ${fieldName(path)}, which the API server drops while the feature gate ${gate} is off`,
          cause: placeIn(resource, ...path),
          assumptions: [`${gate} is off, as it is by default; assume.kubernetesVersion settles which defaults apply`],
          remedies: remediesFor(resource, path, undefined, true),
        })),
    ),
  )
}
