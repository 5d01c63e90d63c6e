import fs from 'node:fs'
import path from 'node:path'
import type { Linted, Relint } from '../lint.js'
import type { AppliedFix, Report } from '../model/report.js'
import type { Snapshot } from '../repository/snapshot.js'
import { writeTogether } from '../system/atomic-write.js'
import { unique } from '../system/collections.js'
import { UsageError } from '../system/errors.js'
import { unifiedPatch } from './patch.js'
import { type FixMode, repair } from './repair.js'

interface Fixed extends Pick<Report, 'applied' | 'unsafe' | 'patch'> {
  /** What the report should describe: the state after the fixes, or before them in a dry run. */
  linted: Linted
}

/** Fixes the findings with these fingerprints on disk, or in a dry run gives the patch that would. */
export async function fix(
  head: Linted,
  wanted: ReadonlySet<string>,
  { mode, dryRun }: { mode: FixMode; dryRun: boolean | undefined },
  relint: Relint,
): Promise<Fixed> {
  const { repository, snapshot, runtime } = head.workspace
  const { linted, applied, unsafe, isComplete } = await repair(head, wanted, mode, relint)
  if (!isComplete)
    runtime.progress.announce('more fixes are left than one run tries; run again, or narrow the run with --app')
  const files = unique(applied.flatMap((one) => one.files)).sort()
  const fromTopLevel = (one: AppliedFix) => ({ ...one, files: one.files.map((file) => repository.prefix + file) })
  const told = { applied: applied.map(fromTopLevel), unsafe: unsafe?.map(fromTopLevel) }
  if (!dryRun) {
    writeFixes(repository.root, files, snapshot, linted.workspace.snapshot)
    return { linted, ...told }
  }
  const { text, isMasked } = unifiedPatch(
    files,
    { before: snapshot, after: linted.workspace.snapshot, targets: [...head.targets, ...linted.targets] },
    repository.prefix,
  )
  if (isMasked)
    runtime.progress.announce('Secret values are masked in the patch, so apply it with --fix, not with git apply')
  return { linted: head, ...told, patch: text }
}

/** Writes the fixed files, but only if every one of them still is on disk what was linted. */
function writeFixes(root: string, files: readonly string[], before: Snapshot, after: Snapshot): void {
  for (const file of files) {
    const absolute = path.join(root, file)
    const isIntact =
      fs.existsSync(absolute) &&
      fs.realpathSync(absolute) === absolute &&
      fs.readFileSync(absolute).equals(before.read(file))
    if (!isIntact)
      throw new UsageError(
        `nothing was fixed, because ${file} on disk is not what was linted; stage or save it, and run again`,
      )
  }
  writeTogether(files.map((file) => [path.join(root, file), after.read(file)] as const))
}
