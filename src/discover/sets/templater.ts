import { type Json, type JsonObject, isObject, stringAt, stringsAt, valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import { type Piece, scanGoTemplate } from '../../sources/go-template.js'
import { memoized } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import { LIMITS, mebibytes } from '../../system/limits.js'
import type { Runtime } from '../../system/runtime.js'
import { type MissingKey, isClusterMetadata } from './helm-dialect.js'
import type { Job } from './helm-engine.js'
import { type Row, filledIn, formatValue, isBare, templatesIn } from './parameters.js'
import { SetError, missingKeyError } from './run.js'
import { fieldAt, requiredBy, scanFlatTemplate } from './syntax.js'
import { Unknowns } from './unknowns.js'

interface Waiting extends Job {
  settle(outcome: string[] | Error): void
}

/** Fills in the templates of one ApplicationSet. Go templates that are asked for together share one run of Helm. */
export class Templater {
  readonly isGo: boolean
  readonly unknowns = new Unknowns()
  private readonly missingKey: MissingKey
  private readonly scanned = new Map<string, Piece[]>()
  private readonly waiting: Waiting[] = []
  private characters = 0

  constructor(
    set: Manifest,
    private readonly runtime: Runtime,
  ) {
    const options = stringsAt(set.data, 'spec', 'goTemplateOptions')
    this.isGo = valueAt(set.data, 'spec', 'goTemplate') === true
    const chosen = options.findLast((option) => option.startsWith('missingkey='))
    this.missingKey = (['zero', 'error'] as const).find((value) => chosen === `missingkey=${value}`) ?? 'default'
  }

  scan(template: string): Piece[] {
    return memoized(this.scanned, template, () => (this.isGo ? scanGoTemplate : scanFlatTemplate)(template))
  }

  /** Each string and each key is a template of its own. */
  async fill(value: Json, row: Row): Promise<Json> {
    this.spend(JSON.stringify(value).length)
    return filledIn(value, await this.render(templatesIn(value), row), row)
  }

  /** The text of each template. */
  async render(templates: string[], row: Row): Promise<Map<string, string>> {
    if (isBare(row)) return new Map(templates.map((template) => [template, template]))
    const parameters = row.guess
      ? this.unknowns.complete(
          row,
          templates.flatMap((template) => requiredBy(template, this.isGo)),
        )
      : row.parameters
    const missingKey = row.guess ? 'default' : this.missingKey
    const texts = templates.map((template) => this.substitute(template, parameters, missingKey))
    const remaining = templates.filter((_, index) => texts[index] === undefined)
    const results = remaining.length > 0 ? await this.runInHelm({ templates: remaining, parameters, missingKey }) : []
    return new Map(templates.map((template, index) => [template, texts[index] ?? results.shift() ?? '']))
  }

  /** `undefined` for a Go template that does more than print parameters. */
  private substitute(template: string, parameters: JsonObject, missingKey: MissingKey): string | undefined {
    const pieces = this.scan(template)
    if (!this.isGo && /\{\{/.test(String(pieces.at(-1))) && pieces.length > 1)
      throw new SetError('a template opens {{ and does not close it', template)
    if (this.isGo && !pieces.every((piece) => typeof piece === 'string' || plainLookup(piece))) return undefined
    let text = ''
    for (const piece of pieces) {
      const printed = typeof piece === 'string' ? piece : this.print(piece, parameters, missingKey, template)
      if (printed === undefined) return undefined
      this.spend(printed.length)
      text += printed
    }
    return text
  }

  private print(
    action: string[],
    parameters: JsonObject,
    missingKey: MissingKey,
    template: string,
  ): string | undefined {
    if (!this.isGo) return stringAt(parameters, action[1]?.trim() ?? '') ?? action.join('')
    const steps = plainLookup(action) ?? []
    const value = valueAt(parameters, ...steps)
    if (value !== undefined) return typeof value === 'object' ? undefined : formatValue(value)
    if (!isObject(valueAt(parameters, ...steps.slice(0, -1)))) return undefined
    if (missingKey === 'error') throw missingKeyError(`.${steps.join('.')}`, template)
    return missingKey === 'zero' && isClusterMetadata(steps) ? '' : '<no value>'
  }

  private async runInHelm(job: Job): Promise<string[]> {
    this.spend(JSON.stringify(job).length)
    const outcome = await new Promise<string[] | Error>((settle) => {
      if (this.waiting.push({ ...job, settle }) === 1) setImmediate(() => void this.flush())
    })
    if (outcome instanceof Error) throw outcome
    for (const text of outcome) this.spend(text.length)
    return outcome
  }

  private async flush(): Promise<void> {
    const jobs = this.waiting.splice(0)
    try {
      const { runJobs } = await import('./helm-engine.js')
      for (const [index, outcome] of (await runJobs(this.runtime, jobs)).entries()) jobs[index]?.settle(outcome)
    } catch (error) {
      for (const job of jobs) job.settle(error instanceof Error ? error : new Error(String(error)))
    }
  }

  /** Counts output against the limit. */
  spend(characters: number): void {
    this.characters += characters
    if (this.characters > LIMITS.renderOutputBytes)
      throw new GapError('limit', `its templates expand past the limit of ${mebibytes(LIMITS.renderOutputBytes)}`)
  }
}

/** The steps of an action such as `{{ .a.b }}`. */
function plainLookup(action: string[]): string[] | undefined {
  const [open, , close, ...more] = action.filter((token) => token.trim() !== '')
  if (open !== '{{' || close !== '}}' || more.length > 0) return undefined
  const field = fieldAt(
    action,
    action.findIndex((token, index) => index > 0 && token.trim() !== ''),
  )
  return field?.variable === undefined ? field?.steps : undefined
}
