import type { Live } from '../live/api-server.js'
import { type Manager, STEP } from '../live/managed-fields.js'
import { unknownValue } from '../model/change.js'
import {
  type Json,
  type JsonObject,
  isObject,
  listAt,
  mapEntries,
  objectAt,
  stringAt,
  valueAt,
  withValue,
  withoutPaths,
} from '../model/json.js'
import {
  LAST_APPLIED_PATH,
  MASK,
  type Manifest,
  type SealedObject,
  sameSecretValue,
  seal,
  splitApiVersion,
  unwrapList,
  valueDigest,
} from '../model/manifest.js'
import { compareText } from '../system/collections.js'
import { UsageError } from '../system/errors.js'
import { parseDocuments, parseObject } from '../yaml/parse.js'

/** An object from a real cluster. Its Secret values are masked like those from Git. */
export interface LiveObject extends Pick<Manifest, 'group' | 'kind' | 'namespace' | 'name'> {
  sealed: SealedObject
  lastApplied?: SealedObject
  managers: Manager[]
  /** The keys of a Secret that Argo CD has masked with more plus signs, as it does where Git has another value. */
  maskedAsOther: string[]
}

export const liveCommand = (application: string) => `argocd app manifests ${application} --source live`

/** Reads what `argocd app manifests` and `kubectl get` print: YAML or JSON, as a stream or a List. */
export function readLiveObjects(name: string, text: string, application: string): LiveObject[] {
  const advice = `give it the output of "${liveCommand(application)}"`
  if (/^={5} \S*\/\S+ \S*\/\S+ ={5,6}\s*$/m.test(text))
    throw new UsageError(`${name} is the text of "argocd app diff", which does not say who wrote a field; ${advice}`)
  const documents = parseDocuments(text)
  for (const { error } of documents)
    if (error) throw new UsageError(`${name}:${error.line}: ${error.message}; ${advice}`)
  const objects = documents
    .flatMap(({ value }) => (Array.isArray(value) ? value : [value]))
    .flatMap((value) => (isObject(value) ? unwrapList(value) : []))
    .filter(({ data }) => stringAt(data, 'kind') && stringAt(data, 'metadata', 'name'))
  if (objects.length === 0)
    throw new UsageError(`${name} ${text.trim() ? 'holds no Kubernetes object' : 'is empty'}; ${advice}`)
  return objects.map(({ data }) => toLiveObject(data))
}

const MANAGED_FIELDS = ['metadata', 'managedFields']

function toLiveObject(data: JsonObject): LiveObject {
  const recorded = stringAt(data, ...LAST_APPLIED_PATH)
  const lastApplied = recorded?.startsWith('{') ? parseObject(recorded) : undefined
  const bare = withoutPaths(data, [MANAGED_FIELDS, LAST_APPLIED_PATH])
  const hasAnnotations = Object.keys(objectAt(bare, 'metadata', 'annotations')).length > 0
  const values = Object.entries(data.kind === 'Secret' ? objectAt(data, 'data') : {})
  return {
    group: splitApiVersion(stringAt(data, 'apiVersion') ?? '').group,
    kind: stringAt(data, 'kind') ?? '',
    namespace: stringAt(data, 'metadata', 'namespace') ?? '',
    name: stringAt(data, 'metadata', 'name') ?? '',
    sealed: seal(hasAnnotations ? bare : withValue(bare, ['metadata', 'annotations'], undefined)),
    lastApplied: lastApplied && !lastApplied.error ? seal(lastApplied.data) : undefined,
    managers: listAt(data, ...MANAGED_FIELDS).map(toManager),
    maskedAsOther: values
      .filter(([, value]) => typeof value === 'string' && /^\+{9,}$/.test(value))
      .map(([key]) => key),
  }
}

function toManager(entry: Json): Manager {
  const fields = new Set<string>()
  const visit = (node: JsonObject, at: string) => {
    const steps = Object.keys(node)
    if (steps.length === 0 || steps.includes('.')) fields.add(at)
    for (const step of steps) if (step !== '.') visit(objectAt(node, step), at + STEP + respelt(step))
  }
  visit(objectAt(entry, 'fieldsV1'), '')
  return {
    name: stringAt(entry, 'manager') ?? '',
    operation: valueAt(entry, 'operation') === 'Apply' ? 'Apply' : 'Update',
    subresource: stringAt(entry, 'subresource'),
    time: stringAt(entry, 'time'),
    fields,
  }
}

/** Go escapes some characters in JSON that JavaScript does not. */
function respelt(step: string): string {
  if (step.startsWith('f:') || !step.includes('\\')) return step
  const { value = null } = parseDocuments(step.slice(2))[0] ?? {}
  const sorted = isObject(value)
    ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => compareText(a, b)))
    : value
  return step.slice(0, 2) + JSON.stringify(sorted)
}

/**
 * The live state to hold against one object from Git. All Secret values are masks, so one that differs from Git's
 * gets another mask. Where Argo CD has masked it, `isSuspect` says whether its longer mask is to be believed.
 */
export function liveStateOf(live: LiveObject, git: SealedObject, isSuspect: (key: string) => boolean): Live {
  const { sealed, lastApplied, managers, maskedAsOther } = live
  const other = unknownValue('another value')
  const differs = (key: string) =>
    sameSecretValue(sealed, git, key) === false || (maskedAsOther.includes(key) && isSuspect(key))
  // Argo CD masks an empty value too, and we do not.
  const asInGit = (key: string) => (git.keyDigests?.[key] === valueDigest(Buffer.alloc(0)) ? '' : MASK)
  const recordedAs = (key: string) => {
    if (!lastApplied || sameSecretValue(lastApplied, git, key) !== false) return asInGit(key)
    return sameSecretValue(lastApplied, sealed, key) ? other : unknownValue('an earlier value')
  }
  const remasked = ({ data, keyDigests }: SealedObject, maskOf: (key: string) => string) =>
    keyDigests === undefined
      ? data
      : mapEntries(data, (values, field) =>
          /^(?:stringD|d)ata$/.test(field) && isObject(values)
            ? mapEntries(values, (value, key) => (value === MASK ? maskOf(key) : value))
            : values,
        )
  return {
    object: remasked(sealed, (key) => (differs(key) ? other : asInGit(key))),
    lastApplied: lastApplied && remasked(lastApplied, recordedAs),
    managers,
  }
}
