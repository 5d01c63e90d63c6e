import type { ArgoSettings } from '../../model/application.js'
import { type Place, type Trace, placeIn, tracePlace } from '../../model/document.js'
import { type Json, type JsonObject, type Path, isObject } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { Notice, RenderFailure } from '../../model/source.js'
import type { RegisteredCluster } from '../../model/target.js'
import type { Workspace } from '../../repository/workspace.js'
import type { RenderContext } from '../../sources/context.js'
import { messageOf } from '../../system/errors.js'
import { type Gap, GapError } from '../../system/gap.js'
import { LIMITS } from '../../system/limits.js'
import type { Row } from './parameters.js'
import { Templater } from './templater.js'

/** One generator, such as the map under `git`, with the parameters of an enclosing matrix filled in. */
export interface Generator {
  spec: JsonObject
  place: Place
}

/** One expansion under way, and what it has to report besides Applications. */
export class Run {
  readonly templater: Templater
  readonly report: Omit<Expansion, 'applications'> = { gaps: [], failures: [], notices: [] }
  private readonly said = new Set<string>()

  constructor(
    readonly set: Manifest,
    readonly context: SetContext,
  ) {
    this.templater = new Templater(set, context.workspace.runtime)
  }

  /** An error costs this piece of work only. On a guessed row, the guess may be what is wrong. */
  async attempt<Item>(work: () => Item[] | Promise<Item[]>, row?: Row): Promise<Item[]> {
    try {
      return await work()
    } catch (error) {
      const message = messageOf(error)
      if (!this.isNew(message)) return []
      if (error instanceof GapError) this.report.gaps.push(error.gap)
      else if (!(error instanceof SetError)) this.report.gaps.push({ code: 'internal', reason: message })
      else if (row?.guess)
        this.report.gaps.push({ code: 'unresolved-parameters', reason: `${message}; ${row.guess.reason}` })
      else this.fail('render', `fails to generate: ${message}`, this.traceOf(error))
      return []
    }
  }

  fail(kind: 'render' | 'missing', predicate: string, trace: Expansion['failures'][number]['trace']): void {
    this.report.failures.push({ kind, message: `ApplicationSet ${this.set.name} ${predicate}`, trace })
  }

  notify(predicate: string, place: Place): void {
    if (this.isNew(predicate))
      this.report.notices.push({ message: `ApplicationSet ${this.set.name} ${predicate}`, place })
  }

  private isNew(message: string): boolean {
    return this.said.size < this.said.add(message).size
  }

  private traceOf({ source }: SetError) {
    if (typeof source !== 'string') return source
    // The patch is the one template that is not run exactly as it is written.
    return () => tracePlace(placeIn(this.set, ...(pathOfText(this.set.data, source) ?? ['spec', 'templatePatch'])))
  }
}

export function errorAt(place: Place, message: string): SetError {
  return new SetError(message, () => tracePlace(place))
}

export function refuseIfTooMany(count: number): void {
  if (count > LIMITS.applicationsPerSet)
    throw new GapError('limit', `it generates more than the limit of ${LIMITS.applicationsPerSet} Applications`)
}

function pathOfText(node: Json, text: string): Path | undefined {
  if (node === text) return []
  const children = Array.isArray(node) ? node.entries() : isObject(node) ? Object.entries(node) : []
  for (const [step, child] of children) {
    const rest = step === text ? [] : pathOfText(child, text)
    if (rest) return [step, ...rest]
  }
  return undefined
}

/** What the ApplicationSet controller of one instance can see. */
export interface SetContext {
  workspace: Workspace
  settings: ArgoSettings
  clusters: readonly RegisteredCluster[]
  openRepository: RenderContext['openRepository']
  isUnderTest(url: string, revision: string): boolean
}

export interface GeneratedApplication {
  /** Its trace leads to the template or patch that made each field. */
  manifest: Manifest
  /** The generator files that it was made from. */
  inputs: string[]
  /** Which of its parameters are guessed, and the setting that settles them. */
  guess?: string
}

export interface Expansion {
  /** Of several with one name, the first. */
  applications: GeneratedApplication[]
  /** Why there may be more Applications than these. */
  gaps: Gap[]
  /** What the controller would certainly refuse. */
  failures: RenderFailure[]
  notices: Notice[]
}

/** Something on which the ApplicationSet controller would certainly fail. What only we cannot do is a GapError. */
export class SetError extends Error {
  /** `source` is the line at fault, or the template string that holds it. */
  constructor(
    message: string,
    readonly source: (() => Promise<Trace>) | string,
  ) {
    super(message)
  }
}

export function missingKeyError(key: string, template: string): SetError {
  return new SetError(`there is no parameter ${key}, and missingkey=error is set`, template)
}
