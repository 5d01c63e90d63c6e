import type { Path } from '../../model/json.js'
import { ARGO_CD_REPOSITORY } from '../../model/version.js'

export interface OperatorChart {
  name: string
  /** Matches the address of its makers' repository. Other people publish charts of the same name. */
  publisher: RegExp
  /** Where its versions are tagged, if they differ from the operator's. The first group of `tag` is the version. */
  versions?: { repository: string; tag: RegExp; chartFile: string }
}

/** An operator whose CRDs are in `tables/`. See docs/schemas.md. */
export interface Operator {
  /** The key under `assume.operators`, so it is never renamed. */
  id: string
  name: string
  groups: string[]
  /** Where it shares a group with other projects. */
  kinds?: string[]
  /** The repository on GitHub, its first release in the table, and the files that hold the CRDs at each tag. */
  upstream: { repository: string; since: string; crds: RegExp }
  charts: OperatorChart[]
  /** Matches an image whose tag is the release. */
  image?: RegExp
  /** Matches a remote base, manifest or repository whose address or revision holds the release. */
  url: RegExp
  /** The chart value that makes it go on serving retired API versions. */
  servesRetiredWith?: Path
}

function taggedChart(name: string, publisher: RegExp, repository: string): OperatorChart {
  const tag = new RegExp(`^${name}-v?(\\d+\\.\\d+\\.\\d+)$`)
  return { name, publisher, versions: { repository, tag, chartFile: `charts/${name}/Chart.yaml` } }
}

