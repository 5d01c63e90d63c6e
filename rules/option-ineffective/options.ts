import {
  type ArgoSettings,
  COMPARE_OPTIONS,
  type Json,
  type Manifest,
  type Place,
  type Problem,
  type Resource,
  SYNC_OPTIONS,
  type Step,
  type Target,
  annotationOptions,
  below,
  isAtLeast,
  listAt,
  nearMiss,
  placeIn,
  valueOf,
} from '../../src/api.js'

/** The four places that hold options. */
export type Home = 'sync-policy' | 'object-sync' | 'application-compare' | 'object-compare'

export const HOME_NAMES: Record<Home, string> = {
  'sync-policy': "the Application's spec.syncPolicy.syncOptions",
  'object-sync': "an object's sync-options annotation",
  'application-compare': "the Application's compare-options annotation",
  'object-compare': "an object's compare-options annotation",
}

interface Option {
  homes: [Home, ...Home[]]
  /** The values that change something. Empty for an option that is a bare word. */
  values: string[]
  /** The value that only spells out the default. */
  neutral?: string
  /** The release from which `syncOptions` is a home too. */
  inPolicySince?: [major: number, minor: number]
}

const switchedOn = (...homes: Option['homes']): Option => ({ homes, values: ['true'], neutral: 'false' })
const switchedOff = (...homes: Option['homes']): Option => ({ homes, values: ['false'], neutral: 'true' })
const protection: Option = { ...switchedOff('object-sync'), values: ['false', 'confirm'], inPolicySince: [3, 4] }

// Where each is read: controller/sync.go, controller/state.go and gitops-engine/pkg/sync/sync_context.go of Argo CD.
const OPTIONS = new Map<string, Option>([
  ['ApplyOutOfSyncOnly', switchedOn('sync-policy')],
  ['ClientSideApplyMigration', switchedOff('sync-policy')],
  ['CreateNamespace', switchedOn('sync-policy')],
  ['Delete', protection],
  ['FailOnSharedResource', switchedOn('sync-policy')],
  ['Force', switchedOn('object-sync')],
  ['IgnoreExtraneous', { homes: ['object-compare'], values: [] }],
  ['IncludeMutationWebhook', switchedOn('application-compare')],
  ['Prune', protection],
  ['PruneLast', switchedOn('sync-policy', 'object-sync')],
  ['PrunePropagationPolicy', { homes: ['sync-policy'], values: ['background', 'orphan'], neutral: 'foreground' }],
  ['Replace', switchedOn('sync-policy', 'object-sync')],
  ['RespectIgnoreDifferences', switchedOn('sync-policy')],
  ['ServerSideApply', switchedOn('sync-policy', 'object-sync')],
  ['ServerSideDiff', switchedOn('application-compare')],
  ['SkipDryRunOnMissingResource', { ...switchedOn('object-sync'), inPolicySince: [3, 1] }],
  ['Validate', switchedOff('sync-policy', 'object-sync')],
])

const SYNONYMS = new Map([
  ...['yes', 'on', '1', 'enabled'].map((word) => [word, 'true'] as const),
  ...['no', 'off', '0', 'disabled'].map((word) => [word, 'false'] as const),
])

