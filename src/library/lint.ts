import path from 'node:path'
import { check } from '../check.js'
import { STRATEGIES } from '../model/application.js'
import { type JsonReport, formatJson } from '../report/json.js'
import { UsageError } from '../system/errors.js'
import { nearMiss } from '../system/prose.js'
import type * as Public from './index.js'

const TESTS = {
  'a string': (value: unknown) => typeof value === 'string',
  'true or false': (value: unknown) => typeof value === 'boolean',
  'a list of strings': (value: unknown) => Array.isArray(value) && value.every((item) => typeof item === 'string'),
  'a diff strategy': (value: unknown) => STRATEGIES.some((strategy) => strategy === value),
}

const OPTIONS: Record<keyof Public.LintOptions, keyof typeof TESTS> = {
  cwd: 'a string',
  paths: 'a list of strings',
  applications: 'a list of strings',
  since: 'a string',
  staged: 'true or false',
  config: 'a string',
  extends: 'a string',
  baseline: 'a string',
  values: 'a list of strings',
  set: 'a list of strings',
  assumeDiff: 'a diff strategy',
  offline: 'true or false',
  allowedHosts: 'a list of strings',
  helm: 'a string',
  kustomize: 'a string',
}

export const lint: typeof Public.lint = async (options = {}) => {
  refuseMistakes(options)
  const { report } = await check({ ...options, cwd: path.resolve(options.cwd ?? '.') })
  return JSON.parse(formatJson(report)) as JsonReport
}

/** A caller in plain JavaScript could otherwise misspell `offline`, or reach an option that is not public. */
function refuseMistakes(options: unknown): void {
  if (typeof options !== 'object' || options === null || Array.isArray(options))
    throw new UsageError('lint takes one object of options, such as { cwd: "path/to/repository" }')
  const known = new Map(Object.entries(OPTIONS))
  for (const [name, value] of Object.entries(options)) {
    const expected = known.get(name)
    const meant = nearMiss(name, [...known.keys()])
    if (!expected) throw new UsageError(`there is no option ${name}${meant ? `; did you mean ${meant}?` : ''}`)
    if (value !== undefined && !TESTS[expected](value)) throw new UsageError(`the option ${name} must be ${expected}`)
  }
  if ('since' in options && options.since && 'staged' in options && options.staged)
    throw new UsageError('the options since and staged cannot be combined')
}
