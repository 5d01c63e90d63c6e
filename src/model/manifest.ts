import { digest } from '../system/digest.js'
import type { Document } from './document.js'
import { type Json, type JsonObject, type Path, isEmpty, isObject, objectAt, stringAt } from './json.js'

/** A rendered object as plain data, fit for the cache: Secret values are already masked. */
export interface SealedObject {
  data: JsonObject
  /** Length of the object as compact JSON, before masking. */
  bytes: number
  /** Tells whether a Secret's values changed. Never shown. */
  secretDigest?: string
  /**
   * For each key of a Secret, a hash of the bytes that the cluster would hold. Never shown. The cache encrypts it under
   * a hash of the inputs, so only someone who has the value can read it there.
   */
  keyDigests?: Record<string, string>
}

/** A Kubernetes object as it was rendered. Absent names are empty strings. */
export interface Manifest extends Document, Readonly<SealedObject> {
  readonly group: string
  readonly version: string
  readonly kind: string
  readonly name: string
  readonly namespace: string
  /** Set where a part that could not be rendered might change this object. Findings on it are then no errors. */
  readonly provisional?: string
  /** The name without the part that differs between renders or edits: a random piece or Kustomize's hash. */
  readonly stableName?: string
}

export const MASK = '++++++++'

// The clusters generator and AppProject checks read these, and they are addresses, not credentials.
const PUBLIC_CLUSTER_KEYS = ['name', 'server', 'project', 'namespaces']
const DATA_KEY = /^(?:string)?data$/i
export const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'
export const LAST_APPLIED_PATH = ['metadata', 'annotations', LAST_APPLIED]

/** The fields of a Secret that hold no value of it. Any other may: a misspelt `stringData` holds secrets all the same. */
export const PUBLIC_SECRET_FIELDS = ['apiVersion', 'kind', 'metadata', 'type', 'immutable']
const METADATA_FIELDS = (
  'name generateName namespace labels annotations finalizers ownerReferences uid resourceVersion generation ' +
  'creationTimestamp deletionTimestamp deletionGracePeriodSeconds managedFields selfLink'
).split(' ')

export function isSecret(data: JsonObject): boolean {
  return data.kind === 'Secret' && (data.apiVersion ?? 'v1') === 'v1'
}

/**
 * A Secret, or what was meant as one: in the core group, only ConfigMaps have `data` too. A custom resource of that
 * name has a group with a dot, and a `spec`.
 */
export function holdsSecretValues(data: JsonObject): boolean {
  const [kind = '', apiVersion = ''] = [stringAt(data, 'kind'), stringAt(data, 'apiVersion')]
  if (/^secrets?(?:list)?$/i.test(kind.trim())) return !('spec' in data && apiVersion.includes('.'))
  return (
    /^(?:core\/)?[^/]*$/.test(apiVersion) &&
    kind !== 'ConfigMap' &&
    !('spec' in data) &&
    (Object.keys(data).some((key) => DATA_KEY.test(key)) || misplacesData(data.metadata))
  )
}

function misplacesData(map: Json | undefined): boolean {
  const isData = ([key, value]: [string, Json]) => isObject(value) && (DATA_KEY.test(key) || misplacesData(value))
  return isObject(map) && Object.entries(map).some(isData)
}

/** Every object, rendered or live, passes through here first, so no later stage can leak a Secret's values. */
export function seal(data: JsonObject): SealedObject {
  const bytes = Buffer.byteLength(JSON.stringify(data))
  if (holdsSecretValues(data)) {
    const secretDigest = digest(data.data, data.stringData)
    return { data: maskedSecret(data), bytes, secretDigest, keyDigests: keyDigestsOf(data) }
  }
  const { stringData } = data
  return { data: stringData === undefined ? data : { ...data, ...maskedSecret({ stringData }) }, bytes }
}

function maskedSecret(secret: JsonObject): JsonObject {
  const isCluster = stringAt(secret, 'metadata', 'labels', 'argocd.argoproj.io/secret-type') === 'cluster'
  const mask = (value: Json): Json => (isEmpty(value) ? value : MASK)
  const maskValues = (values: Json) =>
    mapValues(values, (value, key) => (isCluster && PUBLIC_CLUSTER_KEYS.includes(key) ? value : mask(value))) ??
    mask(values)
  // Wrong indentation puts the data anywhere in the metadata.
  const maskMetadata = (value: Json, field: string): Json => {
    if (!METADATA_FIELDS.includes(field)) return maskValues(value)
    if (field !== 'labels' && field !== 'annotations') return value
    return mapValues(value, (text, key) => (isObject(text) || key === LAST_APPLIED ? maskValues(text) : text)) ?? value
  }
  const maskField = (value: Json, field: string): Json => {
    if (field === 'metadata') return mapValues(value, maskMetadata) ?? mask(value)
    return PUBLIC_SECRET_FIELDS.includes(field) ? value : maskValues(withoutStrayLines(value))
  }
  return mapValues(secret, maskField) ?? {}
}

