import { type Path, stringAt } from '../../../model/json.js'
import { isSecret } from '../../../model/manifest.js'
import type { ValueSwitch } from '../../../model/source.js'
import { unique } from '../../../system/collections.js'
import type { Token } from '../../go-template.js'
import { type Located, bodyOf, chainTo, includeGraph, reachableFrom } from './includes.js'
import { influencesOn } from './influences.js'
import { type Span, pathOfText } from './origin.js'
import { referencesIn } from './references.js'
import type { Emitted } from './session.js'
import { type CallSite, findSites } from './sites.js'
import { STAND_INS } from './stand-ins.js'
import { EXPENDABLE, likelySwitches } from './switches.js'
import { KEYWORDS, actionsOf, guardsOf } from './template.js'
import { type Template, type TreeJob, templateAt, templateNamed, textOf } from './tree.js'
import { type Variation, mergeDifferences } from './vary.js'

export interface StoredCall {
  site: CallSite
  /** Index of the top chart that ran it. */
  chart: number
  reaches: StoredReach[]
  /** The sites of the lookups that it is the fallback of. */
  guards: number[]
}

export interface StoredReach {
  object: number
  paths: Path[]
  /** The action in the object's own template that leads to the call. */
  via?: Span & { file: string }
  switches: ValueSwitch[]
}

type Executed = Variation['executed'][number]

/** Reads from the templates how each call gets to the objects that change with it. */
export function explainCalls(job: TreeJob, executed: Executed[], indexOf: (object: Emitted) => number): StoredCall[] {
  const lookups = executed.filter(({ site }) => site.function === 'lookup')
  const varying = executed
    .filter(({ differences }) => differences.length > 0)
    .map((call) => explainCall(job, call, lookups, indexOf))
  const guarding = new Set(varying.flatMap(({ guards }) => guards))
  const telling = lookups.filter((lookup) => guarding.has(lookup.site.id) || !isMoot(job, lookup))
  return [...varying, ...telling.map((lookup) => explainCall(job, lookup, [], indexOf))]
}

/** It runs only for the notes or a comment, or is there to keep a random value that these values have turned off. */
function isMoot(job: TreeJob, call: Executed): boolean {
  const { site, templates } = call
  if (templates.length > 0 && templates.every((template) => template.endsWith('/NOTES.txt'))) return true
  if (printsIntoComment(job, site)) return true
  const runners = runnersOf(job, call).map(({ file }) => file)
  return findSites(job.files)
    .sites.filter((other) => STAND_INS.get(other.function)?.family === 'random')
    .some((other) => isAmong(influencesOn(includeGraph(job.files), chainFrom(job, other, runners)), site))
}

