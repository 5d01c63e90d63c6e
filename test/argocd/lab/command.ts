import fs from 'node:fs'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { valueAt } from '../../../src/model/json.js'
import { STRATEGIES, caseFolders, measuredCases, readCase } from '../../support/truth.js'
import { generate } from '../generator/generate.js'
import { Lab } from './lab.js'
import { Unmeasurable, measure, outlineOf, storeVerdict } from './measure.js'
import { pathOf } from './writes.js'

const flag = { type: 'boolean' } as const
const text = { type: 'string' } as const
const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    write: flag,
    verbose: flag,
    keep: flag,
    quiet: flag,
    only: text,
    into: text,
    objects: text,
    grep: text,
    like: text,
  },
})
const [command, ...operands] = positionals
const strategies = options.only?.split(',') ?? STRATEGIES
if (strategies.some((strategy) => !STRATEGIES.includes(strategy))) fail(`--only takes ${STRATEGIES.join(', ')}`)

function fail(message) {
  console.error(message)
  process.exit(2)
}

function casesIn(folders) {
  if (folders.length === 0) fail('name a case: a folder that holds repo/')
  return folders.flatMap((folder) => {
    if (!fs.existsSync(folder)) fail(`${folder} does not exist`)
    const found = fs.existsSync(path.join(folder, 'repo')) ? [folder] : caseFolders(folder)
    return found.length > 0 ? found : fail(`${folder} holds neither repo/ nor cases`)
  })
}

function printDetails({ drift, rejected = [], comparisonErrors = [] }, states) {
  for (const { kind, name, fields } of drift) {
    const { normalizedLive, predictedLive } = states.find((state) => state.kind === kind && state.name === name)
    const shown = (state, field) => JSON.stringify(valueAt(state, ...pathOf(field)))?.slice(0, 120)
    for (const field of fields)
      console.log(
        `    ${kind}/${name} ${field}: live ${shown(normalizedLive, field)}, wanted ${shown(predictedLive, field)}`,
      )
  }
  for (const { error } of [...rejected, ...comparisonErrors]) console.log(`    ${error}`)
}

function printVerdict(label, verdict, stored) {
  const now = outlineOf(verdict)
  const before = stored ? outlineOf(stored) : now
  const only = (lines, others) => lines.filter((line) => !others.includes(line))
  console.log(`${label} ${now.length > 8 ? `${now.length} objects drift or are refused` : now.join('; ') || 'Synced'}`)
  for (const line of only(before, now)) console.log(`${label} CHANGED, no longer: ${line}`)
  for (const line of only(now, before)) console.log(`${label} CHANGED, now: ${line}`)
}

async function measureAll(folders, { write, withStates = false }) {
  const lab = new Lab()
  await lab.reset()
  for (const folder of folders) {
    for (const strategy of strategies) {
      const label = `${path.basename(folder)} [${strategy}]`
      try {
        const { verdict, states } = await measure(lab, folder, strategy)
        printVerdict(label, verdict, readCase(folder).verdict?.[strategy])
        if (options.verbose) printDetails(verdict, states)
        if (write) storeVerdict(folder, strategy, verdict)
        if (withStates) fs.writeFileSync(path.join(folder, `states-${strategy}.json`), JSON.stringify(states))
      } catch (error) {
        console.log(`${label} NOT MEASURED: ${error.message.slice(0, 400)}`)
        if (!(error instanceof Unmeasurable)) process.exitCode = 1
      }
    }
  }
  if (options.keep) return
  await lab.clear()
  await lab.uninstall()
}

async function generateAll(seeds) {
  const count = Number(options.objects ?? 240)
  if (!options.into || seeds.length === 0) fail('give --into FOLDER and at least one seed')
  if (!Number.isInteger(count) || count < 1) fail('--objects takes a count')
  const folders = seeds.map((seed) => path.resolve(options.into, `seed-${seed}`))
  const release = await new Lab().release()
  seeds.forEach((seed, index) => generate(folders[index], seed, count, release, new RegExp(options.like ?? '.')))
  await measureAll(folders, { write: true, withStates: true })
}

async function compareAll(folders) {
  const { compare } = await import('./compare.js')
  const [counts, faults] = [{ verdicts: 0, wrong: 0 }, {}]
  for (const measured of measuredCases(folders).filter(({ strategy }) => strategies.includes(strategy))) {
    const { verdicts, wrong } = await compare(measured)
    counts.verdicts += verdicts
    counts.wrong += wrong.length
    for (const fault of wrong.flatMap((one) => [...new Set(one.faults)])) faults[fault] = (faults[fault] ?? 0) + 1
    for (const { text } of options.quiet ? [] : wrong) if (text.includes(options.grep ?? '')) console.log(text)
  }
  const kinds = Object.entries(faults).map(([fault, count]) => `, ${fault}: ${count}`)
  console.log(`${counts.verdicts - counts.wrong} of ${counts.verdicts} verdicts agree${kinds.join('')}`)
  if (counts.wrong > 0 || counts.verdicts === 0) process.exitCode = 1
}

const COMMANDS = {
  generate: () => generateAll(operands),
  compare: () => compareAll(casesIn(operands)),
  prepare: () => new Lab().prepare(process.env.ARGO),
  measure: () => measureAll(casesIn(operands), { write: options.write }),
}

await COMMANDS[command]()
