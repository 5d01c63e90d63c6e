import fs from 'node:fs'
import { existingPath } from '../repository/open.js'
import { UsageError } from '../system/errors.js'
import { LIMITS, mebibytes } from '../system/limits.js'
import { decodeText } from '../system/text.js'
import { liveCommand, readLiveObjects } from '../why/live-input.js'
import { explain } from '../why/why.js'
import type { LintFlags } from './flags.js'
import { lintCommand, readStandardInput } from './lint-command.js'

// Each proof compares all of them again.
const MOST_OBJECTS_TO_PROVE_UNASKED = 200

export async function whyCommand(
  application: string,
  { live = '-', ...flags }: LintFlags & { live?: string },
): Promise<number> {
  if (live === '-' && process.stdin.isTTY)
    throw new UsageError(`it needs the live objects: ${liveCommand(application)} | driftlint why ${application}`)
  const objects =
    live === '-'
      ? readLiveObjects('standard input', await readStandardInput(), application)
      : readLiveObjects(live, readFile(live), application)
  // A field that only needs a sync is a note, and is part of the answer.
  return lintCommand(
    [],
    { ...flags, app: [application], verbose: true },
    {
      examine: (clusters, jq) => explain(application, objects, clusters, jq),
      prove: objects.length <= MOST_OBJECTS_TO_PROVE_UNASKED,
    },
  )
}

function readFile(name: string): string {
  const file = existingPath(process.cwd(), name)
  if (fs.statSync(file).size > LIMITS.renderOutputBytes)
    throw new UsageError(`${name} is larger than the limit of ${mebibytes(LIMITS.renderOutputBytes)}`)
  return decodeText(fs.readFileSync(file))
}
