import { GapError } from '../system/gap.js'
import { LIMITS } from '../system/limits.js'
import { type RunOptions, run } from '../system/process.js'
import { splitLines } from '../system/text.js'
import { UnreachableError } from './contact.js'
import { withoutCredentials } from './hosts.js'

const NO_ANSWER =
  /connection refused|could not resolve host|no such host|name resolution|server misbehaving|network is unreachable|no route to host|(couldn't|failed to|unable to) (connect|look up)|(connection|operation) timed out|i\/o timeout/i
const DENIED =
  /unauthorized|denied|forbidden|authentication (failed|required)|could not read (username|password)|credential not found|host key verification|(error|code|status):? 40[13]\b/i
const PASSING =
  /(error|code|status|HTTP):? (5\d\d|429|408)\b|toomanyrequests|connection reset|early EOF|unexpected (EOF|disconnect)|empty reply|too slow|handshake timeout|: EOF/i

interface ClientOptions extends RunOptions {
  /** How to give this program credentials. */
  login: string
}

/** Runs git or helm against a host and gives its output. A failure becomes a gap of the right kind. */
export async function runClient(program: string, args: string[], url: URL, options: ClientOptions): Promise<Buffer> {
  const { seconds = LIMITS.downloadSeconds } = options
  const { code, stdout, stderr } = await run(program, args, { ...options, seconds }).catch((error: unknown) => {
    const isTimeout = error instanceof GapError && error.gap.code === 'limit' && error.gap.transient
    throw isTimeout ? new UnreachableError(url, `not done after ${seconds} s`) : error
  })
  if (code === 0) return stdout

  const silence = NO_ANSWER.exec(stderr)?.[0]
  if (silence) throw new UnreachableError(url, silence.toLowerCase())
  if (/returned error: 30\d/.test(stderr))
    throw new GapError('host-not-allowed', 'it redirects, and git follows no redirect while hosts are limited')
  if (DENIED.test(stderr)) throw new GapError('access-denied', `${url.host} refused access; ${options.login}`)
  const lines = splitLines(stderr.trim())
  const cause = (lines.find((line) => /^(fatal|error):/i.test(line)) ?? lines[0] ?? '').replace(/^(fatal|error): /i, '')
  const reason = withoutCredentials(cause).slice(0, 300) || `it ended with exit code ${code}`
  throw new GapError('download-failed', reason, PASSING.test(stderr))
}
