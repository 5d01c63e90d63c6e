import {
  type Json,
  type Path,
  type Resource,
  annotationOf,
  expandPattern,
  listAt,
  objectAt,
  stringAt,
  stringsAt,
  valueAt,
} from '../../src/api.js'

/** What a controller does to a Secret that exists already. */
export interface Writing {
  /** The keys that it is known to write. */
  keys: string[]
  /** It also writes keys that the repository does not name. */
  hasUnknownKeys?: boolean
  /** It drops the keys that it does not write. */
  replacesData?: boolean
  /** `copied` from the object that asks for the Secret, or `replaced` whole. */
  metadata?: 'copied' | 'replaced'
  /** The `labels` and `annotations` that it sets among the Secret's own. */
  marks?: Json
  /** It would create the Secret if Git did not. */
  creates: boolean
  managers?: string[]
  assumption?: string
}

/** A kind of object that asks a controller to write a Secret. */
interface WriterKind {
  group: string
  kind: string
  /** Where it names Secrets. */
  names(writer: Resource): Path[]
  /** Set for a cluster-scoped kind: the label selectors, of which one must take the Secret's namespace. */
  namespaces?(writer: Resource): Json[]
  writing(writer: Resource, secret: Resource): Writing | undefined
}

const OWN_NAME = ['metadata', 'name']

const firstNamed =
  (...paths: Path[]) =>
  ({ data }: Resource) =>
    paths.filter((path) => stringAt(data, ...path)).slice(0, 1)

// https://github.com/bitnami-labs/sealed-secrets/blob/main/pkg/controller/controller.go
function unsealing({ data }: Resource, secret: Resource): Writing {
  const asks = (mode: string) => annotationOf(secret, `sealedsecrets.bitnami.com/${mode}`) === 'true'
  const keys = Object.keys({
    ...objectAt(data, 'spec', 'encryptedData'),
    ...objectAt(data, 'spec', 'template', 'data'),
  })
  const writing = { keys, creates: true, managers: ['controller'] }
  if (asks('patch')) return { ...writing, marks: valueAt(data, 'spec', 'template', 'metadata') }
  if (asks('managed')) return { ...writing, replacesData: true, metadata: 'replaced' }
  const assumption =
    'the controller created the Secret before Argo CD did; otherwise it refuses to unseal, and the values from Git stay'
  return { ...writing, replacesData: true, metadata: 'replaced', assumption }
}

// https://github.com/external-secrets/external-secrets/blob/main/pkg/controllers/externalsecret/externalsecret_controller_template.go
function fetching(spec: Json | undefined, name: string): Writing | undefined {
  const policy = stringAt(spec, 'target', 'creationPolicy') ?? 'Owner'
  if (policy === 'None' || valueAt(spec, 'target', 'manifest')) return undefined
  const template = valueAt(spec, 'target', 'template')
  const templated = Object.keys(objectAt(template, 'data'))
  const hasForeignTemplate = listAt(template, 'templateFrom').length > 0
  const keepsFetched = stringAt(template, 'mergePolicy') === 'Merge' || (templated.length === 0 && !hasForeignTemplate)
  const fetched = listAt(spec, 'data').flatMap((entry) => stringAt(entry, 'secretKey') ?? [])
  const manager = `externalsecrets.external-secrets.io/${name}`
  return {
    keys: [...templated, ...(keepsFetched ? fetched : [])],
    hasUnknownKeys: hasForeignTemplate || (keepsFetched && listAt(spec, 'dataFrom').length > 0),
    replacesData: policy !== 'Merge' && policy !== 'CreateOrMerge',
    ...(!template && { metadata: 'copied' }),
    marks: valueAt(template, 'metadata'),
    creates: policy !== 'Merge',
    // A longer name is hashed.
    managers: manager.length <= 63 ? [manager] : [],
  }
}

// https://cert-manager.io/docs/usage/certificate/#target-secret
function issuing(_: Resource, { data }: Resource): Writing {
  // Not every issuer has a CA to give, and people add their own ca.crt to such a Secret.
  const isPlaceholder = (valueAt(data, 'data', 'tls.crt') ?? valueAt(data, 'stringData', 'tls.crt')) !== undefined
  const keys = ['tls.crt', 'tls.key', ...(isPlaceholder ? ['ca.crt'] : [])]
  return { keys, creates: true, managers: ['cert-manager-certificates-issuing'] }
}

