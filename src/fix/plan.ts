import { isUtf8 } from 'node:buffer'
import { whyGenerated } from '../findings/generated.js'
import { ignoreTarget, joinIgnoreEntries, pathLists } from '../findings/ignore-remedy.js'
import type { Step } from '../model/change.js'
import { type Location, type Place, type Trace, below, placeIn, tracePlace, valueOf } from '../model/document.js'
import { type Json, isEmpty, objectAt, stringsAt } from '../model/json.js'
import { MASK } from '../model/manifest.js'
import { startsWith } from '../model/path.js'
import { holdsPlaceholder } from '../model/placeholder.js'
import type { Snapshot } from '../repository/snapshot.js'
import { compareText, groupBy, memoized, uniqueBy } from '../system/collections.js'
import { splitLines } from '../system/text.js'
import type { Entry } from './edit/entry.js'
import { FileEditor } from './edit/file-editor.js'
import { type Source, sourceOf } from './edit/source.js'
import { type Splice, Uneditable, applySplices, ordered } from './edit/splice.js'

/** Beside the steps that rules give: wrap a template's key in a condition. */
export type PlanStep = Step | { action: 'guard'; place: Place; condition: string }

/** Splices by file. */
export type Plan = ReadonlyMap<string, readonly Splice[]>

const BYTE_ORDER_MARK = '\uFEFF'
const sources = new WeakMap<Snapshot, Map<string, Source | Uneditable>>()

/** Turns steps into edits of the lines that they trace to, or says why one of those cannot be edited. */
export async function planSteps(given: readonly PlanStep[], snapshot: Snapshot): Promise<Plan | Uneditable> {
  const steps = [...oneEntryPerObject(given.filter(addsIgnoreEntry)), ...given.filter((step) => !addsIgnoreEntry(step))]
  const editors = new Map<string, FileEditor>()
  const editorFor = (file: string, isTemplate: boolean) => {
    const real = snapshot.resolve(file) ?? file
    return memoized(editors, real, () => new FileEditor(sourceIn(snapshot, real, isTemplate)))
  }
  try {
    // Traced together, so that a renderer answers them with one run, and then applied in order.
    for (const edit of await Promise.all(steps.map((step) => editFor(step, editorFor)))) edit()
    const plan = new Map(
      [...editors]
        .sort(([left], [right]) => compareText(left, right))
        .map(([file, editor]) => [file, ordered(uniqueBy(editor.splices(), (splice) => JSON.stringify(splice)))]),
    )
    if ([...plan.values()].every(({ length }) => length === 0)) throw new Uneditable('the edit would change nothing')
    const isMadeUp = ({ text }: Splice) => text.includes(MASK) || holdsPlaceholder(text)
    if ([...plan.values()].flat().some(isMadeUp)) throw new Uneditable('it needs a value that only you know')
    return plan
  } catch (error) {
    if (error instanceof Uneditable) return error
    throw error
  }
}

export function addsIgnoreEntry(step: PlanStep): step is Append {
  return step.action === 'append' && step.place.path.at(-1) === 'ignoreDifferences'
}

/** Whether a step only turns a number or a boolean into text. */
export function quotesValue(step: PlanStep): boolean {
  if (step.action !== 'set') return false
  const value = valueOf(step.place)
  return (typeof value === 'number' || typeof value === 'boolean') && step.value === String(value)
}

export function applyPlan(plan: Plan, snapshot: Snapshot): Snapshot {
  return snapshot.with(
    [...plan].map(([file, splices]) => {
      const mark = snapshot.read(file).toString().startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK : ''
      return [file, mark + applySplices(snapshot.text(file), splices)] as const
    }),
  )
}

/** Many fixes may edit one long file, which is parsed once for all of them. */
function sourceIn(snapshot: Snapshot, file: string, isTemplate: boolean): Source {
  const known = memoized(sources, snapshot, () => new Map<string, Source | Uneditable>())
  const source = memoized(known, `${isTemplate} ${file}`, () => {
    const obstacle = obstacleTo(snapshot, file)
    return obstacle === undefined ? sourceOf(snapshot.text(file), isTemplate) : new Uneditable(obstacle)
  })
  if (source instanceof Uneditable) throw source
  return source
}

function obstacleTo(snapshot: Snapshot, file: string): string | undefined {
  if (file === '-' || !snapshot.isFile(file)) return 'it is no file of the repository'
  // Only UTF-8 is written back byte for byte.
  if (!isUtf8(snapshot.read(file))) return 'the file is not UTF-8'
  return snapshot.whyNotEditable(file) ?? whyGenerated(splitLines(snapshot.text(file)))
}

type EditorFor = (file: string, isTemplate: boolean) => FileEditor

function siteOf({ anchor, location, upstream }: Trace, place: Place, editorFor: EditorFor) {
  if (!anchor || upstream) throw new Uneditable('the line is not ours')
  const editor = editorFor(location.file, anchor.syntax === 'template')
  const written = place.path.at(-1 - anchor.missing.length)
  const byPath: Entry['kind'] = written === undefined ? 'document' : typeof written === 'number' ? 'item' : 'key'
  const kind = anchor.syntax === 'literal' ? 'item' : (anchor.node ?? byPath)
  return { editor, anchor, entry: editor.entryAt(location, kind) }
}

