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

/**
 * `fs.rm` looks at each file before it removes it, which for a small chart costs as much as all else that we do.
 * Removing a folder may wait for the disk, so that alone is left to another thread.
 */
async function removeTree(folder: string): Promise<void> {
  for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
    if (entry.isDirectory()) await removeTree(`${folder}/${entry.name}`)
    else fs.unlinkSync(`${folder}/${entry.name}`)
  }
  await fs.promises.rmdir(folder)
}

/** A private folder that lasts until the process exits. */
export function lastingScratch(): string {
  const folder = privateFolder()
  removeOnExit({ folder })
  return folder
}

export async function withScratch<Result>(work: (folder: string) => Promise<Result>): Promise<Result> {
  const folder = privateFolder()
  const cancel = removeOnExit({ folder })
  try {
    return await work(folder)
  } catch (error) {
    throw NO_ROOM.includes(errorCode(error) ?? '') ? unusable(error) : error
  } finally {
    await removeTree(folder).catch(() => {
      remove({ folder })
    })
    cancel()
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
