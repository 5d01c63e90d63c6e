import { type Place, below } from '../../model/document.js'
import { type Json, type JsonObject, isObject, listAt, objectAt, stringAt, valueAt } from '../../model/json.js'
import { matchesSelector } from '../../model/label-selector.js'
import { isAtLeast } from '../../model/version.js'
import { CONFIG_FILE } from '../../repository/config/config.js'
import { GapError } from '../../system/gap.js'
import { nearMiss } from '../../system/prose.js'
import { parseDocuments } from '../../yaml/parse.js'
import { clusterRows, labelsFor } from './clusters.js'
import { type Scope, matrixRows, mergeRows } from './combine.js'
import { gitRows } from './git.js'
import { type Row, flatten, joinRows } from './parameters.js'
import { type Generator, type Run, errorAt, refuseIfTooMany } from './run.js'
import { type Reference, fieldsIn, requiredBy } from './syntax.js'
import { tokensIn } from './unknowns.js'

const TYPES = [
  'list',
  'clusters',
  'git',
  'scmProvider',
  'clusterDecisionResource',
  'pullRequest',
  'matrix',
  'merge',
  'plugin',
]

/** The generators in one item of a `generators` list. There is one, unless a dash was forgotten. */
export function typesIn({ spec }: Generator): string[] {
  const types = TYPES.filter((type) => isObject(spec[type]))
  if (types.length > 0) return types
  const [written] = Object.keys(spec).filter((key) => key !== 'selector')
  if (written === undefined) throw new GapError('unresolved-parameters', 'one of its generators is empty')
  const likely = nearMiss(written, TYPES)
  const reason =
    likely === written ? `the ${written} generator must be a map, if only {}` : `there is no generator ${written}`
  throw new GapError('unsupported', likely && likely !== written ? `${reason} (did you mean ${likely}?)` : reason)
}

/** The rows of one generator of an item, less those that the item's selector drops. */
export async function generateRows(type: string, item: Generator, run: Run, scope: Scope): Promise<Row[]> {
  const generator = { spec: objectAt(item.spec, type), place: below(item.place, type) }
  const rows = await rowsOf(type, generator, run, scope)
  refuseIfTooMany(rows.length)
  const readsSelector =
    scope.depth < 2 ||
    isAtLeast(run.context.settings.version, 3, 0) ||
    valueAt(run.set.data, 'spec', 'applyNestedSelectors') === true
  const { selector } = item.spec
  return selector && readsSelector ? rows.flatMap((row) => select(row, selector, run)) : rows
}

async function generateChild(item: Generator, run: Run, scope: Scope): Promise<Row[]> {
  const [type = '', ...more] = typesIn(item)
  if (more.length > 0) throw errorAt(item.place, 'each item of a matrix or merge must hold one generator')
  return generateRows(type, item, run, scope)
}

async function rowsOf(type: string, generator: Generator, run: Run, scope: Scope): Promise<Row[]> {
  if (type === 'matrix' || type === 'merge') {
    if (scope.depth > 1) throw errorAt(generator.place, 'matrix and merge can be nested only once')
    return (type === 'matrix' ? matrixRows : mergeRows)(generator, run, scope, generateChild)
  }
  if (type === 'list') return listRows(generator, run)
  const bare =
    type === 'git'
      ? await gitRows(generator, run)
      : type === 'clusters'
        ? clusterRows(generator, run, scope.standIns)
        : serviceRows(type, generator, run)
  refuseIfTooMany(bare.length)
  const rows = await Promise.all(bare.map((row) => run.attempt(() => withValues(row, generator, run, scope), row)))
  return generator.spec.flatList === true ? [asOneRow(rows.flat())] : rows.flat()
}

/** A generator's `values` are templates over its own parameters, or over those of an enclosing matrix. */
async function withValues(row: Row, { spec }: Generator, run: Run, { outer }: Scope): Promise<Row[]> {
  const written = Object.entries(flatten(objectAt(spec, 'values')))
  if (written.length === 0) return [row]
  const filled = written.map(async ([key, template]): Promise<[string, Json]> => {
    const first = outer && takesFromMatrix(template, outer, run) ? await run.templater.fill(template, outer) : template
    return [key, await run.templater.fill(first, row)]
  })
  const values = { values: Object.fromEntries(await Promise.all(filled)) }
  return [{ ...row, parameters: { ...row.parameters, ...(run.templater.isGo ? values : flatten(values)) } }]
}

/** Argo CD 3.4.0 stopped filling `values` from the matrix, and 3.4.4 does so again where no key would be missing. */
function takesFromMatrix(template: string, { parameters, mayHave = [] }: Row, { context, templater }: Run): boolean {
  const { version } = context.settings
  if (!isAtLeast(version, 3, 4)) return true
  const has = (steps: Reference) =>
    valueAt(parameters, ...steps) !== undefined || mayHave.some((names) => names.test(steps.join('.')))
  return isAtLeast(version, 3, 4, 4) && (!templater.isGo || fieldsIn(template).every(has))
}

function asOneRow(rows: Row[]): Row {
  const parameters = { clusters: rows.map((row) => row.parameters) }
  return rows.reduce((all, row) => joinRows(all, row, parameters), { parameters, inputs: [] })
}

