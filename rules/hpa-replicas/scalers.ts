import {
  type Json,
  type Manifest,
  type Path,
  annotationOf,
  numberAt,
  splitApiVersion,
  stringAt,
  valueAt,
} from '../../src/api.js'

/** What one scaler object does to its target. */
export interface Scaling {
  target: { group: string; kind: string; name: string }
  /** Where the scaler names its target. */
  reference: Path
  min: number
  max?: number
  /** It leaves a target at zero replicas alone. */
  offAtZero?: boolean
  /** The field managers that write the count, given the declared one. */
  managers(declared: number): string[]
}

interface ScalerKind {
  group: string
  kind: string
  /** Gives nothing for a scaler that is switched off. */
  read(scaler: Manifest): Scaling | undefined
}

const HPA_MANAGER = 'kube-controller-manager'
const TARGET_REF = ['spec', 'scaleTargetRef']

function targetOf({ data }: Manifest, defaults: { apiVersion: string; kind: string }): Scaling['target'] {
  const field = (key: string) => stringAt(data, ...TARGET_REF, key) ?? ''
  return {
    group: splitApiVersion(field('apiVersion') || defaults.apiVersion).group,
    kind: field('kind') || defaults.kind,
    // The HTTP add-on called it `deployment` before 0.7.
    name: field('name') || field('deployment'),
  }
}

function rangeOf(spec: Json | undefined, lowest: number): Pick<Scaling, 'min' | 'max'> {
  return { min: numberAt(spec, 'minReplicas') ?? lowest, max: numberAt(spec, 'maxReplicas') }
}

/** KEDA leaves the range to an HPA of its own, and itself scales to and from idle and up to the minimum. */
function kedaScaling(scaler: Manifest, min: number, max: number, idle?: number): Scaling {
  return {
    target: targetOf(scaler, { apiVersion: 'apps/v1', kind: 'Deployment' }),
    reference: TARGET_REF,
    min: idle ?? min,
    max,
    managers: (declared) => (min === 0 || idle !== undefined || declared < min ? [HPA_MANAGER, 'keda'] : [HPA_MANAGER]),
  }
}

export const SCALER_KINDS: ScalerKind[] = [
  {
    // https://kubernetes.io/docs/tasks/run-application/horizontal-pod-autoscale/
    group: 'autoscaling',
    kind: 'HorizontalPodAutoscaler',
    read(scaler) {
      const range = rangeOf(scaler.data.spec, 1)
      const target = targetOf(scaler, { apiVersion: 'v1', kind: '' })
      return { target, reference: TARGET_REF, ...range, offAtZero: range.min > 0, managers: () => [HPA_MANAGER] }
    },
  },
  {
    // https://github.com/kedacore/keda/blob/main/pkg/scaling/executor/scale_scaledobjects.go
    group: 'keda.sh',
    kind: 'ScaledObject',
    read(scaler) {
      const count = (key: string) => numberAt(scaler.data, 'spec', key)
      const held = Number.parseInt(annotationOf(scaler, 'autoscaling.keda.sh/paused-replicas') ?? '')
      if (held >= 0) return { ...kedaScaling(scaler, held, held), managers: () => ['keda'] }
      if (annotationOf(scaler, 'autoscaling.keda.sh/paused')?.toLowerCase() === 'true') return undefined
      return kedaScaling(
        scaler,
        count('minReplicaCount') ?? 0,
        count('maxReplicaCount') ?? 100,
        count('idleReplicaCount'),
      )
    },
  },
  {
    // https://github.com/kedacore/http-add-on/blob/main/operator/apis/http/v1alpha1/httpscaledobject_types.go
    group: 'http.keda.sh',
    kind: 'HTTPScaledObject',
    read(scaler) {
      if (annotationOf(scaler, 'httpscaledobject.keda.sh/skip-scaledobject-creation') === 'true') return undefined
      const count = (key: string) => numberAt(scaler.data, 'spec', 'replicas', key)
      return kedaScaling(scaler, count('min') ?? 0, count('max') ?? 100)
    },
  },
  {
    // https://agones.dev/site/docs/reference/fleetautoscaler/
    group: 'autoscaling.agones.dev',
    kind: 'FleetAutoscaler',
    read: ({ data }) => ({
      target: { group: 'agones.dev', kind: 'Fleet', name: stringAt(data, 'spec', 'fleetName') ?? '' },
      reference: ['spec', 'fleetName'],
      ...rangeOf(valueAt(data, 'spec', 'policy', 'buffer'), 0),
      managers: () => [],
    }),
  },
  {
    // https://github.com/actions/actions-runner-controller/blob/master/docs/automatically-scaling-runners.md
    group: 'actions.summerwind.dev',
    kind: 'HorizontalRunnerAutoscaler',
    read: (scaler) => ({
      target: targetOf(scaler, { apiVersion: 'actions.summerwind.dev/v1alpha1', kind: 'RunnerDeployment' }),
      reference: TARGET_REF,
      ...rangeOf(scaler.data.spec, 1),
      managers: () => [],
    }),
  },
  {
    // https://github.com/DataDog/watermarkpodautoscaler
    group: 'datadoghq.com',
    kind: 'WatermarkPodAutoscaler',
    read(scaler) {
      if (valueAt(scaler.data, 'spec', 'dryRun') === true) return undefined
      const target = targetOf(scaler, { apiVersion: 'v1', kind: '' })
      return { target, reference: TARGET_REF, ...rangeOf(scaler.data.spec, 1), offAtZero: true, managers: () => [] }
    },
  },
]

/** Kinds whose scale subresource is not `spec.replicas`, from the `specReplicasPath` of each project's CRD. */
export const SCALE_PATHS: Record<string, string> = {
  'postgresql.cnpg.io/Cluster': '.spec.instances',
  'postgresql.cnpg.io/Pooler': '.spec.instances',
  'monitoring.coreos.com/Prometheus': '.spec.shards',
  'monitoring.coreos.com/PrometheusAgent': '.spec.shards',
  // https://github.com/elastic/cloud-on-k8s/blob/main/pkg/apis/kibana/v1/kibana_types.go
  'kibana.k8s.elastic.co/Kibana': '.spec.count',
  'apm.k8s.elastic.co/ApmServer': '.spec.count',
  'logstash.k8s.elastic.co/Logstash': '.spec.count',
  // https://github.com/keycloak/keycloak/issues/22151
  'k8s.keycloak.org/Keycloak': '.spec.instances',
}
