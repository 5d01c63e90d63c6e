import fs from 'node:fs'
import { join, posix } from 'node:path'
import { memoized, oncePer, unique } from '../../../system/collections.js'
import { digest } from '../../../system/digest.js'
import type { Runtime } from '../../../system/runtime.js'
import { withScratch, writeFiles } from '../../../system/scratch.js'
import { type Tree, templatesKey } from './tree.js'

/** A scratch folder for the renders of one chart. From one to the next, only the files that differ are written. */
export class ChartFolder {
  /** For each file, its id or else its text. */
  private held = new Map<string, string>()

  constructor(readonly scratch: string) {}

  /** Leaves these files and no others. `changes` replace or add some. */
  layOut(files: Tree, changes: ReadonlyMap<string, string>): void {
    const wanted = new Map<string, string>()
    files.forEach(({ id }, path) => wanted.set(path, `id ${id}`))
    changes.forEach((text, path) => wanted.set(path, `text ${text}`))
    // Also those that are replaced: ext4 sends a file to the disk if it is written over.
    for (const [path, held] of this.held) if (wanted.get(path) !== held) fs.unlinkSync(join(this.scratch, path))
    const differing = [...wanted.keys()].filter((path) => wanted.get(path) !== this.held.get(path))
    writeFiles(
      this.scratch,
      differing.map((path) => [path, changes.get(path) ?? files.get(path)?.read() ?? '']),
    )
    this.held = wanted
  }
}

interface Turn {
  /** Gives a function that hands over the result. */
  work(folder: ChartFolder): Promise<() => void>
  reject(error: unknown): void
}

const queuesOf = oncePer<Runtime, Map<string, Turn[]>>(() => new Map())

/** An emptied subfolder stays, so trees that share a folder have the same ones. */
const folderKey = oncePer((files: Tree) =>
  digest(templatesKey(files), unique([...files.keys()].map((path) => posix.dirname(path)))),
)

/** Waits for a render slot, or for a folder of the same chart to come free. The caller must hold no slot. */
export function inChartFolder<Result>(runtime: Runtime, files: Tree, work: (folder: ChartFolder) => Promise<Result>) {
  const queue = memoized(queuesOf(runtime), folderKey(files), () => [])
  return new Promise<Result>((resolve, reject) => {
    queue.push({ work: (folder) => work(folder).then((result) => () => resolve(result)), reject })
    void runtime.renderSlot(() => takeTurns(queue))
  })
}

/** Each turn has asked for a slot of its own, so none is stranded when a failure ends the folder. */
async function takeTurns(queue: Turn[]): Promise<void> {
  const first = queue.shift()
  if (!first) return
  let turn = first
  try {
    // The last result waits for the folder to go, so that none outlasts a run.
    const handOverLast = await withScratch(async (scratch) => {
      for (const folder = new ChartFolder(scratch); ;) {
        const handOver = await turn.work(folder)
        const next = queue.shift()
        if (!next) return handOver
        handOver()
        turn = next
      }
    })
    handOverLast()
  } catch (error) {
    turn.reject(error)
  }
}
