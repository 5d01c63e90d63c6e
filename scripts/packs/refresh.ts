// Derives the packs' tables from upstream, and prints what changed: npx tsx scripts/packs/refresh.ts CLONES [ID...]
import fs from 'node:fs'
import type { Schema } from '../../src/live/schemas/schema.js'
import { Table, goTypesOf, tableFile } from '../../src/live/schemas/table.js'
import { Clone } from '../tables/clone.js'
import { generatedFromPacks } from './generated.js'
import { writeGoTypes } from './go-types.js'
import { type Pack, UPSTREAM_LINE, readPacks } from './pack.js'
import { writeSchemas } from './schemas.js'

const [clones, ...ids] = process.argv.slice(2)
if (!clones) throw new Error('Name the folder that holds the clones')

/** By `group/version/Kind /pointer`, what the newest release says of each field. */
function newestFacts(id: string): Map<string, string> {
  const facts = new Map<string, string>()
  if (!fs.existsSync(tableFile(id, 'releases'))) return facts
  const add = (at: string, { fields = {}, items, values, ...own }: Schema) => {
    facts.set(at, JSON.stringify(own))
    for (const [step, child] of Object.entries({ ...fields, '*': items ?? values }))
      if (child) add(`${at}/${step}`, child)
  }
  const table = new Table(id)
  for (const [group, kind] of Object.keys(table.catalogue.kinds).map((key) => key.split('/')))
    for (const version of table.servedVersions(group, kind, table.newest))
      add(`${group}/${version}/${kind} `, table.schema(group, kind, version, table.newest) ?? {})
  return facts
}

/** Runs `write`, and prints the fields that came, went or changed. What lies below one that came or went is left out. */
function printingChanges(id: string, write: () => void): void {
  const before = newestFacts(id)
  write()
  const after = newestFacts(id)
  const isOutermost = (at: string, other: Map<string, string>) =>
    at.endsWith(' ') || other.has(at.replace(/\/[^/]*$/, ''))
  for (const [at, now] of after) {
    if (!before.has(at) && isOutermost(at, before)) console.log(`  + ${at}`)
    else if (before.has(at) && before.get(at) !== now) console.log(`  ~ ${at}: ${before.get(at)} to ${now}`)
  }
  for (const at of before.keys()) if (!after.has(at) && isOutermost(at, after)) console.log(`  - ${at}`)
}

/** A write is worth reading again once its line has left upstream's main branch. */
function checkLinks({ id, writes = [] }: Pack): void {
  for (const link of new Set(writes.map((write) => write.link))) {
    const [, repository, ref, file, number] = UPSTREAM_LINE.exec(link) ?? []
    const [then, now] = new Clone(clones, repository).readAll([`${ref}:${file}`, `HEAD:${file}`])
    const line = then?.split('\n')[Number(number) - 1]?.trim()
    if (!line) throw new Error(`${id}: there is no such line: ${link}`)
    if (!now?.includes(line)) console.log(`${id}: upstream no longer has ${link}`)
  }
}

for (const pack of readPacks().filter(({ id }) => ids.length === 0 || ids.includes(id))) {
  printingChanges(pack.id, () => writeSchemas(pack, clones))
  printingChanges(goTypesOf(pack.id), () => writeGoTypes(pack, clones))
  checkLinks(pack)
}
for (const [file, text] of Object.entries(generatedFromPacks())) fs.writeFileSync(file, text)
