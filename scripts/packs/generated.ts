import { braceExpand } from 'minimatch'
import { PACKS_FOLDER } from '../../src/live/schemas/operators.js'
import { unique } from '../../src/system/collections.js'
import { type Pack, readPacks } from './pack.js'
import { operatorsPage } from './page.js'

const oneToALine = (items: unknown[]) => `[\n${items.map((item) => JSON.stringify(item)).join(',\n')}\n]\n`

const without = (object: object, ...keys: string[]) =>
  Object.fromEntries(Object.entries(object).filter(([key]) => !keys.includes(key)))

function indexEntry(pack: Pack) {
  const charts = pack.charts?.map((chart) => without(chart, 'tagged'))
  const managers = unique(pack.writes?.flatMap((write) => write.managers ?? []) ?? [])
  return {
    ...without(pack, 'upstream', 'writes'),
    groups: pack.groups ?? [],
    charts,
    managers: managers.length > 0 ? managers : undefined,
    hasGoTypes: pack.upstream?.types && true,
  }
}

function rowsOf({ id, name, writes = [] }: Pack) {
  return writes.map((write) => spelledOut({ operator: id, controller: name, ...without(write, 'example', 'report') }))
}

/** Spells out the braces in a row's pointers. */
function spelledOut(row: object): object {
  const expand = (key: string, value: string | string[]) => {
    if (!['fields', 'field', 'nameFields', 'erases'].includes(key)) return value
    const pointers = [value].flat().flatMap((pointer) => braceExpand(pointer))
    return typeof value === 'string' && pointers.length === 1 ? value : pointers
  }
  return JSON.parse(JSON.stringify(row, expand))
}

/** The files that derive from the packs, by path. A run reads these, and so needs no YAML parser or validator. */
export function generatedFromPacks(): Record<string, string> {
  const packs = readPacks()
  return {
    [`${PACKS_FOLDER}/index.json`]: oneToALine(packs.map(indexEntry)),
    [`${PACKS_FOLDER}/writes.json`]: oneToALine(packs.flatMap(rowsOf)),
    'docs/operators.md': operatorsPage(packs),
  }
}