/** What an invented row leaves open is taken to be as the selector wants it. */
function select(row: Row, selector: Json, run: Run): Row[] {
  const labels = flatten(row.parameters)
  if (!row.guess?.isInvented) return matchesSelector(selector, labels) ? [row] : []
  return labelsFor(selector, run).flatMap((wanted) => {
    const open = Object.entries(flatten(wanted.labels)).flatMap(([key, value]) => {
      const known = stringAt(labels, key) ?? run.templater.unknowns.tokenFor(key)
      return tokensIn(known)[0] === known && known !== value ? [{ key, value, token: known }] : []
    })
    const assumed = Object.fromEntries(open.map(({ key, value }) => [key, value]))
    const learnt = { ...row.learnt, ...Object.fromEntries(open.map(({ token, value }) => [token, value])) }
    return matchesSelector(selector, { ...labels, ...assumed }) ? [{ ...row, learnt }] : []
  })
}

async function listRows({ spec, place }: Generator, run: Run): Promise<Row[]> {
  const elements = listAt(spec, 'elements')
  const parsed = parseElements(stringAt(spec, 'elementsYaml') ?? '', below(place, 'elementsYaml'))
  refuseIfTooMany(elements.length + parsed.length)
  const written = await Promise.all(
    elements.map((element, index) =>
      run.attempt(() => [parametersOf(element, below(place, 'elements', index), run.templater.isGo)]),
    ),
  )
  return [...written.flat(), ...parsed].map((parameters) => ({ parameters, inputs: [] }))
}

function parametersOf(element: Json, place: Place, isGo: boolean): JsonObject {
  if (!isObject(element)) throw errorAt(place, 'a list element must be a map')
  if (isGo) return element
  const fields = Object.entries(element).flatMap(([key, value]) =>
    key === 'values' && isObject(value)
      ? Object.entries(value).map(([inner, text]) => ({ path: [key, inner], value: text }))
      : [{ path: [key], value }],
  )
  const misfit = fields.find(({ value }) => typeof value !== 'string')
  if (misfit)
    throw errorAt(below(place, ...misfit.path), `without goTemplate, ${misfit.path.join('.')} must be a string`)
  return Object.fromEntries(fields.map(({ path, value }) => [path.join('.'), value]))
}

function parseElements(text: string, place: Place): JsonObject[] {
  const [{ value, error } = { value: [], error: undefined }] = parseDocuments(text)
  if (error?.overLimit) throw new GapError('limit', `elementsYaml is refused: ${error.message}`)
  if (error) throw errorAt(place, `elementsYaml is not valid YAML: ${error.message}`)
  if (!Array.isArray(value) || !value.every((item) => item === null || isObject(item)))
    throw errorAt(place, 'elementsYaml must hold a list of maps')
  return value.map((item) => objectAt(item))
}

// https://github.com/argoproj/argo-cd/tree/v3.5.1/applicationset/generators
const SERVICE_PARAMETERS: Record<string, RegExp> = {
  pullRequest: /^(?:number|title|author|labels|(?:target_)?branch(?:_slug)?|head_sha|head_short_sha(?:_7)?)$/,
  scmProvider: /^(?:organization|repository(?:_id)?|url|labels|branch(?:Normalized)?|sha|short_sha(?:_7)?)$/,
}
/** Without `goTemplate`, these two words are part of a template that is meant for Helm. */
const ANY_PARAMETER = /^(?!(?:else|end)$)/

/** Rows of a generator that asks an outside service: the configured samples, or else one row of unknowns. */
function serviceRows(type: string, { spec }: Generator, run: Run): Row[] {
  const { applicationSets } = run.context.workspace.config
  const settle = `give samples under applicationSets.${run.set.name}.parameters in ${CONFIG_FILE}`
  const samples = Object.hasOwn(applicationSets, run.set.name) ? applicationSets[run.set.name]?.parameters : undefined
  if (!samples && type === 'scmProvider' && deploysFoundRepositories(run))
    throw new GapError('unresolved-parameters', `only the scmProvider's API knows its repositories: ${settle}`)
  const guess = samples
    ? { reason: `parameters that its sample lacks are guessed: ${settle}`, isInvented: false }
    : {
        reason: `its parameters are guessed, as the ${type} generator needs an outside service: ${settle}`,
        isInvented: true,
      }
  const given: JsonObject =
    type === 'plugin' ? { generator: { input: { parameters: objectAt(spec, 'input', 'parameters') } } } : {}
  return (samples ?? [{}]).map((sample) => ({
    parameters: run.templater.isGo ? { ...given, ...sample } : flatten(sample),
    inputs: samples ? [CONFIG_FILE] : [],
    guess,
    mayHave: [SERVICE_PARAMETERS[type] ?? ANY_PARAMETER],
  }))
}

function deploysFoundRepositories({ set, templater }: Run): boolean {
  const spec = objectAt(set.data, 'spec', 'template', 'spec')
  return [spec.source, ...listAt(spec, 'sources')]
    .flatMap((source) => requiredBy(stringAt(source, 'repoURL') ?? '', templater.isGo))
    .some(([key]) => key === 'url' || key === 'repository')
}
