import {
  CRD_GROUP,
  CRD_KIND,
  type Cluster,
  type Path,
  type Resource,
  type Rule,
  type Write,
  expandPattern,
  goTypeOf,
  holdsPlaceholder,
  nameOf,
  placeIn,
  selector,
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
  { group: CRD_GROUP, kind: CRD_KIND, pattern: ['spec', 'conversion', 'webhook', 'clientConfig', 'caBundle'] },
]

const selectionsOf = selector(['injects-ca'])

type Prediction = Pick<Write, 'stage' | 'message' | 'assumptions' | 'managers'>

export const caBundle: Rule = {
  id: 'ca-bundle',
  summary: 'Git declares a caBundle that a controller injects.',
  severity: 'error',
  predict: (resource, cluster) =>
    BUNDLE_FIELDS.filter(({ group, kind }) => kind === resource.kind && group === resource.group)
      .flatMap(({ pattern }) => expandPattern(resource.data, pattern))
      .flatMap((path) => {
        const prediction = !isGenerated(resource, path) && predict(resource, cluster, path)
        return prediction ? [toWrite(resource, path, prediction)] : []
      }),
}

/** A bundle that the chart generates belongs to helm-random. */
function isGenerated({ source, manifest }: Resource, path: Path): boolean {
  return source.calls.some(({ reaches }) =>
    reaches.some((reach) => reach.manifest === manifest && reach.paths.some((prefix) => startsWith(path, prefix))),
  )
}

function predict(resource: Resource, cluster: Cluster, path: Path): Prediction | undefined {
  const bundle = stringAt(resource.data, ...path) ?? ''
  const isCertificate = Buffer.from(bundle, 'base64').includes('-----END CERTIFICATE-----')
  const declares = `${nameOf(resource)} declares ${isCertificate ? 'a' : bundle ? 'a placeholder' : 'an empty'} caBundle`
  const injector = selectionsOf(resource, cluster).find(({ paths }) => paths.some((own) => startsWith(path, own)))
  if (injector) {
    const { controller, managers } = injector.row
    const isAnother = isCertificate ? [`${controller} injects another CA than the one in Git`] : []
    return {
      stage: 'controller',
      message: `${declares}, which ${controller} replaces`,
      assumptions: [...injector.assumptions, ...isAnother],
      managers,
    }
  }
  // What a plugin fills in is most likely a certificate.
  if (isCertificate || holdsPlaceholder(bundle)) return undefined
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
