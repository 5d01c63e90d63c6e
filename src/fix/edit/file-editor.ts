import { isAlias, isScalar } from 'yaml'
import type { Location } from '../../model/document.js'
import { type Json, type JsonObject, type Path, isObject, listAt, withValue } from '../../model/json.js'
import { groupBy, oncePer } from '../../system/collections.js'
import { addTo, relocatedLines } from './add.js'
import { keepingComments } from './comments.js'
import { type Entry, findEntry } from './entry.js'
import { removeEntries } from './remove.js'
import { renameKey, replaceValue } from './replace.js'
import { type Source, hasActionLine, offsetOf } from './source.js'
import { type Splice, Uneditable } from './splice.js'
import { emptinessCondition, extentOf, guard } from './template-edits.js'

/** These mean the same absent as empty, so they go with their last entry. */
const DROPPED_WHEN_EMPTY = [
  'annotations',
  'labels',
  'data',
  'stringData',
  'literals',
  'jsonPointers',
  'jqPathExpressions',
  'syncOptions',
  'finalizers',
  'secretGenerator',
  'replicas',
  'patches',
  'kustomize',
]

/** Collects the edits of one fix to one file, so that additions to one map, and removals from it, agree with each other. */
export class FileEditor {
  private readonly removals = new Set<Entry>()
  private readonly additions = new Map<Entry, JsonObject>()
  private readonly direct: Splice[] = []
  private readonly filled = new Set<Entry | undefined>()

  constructor(private readonly source: Source) {}

  entryAt({ line, column }: Location, kind: Entry['kind']): Entry {
    const offset = offsetOf(this.source, line, column)
    // A trace in a template may point at the dash of an item, not at its content.
    const dash = /^-\s+/.exec(this.source.text.slice(offset, offset + 20))?.[0].length ?? 0
    const isAtDash = this.source.isTemplate && kind !== 'document'
    const entry = findEntry(this.source.documents(), isAtDash ? offset + dash : offset, kind)
    for (let holder: Entry | undefined = entry; holder; holder = holder.parent) this.refuseShared(holder)
    return entry
  }

  rewrite({ line, column, endLine, endColumn }: Location, text: string): void {
    this.direct.push({
      start: offsetOf(this.source, line, column),
      end: offsetOf(this.source, endLine, endColumn),
      text,
    })
  }

  /** `missing` leads from the entry to the field. */
  set(entry: Entry, missing: Path, value: Json): void {
    if (missing.length > 0) this.add(entry, missing, () => value)
    else if (this.isComputed(entry)) throw new Uneditable('a template computes the value')
    else this.direct.push(...replaceValue(this.source, entry, value))
  }

  /** Makes text of a number or a boolean. `1.10` and `NO` say what the author meant, and their values do not. */
  quote(entry: Entry): void {
    const { start, end, node } = entry.value
    if (this.isComputed(entry)) throw new Uneditable('a template computes the value')
    if (!isScalar(node) || node.tag) throw new Uneditable('the value is not written out')
    this.direct.push({ start, end, text: `"${this.source.text.slice(start, end)}"` })
  }

  append(entry: Entry, missing: Path, value: Json): void {
    const isNew = (items: Json[]) => !items.some((item) => JSON.stringify(item) === JSON.stringify(value))
    this.add(entry, missing, (items) => (isNew(items) ? [...items, value] : items))
  }

  /** Adds an item to the list that holds this one. */
  appendBeside({ parent }: Entry, value: Json): void {
    if (parent) this.append(parent, [], value)
  }

  /** In a template, a key that renders empty is guarded by its value instead, since other values may fill it. */
  remove(entry: Entry, rendersEmpty: boolean): void {
    if (!this.source.isTemplate || entry.inFlow || entry.kind === 'document') return void this.removals.add(entry)
    const extent = extentOf(this.source, entry)
    const text = this.source.original.slice(extent.start, extent.end)
    const condition = emptinessCondition(text)
    if (!text.includes('{{') || (!rendersEmpty && !hasActionLine(text))) this.removals.add(entry)
    else if (!rendersEmpty) this.direct.push({ ...extent, text: '' })
    else if (condition) this.guard(entry, condition)
    else throw new Uneditable('other values may fill the key')
  }

  guard(entry: Entry, condition: string): void {
    this.direct.push(...guard(this.source, entry, condition))
  }

  rename(entry: Entry, key: string): void {
    this.direct.push(renameKey(this.source, entry, key))
  }

