import type { ArgoSettings, IgnoreRule, ResourceFilter } from '../../model/application.js'
import { below } from '../../model/document.js'
import { type Json, listAt, objectAt, stringAt, stringsAt, valueAt } from '../../model/json.js'
import { nearMiss } from '../../system/prose.js'
import { type Faults, type Setting, type Shape, decode, parseBool } from './layer.js'

// GetResourceOverrides in https://github.com/argoproj/argo-cd/blob/v3.5.1/util/settings/settings.go
const LEGACY_KEY = 'resource.customizations'
const TYPES = ['health', 'useOpenLibs', 'actions', 'ignoreDifferences', 'ignoreResourceUpdates', 'knownTypeFields']
const PATHS: Shape = { jsonPointers: ['string'], jqPathExpressions: ['string'], managedFieldsManagers: ['string'] }
const TYPED_FIELDS: Shape = [{ field: 'string', type: 'string' }]
const LEGACY: Shape = {
  '*': {
    'health.lua': 'string',
    'health.lua.useOpenLibs': 'boolean',
    actions: 'string',
    ignoreDifferences: 'string',
    ignoreResourceUpdates: 'string',
    knownTypeFields: TYPED_FIELDS,
  },
}
const KNOWN_TYPE = /^(?:core\/v1\/\w+|core\/Quantity|meta\/v1\/Duration)$/
const ROLLOUT_POD = { group: 'argoproj.io', kind: 'Rollout', field: 'spec.template.spec', type: 'core/v1/PodSpec' }

/** Both maps are keyed `group/Kind` or `Kind`. */
interface Overrides {
  ignores: Map<string, IgnoreRule>
  typedFields: Map<string, Json | undefined>
  faults: Faults
}

export function readCustomizations(
  config: ReadonlyMap<string, Setting>,
  faults: Faults,
): Pick<ArgoSettings, 'ignoreRules' | 'knownTypeFields'> {
  const overrides: Overrides = { ignores: new Map(), typedFields: new Map(), faults }
  const legacy = config.get(LEGACY_KEY)
  if (legacy) readLegacyKey(legacy, overrides)
  for (const [key, setting] of config) if (key.startsWith(LEGACY_KEY)) readSplitKey(key, setting, overrides)
  const knownTypeFields = [...overrides.typedFields]
    .flatMap(([target, fields]) =>
      listAt(fields).map((item) => ({
        ...groupAndKind(target),
        field: stringAt(item, 'field') ?? '',
        type: stringAt(item, 'type') ?? '',
      })),
    )
    .filter(({ type }) => KNOWN_TYPE.test(type))
  const coversRollouts = knownTypeFields.some(
    ({ group, kind }) => group === ROLLOUT_POD.group && kind === ROLLOUT_POD.kind,
  )
  return {
    ignoreRules: [...overrides.ignores.values()],
    knownTypeFields: coversRollouts ? knownTypeFields : [...knownTypeFields, ROLLOUT_POD],
  }
}

function readLegacyKey(setting: Setting, overrides: Overrides): void {
  for (const [target, entry] of Object.entries(objectAt(decode(LEGACY_KEY, setting, LEGACY, overrides.faults)))) {
    const inner = (field: string): Setting | undefined => {
      const value = stringAt(entry, field)
      return value === undefined ? undefined : { value, place: below(setting.place, target, field) }
    }
    const [ignores, updates] = [inner('ignoreDifferences'), inner('ignoreResourceUpdates')]
    if (ignores) addIgnoreRule(LEGACY_KEY, target, ignores, overrides)
    if (updates) decode(LEGACY_KEY, updates, PATHS, overrides.faults)
    overrides.typedFields.set(target, valueAt(entry, 'knownTypeFields'))
  }
}

