import { annotationCommands } from '../report/github.js'
import { exitOnSignals } from '../system/cleanup.js'
import { UsageError, messageOf } from '../system/errors.js'
import { tuneForLinting } from '../system/v8.js'
import { readInputs } from './inputs.js'
import { runAction } from './run.js'
import { log } from './step.js'

async function main(): Promise<number> {
  try {
    return await runAction(readInputs())
  } catch (error) {
    const isOurs = error instanceof Error && !(error instanceof UsageError)
    if (isOurs) log(error.stack ?? '')
    console.log(annotationCommands([{ severity: 'error', title: 'driftlint', message: messageOf(error) }]).join('\n'))
    return 2
  }
}

tuneForLinting()
exitOnSignals()
// Until the run says otherwise, so that no early end passes for a clean result.
process.exitCode = 2
void main().then((code) => (process.exitCode = code))
