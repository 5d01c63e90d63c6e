import { below } from '../../model/document.js'
import { type JsonObject, isObject, listAt, objectAt, stringsAt, valueAt, withValue } from '../../model/json.js'
import type { RegisteredCluster } from '../../model/target.js'
import { standInClusters } from './clusters.js'
import { type Row, formatValue, isBare, joinRows, overridden, templatesIn } from './parameters.js'
import { type Generator, type Run, errorAt, refuseIfTooMany } from './run.js'

/** What a generator inherits from the matrix or merge around it. */
export interface Scope {
  depth: number
  /** The row of a matrix's first generator. */
  outer?: Row
  standIns?: RegisteredCluster[]
}

/** Gives the rows of one item of a `generators` list. */
type Generate = (item: Generator, run: Run, scope: Scope) => Promise<Row[]>

/** Rows of the first generator that are multiplied out before the limit is checked again. */
const ROWS_AT_ONCE = 50

// https://github.com/argoproj/argo-cd/blob/v3.5.1/applicationset/generators/matrix.go
export async function matrixRows(matrix: Generator, run: Run, scope: Scope, generate: Generate): Promise<Row[]> {
  const [first, second, ...more] = childrenOf(matrix)
  if (!first || !second || more.length > 0) throw errorAt(matrix.place, 'a matrix needs exactly two generators')
  const inner = { ...scope, depth: scope.depth + 1 }
  const firstRows = await generate(first, run, inner)
  // Without templates the second generator gives the same rows for each of the first, so it runs once.
  const [sample] = firstRows
  const isFixed =
    sample && templatesIn(second.spec).length === 0 && firstRows.every((row) => isBare(row) === isBare(sample))
  const rowsFor = async (outer: Row) => generate(await interpolate(second, outer, run), run, { ...inner, outer })
  const fixed = isFixed ? await rowsFor(sample) : undefined
  refuseIfTooMany(firstRows.length * (fixed?.length ?? 0))
  const rowsWith = async (outer: Row) =>
    (fixed ?? (await rowsFor(outer))).map((row) =>
      joinRows(outer, row, combine(outer.parameters, row.parameters, matrix, run)),
    )
  let rows: Row[] = []
  for (let start = 0; start < firstRows.length; start += ROWS_AT_ONCE) {
    const batch = firstRows.slice(start, start + ROWS_AT_ONCE).map((outer) => run.attempt(() => rowsWith(outer), outer))
    rows = rows.concat(...(await Promise.all(batch)))
    refuseIfTooMany(rows.length)
  }
  return rows
}

/** `values` are filled in with the generator's own rows, and a nested generator's `template` is never used. */
async function interpolate({ spec, place }: Generator, outer: Row, run: Run): Promise<Generator> {
  const types = Object.keys(spec).filter((type) => type !== 'selector')
  const without = types.reduce(
    (rest, type) => withValue(withValue(rest, [type, 'values'], undefined), [type, 'template'], undefined),
    spec,
  )
  const filled = objectAt(await run.templater.fill(without, outer))
  return {
    spec: types.reduce((all, type) => withValue(all, [type, 'values'], valueAt(spec, type, 'values')), filled),
    place,
  }
}

function combine(first: JsonObject, second: JsonObject, { place }: Generator, run: Run): JsonObject {
  if (run.templater.isGo) return overridden(second, first)
  const asText = (parameters: JsonObject) =>
    Object.fromEntries(Object.entries(parameters).map(([key, value]) => [key, formatValue(value)]))
  const [left, right] = [asText(first), asText(second)]
  const clash = Object.keys(right).find((key) => Object.hasOwn(left, key) && left[key] !== right[key])
  if (clash) throw errorAt(place, `the two generators of a matrix give different values for ${clash}`)
  return { ...left, ...right }
}

// https://github.com/argoproj/argo-cd/blob/v3.5.1/applicationset/generators/merge.go
export async function mergeRows(merge: Generator, run: Run, scope: Scope, generate: Generate): Promise<Row[]> {
  const children = childrenOf(merge)
  const keys = stringsAt(merge.spec, 'mergeKeys')
  if (children.length < 2) throw errorAt(merge.place, 'a merge needs at least two generators')
  if (keys.length === 0) throw errorAt(merge.place, 'a merge needs mergeKeys')
  const [first, ...later] = children.map(({ spec }) => spec)
  const standIns = isObject(first?.clusters) ? standInClusters(first.clusters, later, run) : undefined
  const inner = { ...scope, depth: scope.depth + 1, standIns: scope.standIns ?? standIns }
  const tables = await Promise.all(children.map(async (child) => byKey(await generate(child, run, inner), keys, child)))
  const [base = new Map<string, Row>(), ...overrides] = tables
  // An invented row that meets none of the base's may stand for a real one that does.
  const doubt = overrides.flatMap((table) => [...table.values()]).find(({ guess }) => guess?.isInvented)?.guess
  return [...base].map(([key, row]) =>
    overrides.reduce<Row>(
      (merged, table) => {
        const override = table.get(key)
        if (!override) return merged
        const [own, given] = [merged.parameters, override.parameters]
        return joinRows(merged, override, run.templater.isGo ? overridden(own, given) : { ...own, ...given })
      },
      { ...row, guess: doubt ?? row.guess },
    ),
  )
}

function byKey(rows: Row[], keys: string[], { place }: Generator): Map<string, Row> {
  const table = new Map<string, Row>()
  for (const row of rows) {
    const key = JSON.stringify(keys.map((name) => valueAt(row.parameters, name)))
    if (!table.has(key)) table.set(key, row)
    else if (!row.guess)
      throw errorAt(place, `a generator of a merge gives two rows with the same ${keys.join(' and ')}`)
  }
  return table
}

export function childrenOf({ spec, place }: Generator): Generator[] {
  return listAt(spec, 'generators').map((child, index) => ({
    spec: objectAt(child),
    place: below(place, 'generators', index),
  }))
}
