import path from 'node:path'
import { getInput, getMultilineInput } from '@actions/core'
import type { CheckOptions } from '../check.js'
import { STRATEGIES } from '../model/application.js'
import { SEVERITIES } from '../report/causes.js'
import type { FailurePolicy } from '../report/exit-code.js'
import { UsageError } from '../system/errors.js'
import type { CacheMode } from './cache.js'

export interface Inputs {
  failOn?: FailurePolicy['failOn']
  requireComplete: boolean
  cache: CacheMode
  check: CheckOptions
  /** `auto`, `none` or a revision. */
  since: string
  token?: string
  comment: boolean
  suggest: boolean
  category?: string
  /** Whether to lint the whole repository for SARIF, however little a change reaches. */
  sarif: boolean
  sarifFile?: string
  uploadSarif: boolean
}

export function workspace(): string {
  return process.env.GITHUB_WORKSPACE ?? process.cwd()
}

/** An empty input, as an expression that finds nothing gives, counts as left out. */
export function readInputs(): Inputs {
  const token = text('token')
  // No program that this process starts can then inherit it.
  delete process.env.INPUT_TOKEN
  const [sarifFile, uploadSarif] = [text('sarif-file'), flag('upload-sarif') ?? false]
  return {
    check: {
      cwd: path.resolve(workspace(), text('working-directory') ?? '.'),
      paths: lines('paths'),
      applications: lines('applications'),
      config: text('config'),
      extends: text('extends'),
      rendered: lines('rendered'),
      clusters: text('clusters'),
      applicationFiles: lines('application-files'),
      minSeverity: choice('min-severity', SEVERITIES),
      rules: lines('rules'),
      values: lines('values'),
      set: lines('set'),
      assumeDiff: choice('assume-diff', STRATEGIES),
      baseline: text('baseline'),
      offline: flag('offline') ?? false,
      allowedHosts: text('allowed-hosts')?.split(/[\s,]+/),
      helm: text('helm'),
      kustomize: text('kustomize'),
    },
    since: text('since') ?? 'auto',
    failOn: choice('fail-on', [...SEVERITIES, 'never']),
    cache: choice('cache', ['true', 'false', 'all']) ?? 'true',
    requireComplete: flag('require-complete') ?? false,
    token,
    comment: flag('comment') ?? true,
    suggest: flag('suggest') ?? true,
    category: text('category'),
    sarif: (flag('sarif') ?? true) || sarifFile !== undefined || uploadSarif,
    sarifFile,
    uploadSarif,
  }
}

function text(name: string): string | undefined {
  return getInput(name) || undefined
}

function lines(name: string): string[] {
  return getMultilineInput(name).filter(Boolean)
}

function choice<const Value extends string>(name: string, values: readonly Value[]): Value | undefined {
  const given = text(name)
  const value = values.find((candidate) => candidate === given?.toLowerCase())
  if (given && !value) throw new UsageError(`the input ${name} is "${given}", but must be one of: ${values.join(', ')}`)
  return value
}

function flag(name: string): boolean | undefined {
  const value = choice(name, ['true', 'false'])
  return value && value === 'true'
}
