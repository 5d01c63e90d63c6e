import { type Json, type JsonObject, type Path, isObject, valueAt } from '../../../model/json.js'
import { groupBy, memoized } from '../../../system/collections.js'
import { parseObject } from '../../../yaml/parse.js'
import { printYaml } from '../../../yaml/print.js'
import { type Edit, applyEdits, pinned, siteEdits } from './baseline.js'
import { pairObjects } from './compare.js'
import { emittedOf } from './confirm.js'
import { dataOf } from './origin.js'
import type { Rendered } from './outcome.js'
import { maskActions, outlinesOf } from './outline.js'
import { type Found, type Wanted, readFrom, spotsAt } from './read-template.js'
import { type Render, inSession } from './session.js'
import { type CallSite, findSites } from './sites.js'
import { actionsOf } from './template.js'
import { type Tree, type TreeFile, type TreeJob, templateAt, templateNamed, textOf } from './tree.js'

export interface Request extends Wanted {
  object: number
}

/** Finds the lines of many fields with one render, and takes them one by one only if the markers break the chart. */
export function findByMarkers(rendered: Rendered, requests: readonly Request[]): Promise<(Found | undefined)[]> {
  return inSession(rendered.runtime, rendered.job, async (render) => {
    const together = await attempt(rendered, render, requests, true)
    if (together) return together
    const results: (Found | undefined)[] = []
    for (const request of requests) {
      const alone = requests.length > 1 ? await attempt(rendered, render, [request], true) : undefined
      results.push((alone ?? (await attempt(rendered, render, [request], false)))?.[0])
    }
    return results
  })
}

async function attempt({ job, outcome }: Rendered, render: Render, requests: readonly Request[], withValues: boolean) {
  const sites = outcome.isPinned ? findSites(job.files).sites : []
  const keys = requests.flatMap(probesFor).map((probe) => String(probe.at(-1)))
  const markers = new Markers(job.files, sites, new Set(keys), withValues)
  const { objects, error } = await pinned(job, render, sites)({}, markers.changes)
  if (error !== undefined) return undefined
  const originals = emittedOf(outcome)
  const pairs = pairObjects(originals, objects)
  return requests.map((request) => {
    const original = originals[request.object]
    const marked = original && pairs.get(original)
    return marked && locate(job, markers, marked.data, request, original.source)
  })
}

/** The keys whose line tells most, best first. A list item, or a map that lacks the wanted key, is found by a key of its own. */
function probesFor({ data, present, missing }: Wanted): Path[] {
  const prefixes = [...present.keys(), present.length].map((length) => present.slice(0, length)).reverse()
  return prefixes.flatMap((prefix) => {
    const value = valueAt(data, ...prefix)
    const isKey = typeof prefix.at(-1) === 'string'
    const needsChild = isObject(value) && (!isKey || (prefix.length === present.length && missing.length > 0))
    const children = needsChild
      ? Object.keys(value)
          .slice(0, 2)
          .map((key) => [...prefix, key])
      : []
    return isKey ? [...children, prefix] : children
  })
}

function locate(
  job: TreeJob,
  markers: Markers,
  marked: JsonObject,
  wanted: Wanted,
  source?: string,
): Found | undefined {
  for (const probe of probesFor(wanted)) {
    const mark =
      staysInPlace(wanted.data, marked, probe) &&
      markers.beside(valueAt(marked, ...probe.slice(0, -1)), String(probe.at(-1)))
    const found = mark && follow(job, mark, probe, wanted, source)
    if (found) return found
  }
  return undefined
}

/** A marker in a map that a template ranges over can add list items, and so move the others. */
function staysInPlace(original: JsonObject, marked: JsonObject, path: Path): boolean {
  return path.every((step, index) => {
    const [before, after] = [original, marked].map((data) => valueAt(data, ...path.slice(0, index)))
    return typeof step === 'string' || (Array.isArray(before) && Array.isArray(after) && before.length === after.length)
  })
}