  /** Moves an entry into the map that `parent` holds, below the keys in `missing`. */
  move(entry: Entry, parent: Entry, missing: Path, value: Json): void {
    const [key] = missing
    if (key === undefined) throw new Uneditable('the key exists at its destination')
    const isBlock = !entry.inFlow && !parent.inFlow && parent.children.at(-1)?.inFlow !== true
    if (missing.length === 1 && isBlock) {
      this.direct.push(
        ...addTo(this.source, parent, {}, (column) => relocatedLines(this.source, entry, String(key), column)),
      )
      this.filled.add(parent)
    } else if (this.isComputed(entry)) throw new Uneditable('a template computes the value')
    else this.set(parent, missing, value)
    this.removals.add(entry)
  }

  splices(): Splice[] {
    const added = [...this.additions].flatMap(([entry, { value }]) =>
      isObject(value) || Array.isArray(value) ? addTo(this.source, entry, value) : [],
    )
    for (const { parent } of this.removals) {
      if (!parent || !this.isEmptied(parent)) continue
      const key = this.keyOf(parent)
      if (DROPPED_WHEN_EMPTY.includes(key)) this.removals.add(parent)
      // A patch with no operation left goes with its target.
      else if (key === 'patch' && parent.parent?.kind === 'item') this.removals.add(parent.parent)
    }
    const outermost = [...this.removals].filter((entry) => !hasAncestorIn(this.removals, entry))
    const removed = [...groupBy(outermost, ({ parent }) => parent)].flatMap(([parent, entries]) =>
      removeEntries(this.source, entries, this.filled.has(parent) || (parent !== undefined && this.feedsMore(parent))),
    )
    for (const entry of outermost) walk(entry, (inner) => this.refuseShared(inner))
    const all = [...this.direct, ...added, ...removed].filter(({ start, end, text }) => start < end || text !== '')
    return keepingComments(this.source, all)
  }

  /** An edit within an anchor would reach every alias of it. */
  private refuseShared(entry: Entry): void {
    const anchor = entry.value.node?.anchor
    if (anchor !== undefined && aliasesIn(documentOf(entry)).has(anchor))
      throw new Uneditable(`the line belongs to the anchor &${anchor}, which others share`)
  }

  private add(entry: Entry, missing: Path, valueFrom: (items: Json[]) => Json): void {
    if (missing.some((step) => typeof step === 'number')) throw new Uneditable('the list item is written elsewhere')
    if (entry.children.length === 0 && this.isComputed(entry)) throw new Uneditable('a template computes the value')
    if (entry.children.some((child) => this.keyOf(child) === missing[0]))
      throw new Uneditable('a template writes the key for other values')
    const pending = this.additions.get(entry) ?? {}
    this.additions.set(
      entry,
      withValue(pending, ['value', ...missing], valueFrom(listAt(pending, 'value', ...missing))),
    )
    this.filled.add(entry)
  }

  private keyOf({ kind, start, keyEnd }: Entry): string {
    return kind === 'key' ? this.source.text.slice(start, keyEnd).replace(/^["']|["']$/g, '') : ''
  }

  private isEmptied(entry: Entry): boolean {
    return (
      entry.children.every((child) => this.removals.has(child)) && !this.filled.has(entry) && !this.feedsMore(entry)
    )
  }

  private isComputed({ value: { start, end } }: Entry): boolean {
    return this.source.text.slice(start, end) !== this.source.original.slice(start, end)
  }

  /** Whether a template's actions may write further entries below a key. */
  private feedsMore(entry: Entry): boolean {
    if (!this.source.isTemplate || entry.kind !== 'key' || entry.inFlow) return false
    const { start, end } = extentOf(this.source, entry)
    return hasActionLine(this.source.original.slice(start, end))
  }
}

function documentOf(entry: Entry): Entry {
  return entry.parent ? documentOf(entry.parent) : entry
}

function walk(entry: Entry, visit: (entry: Entry) => void): void {
  visit(entry)
  for (const child of entry.children) walk(child, visit)
}

const aliasesIn = oncePer((document: Entry) => {
  const names = new Set<string>()
  walk(document, ({ value: { node } }) => isAlias(node) && names.add(node.source))
  return names
})

function hasAncestorIn(entries: ReadonlySet<Entry>, { parent }: Entry): boolean {
  return parent !== undefined && (entries.has(parent) || hasAncestorIn(entries, parent))
}
