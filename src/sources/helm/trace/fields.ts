import { type Trace, below, tracePlace } from '../../../model/document.js'
import { type Path, valueAt } from '../../../model/json.js'
import { isSecret } from '../../../model/manifest.js'
import { GapError } from '../../../system/gap.js'
import { traceChart } from './calls.js'
import { type Request, findByMarkers } from './marked-render.js'
import { documentOf, traceSpan } from './origin.js'
import type { Rendered } from './outcome.js'
import { type Found, readTemplate } from './read-template.js'
import { type Assembly, type TreeJob, settingOf, templateAt, templateNamed, textOf } from './tree.js'

/** Traces the fields of a render's objects: by reading their template where that settles it, else by a marked render. */
export function fieldTracer(rendered: Rendered): (object: number, path: Path) => Promise<Trace> {
  const { runtime, job, key, outcome } = rendered
  const askMarkers = batched((requests: Request[]) => findByMarkers(rendered, requests))
  return async (object, path) => {
    const { sealed, source, prefix = [] } = outcome.objects[object] ?? {}
    const data = sealed?.data ?? {}
    const template = templateNamed(job, source)
    const length = path.findIndex((_, index) => valueAt(data, ...path.slice(0, index + 1)) === undefined)
    const present = length < 0 ? path : path.slice(0, length)
    const wanted = { data, present, missing: path.slice(present.length) }
    const read = () => template && readTemplate(job, template, wanted)
    const found = await runtime.cache
      .remember('helm-field', [key, object, path], async () => {
        const reading = read()
        if (reading?.isCertain && prefix.length === 0) return reading.found
        return (await askMarkers({ ...wanted, object })) ?? inexact(reading?.found) ?? null
      })
      .catch((error: unknown) => {
        if (error instanceof GapError) return inexact(read()?.found)
        throw error
      })
    const chart =
      template?.chart ?? (found && 'file' in found ? templateAt(job, found.file)?.chart : undefined) ?? job.charts[0]
    return (found && chart && (await traceFound(job, chart, found, !isSecret(data)))) ?? traceChart(chart)
  }
}

/** A guess may point at a line, but no fix may edit there. */
function inexact(found: Found | undefined): Found | undefined {
  return found && 'start' in found ? { file: found.file, start: found.start } : found
}

/** Gathers the calls that are made before the event loop turns. */
function batched<Item, Result>(
  work: (items: Item[]) => Promise<Result[]>,
): (item: Item) => Promise<Result | undefined> {
  let batch: { items: Item[]; results: Promise<Result[]> } | undefined
  return async (item) => {
    if (!batch) {
      const items: Item[] = []
      const results = new Promise((resolve) => setImmediate(resolve)).then(() => {
        batch = undefined
        return work(items)
      })
      batch = { items, results }
    }
    const index = batch.items.push(item) - 1
    return (await batch.results)[index]
  }
}

async function traceFound(job: TreeJob, chart: Assembly, found: Found, quote: boolean): Promise<Trace | undefined> {
  if ('setting' in found) {
    const place = settingOf(chart.layers, found.setting)?.place
    return place && tracePlace(below(place, ...found.missing))
  }
  const file = job.files.get(found.file)
  if ('path' in found) {
    const prefix = templateAt(job, found.file)?.scope.prefix ?? []
    const parameter = settingOf(
      chart.layers.filter(({ isParameter }) => isParameter),
      [...prefix, ...found.path],
    )
    if (parameter) return tracePlace(parameter.place)
    return file?.origin && documentOf({ ...file, origin: file.origin }).trace(found.path)
  }
  const { start, missing, reads } = found
  const anchor: Trace['anchor'] = missing && { syntax: file?.role === 'template' ? 'template' : 'yaml', missing }
  const trace = await traceSpan(file, { start, end: textOf(file).length }, { anchor, quote })
  const setting = reads && settingOf(chart.layers, reads)
  const set = setting && (await tracePlace(setting.place))
  if (!trace || !set || set.upstream) return trace
  return { ...trace, related: [{ message: `${reads.join('.')} is set here`, location: set.location }] }
}