function follow(job: TreeJob, mark: Mark, probe: Path, wanted: Wanted, source?: string): Found | undefined {
  const isOnPath = wanted.present[probe.length - 1] === probe.at(-1)
  const depth = isOnPath ? probe.length : probe.length - 1
  if ('path' in mark) {
    const base = isOnPath ? mark.path : mark.path.slice(0, -1)
    return { file: mark.file, path: [...base, ...wanted.present.slice(depth), ...wanted.missing] }
  }
  const file = job.files.get(mark.file)
  const owner = templateNamed(job, source) ?? templateAt(job, mark.file)
  const define = actionsOf(file).findLast(({ start }) => start < mark.start)
  const name = define?.tokens[0]?.text === 'define' ? define.tokens[1]?.text : define?.define
  const outline = file && outlinesOf(file, name).findLast(({ offset }) => offset <= mark.start)
  const { own, holder } = outline ? spotsAt(outline, mark.start - outline.offset) : {}
  const from = isOnPath ? own : holder
  if (owner && outline && from) return readFrom(job, { ...owner, file: mark.file }, outline, from, wanted, depth).found
  const isExact = isOnPath && depth === wanted.present.length
  return isOnPath || depth === 0 ? { ...mark, ...(isExact && { missing: wanted.missing }) } : undefined
}

// Beside each `replicas:` of a template or values file goes a sibling such as `replicas__dl000017`. The sibling that
// comes out beside a field names the line that wrote it, through any include, toYaml or merge.

type Mark = { file: string; start: number } | { file: string; path: Path }

const INFIX = '__dl'
const KEY = /^( *(?:- +)*)(["']?)([^\s"'#:{[][^"'\n]*?)\2:(?=\s|$)/gm
const keysById = new Map<string, RegExpExecArray[]>()

class Markers {
  private readonly marks: Mark[] = []
  /** The files to replace for the marked render. */
  readonly changes: [string, string][]

  /** Files come in the order of their precedence, so of two markers in one map the later has won. */
  constructor(
    files: Tree,
    sites: readonly CallSite[],
    private readonly keys: ReadonlySet<string>,
    withValues: boolean,
  ) {
    const sitesIn = groupBy(sites, ({ file }) => file)
    this.changes = [...files].flatMap(([path, file]): [string, string][] => {
      // Markers are keys that no schema allows.
      if (path.endsWith('/values.schema.json')) return [[path, '{}']]
      const edits = siteEdits(sitesIn.get(path) ?? [])
      const before = this.marks.length
      const text =
        file.role === 'template'
          ? this.markTemplate(path, file, edits)
          : file.role === 'values' && withValues
            ? this.markValues(path, file, edits)
            : ''
      return this.marks.length > before ? [[path, text]] : []
    })
  }

  /** The mark that came out beside a key. */
  beside(map: Json | undefined, key: string): Mark | undefined {
    const marker = Object.keys(isObject(map) ? map : {}).findLast((name) => name.startsWith(key + INFIX))
    return marker === undefined ? undefined : this.marks[Number(marker.slice(key.length + INFIX.length))]
  }

  private add(key: string, mark: Mark): string {
    return key + INFIX + String(this.marks.push(mark) - 1).padStart(6, '0')
  }

  private markTemplate(path: string, file: TreeFile, edits: Edit[]): string {
    const text = textOf(file)
    const lines = memoized(keysById, file.id, () => [...maskActions(text, actionsOf(file)).masked.matchAll(KEY)])
    const insertions = lines.flatMap(({ 1: margin = '', 2: quote = '', 3: key = '', index }) => {
      if (!this.keys.has(key) || !text.startsWith(margin, index)) return []
      const start = index + margin.length
      const marker = this.add(key, { file: path, start })
      return [{ start, end: start, text: `${quote}${marker}${quote}: x\n${' '.repeat(margin.length)}` }]
    })
    return applyEdits(text, [...insertions, ...edits])
  }

  /** A marker in values copies its neighbour's value, since a template may range over the map. */
  private markValues(file: string, content: TreeFile, edits: Edit[]): string {
    const text = textOf(content)
    if (![...this.keys].some((key) => text.includes(key))) return ''
    const data = edits.length > 0 ? parseObject(applyEdits(text, edits)).data : dataOf(content)
    const mark = (node: Json, path: Path): Json => {
      if (Array.isArray(node)) return node.map((item, index) => mark(item, [...path, index]))
      if (!isObject(node)) return node
      const isValues = !('helmCharts' in data) || path.includes('valuesInline')
      return Object.fromEntries(
        Object.entries(node).flatMap(([key, child]) => {
          const own: [string, Json] = [key, mark(child, [...path, key])]
          return isValues && this.keys.has(key) ? [own, [this.add(key, { file, path: [...path, key] }), child]] : [own]
        }),
      )
    }
    return printYaml(mark(data, []))
  }
}
