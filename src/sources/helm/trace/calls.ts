import { type Trace, below, tracePlace } from '../../../model/document.js'
import type { Manifest } from '../../../model/manifest.js'
import type { ValueSwitch, VaryingCall } from '../../../model/source.js'
import { locationAt } from '../../../repository/trace-file.js'
import { once } from '../../../system/collections.js'
import { provenSwitches } from './confirm.js'
import type { StoredCall, StoredReach } from './explain.js'
import { traceSpan } from './origin.js'
import type { Rendered } from './outcome.js'
import { STAND_INS } from './stand-ins.js'
import { actionsOf } from './template.js'
import { type Assembly, type TreeJob, settingOf, templateAt, textOf } from './tree.js'

/** The calls of a cached outcome, joined to this Application's manifests and lines. */
export function callsOf(rendered: Rendered, manifests: readonly Manifest[]): VaryingCall[] {
  const { calls, untraced } = rendered.outcome
  const bySite = new Map(calls.map((stored) => [stored.site.id, callOf(rendered, stored, manifests)]))
  for (const { site, guards } of calls)
    bySite.get(site.id)?.guards.push(...guards.flatMap((id) => bySite.get(id) ?? []))
  const unknown = withManifests(untraced, manifests).map(({ manifest, paths }): VaryingCall => ({
    family: 'random',
    function: '',
    template: '',
    reaches: [{ manifest, paths }],
    guards: [],
    trace: () => manifest.trace(paths[0]?.length ? paths[0] : ['metadata', 'name']),
    confirmSwitches: () => Promise.resolve([]),
  }))
  return [...bySite.values(), ...unknown]
}

function withManifests<Item extends { object: number }>(items: readonly Item[], manifests: readonly Manifest[]) {
  return items.flatMap((item) => {
    const manifest = manifests[item.object]
    return manifest ? [{ ...item, manifest }] : []
  })
}

function callOf(rendered: Rendered, stored: StoredCall, manifests: readonly Manifest[]): VaryingCall {
  const { job } = rendered
  const { site } = stored
  const chart = job.charts[stored.chart]
  const reaches = withManifests(stored.reaches, manifests)
  return {
    family: STAND_INS.get(site.function)?.family ?? 'random',
    function: site.function,
    template: nameInChart(job, site.file),
    reaches: reaches.map(({ manifest, paths }) => ({ manifest, paths })),
    guards: [],
    trace: (reached) =>
      traceCall(
        job,
        stored,
        reaches.find(({ manifest }) => manifest === reached),
      ),
    sorting: sortingOf(job, stored),
    confirmSwitches: once(async () =>
      (await provenSwitches(rendered, stored)).map(({ settles, keys, ...one }) => ({
        ...placed(chart, one),
        keys,
        settles: withManifests(settles, manifests),
      })),
    ),
  }
}

function placed(chart: Assembly | undefined, { kind, values }: ValueSwitch): ValueSwitch {
  const { layers = [], valuesHome } = chart ?? {}
  const parameters = layers.filter(({ isParameter }) => isParameter)
  return {
    kind,
    values: values.map((entry) => ({
      ...entry,
      place: settingOf(parameters, entry.path)?.place ?? (valuesHome && below(valuesHome, ...entry.path)),
    })),
  }
}

function nameInChart(job: TreeJob, file: string): string {
  const scope = templateAt(job, file)?.scope
  return scope ? scope.name.replace(/.*\//, '') + file.slice(scope.folder.length) : 'values'
}

async function traceCall(job: TreeJob, { site, chart }: StoredCall, reach?: StoredReach): Promise<Trace> {
  const file = job.files.get(site.file)
  const name = { start: site.start, end: site.start + site.function.length }
  const trace = (await traceSpan(file, name, { quote: true })) ?? (await traceChart(job.charts[chart]))
  const via = reach?.via && (await traceSpan(job.files.get(reach.via.file), reach.via, { quote: false }))
  if (!reach?.via || !via) return trace
  const define = actionsOf(file).findLast(({ start }) => start <= site.start)?.define
  const at = `${nameInChart(job, reach.via.file).replace(/^[^/]*\//, '')}:${via.upstream?.line ?? via.location.line}`
  const verb = site.inert ? 'read' : 'included'
  const through = site.inert ? 'through tpl, ' : define === undefined ? '' : `through "${define}", `
  const related = via.upstream ? [] : [{ message: `${verb} here`, location: via.location }]
  return { ...trace, label: `${through}${verb} at ${at}`, related }
}

export function traceChart(chart: Assembly | undefined): Promise<Trace> {
  const [use] = chart?.charts ?? []
  if (!use) throw new Error('a tree was traced that holds no chart')
  return tracePlace(use.place)
}

/** `sortAlpha` turns items into text, so it fits `values` only where they are joined anyway. */
function sortingOf(job: TreeJob, { site }: StoredCall): VaryingCall['sorting'] {
  const file = job.files.get(site.file)
  const origin = file?.origin
  if (!['keys', 'values'].includes(site.function) || !origin || !('file' in origin) || origin.foreign) return undefined
  const text = textOf(file)
  const { tokens = [] } = actionsOf(file).findLast(({ start }) => start <= site.start) ?? {}
  if (site.function === 'values' && !tokens.some((token) => token.text === 'join')) return undefined
  const location = locationAt(origin.file, text, site.end - 1, site.end)
  return { location, text: `${text.charAt(site.end - 1)} | sortAlpha` }
}
