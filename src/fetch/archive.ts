import { posix } from 'node:path'
import { promisify } from 'node:util'
import { gunzip } from 'node:zlib'
import type { ReadEntry } from 'tar'
import { refuseIfTooLarge } from '../repository/disk.js'
import { Snapshot } from '../repository/snapshot.js'
import { errorCode, messageOf } from '../system/errors.js'
import { GapError } from '../system/gap.js'
import { LIMITS, mebibytes } from '../system/limits.js'

const REGULAR_FILES = new Set(['File', 'OldFile', 'ContiguousFile'])
const MAX_PATH_LENGTH = 1024

/** A packed chart with its top folder stripped. `label` names the archive in a refusal. */
export async function unpackChart(archive: Buffer, label: string): Promise<Snapshot> {
  const files = new Map<string, Buffer>()
  for (const [path, content] of await readArchive(archive, label)) {
    const file = path.split('/').slice(1).join('/')
    refuseIfTooLarge(`${file} in ${label}`, content.length)
    if (file && isSafePath(file)) files.set(file, content)
  }
  const chart = Snapshot.of(files)
  if (!chart.isFile('Chart.yaml')) throw unreadable(label, 'it holds no Chart.yaml')
  const clash = chart.directories.find((folder) => files.has(folder))
  if (clash) throw unreadable(label, `${clash} is both a file and a folder`)
  return chart
}

/** Whether a path stays below its root and out of `.git`, where renderers have their home. */
export function isSafePath(path: string): boolean {
  return path.length <= MAX_PATH_LENGTH && path.split(/[/\\]/).every((step) => !/^(\.{0,2}|\.git)$/i.test(step))
}

/** The regular files of a .tar.gz, in memory. Links and devices are left out. */
export async function readArchive(archive: Buffer, label: string): Promise<Map<string, Buffer>> {
  const [{ Parser }, tar] = await Promise.all([import('tar/parse'), decompress(archive, label)])
  return new Promise((resolve, reject) => {
    const files = new Map<string, Buffer>()
    const parser = new Parser({ strict: true, brotli: false, zstd: false })
    let entries = 0
    parser.on('entry', (entry: ReadEntry) => {
      const path = entry.path.replaceAll('\\', '/')
      if (++entries > LIMITS.archiveEntries) {
        parser.abort(new GapError('limit', `${label} has more entries than the limit of ${LIMITS.archiveEntries}`))
      } else if (/^\/|^[a-z]:|(^|\/)\.\.(\/|$)/i.test(path)) {
        parser.abort(new GapError('outside-repository', `${label} has an entry that leads out of it: ${path}`))
      } else if (REGULAR_FILES.has(entry.type)) {
        const chunks: Buffer[] = []
        entry.on('end', () => files.set(posix.normalize(path), Buffer.concat(chunks)))
        entry.on('data', (chunk) => chunks.push(chunk))
      } else entry.resume()
    })
    parser.on('error', (error) => reject(error instanceof GapError ? error : unreadable(label, messageOf(error))))
    parser.on('end', () => resolve(files))
    parser.end(tar)
  })
}

async function decompress(archive: Buffer, label: string): Promise<Buffer> {
  if (archive.length > LIMITS.downloadBytes)
    throw new GapError('limit', `${label} is larger than the limit of ${mebibytes(LIMITS.downloadBytes)}`)
  const tar = await promisify(gunzip)(archive, { maxOutputLength: LIMITS.unpackedBytes }).catch((error: unknown) => {
    throw errorCode(error) === 'ERR_BUFFER_TOO_LARGE'
      ? new GapError('limit', `${label} unpacks to more than the limit of ${mebibytes(LIMITS.unpackedBytes)}`)
      : unreadable(label, messageOf(error))
  })
  // The tar parser would undo a second layer of gzip with no limit on its size.
  if (tar[0] === 0x1f && tar[1] === 0x8b) throw unreadable(label, 'it is compressed twice')
  return tar
}

function unreadable(label: string, cause: string): GapError {
  return new GapError('download-failed', `${label} is not a usable archive: ${cause}`)
}
