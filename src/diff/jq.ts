import { setImmediate } from 'node:timers/promises'
import vm from 'node:vm'
import type { Jq } from 'jq-wasm/inline'
import type { JsonObject, Path } from '../model/json.js'
import { Cache } from '../system/cache.js'
import { memoized } from '../system/collections.js'
import { errorCode } from '../system/errors.js'
import { GapError } from '../system/gap.js'
import { LIMITS } from '../system/limits.js'

/** What one expression does to one object: the paths that it deletes, or the error that makes Argo CD skip it. */
type JqOutcome = { paths: Path[] } | { error: string }

// A path may hold a slice or an index from the end. This gives the plain paths of the items that it means.
const ITEM_PATHS = `def item_paths($path): . as $root | reduce $path[] as $step ([[]]; map(. as $at |
  if ($step | type) == "string" then . + [$step] else
    $at + ([range($root | getpath($at) | length)] | getpath([$step]) | if type == "array" then .[] else numbers end | [.])
  end)) | .[];`
const COMPILE_ERROR = 3
const MAX_TIME_OUTS = 3
const INPUT_BYTES_PER_SECOND = 200_000

/** Runs `jqPathExpressions` with the real jq, which is loaded only when a result is not cached. */
export class JqRunner {
  private engine: Promise<Jq> | undefined
  private readonly timedOut = new Set<string>()
  private readonly batches = new Map<string, { objects: Map<JsonObject, number>; outcomes: Promise<JqOutcome[]> }>()

  constructor(private readonly cache: Cache) {}

  /** Why `del(expression)` does not compile, if it does not. */
  async compileError(expression: string): Promise<string | undefined> {
    const { error } = await this.cache.remember('jq', expression, async () => {
      const { exitCode, stderr } = await this.execute(expression, `empty | del(${expression})`, 'null')
      return exitCode === COMPILE_ERROR
        ? { error: /error: (.*?)(?: at <top-level>| \(Unix shell|$)/m.exec(stderr)?.[1] ?? 'syntax error' }
        : {}
    })
    return error
  }

  /** What `del(expression)` deletes; nothing where it fails. All that is asked at one time goes to jq in one call. */
  async pathsIn(object: JsonObject, expression: string): Promise<Path[]> {
    const batch = memoized(this.batches, expression, () => {
      const objects = new Map<JsonObject, number>()
      const outcomes = setImmediate().then(() => {
        this.batches.delete(expression)
        return this.evaluate(expression, [...objects.keys()])
      })
      return { objects, outcomes }
    })
    const index = memoized(batch.objects, object, () => batch.objects.size)
    const outcome = (await batch.outcomes)[index]
    return outcome && 'paths' in outcome ? outcome.paths : []
  }

  /** One outcome for each object, from one call, because a call costs more than an object. Throws past the time limit. */
  evaluate(expression: string, objects: readonly JsonObject[]): Promise<JqOutcome[]> {
    const input = JSON.stringify(objects)
    // Argo CD pastes the text into `del(…)`. Redefining `del` keeps that reading and collects paths instead.
    const program = `${ITEM_PATHS} map([try ({object: ., paths: []} | (def del(f): .paths += [.object | item_paths(path(f))]; del(${expression})) | {paths})
      catch {error: tostring}] | if length == 1 then .[0] else {error: "it does not give one result"} end)`
    return this.cache.remember('jq', [expression, input], async () => {
      const { exitCode, stdout } = await this.execute(expression, program, input)
      const outcomes: unknown = exitCode === 0 && /^\[.*\]$/.test(stdout.trim()) ? JSON.parse(stdout) : undefined
      const isWhole = Array.isArray(outcomes) && outcomes.length === objects.length && outcomes.every(isOutcome)
      return isWhole ? outcomes : objects.map(() => ({ error: 'it does not run to its end' }))
    })
  }

  /** The limit is on processor time, so that a busy machine gives the same result as an idle one. */
  private async execute(expression: string, program: string, input: string) {
    const allowed = 1000 * (LIMITS.jqSeconds + input.length / INPUT_BYTES_PER_SECOND)
    for (let timeout = Math.ceil(allowed); ;) {
      const loading = (this.engine ??= import('jq-wasm/inline').then(({ loadJq }) => loadJq()))
      const jq = await loading
      if (this.timedOut.has(expression) || this.timedOut.size >= MAX_TIME_OUTS)
        throw new GapError(
          'limit',
          `a jq expression in an ignore rule ran longer than the limit of ${LIMITS.jqSeconds} s`,
        )
      if (this.engine !== loading) continue
      const start = process.cpuUsage()
      try {
        const work = () => jq.raw(input, program, ['-c'])
        return vm.runInNewContext('work()', { work }, { timeout }) as ReturnType<Jq['raw']>
      } catch (error) {
        // An interrupted or exhausted instance is in no state to be used again.
        this.engine = undefined
        const wasStopped = errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT'
        if (wasStopped && process.cpuUsage(start).user / 1000 < allowed) timeout *= 2
        else this.timedOut.add(expression)
        if (!wasStopped) throw new GapError('limit', 'a jq expression in an ignore rule ran out of memory')
      }
    }
  }
}

function isOutcome(value: unknown): value is JqOutcome {
  if (typeof value !== 'object' || value === null) return false
  return 'paths' in value ? Array.isArray(value.paths) && value.paths.every(Array.isArray) : 'error' in value
}

/** For a caller that can do without an expression which passes a limit. That has a finding of its own. */
export function noOutcomes(error: unknown): [] {
  if (error instanceof GapError) return []
  throw error
}