export const OPERATORS: readonly Operator[] = [
  {
    id: 'argo-cd',
    name: 'Argo CD',
    groups: ['argoproj.io'],
    kinds: ['Application', 'ApplicationSet', 'AppProject'],
    upstream: { repository: 'argoproj/argo-cd', since: '2.4.0', crds: /^manifests\/crds\/.*-crd\.yaml$/ },
    charts: [taggedChart('argo-cd', /argoproj/, 'argoproj/argo-helm')],
    image: /argoproj\/argocd$/,
    url: ARGO_CD_REPOSITORY,
  },
  {
    id: 'argo-rollouts',
    name: 'Argo Rollouts',
    groups: ['argoproj.io'],
    kinds: ['Rollout', 'AnalysisRun', 'AnalysisTemplate', 'ClusterAnalysisTemplate', 'Experiment'],
    upstream: { repository: 'argoproj/argo-rollouts', since: '1.3.0', crds: /^manifests\/crds\/.*-crd\.yaml$/ },
    charts: [taggedChart('argo-rollouts', /argoproj/, 'argoproj/argo-helm')],
    image: /argoproj\/argo-rollouts$/,
    url: /argoproj\/argo-rollouts\b/,
  },
  {
    id: 'cert-manager',
    name: 'cert-manager',
    groups: ['cert-manager.io', 'acme.cert-manager.io'],
    upstream: { repository: 'cert-manager/cert-manager', since: '1.8.0', crds: /^deploy\/crds\/.*\.yaml$/ },
    charts: [{ name: 'cert-manager', publisher: /jetstack/ }],
    image: /jetstack\/cert-manager-controller$/,
    url: /(cert-manager|jetstack)\/cert-manager(?![\w-])/,
  },
  {
    id: 'cloudnative-pg',
    name: 'CloudNativePG',
    groups: ['postgresql.cnpg.io'],
    upstream: { repository: 'cloudnative-pg/cloudnative-pg', since: '1.18.0', crds: /^config\/crd\/bases\// },
    charts: [taggedChart('cloudnative-pg', /cloudnative-pg/, 'cloudnative-pg/charts')],
    image: /cloudnative-pg\/cloudnative-pg$/,
    url: /cloudnative-pg\/cloudnative-pg\b/,
  },
  {
    id: 'envoy-gateway',
    name: 'Envoy Gateway',
    groups: ['gateway.envoyproxy.io'],
    upstream: { repository: 'envoyproxy/gateway', since: '0.5.0', crds: /^charts\/gateway-helm\/.*crds\/generated\// },
    charts: [
      { name: 'gateway-helm', publisher: /envoyproxy/ },
      { name: 'gateway-crds-helm', publisher: /envoyproxy/ },
    ],
    image: /envoyproxy\/gateway$/,
    url: /envoyproxy\/gateway(?![\w-])/,
  },
  {
    id: 'external-secrets',
    name: 'External Secrets',
    groups: ['external-secrets.io', 'generators.external-secrets.io'],
    upstream: { repository: 'external-secrets/external-secrets', since: '0.5.0', crds: /^config\/crds\/bases\// },
    charts: [{ name: 'external-secrets', publisher: /external-secrets(\.io|\/charts)/ }],
    image: /external-secrets\/external-secrets$/,
    url: /external-secrets\/external-secrets(?![\w-])/,
    servesRetiredWith: ['crds', 'unsafeServeV1Beta1'],
  },
  {
    id: 'gateway-api',
    name: 'Gateway API',
    groups: ['gateway.networking.k8s.io'],
    // The experimental channel holds all of the standard one, so no field of either is called unknown.
    upstream: { repository: 'kubernetes-sigs/gateway-api', since: '0.5.0', crds: /^config\/crd\/experimental\// },
    charts: [],
    url: /kubernetes-sigs\/gateway-api(?![\w-])/,
  },
  {
    id: 'istio',
    name: 'Istio',
    groups: ['networking.istio.io', 'security.istio.io', 'telemetry.istio.io', 'extensions.istio.io'],
    upstream: { repository: 'istio/api', since: '1.16.0', crds: /^kubernetes\/customresourcedefinitions\.gen\.yaml$/ },
    charts: [{ name: 'base', publisher: /istio/ }],
    image: /istio(-release)?\/pilot$/,
    url: /istio\/(istio|api)(?![\w-])/,
  },
  {
    id: 'keda',
    name: 'KEDA',
    groups: ['keda.sh', 'eventing.keda.sh'],
    upstream: { repository: 'kedacore/keda', since: '2.8.0', crds: /^config\/crd\/bases\// },
    charts: [{ name: 'keda', publisher: /kedacore/ }],
    image: /kedacore\/keda$/,
    url: /kedacore\/keda(?![\w-])/,
  },
  {
    id: 'kyverno',
    name: 'Kyverno',
    groups: ['kyverno.io', 'policies.kyverno.io'],
    upstream: { repository: 'kyverno/kyverno', since: '1.9.0', crds: /^config\/crds\/.*kyverno\.io_/ },
    charts: [
      {
        name: 'kyverno',
        publisher: /kyverno/,
        versions: {
          repository: 'kyverno/kyverno',
          tag: /^kyverno-chart-(\d+\.\d+\.\d+)$/,
          chartFile: 'charts/kyverno/Chart.yaml',
        },
      },
    ],
    image: /kyverno\/kyverno$/,
    url: /kyverno\/kyverno(?![\w-])/,
  },
  {
    id: 'prometheus-operator',
    name: 'Prometheus Operator',
    groups: ['monitoring.coreos.com'],
    upstream: {
      repository: 'prometheus-operator/prometheus-operator',
      since: '0.60.0',
      crds: /^example\/prometheus-operator-crd\//,
    },
    charts: [
      taggedChart('kube-prometheus-stack', /prometheus-community/, 'prometheus-community/helm-charts'),
      taggedChart('prometheus-operator-crds', /prometheus-community/, 'prometheus-community/helm-charts'),
    ],
    image: /prometheus-operator\/prometheus-operator$/,
    url: /prometheus-operator\/prometheus-operator\b/,
  },
  {
    id: 'sealed-secrets',
    name: 'Sealed Secrets',
    groups: ['bitnami.com'],
    upstream: { repository: 'bitnami-labs/sealed-secrets', since: '0.19.0', crds: /^helm\/sealed-secrets\/crds\// },
    charts: [
      {
        name: 'sealed-secrets',
        publisher: /bitnami(-labs)?\.github\.io/,
        versions: {
          repository: 'bitnami-labs/sealed-secrets',
          tag: /^helm-v(\d+\.\d+\.\d+)$/,
          chartFile: 'helm/sealed-secrets/Chart.yaml',
        },
      },
    ],
    image: /\/sealed-secrets-controller$/,
    url: /bitnami(-labs)?\/sealed-secrets\b/,
  },
]

export const OPERATOR_IDS = OPERATORS.map(({ id }) => id)

export function operatorOf(group: string, kind: string): Operator | undefined {
  return OPERATORS.find(({ groups, kinds }) => groups.includes(group) && (kinds?.includes(kind) ?? true))
}
