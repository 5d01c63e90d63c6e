import { exitOnSignals } from '../system/cleanup.js'
import { runProgram } from './program.js'

exitOnSignals()
// Until the program says otherwise, the work is not done.
process.exitCode = 2
// A failed write is reported to the code that made it; without a listener it would also crash the process.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => undefined)
process.on('uncaughtException', (error) => {
  process.stderr.write(`driftlint: a fault of ours: ${JSON.stringify(error.stack)}\n`)
  process.exit(2)
})
void runProgram(process.argv.slice(2)).then((code) => (process.exitCode = code))