/** The options that a text probably stands for, spelt as Argo CD wants them. Empty if any part is unknown. */
export function meantBy(text: string): string[] {
  const words = text
    .replace(/["'[\]{}]/g, '')
    .split(/[=:]/)
    .map((part) => part.trim())
    .join('=')
    .split(/[\s,;]+/)
  const options = words.filter((word) => word !== '' && word !== '-').map(correctSpelling)
  return options.every((option) => option !== undefined) ? options : []
}

function correctSpelling(word: string): string | undefined {
  const [writtenName = '', writtenValue = 'true'] = word.split('=')
  const name = nearMiss(writtenName.replace(/[-_]/g, ''), [...OPTIONS.keys()]) ?? ''
  const { values, neutral } = OPTIONS.get(name) ?? {}
  if (!values) return undefined
  if (neutral === undefined) return writtenValue.toLowerCase() === 'true' ? name : undefined
  const value = nearMiss(SYNONYMS.get(writtenValue.toLowerCase()) ?? writtenValue, [...values, neutral])
  return value && `${name}=${value}`
}

export function optionName(option: string): string {
  return option.split('=')[0] ?? ''
}

export function homesOf(option: string, { version }: ArgoSettings): Home[] {
  const { homes = [], inPolicySince } = OPTIONS.get(optionName(option)) ?? {}
  return inPolicySince && isAtLeast(version, ...inPolicySince) ? [...homes, 'sync-policy'] : homes
}

/** Such an option would change nothing in its right place either. */
export function onlyRestatesDefault(option: string, { serverSideDiff }: ArgoSettings): boolean {
  const name = optionName(option)
  const neutral = name === 'ServerSideDiff' ? String(serverSideDiff) : OPTIONS.get(name)?.neutral
  return option === `${name}=${neutral ?? ''}`
}

/** One place that holds options, with the edits that it allows. */
export interface OptionList {
  /** One annotation may be read both for an Application and for the object that the Application is. */
  homes: Home[]
  label: string
  entries: Json[]
  placeOf(index: number): Place
  replace(index: number, options: string[]): Step[]
  /** Also ends an opposite value of the same option. */
  add(option: string): Step[]
}

export function syncPolicyList(application: Manifest): OptionList {
  const place = placeIn(application, 'spec', 'syncPolicy', 'syncOptions')
  const entries = listAt(valueOf(place))
  const append = (value: string): Step => ({ action: 'append', place, value })
  const set = (index: number, value: string): Step => ({ action: 'set', place: below(place, index), value })
  return {
    homes: ['sync-policy'],
    label: 'syncOptions',
    entries,
    placeOf: (index) => below(place, index),
    replace: (index, [first, ...more]) =>
      first === undefined
        ? [{ action: 'remove', place: entries.length > 1 ? below(place, index) : place }]
        : [set(index, first), ...more.map(append)],
    add(option) {
      const opposite = entries.findIndex((entry) => typeof entry === 'string' && isSameOption(entry, option))
      return [opposite < 0 ? append(option) : set(opposite, option)]
    },
  }
}

export function syncAnnotation(manifest: Manifest): OptionList {
  return annotationList(manifest, SYNC_OPTIONS, ['object-sync'])
}

export function compareAnnotation(manifest: Manifest, isApplication: boolean): OptionList {
  return annotationList(
    manifest,
    COMPARE_OPTIONS,
    isApplication ? ['application-compare', 'object-compare'] : ['object-compare'],
  )
}

export function annotationList(manifest: Manifest, key: string, homes: Home[] = []): OptionList {
  const place = placeIn(manifest, 'metadata', 'annotations', key)
  const entries = annotationOptions(manifest, key)
  const write = (options: string[]): Step[] => [
    options.length > 0 ? { action: 'set', place, value: options.join(',') } : { action: 'remove', place },
  ]
  return {
    homes,
    label: `the ${key.slice(key.indexOf('/') + 1)} annotation`,
    entries,
    placeOf: () => place,
    replace: (index, options) => write(entries.toSpliced(index, 1, ...options)),
    add: (option) => write([...entries.filter((entry) => !isSameOption(entry, option)), option]),
  }
}

function isSameOption(left: string, right: string): boolean {
  return optionName(left) === optionName(right)
}

/** What carries options: the target's own Application, the ApplicationSet that made it, or an object that it deploys. */
export interface Subject {
  role: 'application' | 'set' | 'object'
  manifest: Manifest
  target: Target
  resource?: Resource
}

export function warning(
  { target, resource }: Pick<Subject, 'target' | 'resource'>,
  statement: Omit<Problem, 'target' | 'severity'>,
): Problem {
  return { target, resource, severity: 'warning', ...statement }
}

export function takesEffect(what: string): string {
  return `Argo CD starts to act on ${what}`
}
