import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { remove, removeOnExit } from './cleanup.js'
import { errorCode, messageOf } from './errors.js'
import { GapError } from './gap.js'

/** Faults of the machine, which say nothing about the files. */
const NO_ROOM = ['ENOSPC', 'EDQUOT', 'EROFS', 'EMFILE', 'EIO']

function unusable(error: unknown): GapError {
  const cause = errorCode(error) ?? messageOf(error)
  return new GapError(
    'interrupted',
    `the temporary folder cannot be written (${cause}); make room, or set TMPDIR`,
    true,
  )
}

function privateFolder(): string {
  try {
    return fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'driftlint-')))
  } catch (error) {
    throw unusable(error)
  }
}

/** `fs.rm` looks at each file before it removes it, which for a small chart costs as much as all else that we do. */
function removeTree(folder: string): void {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) removeTree(`${folder}/${entry.name}`)
    else fs.unlinkSync(`${folder}/${entry.name}`)
  }
  fs.rmdirSync(folder)
}

/** A private folder that lasts until `dispose` is called or the process exits. */
export function createScratch(): { path: string; dispose: () => void } {
  const folder = privateFolder()
  const cancel = removeOnExit({ folder })
  return {
    path: folder,
    dispose() {
      try {
        removeTree(folder)
      } catch {
        remove({ folder })
      }
      cancel()
    },
  }
}

export async function withScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const scratch = createScratch()
  try {
    return await work(scratch.path)
  } catch (error) {
    throw NO_ROOM.includes(errorCode(error) ?? '') ? unusable(error) : error
  } finally {
    scratch.dispose()
  }
}

/** Writes files, named by relative paths, below a folder. */
export function writeFiles(folder: string, files: Iterable<readonly [string, string | Uint8Array]>): void {
  const made = new Set<string>()
  for (const [file, content] of files) {
    const target = path.join(folder, file)
    if (!target.startsWith(folder + path.sep)) throw new Error(`${file} would be written outside the scratch folder`)
    const parent = path.dirname(target)
    if (!made.has(parent)) fs.mkdirSync(parent, { recursive: true })
    made.add(parent)
    fs.writeFileSync(target, content)
  }
}
