import type { Json, Path } from '../../../model/json.js'
import { startsWith, toPointer } from '../../../model/path.js'
import type { ValueSwitch } from '../../../model/source.js'
import { groupBy, unique, uniqueBy } from '../../../system/collections.js'
import { type IncludeGraph, type Located, bodyOf } from './includes.js'
import type { Influence } from './influences.js'
import { type Reference, referencesIn } from './references.js'
import { callersOf, guardsOf, wordAt } from './template.js'
import { type Template, settingOf, topPath } from './tree.js'

export const SWITCH_KINDS: ValueSwitch['kind'][] = ['existing-secret', 'toggle', 'literal']
const MOST_OF_A_KIND = 4
// Valid base64, and long and mixed enough for the usual password rules.
const PROBE = 'Probe1Probe2Probe3Probe4Probe5AA'

const NAMES_SECRET = /existing|secret\.?(?:name|ref)|externalSecret/i
const HOLDS_SECRET = /pass|secret|token|key|cert|crt/i
const IS_FLAG = /^(?:enabled?|disabled?|(?:enable|disable|use|skip)[A-Z].*)$/
// Turning anything else off would end the drift by removing the feature: authentication, TLS or a whole component.
const GENERATES = /generat|auto|create|self.?sign|roll|restart|recreate|random|timestamp|force/i
const GENERATING_MODE = /auto|helm|gen|self|random/i
const EXISTING_MODE = /secret|exist/i
const NO_FEATURE = /^(?:none|disabled?|off|false|)$/i

/** A switch may drop these. One that drops anything else ends the drift by removing what was to be deployed. */
export const EXPENDABLE = new Set<unknown>(['Secret', 'ConfigMap'])

interface SwitchContext {
  graph: IncludeGraph
  /** The template whose values apply. */
  template: Template
  /** What an existing Secret would be called. */
  secretName: string
}

/** The values that probably keep a call's result from the output, best first. */
export function likelySwitches(context: SwitchContext, influences: readonly Influence[]): ValueSwitch[] {
  const rank = ({ kind, values }: ValueSwitch) =>
    SWITCH_KINDS.indexOf(kind) * 2 + Number(values[0]?.path[0] === 'global')
  const found = influences.map((influence) => ({ influence, switches: switchesIn(context, influence) }))
  const candidates = [...jointLiterals(found), ...found.flatMap(({ switches }) => switches)]
  const ranked = uniqueBy(candidates, ({ values }) => JSON.stringify(values)).sort((a, b) => rank(a) - rank(b))
  return SWITCH_KINDS.flatMap((kind) => ranked.filter((candidate) => candidate.kind === kind).slice(0, MOST_OF_A_KIND))
}

/** A result that several lines of one template fall back on, such as a certificate and its key, needs a value for each. */
function jointLiterals(found: readonly { influence: Influence; switches: ValueSwitch[] }[]): ValueSwitch[] {
  const flow = found.filter(({ influence }) => influence.role === 'flow')
  return [...groupBy(flow, ({ influence }) => bodyOf(influence)).values()].flatMap((lines) => {
    const literals = lines.flatMap(({ switches }) => switches.findLast(({ kind }) => kind === 'literal')?.values ?? [])
    const values = uniqueBy(literals, ({ path }) => toPointer(path))
    return values.length > 1 ? [{ kind: 'literal' as const, values }] : []
  })
}

function switchesIn(context: SwitchContext, influence: Influence): ValueSwitch[] {
  const { action, role, taken } = influence
  const references = [
    ...referencesIn(context.graph, influence),
    ...(role === 'flow' ? quotedPaths(context, influence) : []),
  ]
  const switches = references.flatMap((reference) => switchesAt(context, influence, reference))
  const needsAll = role === 'guard' && !taken && action.tokens.slice(0, 4).some(({ text }) => text === 'and')
  if (!needsAll || switches.length === 0) return switches
  // A variable in such a condition is as a rule the result of `lookup`, which no value can make true.
  if (action.tokens.some(({ text }, at) => /^\$\w/.test(text) && !references.some(({ index }) => index === at)))
    return []
  const kind = SWITCH_KINDS.findLast((one) => switches.some((candidate) => candidate.kind === one && one !== 'toggle'))
  return [{ kind: kind ?? 'toggle', values: switches.flatMap(({ values }) => values) }]
}

