import { structuredPatch } from 'diff'
import type { Reported } from '../findings/finding.js'
import { isWorse } from '../findings/severity.js'
import type { Linted } from '../lint.js'
import type { Location } from '../model/document.js'
import type { Target } from '../model/target.js'
import type { Snapshot } from '../repository/snapshot.js'
import { attempt } from '../system/cache-files.js'
import { groupBy, memoized, once, unique } from '../system/collections.js'
import { splitLines } from '../system/text.js'
import { type Change, inputsOf } from './changed-files.js'

const MOST_TRIALS = 12
const TEXT_FILE = /\.(?:ya?ml|json|tpl|txt|env|lock)$|Kustomization$/

/** The findings that another state has and the base has not. */
type AddedIn = (snapshot: Snapshot) => Promise<Reported[]>

/** Gives each new finding on an untouched line the changed line that brought it about. */
export async function addTriggers(added: Reported[], change: Change, head: Linted, addedIn: AddedIn): Promise<void> {
  const { before, after } = change
  const diffs = new Map<string, Hunk[]>()
  const hunksIn = (files: readonly string[]) =>
    unique(files)
      .filter((file) => TEXT_FILE.test(file) && after.isFile(file) && change.touches(file))
      .flatMap((file) => memoized(diffs, file, () => hunksOf(file, linesOf(before, file), linesOf(after, file))))
  const everyHunk = once(() => hunksIn([...change.paths].sort()))
  const deletesFiles = [...change.paths].some((path) => !after.isFile(path))
  const survives = survivalTest(after, addedIn)

  const targets = new Map(head.targets.map((target) => [target.id, target]))
  for (const entry of added) {
    const { location, related } = entry.finding
    if (hunksIn([location.file]).some((hunk) => covers(hunk, location))) continue
    const near = new Set(hunksIn([...suspectFiles(entry, targets), ...related.map((other) => other.location.file)]))
    const groups = [[...near], everyHunk().filter((hunk) => !near.has(hunk))].filter(({ length }) => length > 0)
    const culprit = await culpritAmong(groups, deletesFiles, (hunks) => survives(entry, hunks))
    if (culprit) entry.finding.trigger = locationOf(culprit, linesOf(after, culprit.file))
  }
}

/** Whether a finding is still new with some edits taken back; `undefined` where that is not worth a lint. */
type Survives = (hunks: Hunk[]) => Promise<boolean | undefined>

/** Bisects the first group whose edits the finding needs. It may need none, if a deleted file is to blame. */
async function culpritAmong(groups: Hunk[][], mayBeNone: boolean, survives: Survives): Promise<Hunk | undefined> {
  for (const group of groups) {
    const isCertain = group === groups.at(-1) && !mayBeNone
    if (!isCertain && (await survives(group))) continue
    let suspects = group
    while (suspects.length > 1) {
      const half = suspects.slice(0, Math.ceil(suspects.length / 2))
      suspects = (await survives(half)) ? suspects.slice(half.length) : half
    }
    return suspects[0]
  }
  return undefined
}

function survivalTest(after: Snapshot, addedIn: AddedIn) {
  const trials = new Map<string, Promise<Reported[]>>()
  const addedWithout = (hunks: Hunk[]) => {
    const files = [...groupBy(hunks, ({ file }) => file)].map(
      ([file, own]) => [file, reverted(linesOf(after, file), own).join('\n')] as const,
    )
    return addedIn(after.with(files))
  }
  return async ({ finding }: Reported, hunks: Hunk[]): ReturnType<Survives> => {
    const key = hunks.map(({ file, line }) => `${file}:${line}`).join('\0')
    if (!trials.has(key) && (trials.size >= MOST_TRIALS || finding.severity === 'note')) return undefined
    return (await memoized(trials, key, () => addedWithout(hunks))).some(
      (other) =>
        other.finding.fingerprint === finding.fingerprint && !isWorse(finding.severity, other.finding.severity),
    )
  }
}

function covers({ line, added }: Hunk, location: Location): boolean {
  return location.line >= line && location.line < line + added
}

/** What the target is rendered from, what defines it, and the same for the objects that the finding rests on. */
function suspectFiles({ result }: Reported, targets: ReadonlyMap<string, Target>): string[] {
  const involved = new Set([result.target, ...(result.evidence ?? []).map(({ target }) => target)])
  for (const target of involved) {
    const parent = targets.get(target.origin.parent ?? '')
    if (parent) involved.add(parent)
  }
  return [...involved].flatMap(inputsOf)
}

function locationOf({ file, line }: Hunk, lines: readonly string[]): Location {
  // A deletion at the end of a file has no line after it.
  const last = Math.max(lines.at(-1) === '' ? lines.length - 1 : lines.length, 1)
  const shown = Math.min(line, last)
  return { file, line: shown, column: 1, endLine: shown, endColumn: Math.max(lines[shown - 1]?.length ?? 0, 1) + 1 }
}

/** One changed run of lines, in the head's numbering. */
interface Hunk {
  file: string
  /** For a pure deletion, the line that now follows it. */
  line: number
  added: number
  removed: string[]
}

const MOST_EDITS = 2_000

function linesOf(snapshot: Snapshot, file: string): string[] {
  // A file that cannot be read is named as unchecked.
  return attempt(() => splitLines(snapshot.text(file))) ?? []
}

/** Lines that are replaced one for one become a hunk each, so that one of several neighbouring edits can be singled out. */
export function hunksOf(file: string, before: string[], after: string[]): Hunk[] {
  const textOf = (lines: string[]) => lines.map((line) => `${line}\n`).join('')
  const patch = structuredPatch(file, file, textOf(before), textOf(after), '', '', {
    context: 0,
    maxEditLength: MOST_EDITS,
  })
  if (!patch) return [{ file, line: 1, added: after.length, removed: before }]
  return patch.hunks.flatMap(({ oldStart, oldLines, newStart: line, newLines: added }) => {
    const removed = before.slice(oldStart - 1, oldStart - 1 + oldLines)
    return added === oldLines
      ? removed.map((text, offset) => ({ file, line: line + offset, added: 1, removed: [text] }))
      : { file, line, added, removed }
  })
}

/** The head's lines with these hunks of the file taken back. */
export function reverted(after: readonly string[], hunks: readonly Hunk[]): string[] {
  return hunks
    .toSorted((left, right) => right.line - left.line)
    .reduce(
      (lines, { line, added, removed }) => lines.slice(0, line - 1).concat(removed, lines.slice(line - 1 + added)),
      [...after],
    )
}