type Edit = () => void

async function editFor(step: PlanStep, editorFor: EditorFor): Promise<Edit> {
  if (step.action === 'rewrite') return () => editorFor(step.location.file, true).rewrite(step.location, step.text)
  if (step.action === 'set' || step.action === 'append') return writeFor(step, editorFor)
  const { place } = step
  const trace = await tracePlace(place)
  if (step.action === 'remove')
    return () => [trace, ...(trace.anchor?.beneath ?? [])].forEach((layer) => remove(layer, place, editorFor))

  const { editor, anchor, entry } = siteOf(trace, place, editorFor)
  if (anchor.syntax === 'literal' || anchor.missing.length > 0) throw new Uneditable('the key is not written down')
  if (step.action === 'guard') return () => editor.guard(entry, step.condition)

  const target = siteOf(await place.document.trace(step.to), { ...place, path: step.to }, editorFor)
  if (target.editor !== editor || target.anchor.missing.length === 0)
    throw new Uneditable('the destination is taken or elsewhere')
  const isRename = step.to.length === place.path.length && startsWith(step.to, place.path.slice(0, -1))
  return isRename
    ? () => editor.rename(entry, String(step.to.at(-1)))
    : () => editor.move(entry, target.entry, target.anchor.missing, valueOf(place) ?? null)
}

async function writeFor(step: Extract<Step, { value: Json }>, editorFor: EditorFor): Promise<Edit> {
  const addition = await additionBeside(step)
  if (addition) {
    const editor = editorFor(addition.item.file, false)
    return () => editor.appendBeside(editor.entryAt(addition.item, 'item'), addition.value)
  }
  const { editor, anchor, entry } = siteOf(await tracePlace(step.place), step.place, editorFor)
  if (anchor.syntax === 'literal') throw new Uneditable('a generator writes the value')
  if (!quotesValue(step)) return () => editor[step.action](entry, anchor.missing, step.value)
  if (anchor.missing.length > 0) throw new Uneditable('the value is not written down')
  return () => editor.quote(entry)
}

function remove(trace: Trace, place: Place, editorFor: EditorFor): void {
  const { editor, anchor, entry } = siteOf(trace, place, editorFor)
  if (anchor.missing.length > 0) throw new Uneditable('the field is not written down')
  editor.remove(anchor.entry ? editor.entryAt(anchor.entry, 'item') : entry, isEmpty(valueOf(place) ?? null))
}

/** A new item for the list that holds `item`. */
interface Addition {
  item: Location
  value: Json
}

/** Where the neighbours of a new value are written somewhere else than their parent, it goes beside them. */
async function additionBeside(step: Extract<Step, { value: Json }>): Promise<Addition | undefined> {
  return step.action === 'append' ? besideLastItem(step) : besideLiteral(step)
}

/** A template may only pass a list on from its values. */
async function besideLastItem({ place, value }: Extract<Step, { action: 'append' }>): Promise<Addition | undefined> {
  const items = valueOf(place)
  if (!Array.isArray(items) || items.length === 0) return undefined
  const { anchor, location, upstream } = await tracePlace(below(place, items.length - 1))
  const isItem = anchor?.syntax === 'yaml' && anchor.node === 'item' && anchor.missing.length === 0
  return isItem && !upstream ? { item: location, value } : undefined
}

/** A ConfigMap that Kustomize generates gets a new key as one more `key=value`. */
async function besideLiteral({ place, value }: Extract<Step, { action: 'set' }>): Promise<Addition | undefined> {
  const { document, path } = place
  const isNewKey = path.length === 2 && path[0] === 'data' && valueOf(place) === undefined
  if (!isNewKey || document.data.kind !== 'ConfigMap' || typeof value !== 'string') return undefined
  const keys = Object.keys(objectAt(document.data, 'data'))
  const traces = await Promise.all(keys.map((key) => tracePlace(placeIn(document, 'data', key))))
  const literal = traces.find(({ anchor, upstream }) => anchor?.syntax === 'literal' && !upstream)
  return literal && { item: literal.location, value: `${String(path[1])}=${value}` }
}

type Append = Extract<Step, { action: 'append' }>

/** One entry for each object: new paths for it are joined, and go into the entry that it has already. */
function oneEntryPerObject(steps: readonly Append[]): Append[] {
  return [...groupBy(steps, ({ place }) => place.document).values()].flatMap((own) => {
    const { place } = own[0]
    const written = valueOf(place)
    const existing = Array.isArray(written) ? written : []
    return joinIgnoreEntries(own.map(({ value }) => value)).flatMap((entry): Append[] => {
      const index = existing.findIndex((other) => ignoreTarget(other) === ignoreTarget(entry))
      if (index < 0) return [{ action: 'append', place, value: entry }]
      return pathLists(entry).flatMap(([list, paths]) =>
        paths
          .filter((path) => !stringsAt(existing[index], list).includes(path))
          .map((value) => ({ action: 'append', place: below(place, index, list), value })),
      )
    })
  })
}
