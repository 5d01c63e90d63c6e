import {
  type Path,
  type Resource,
  type Rule,
  type Write,
  annotationOf,
  expandPattern,
  goTypeOf,
  matchesGlob,
  nameOf,
  placeIn,
  startsWith,
  stringAt,
  unknownValue,
  valueAt,
} from '../../src/api.js'

/** The kinds that hold a CA bundle, and where. */
const BUNDLE_FIELDS: { group: string; kind: string; pattern: Path }[] = [
  ...['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration'].map((kind) => ({
    group: 'admissionregistration.k8s.io',
    kind,
    pattern: ['webhooks', '*', 'clientConfig', 'caBundle'],
  })),
  { group: 'apiregistration.k8s.io', kind: 'APIService', pattern: ['spec', 'caBundle'] },
  {
    group: 'apiextensions.k8s.io',
    kind: 'CustomResourceDefinition',
    pattern: ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle'],
  },
]

interface Injector {
  controller: string
  /** An object asks for it with one of these annotations, set to anything but `false`. */
  annotations?: string[]
  /** Or it finds its own objects by these names, which are globs. */
  names?: string[]
  managers?: string[]
}

const INJECTORS: Injector[] = [
  {
    // https://cert-manager.io/docs/concepts/ca-injector/
    controller: "cert-manager's CA injector",
    annotations: [
      'cert-manager.io/inject-ca-from',
      'cert-manager.io/inject-ca-from-secret',
      'cert-manager.io/inject-apiserver-ca',
    ],
    managers: ['cert-manager-cainjector'],
  },
  {
    // https://github.com/openshift/service-ca-operator
    controller: "OpenShift's service CA operator",
    annotations: ['service.beta.openshift.io/inject-cabundle', 'service.alpha.openshift.io/inject-cabundle'],
  },
  {
    // https://github.com/istio/istio/blob/master/pkg/webhooks/validation/controller/controller.go
    controller: 'istiod',
    names: ['istiod-default-validator', 'istio-validator-*', 'istio-sidecar-injector*', 'istio-revision-tag-*'],
    managers: ['pilot-discovery'],
  },
  {
    // https://github.com/metallb/metallb/issues/1681
    controller: "MetalLB's controller",
    names: ['bgppeers.metallb.io', 'addresspools.metallb.io', 'metallb-webhook-configuration'],
    managers: ['MetalLB'],
  },
  {
    // https://github.com/open-policy-agent/cert-controller
    controller: 'Gatekeeper',
    names: ['gatekeeper-mutating-webhook-configuration', 'gatekeeper-validating-webhook-configuration'],
  },
  {
    // https://github.com/hashicorp/vault-k8s
    controller: "Vault's agent injector",
    names: ['*-agent-injector-cfg'],
  },
  {
    // https://github.com/elastic/cloud-on-k8s
    controller: 'the ECK operator',
    names: ['elastic-webhook.k8s.elastic.co', 'elastic-operator.*.k8s.elastic.co'],
  },
]

type Prediction = Pick<Write, 'stage' | 'message' | 'assumptions' | 'managers'>

export const caBundle: Rule = {
  id: 'ca-bundle',
  summary: 'Git declares a caBundle that a controller injects.',
  severity: 'error',
  predict: (resource) =>
    BUNDLE_FIELDS.filter(({ group, kind }) => kind === resource.kind && group === resource.group)
      .flatMap(({ pattern }) => expandPattern(resource.data, pattern))
      .flatMap((path) => {
        const prediction = !varies(resource, path) && predict(resource, path)
        return prediction ? [toWrite(resource, path, prediction)] : []
      }),
}

/** A bundle that the chart generates belongs to helm-random. */
function varies({ source, manifest }: Resource, path: Path): boolean {
  return source.calls.some(({ reaches }) =>
    reaches.some((reach) => reach.manifest === manifest && reach.paths.some((prefix) => startsWith(path, prefix))),
  )
}

function injectorOf(resource: Resource): Injector | undefined {
  return INJECTORS.find(
    ({ annotations = [], names = [] }) =>
      annotations.some((key) => (annotationOf(resource, key) ?? 'false') !== 'false') ||
      names.some((name) => matchesGlob(name, resource.name)),
  )
}

function predict(resource: Resource, path: Path): Prediction | undefined {
  const bundle = stringAt(resource.data, ...path) ?? ''
  const isCertificate = Buffer.from(bundle, 'base64').includes('-----END CERTIFICATE-----')
  const declares = `${nameOf(resource)} declares ${isCertificate ? 'a' : bundle ? 'a placeholder' : 'an empty'} caBundle`
  const injector = injectorOf(resource)
  if (injector) {
    const assumptions = isCertificate ? [`${injector.controller} injects another CA than the one in Git`] : []
    return {
      stage: 'controller',
      message: `${declares}, which ${injector.controller} replaces`,
      assumptions,
      managers: injector.managers,
    }
  }
  if (isCertificate) return undefined
  if (bundle === '' && !goTypeOf(resource))
    return { stage: 'storage', message: `${declares}, which the API server drops or a controller fills` }
  // The system's trust roots can vouch for a URL, and an APIService may skip the check.
  const holder = valueAt(resource.data, ...path.slice(0, -1))
  if (!valueAt(holder, 'service') || valueAt(holder, 'insecureSkipTLSVerify') === true) return undefined
  return {
    stage: 'controller',
    message: `${declares}, which has to be replaced before its service can be called`,
    assumptions: ['an operator or a Job injects its CA, although no annotation asks for that'],
  }
}

function toWrite(resource: Resource, path: Path, prediction: Prediction): Write {
  const cause = placeIn(resource, ...path)
  const isInjected = prediction.stage === 'controller'
  const webhook = stringAt(resource.data, ...path.slice(0, 2), 'name')
  const isLostOnRemoval = isInjected && resource.applyMode !== 'server-side'
  return {
    ...prediction,
    fields: [{ path, live: isInjected ? unknownValue('the injected CA') : undefined }],
    cause,
    ...(isInjected && { harmOnSync: 'breaks calls to the service until the CA is injected again' }),
    remedies: [
      {
        kind: 'source',
        description: `remove caBundle from ${webhook ? `webhook ${webhook}` : nameOf(resource)}`,
        // An injector that watches its objects refills the bundle at once; a Job may not.
        ...(isLostOnRemoval &&
          prediction.assumptions?.length && { consequence: 'the next sync clears the CA until it is injected again' }),
        steps: [{ action: 'remove', place: cause }],
      },
    ],
  }
}