function readSplitKey(key: string, setting: Setting, overrides: Overrides): void {
  const [, , type = '', ...rest] = key.split('.')
  if (rest.length === 0) return
  const refuse = (reason: string) => overrides.faults.push({ message: `${key} ${reason}`, place: setting.place })
  const suffix = rest.join('.')
  const target = suffix === 'all' ? '*/*' : suffix.replace('_', '/')
  if (!TYPES.includes(type)) {
    const likely = nearMiss(type, TYPES)
    refuse(`has the unknown customization type ${type}${likely ? ` (did you mean ${likely}?)` : ''}`)
  } else if (target === '' || target.includes('_')) refuse('must end in GROUP_KIND or KIND')
  else if (type === 'useOpenLibs' && parseBool(setting.value) === undefined) refuse('needs true or false')
  else if (type === 'ignoreDifferences') addIgnoreRule(key, target, setting, overrides)
  else if (type === 'ignoreResourceUpdates') decode(key, setting, PATHS, overrides.faults)
  else if (type === 'knownTypeFields')
    overrides.typedFields.set(target, decode(key, setting, TYPED_FIELDS, overrides.faults))
}

function addIgnoreRule(settingsKey: string, target: string, setting: Setting, { ignores, faults }: Overrides): void {
  const faultsBefore = faults.length
  const paths = decode(settingsKey, setting, PATHS, faults)
  if (faults.length > faultsBefore) return
  // Managers are looked up under the exact `group/Kind` and under `*/*`, never by glob.
  const servesManagers = target === '*/*' || /^[^*?[{/]*\/[^*?[{/]*$/.test(target)
  ignores.set(target, {
    ...groupAndKind(target),
    name: '',
    namespace: '',
    jsonPointers: stringsAt(paths, 'jsonPointers'),
    jqPathExpressions: stringsAt(paths, 'jqPathExpressions'),
    managedFieldsManagers: stringsAt(paths, 'managedFieldsManagers'),
    place: setting.place,
    settingsKey,
    ...(!servesManagers && { managersUnread: true }),
  })
}

/** With a version in it, as in `apps/v1/Deployment`, the key matches nothing. The group keeps it, to show why. */
function groupAndKind(target: string): { group: string; kind: string } {
  const slash = target.lastIndexOf('/')
  return { group: target.slice(0, Math.max(slash, 0)), kind: target.slice(slash + 1) }
}

const FILTERS: Shape = [{ apiGroups: ['string'], kinds: ['string'], clusters: ['string'] }]

const filter = (apiGroups: string[], kinds: string[]): ResourceFilter => ({ apiGroups, kinds, clusters: [] })

/** Whatever argocd-cm says: https://github.com/argoproj/argo-cd/blob/v3.5.1/util/settings/resources_filter.go */
export const CORE_EXCLUSIONS = [
  filter(['events.k8s.io', 'metrics.k8s.io'], []),
  filter([''], ['Event']),
  filter(['coordination.k8s.io'], ['Lease']),
]

/** From 3.0: https://github.com/argoproj/argo-cd/blob/v3.5.1/manifests/base/config/argocd-cm.yaml */
export const SHIPPED_EXCLUSIONS = [
  filter(['', 'discovery.k8s.io'], ['Endpoints', 'EndpointSlice']),
  filter(
    ['authentication.k8s.io', 'authorization.k8s.io'],
    [
      'SelfSubjectReview',
      'TokenReview',
      'LocalSubjectAccessReview',
      'SelfSubjectAccessReview',
      'SelfSubjectRulesReview',
      'SubjectAccessReview',
    ],
  ),
  filter(['certificates.k8s.io'], ['CertificateSigningRequest']),
  filter(['cert-manager.io'], ['CertificateRequest']),
  filter(['cilium.io'], ['CiliumIdentity', 'CiliumEndpoint', 'CiliumEndpointSlice']),
  filter(
    ['kyverno.io', 'reports.kyverno.io', 'wgpolicyk8s.io'],
    [
      ...['Policy', 'Ephemeral', 'Admission', 'BackgroundScan'].flatMap((kind) => [
        `${kind}Report`,
        `Cluster${kind}Report`,
      ]),
      'UpdateRequest',
    ],
  ),
]

export function readFilters(config: ReadonlyMap<string, Setting>, key: string, faults: Faults): ResourceFilter[] {
  const setting = config.get(key)
  const faultsBefore = faults.length
  const entries = listAt(setting && decode(key, setting, FILTERS, faults))
  // A list that was refused would read as empty, and so match every object.
  if (faults.length > faultsBefore) return []
  return entries.map((entry) => ({
    apiGroups: stringsAt(entry, 'apiGroups'),
    kinds: stringsAt(entry, 'kinds'),
    clusters: stringsAt(entry, 'clusters'),
  }))
}
