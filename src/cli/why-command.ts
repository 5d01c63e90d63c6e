import { readNamedFile } from '../repository/named-inputs.js'
import { UsageError } from '../system/errors.js'
import { decodeText } from '../system/text.js'
import { liveCommand, readLiveObjects } from '../why/live-input.js'
import { explainer } from '../why/why.js'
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
      : readLiveObjects(live, decodeText(readNamedFile(process.cwd(), live)), application)
  // A field that only needs a sync is a note, and is part of the answer.
  return lintCommand(
    [],
    { ...flags, app: [application], verbose: true },
    {
      examine: explainer(application, objects),
      prove: objects.length <= MOST_OBJECTS_TO_PROVE_UNASKED,
    },
  )
}
