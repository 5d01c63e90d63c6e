import { isatty } from 'node:tty'
import { printable } from '../report/printable.js'
import type { Progress } from '../system/runtime.js'

const QUIET_MS = 1_000
const LOG_INTERVAL_MS = 10_000
const CLEAR_LINE = '\r\u001B[K'

export function wantsColour(): boolean {
  const { NO_COLOR, FORCE_COLOR, TERM } = process.env
  if (NO_COLOR) return false
  return FORCE_COLOR ? FORCE_COLOR !== '0' : isatty(process.stdout.fd) && TERM !== 'dumb'
}

/** Rejects if the text could not be written, as on a closed pipe or a full disk. */
export function print(text: string): Promise<void> {
  return new Promise((resolve, reject) => process.stdout.write(text, (error) => (error ? reject(error) : resolve())))
}

export function tell(message: string): void {
  process.stderr.write(`driftlint: ${printable(message)}\n`)
}

/** Shows progress on stderr once a run has taken a while: in place on a terminal, and as a rare line in a log. */
export async function withProgress<Result>(work: (progress: Progress) => Promise<Result>): Promise<Result> {
  const { isTTY } = process.stderr
  let nextReport = performance.now() + (isTTY ? QUIET_MS : LOG_INTERVAL_MS)
  let isShown = false
  const clear = () => {
    if (isShown) process.stderr.write(CLEAR_LINE)
    isShown = false
  }
  try {
    return await work({
      announce(message) {
        clear()
        tell(message)
      },
      advance(done, total) {
        if (performance.now() < nextReport) return
        nextReport = performance.now() + (isTTY ? 100 : LOG_INTERVAL_MS)
        isShown = isTTY
        if (isTTY) process.stderr.write(`${CLEAR_LINE}rendered ${done} of ${total}`)
        else tell(`rendered ${done} of ${total}`)
      },
    })
  } finally {
    clear()
  }
}

export const silently: typeof withProgress = (work) => work({ announce: () => undefined, advance: () => undefined })