function printsIntoComment({ files }: TreeJob, site: CallSite): boolean {
  const file = files.get(site.file)
  const action = actionsOf(file).find((one) => holds(one, site))
  if (!action || file?.role !== 'template') return false
  const hasEffect = ({ kind, text }: Token) =>
    kind !== 'string' && (KEYWORDS.has(text) || /^(?::?=|set|merge.*|mustMerge.*|required|fail)$/.test(text))
  const text = textOf(file)
  const before = text.slice(text.lastIndexOf('\n', action.start) + 1, action.start)
  return !action.tokens.some(hasEffect) && /^(?:[^"'{]*\s)?#/.test(before)
}

/** The templates that ran a call; where the ledger could not say, those that may have. */
function runnersOf(job: TreeJob, { site, templates }: Executed): Template[] {
  const recorded = templates.flatMap((name) => templateNamed(job, name) ?? [])
  const action = actionsOf(job.files.get(site.file)).find((one) => holds(one, site))
  if (recorded.length > 0 || !action) return recorded
  const chain = chainTo(includeGraph(job.files), { file: site.file, action }, [...job.files.keys()])
  return unique(chain.map(bodyOf)).flatMap((body) => (job.files.has(body) ? (templateAt(job, body) ?? []) : []))
}

const holds = (action: Span, site: CallSite) => action.start <= site.start && site.start < action.end

const isAmong = (actions: readonly Located[], site: CallSite) =>
  actions.some(({ file, action }) => file === site.file && holds(action, site))

function explainCall(
  job: TreeJob,
  call: Executed,
  lookups: Executed[],
  indexOf: (object: Emitted) => number,
): StoredCall {
  const { site } = call
  const differences = mergeDifferences(call.differences)
  const runners = runnersOf(job, call)
  const home = runners[0] ?? templateAt(job, site.file)
  const secret = differences.find(({ object }) => isSecret(object.data))?.object
  const secretName = `${stringAt(secret?.data, 'metadata', 'name') ?? 'secret'}-existing`
  const guards = new Set<number>()
  const reaches = differences.map(({ object, paths }): StoredReach => {
    const template = templateOf(job, object, runners) ?? home
    if (!template) return { object: indexOf(object), paths, switches: [] }
    const graph = includeGraph(job.files)
    const chain = chainFrom(job, site, [template.file, ...runners.map(({ file }) => file)])
    const influences = influencesOn(graph, chain, (guard) => decidesObject(job, template, object, guard))
    for (const lookup of lookups) if (isAmong(influences, lookup.site)) guards.add(lookup.site.id)
    const switches = site.inert ? [] : likelySwitches({ graph, template, secretName }, influences)
    return { object: indexOf(object), paths, via: entryOf(job, chain, template, paths), switches }
  })
  return { site, chart: Math.max(home ? job.charts.indexOf(home.chart) : 0, 0), reaches, guards: [...guards] }
}

/** Whether a condition stands around a whole object that no switch may drop. */
function decidesObject(job: TreeJob, template: Template, { data }: Emitted, { file, action }: Located): boolean {
  if (file !== template.file || EXPENDABLE.has(data.kind)) return false
  const last = actionsOf(job.files.get(file)).findLast((inner) =>
    guardsOf(inner).some((guard) => guard.action === action),
  )
  return /^kind:/m.test(textOf(job.files.get(file)).slice(action.end, last?.end ?? action.end))
}

/** Without a `# Source:` comment, the template that ran the call and writes this kind. */
function templateOf(job: TreeJob, { source, data }: Emitted, runners: readonly Template[]): Template | undefined {
  const kind = `kind: ${stringAt(data, 'kind') ?? ''}`
  return templateNamed(job, source) ?? runners.find(({ file }) => textOf(job.files.get(file)).includes(kind))
}

/** The chain from the first of these templates that leads to the site. A value can also be left for another to read. */
function chainFrom(job: TreeJob, site: CallSite, templates: readonly string[]): Located[] {
  const graph = includeGraph(job.files)
  const file = job.files.get(site.file)
  const action = actionsOf(file).find((one) => holds(one, site))
  if (!action) return []
  const target = { file: site.file, action }
  if (file?.role !== 'template') return [target, ...readersOf(job, site, templates.slice(0, 1))]
  const start = templates.find((template) => reachableFrom(graph, [template]).has(bodyOf(target)))
  return chainTo(graph, target, start === undefined ? [] : [start])
}

/** The actions that read the value, or name the file, that holds a site. */
function readersOf(job: TreeJob, site: CallSite, templates: readonly string[]): Located[] {
  const graph = includeGraph(job.files)
  const file = job.files.get(site.file)
  const dotted = file?.role === 'values' ? `.${pathOfText(textOf(file), site.start).join('.')}.` : ''
  return [...reachableFrom(graph, templates)]
    .flatMap((name) => graph.body(name))
    .filter(
      (located) =>
        referencesIn(graph, located).some(({ path }) => dotted.includes(`.${path.join('.')}.`)) ||
        located.action.tokens.some(({ kind, text }) => kind === 'string' && site.file.endsWith(`/${text}`)),
    )
}

/** Of the template's own actions on the chain, the one on the line of a changed key, else the nearest to the call. */
function entryOf(
  job: TreeJob,
  chain: readonly Located[],
  { file }: Template,
  paths: readonly Path[],
): StoredReach['via'] {
  const text = textOf(job.files.get(file))
  const own = chain.slice(1).filter((link) => bodyOf(link) === file)
  const writesKey = ({ action }: Located) => {
    const before = text.slice(text.lastIndexOf('\n', action.start) + 1, action.start)
    return paths.some((path) => before.includes(`${String(path.at(-1))}:`))
  }
  const action = (own.find(writesKey) ?? own[0])?.action
  return action && { file, start: action.start, end: action.end }
}
