import {
  type Path,
  type Resource,
  type Write,
  expandPattern,
  fieldName,
  isAtLeast,
  nameOf,
  placeIn,
  valueAt,
} from '../../src/api.js'
import { fieldRemedies } from './statement.js'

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

export function gatedFields(resource: Resource): Write[] {
  const isOff = ({ offBefore }: GatedField) =>
    resource.target.kubernetes.ask((release) => !isAtLeast(release, 1, offBefore))
  return GATED_FIELDS.filter(({ group, kind }) => kind === resource.kind && group === resource.group).flatMap((field) =>
    expandPattern(resource.data, field.path)
      .filter((path) => valueAt(resource.data, ...path) !== null && isOff(field))
      .map((path): Write => ({
        stage: 'admission',
        fields: [{ path, live: undefined }],
        message: `${nameOf(resource)} sets ${fieldName(path)}, which the API server drops while the feature gate ${field.gate} is off`,
        cause: placeIn(resource, ...path),
        assumptions: [`${field.gate} is off, as it is by default`],
        remedies: fieldRemedies(resource, path, undefined, true),
      })),
  )
}
