import { type Json, type JsonObject, memoized, objectAt, stringAt, stringsAt, valueAt } from '../../src/api.js'

/** Reloader's command line, by flag: https://github.com/stakater/Reloader/blob/master/internal/pkg/util/util.go */
export type Flags = ReadonlyMap<string, { values: string[]; index?: number }>

export const STRATEGY_FLAG = 'reload-strategy'

/** The annotations by which a workload opts in, with the flag and the chart value that rename each. */
const ANNOTATIONS = {
  auto: { flag: 'auto-annotation', name: 'reloader.stakater.com/auto' },
  configmap_auto: { flag: 'configmap-auto-annotation', name: 'configmap.reloader.stakater.com/auto' },
  secret_auto: { flag: 'secret-auto-annotation', name: 'secret.reloader.stakater.com/auto' },
  configmap: { flag: 'configmap-annotation', name: 'configmap.reloader.stakater.com/reload' },
  secret: { flag: 'secret-annotation', name: 'secret.reloader.stakater.com/reload' },
  search: { flag: 'auto-search-annotation', name: 'reloader.stakater.com/search' },
  match: { flag: 'search-match-annotation', name: 'reloader.stakater.com/match' },
  ignore: { flag: 'ignore-annotation', name: 'reloader.stakater.com/ignore' },
}

export function valueOfFlag(flags: Flags, flag: string): string | undefined {
  return flags.get(flag)?.values.at(-1)
}

export function commaList(text: string): string[] {
  return text.split(',').flatMap((item) => item.trim() || [])
}

export function listOfFlag(flags: Flags, flag: string): string[] {
  return (flags.get(flag)?.values ?? []).flatMap(commaList)
}

export function annotationName(flags: Flags, key: keyof typeof ANNOTATIONS): string {
  return valueOfFlag(flags, ANNOTATIONS[key].flag) ?? ANNOTATIONS[key].name
}

/** Go's `strconv.ParseBool`. */
export function isTrue(value: string | undefined): boolean {
  return ['1', 't', 'T', 'true', 'True', 'TRUE'].includes(value ?? '')
}

/** Takes `--flag=value`, `--flag value` and a bare `--flag`. `index` is the argument that holds the last value. */
export function parseFlags(args: readonly Json[]): Flags {
  const flags = new Map<string, { values: string[]; index?: number }>()
  args.forEach((argument, index) => {
    const [, name, inline] = (typeof argument === 'string' && /^--([^=]+)(?:=(.*))?$/s.exec(argument)) || []
    if (name === undefined) return
    const next = args[index + 1]
    const takesNext = inline === undefined && typeof next === 'string' && !next.startsWith('--')
    const flag = memoized(flags, name, () => ({ values: [] }))
    flag.values.push((takesNext ? next : (inline ?? 'true')).replaceAll('"', ''))
    flag.index = takesNext ? index + 1 : index
  })
  return flags
}

// https://github.com/stakater/Reloader/blob/master/deployments/kubernetes/chart/reloader/templates/deployment.yaml
export function flagsOfChart(values: JsonObject, namespace: string): Flags {
  const options = objectAt(values, 'reloader')
  const text = (key: string) => stringAt(options, key) ?? stringsAt(options, key).join(',')
  const when = (key: string, value: string) => (options[key] === true ? value : '')
  const custom = objectAt(options, 'custom_annotations')
  const isGlobal = valueAt(options, 'watchGlobally') !== false
  const flags = {
    [STRATEGY_FLAG]: text('reloadStrategy') === 'default' ? '' : text('reloadStrategy'),
    'auto-reload-all': when('autoReloadAll', 'true'),
    'is-Argo-Rollouts': when('isArgoRollouts', 'true'),
    'resources-to-ignore': when('ignoreSecrets', 'secrets,') + when('ignoreConfigMaps', 'configmaps'),
    'ignored-workload-types': when('ignoreJobs', 'jobs'),
    namespaces: isGlobal ? text('namespaces') : `${text('namespaces')},${namespace}`,
    'namespaces-to-ignore': text('ignoreNamespaces'),
    'namespace-selector': text('namespaceSelector'),
    'resource-label-selector': text('resourceLabelSelector'),
    // The chart passes the URL only beside custom annotations.
    'webhook-url': Object.keys(custom).length > 0 ? text('webhookUrl') : '',
    ...Object.fromEntries(Object.entries(ANNOTATIONS).map(([key, { flag }]) => [flag, stringAt(custom, key) ?? ''])),
  }
  return new Map(Object.entries(flags).flatMap(([flag, value]) => (value ? [[flag, { values: [value] }]] : [])))
}

/** A label selector in `kubectl`'s spelling; nothing if it uses `in` or `notin`, which Reloader splits at commas. */
export function selectorOfFlag(flags: Flags, flag: string): Json | undefined {
  const terms = listOfFlag(flags, flag).map((term) => /^(!?)([\w./-]+)\s*(?:(!=|==?|:)\s*([\w.*-]*))?$/.exec(term))
  const matchExpressions = terms.flatMap((term) => {
    if (!term) return []
    const [, not, key = '', sign, value = '*'] = term
    const operator = not ? 'DoesNotExist' : value === '*' ? 'Exists' : sign === '!=' ? 'NotIn' : 'In'
    return [{ key, operator, values: [value] }]
  })
  return matchExpressions.length === terms.length ? { matchExpressions } : undefined
}
