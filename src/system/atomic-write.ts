import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { unique } from './collections.js'
import { UsageError, errorCode, messageOf } from './errors.js'

/** Ends the name of a file that is still being written, or that a killed run left. */
export const PARTIAL_SUFFIX = '.driftlint'
const PARTIAL = /^\..+\.(\d+)(?:-[\da-f]{8})?\.driftlint$/

type Content = string | Uint8Array | Iterable<string | Uint8Array>

/**
 * Replaces a file so that it is seen old or new, never cut short. With a `mode` it is our own: made with that mode, in
 * a private folder, and not flushed. Without, it is the user's, and keeps the mode that it has.
 */
export function writeAtomically(file: string, content: Content, mode?: number): void {
  writeTogether([[file, content]], mode)
}

/** All are written before the first is replaced, so a full disk changes none. */
export function writeTogether(files: Iterable<readonly [file: string, content: Content]>, mode?: number): void {
  const writes = [...files].map(([file, content]) => {
    const name = `.${path.basename(file)}.${process.pid}-${randomUUID().slice(0, 8)}${PARTIAL_SUFFIX}`
    return { file, content, partial: path.join(path.dirname(file), name) }
  })
  if (mode === undefined) removeAbandonedIn(writes.map(({ file }) => path.dirname(file)))
  try {
    for (const { file, content, partial } of writes) naming(file, () => writePartial(file, partial, content, mode))
    for (const { file, partial } of writes) naming(file, () => fs.renameSync(partial, file))
  } catch (error) {
    for (const { partial } of writes) if (fs.existsSync(partial)) fs.rmSync(partial)
    throw error
  }
}

function writePartial(file: string, partial: string, content: Content, mode: number | undefined): void {
  if (mode !== undefined) fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 })
  const kept = mode ?? fs.statSync(file, { throwIfNoEntry: false })?.mode
  const descriptor = fs.openSync(partial, 'wx', kept)
  try {
    const chunks = typeof content === 'string' || content instanceof Uint8Array ? [content] : content
    for (const chunk of chunks) fs.writeFileSync(descriptor, chunk)
    if (mode !== undefined) return
    if (kept !== undefined) fs.fchmodSync(descriptor, kept)
    fs.fsyncSync(descriptor)
  } finally {
    fs.closeSync(descriptor)
  }
}

const CAUSES: Record<string, string> = {
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EFBIG: 'it would be larger than this process may write',
  EROFS: 'the file system is read-only',
  EACCES: 'permission is denied',
}

function naming(file: string, operation: () => void): void {
  try {
    operation()
  } catch (error) {
    const code = errorCode(error)
    if (code === undefined) throw error
    const name = path.relative(process.cwd(), file)
    throw new UsageError(`${name} cannot be written (${code}): ${CAUSES[code] ?? messageOf(error)}`, { cause: error })
  }
}

/** SIGKILL gives a run no time to clean up, so the next one does. */
function removeAbandonedIn(folders: readonly string[]): void {
  for (const folder of unique(folders).filter((one) => fs.existsSync(one))) {
    for (const entry of fs.readdirSync(folder, { withFileTypes: true })) {
      const writer = PARTIAL.exec(entry.name)?.[1]
      if (writer && entry.isFile() && !isAnotherProcess(Number(writer))) fs.rmSync(path.join(folder, entry.name))
    }
  }
}

/** In containers every run may get the same id. */
function isAnotherProcess(id: number): boolean {
  try {
    return id !== process.pid && process.kill(id, 0)
  } catch (error) {
    return errorCode(error) === 'EPERM'
  }
}