export const WRITER_KINDS: WriterKind[] = [
  { group: 'bitnami.com', kind: 'SealedSecret', names: firstNamed(OWN_NAME), writing: unsealing },
  {
    group: 'external-secrets.io',
    kind: 'ExternalSecret',
    names: firstNamed(['spec', 'target', 'name'], OWN_NAME),
    writing: ({ data, name }) => fetching(data.spec, name),
  },
  {
    // https://external-secrets.io/latest/api/clusterexternalsecret/
    group: 'external-secrets.io',
    kind: 'ClusterExternalSecret',
    names: firstNamed(['spec', 'externalSecretSpec', 'target', 'name'], ['spec', 'externalSecretName'], OWN_NAME),
    namespaces: ({ data }) => [
      {
        matchExpressions: [
          { key: 'kubernetes.io/metadata.name', operator: 'In', values: stringsAt(data, 'spec', 'namespaces') },
        ],
      },
      ...listAt(data, 'spec', 'namespaceSelectors'),
      ...[valueAt(data, 'spec', 'namespaceSelector') ?? []].flat(),
    ],
    writing({ data, name }) {
      const spec = valueAt(data, 'spec', 'externalSecretSpec')
      const writing = fetching(spec, stringAt(data, 'spec', 'externalSecretName') ?? name)
      // The ExternalSecrets that it makes do not carry its tracking mark.
      return writing && { ...writing, metadata: undefined }
    },
  },
  { group: 'cert-manager.io', kind: 'Certificate', names: firstNamed(['spec', 'secretName']), writing: issuing },
  {
    // https://cert-manager.io/docs/usage/ingress/
    group: 'networking.k8s.io',
    kind: 'Ingress',
    names: (ingress) =>
      ['issuer', 'cluster-issuer'].some((key) => annotationOf(ingress, `cert-manager.io/${key}`))
        ? expandPattern(ingress.data, ['spec', 'tls', '*', 'secretName'])
        : [],
    writing: issuing,
  },
  // https://github.com/hashicorp/vault-secrets-operator/blob/main/api/v1beta1/common.go
  ...['VaultStaticSecret', 'VaultDynamicSecret'].map((kind) => ({
    group: 'secrets.hashicorp.com',
    kind,
    names: firstNamed(['spec', 'destination', 'name']),
    writing({ data }: Resource) {
      const { create, overwrite } = objectAt(data, 'spec', 'destination')
      if (create === true && overwrite !== true) return undefined
      return {
        keys: [],
        hasUnknownKeys: true,
        replacesData: true,
        creates: create === true,
        ...(create === true && { metadata: 'replaced' as const }),
      }
    },
  })),
]

/** Annotations by which a Secret itself asks to be written. */
export const MARKERS: { controller: string; annotation: string; writing(value: string, secret: Resource): Writing }[] =
  [
    {
      // https://github.com/emberstack/kubernetes-reflector
      controller: 'Reflector',
      annotation: 'reflector.v1.k8s.emberstack.com/reflects',
      writing: () => ({ keys: [], hasUnknownKeys: true, replacesData: true, creates: false }),
    },
    {
      // https://github.com/mittwald/kubernetes-replicator
      controller: 'kubernetes-replicator',
      annotation: 'replicator.v1.mittwald.de/replicate-from',
      writing: () => ({ keys: ['tls.crt', 'tls.key', '.dockerconfigjson'], hasUnknownKeys: true, creates: false }),
    },
    {
      // https://github.com/mittwald/kubernetes-secret-generator
      controller: 'kubernetes-secret-generator',
      annotation: 'secret-generator.v1.mittwald.de/autogenerate',
      writing: (keys, { data }) => ({
        keys: keys.split(',').filter((key) => !valueAt(data, 'data', key) && !valueAt(data, 'stringData', key)),
        creates: false,
      }),
    },
    // The SealedSecret may live in another repository.
    ...['patch', 'managed'].map((mode) => ({
      controller: 'the Sealed Secrets controller',
      annotation: `sealedsecrets.bitnami.com/${mode}`,
      writing: (_: string, { name }: Resource) => ({
        keys: [],
        hasUnknownKeys: true,
        creates: true,
        managers: ['controller'],
        assumption: `a SealedSecret named ${name} reaches this namespace from elsewhere`,
      }),
    })),
  ]