/** Helpers such as Bitnami's are given the path of a value as a string. */
function quotedPaths({ template }: SwitchContext, { action }: Located): Reference[] {
  return action.tokens.flatMap(({ kind, text }, index) => {
    const path = text.split('.')
    const isEmptyValue =
      kind === 'string' && settingOf(template.chart.layers, topPath(template.scope, path))?.value === ''
    return isEmptyValue && HOLDS_SECRET.test(text) ? [{ index, path }] : []
  })
}

function switchesAt(context: SwitchContext, influence: Influence, reference: Reference): ValueSwitch[] {
  const { template, secretName } = context
  const path = topPath(template.scope, reference.path)
  const current = settingOf(template.chart.layers, path)?.value
  const callers = callersOf(influence.action.tokens, reference.index)
  const canFlip = influence.role === 'guard' || influence.decides === true
  if (callers.includes('eq') || callers.includes('ne'))
    return canFlip ? otherModes(context, reference.path, current) : []

  const wanted = wantedTruth(influence, callers)
  const name = reference.path.slice(-2).join('.')
  const only = (kind: ValueSwitch['kind'], value: string | boolean) => [{ kind, values: [{ path, value }] }]
  if (current === true) return canFlip && wanted !== true && GENERATES.test(name) ? only('toggle', false) : []
  if (wanted === false) return []
  if (current === false || ((current ?? null) === null && IS_FLAG.test(String(path.at(-1))))) {
    return canFlip ? only('toggle', true) : []
  }
  if (current !== undefined && current !== null && current !== '') return []
  if (NAMES_SECRET.test(name)) return only('existing-secret', secretName)
  return wanted || HOLDS_SECRET.test(name) ? only('literal', PROBE) : []
}

/** Whether the value has to be truthy to turn the call off, where that can be read from the action. */
function wantedTruth({ role, taken, action }: Influence, callers: readonly string[]): boolean | undefined {
  const negated = callers.filter((caller) => caller === 'not' || caller === 'empty').length % 2 === 1
  if (role === 'guard') return negated === taken
  const hasFallback = action.tokens.some(({ text }) => ['default', 'coalesce', 'or', 'ternary'].includes(text))
  return role === 'flow' && hasFallback ? true : undefined
}

/** For a value such as `certSource: auto`, the other strings that the chart compares it with. */
function otherModes(context: SwitchContext, path: Path, current: Json | undefined): ValueSwitch[] {
  if (typeof current !== 'string' || !GENERATING_MODE.test(current)) return []
  const { graph, template, secretName } = context
  const modes = unique(graph.all.flatMap((located) => comparedWith(graph, located, path)))
  return modes
    .filter((mode) => mode !== current && !NO_FEATURE.test(mode))
    .map((mode): ValueSwitch => {
      const chosen = { path: topPath(template.scope, path), value: mode }
      const named = EXISTING_MODE.test(mode) ? secretNameUnder(graph, path, mode) : undefined
      if (!named) return { kind: 'toggle', values: [chosen] }
      return { kind: 'existing-secret', values: [chosen, { path: topPath(template.scope, named), value: secretName }] }
    })
}

function comparedWith(graph: IncludeGraph, located: Located, path: Path): string[] {
  const { tokens } = located.action
  if (!tokens.some((_, index) => ['eq', 'ne'].includes(wordAt(tokens, index)))) return []
  return referencesIn(graph, located)
    .filter((reference) => toPointer(reference.path) === toPointer(path))
    .flatMap(({ index }) => [tokens[index + 1], tokens[index - 1]])
    .flatMap((token) => (token?.kind === 'string' ? token.text : []))
}

/** The value that names the Secret in the branch which a mode selects. */
function secretNameUnder(graph: IncludeGraph, path: Path, mode: string): Path | undefined {
  const selects = ({ file, action }: Located) =>
    guardsOf(action).some(
      (guard) => guard.taken && comparedWith(graph, { file, action: guard.action }, path).includes(mode),
    )
  return graph.all
    .filter(selects)
    .flatMap((located) => referencesIn(graph, located))
    .find((other) => startsWith(other.path, path.slice(0, -1)) && NAMES_SECRET.test(other.path.slice(-2).join('.')))
    ?.path
}