/** Base64 as a line of a key or certificate holds it: long and irregular, or with a sign that no key may have. */
const BASE64_LINE = /^(?=.*\d)(?=.*[a-z])(?=.*[A-Z])[A-Za-z\d]{16,}$|^(?=.*[+/])[A-Za-z\d+/]{8,}$/
/** What is left as the value, plain or encoded, where such a line is split at its padding. */
const PADDING: readonly Json[] = ['', '=', 'PQ==']

/** An env file takes each further line of a wrapped value for a key. Its stand-in is as valid a key as it was. */
function withoutStrayLines(values: Json): Json {
  if (!isObject(values)) return values
  const standIn = (key: string, index: number) => (/[+/]/.test(key) ? `${MASK}${index}` : `masked-${index}`)
  return Object.fromEntries(
    Object.entries(values).map(([key, value], index) => [
      PADDING.includes(value) && BASE64_LINE.test(key) ? standIn(key, index) : key,
      value,
    ]),
  )
}

function mapValues(map: Json, change: (value: Json, key: string) => Json): JsonObject | undefined {
  if (!isObject(map)) return undefined
  return Object.fromEntries(Object.entries(map).map(([key, value]) => [key, change(value, key)]))
}

function keyDigestsOf(secret: JsonObject): Record<string, string> {
  const digests = (field: string, encoding: BufferEncoding) =>
    Object.entries(objectAt(secret, field)).flatMap(([key, value]): [string, string][] => {
      const text = typeof value === 'object' && value !== null ? JSON.stringify(value) : String(value ?? '')
      // Argo CD prints plus signs for a value, and those say nothing about it.
      return /^\++$/.test(text) ? [] : [[key, valueDigest(Buffer.from(text, encoding))]]
    })
  return Object.fromEntries([...digests('data', 'base64'), ...digests('stringData', 'utf8')])
}

export function valueDigest(value: Buffer): string {
  return digest('secret value', value.toString('base64'))
}

/** Whether two Secrets hold the same under a key; `undefined` where one lacks the key or came with it masked. */
export function sameSecretValue(left: SealedObject, right: SealedObject, key: string): boolean | undefined {
  const [one, other] = [left, right].map(({ keyDigests }) => stringAt(keyDigests, key))
  return one === undefined || other === undefined ? undefined : one === other
}

export function toManifest(sealed: SealedObject, trace: Document['trace']): Manifest {
  const { data } = sealed
  return {
    ...sealed,
    ...splitApiVersion(stringAt(data, 'apiVersion') ?? ''),
    kind: stringAt(data, 'kind') ?? '',
    name: stringAt(data, 'metadata', 'name') ?? '',
    namespace: stringAt(data, 'metadata', 'namespace') ?? '',
    trace,
  }
}

export function splitApiVersion(apiVersion: string): { group: string; version: string } {
  const slash = apiVersion.indexOf('/')
  return { group: apiVersion.slice(0, Math.max(slash, 0)), version: apiVersion.slice(slash + 1) }
}

/** The objects that Argo CD takes from one document: the items of a list, or the document itself. */
export function unwrapList(data: JsonObject): { data: JsonObject; prefix: Path }[] {
  if (data.items === null && !('spec' in data) && !('status' in data)) return []
  if (!Array.isArray(data.items)) return [{ data, prefix: [] }]
  return data.items.flatMap((item, index) => (isObject(item) ? [{ data: item, prefix: ['items', index] }] : []))
}

export function annotationOf(document: Pick<Document, 'data'>, key: string): string | undefined {
  return stringAt(document.data, 'metadata', 'annotations', key)
}

/** Argo CD's option annotations are lists with commas between. */
export function annotationOptions(document: Pick<Document, 'data'>, key: string): string[] {
  return (annotationOf(document, key) ?? '').split(',').flatMap((option) => option.trim() || [])
}

/** `Deployment web`, for messages. */
export function nameOf({ kind, name, stableName }: Manifest): string {
  return name ? `${kind} ${stableName ?? name}` : `an unnamed ${kind}`
}
