// npm run bench -- [TABLE[:ROW]...] [--phalanx CHECKOUT] [--against OTHER/cli.js] [--cli CLI.js] [--runs N] [--cpu]
// docs/performance.md gives the method. It needs git, helm, kustomize and xargs on PATH.
import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { bareNode, driftlint, flags, floor, heading, inTurns, newFolder, positionals, row } from './measure.mjs'
import {
  clonePhalanx,
  git,
  writeDeployed,
  writeFindings,
  writePlainRepository,
  writeRepository,
} from './repository.mjs'

const lists = (count) => (report) => report.applications.length === count
const checks = (count) => (report) => report.applications.filter(({ status }) => status === 'checked').length === count
const OF_COLD = '% of a cold full run'

function againstRow(name, seconds, other) {
  if (other !== undefined)
    row(`${name}, against ${other.toFixed(2)} s`, seconds, seconds / other, 1.05, ' × the other build')
}

/** `wants` tells which rows to run. The cold full run is the measure of most, so it always is. */
function repositoryRows(repository, runs, wants) {
  const { root, edit, application, applications } = repository
  const expectAll = applications ? checks(applications) : (report) => report.applications.length > 500
  const run = (args, expect, options) => driftlint(root, args, { expect, ...options }).seconds
  let cache
  const [floorSeconds, cold, other] = inTurns(
    runs,
    wants('cold') || wants('unchanged') ? () => floor(repository) : undefined,
    () => run([], expectAll, { cache: (cache = newFolder()) }),
    flags.against && (() => run([], expectAll, { cli: flags.against })),
  )
  if (floorSeconds !== undefined) row('The floor', floorSeconds)
  row('Cold full run', cold, cold / floorSeconds, floorSeconds && 1.3, ' × the floor')
  againstRow('Cold full run', cold, other)
  if (wants('unchanged')) {
    const [start, seconds] = inTurns(7, bareNode, () => run([], expectAll, { cache }))
    row(
      "Full run, nothing changed, less Node's own start",
      seconds - start,
      (seconds - start) / floorSeconds,
      0.2,
      ' × the floor',
    )
  }

  let round = 0
  /** Each run is given an edit that no earlier one has seen. */
  const afterEdit = (file, line, measure) => () => {
    fs.appendFileSync(path.join(root, file), line(++round))
    git(root, 'add', file)
    const seconds = measure()
    git(root, 'checkout', '-q', 'HEAD', '--', file)
    return seconds
  }
  const ofReadme = (measure) => afterEdit('README.md', (count) => `Edit ${count}\n`, measure)
  const ofValues = (measure) => afterEdit(edit.file, edit.line, measure)
  const narrowed = {
    readme: ['`--staged`, only a README edited, warm', 1.5, 7, ofReadme(() => run(['--staged'], lists(0), { cache }))],
    values: ['`--staged`, one values file edited, warm', 4, 7, ofValues(() => run(['--staged'], lists(1), { cache }))],
    staged: ['The same on an empty cache', 25, runs, ofValues(() => run(['--staged'], lists(1)))],
    since: ['`--since` on an empty cache', 25, runs, ofValues(() => run(['--since=HEAD'], lists(1)))],
    app: ['`--app` on an empty cache', 25, runs, () => run([`--app=${application}`], lists(1))],
  }
  for (const [id, [name, target, count, measure]] of Object.entries(narrowed)) {
    if (!wants(id)) continue
    const [seconds] = inTurns(count, measure)
    row(name, seconds, (100 * seconds) / cold, target, OF_COLD)
  }
}

const TABLES = {
  small(wants) {
    heading('120 small Applications')
    repositoryRows(writeRepository(newFolder(), 120), 3, wants)
  },

  medium(wants) {
    heading('300 Applications, one with 5 MB of CRDs')
    repositoryRows(writeRepository(newFolder(), 300, { withCrds: true }), 1, wants)
  },

  phalanx(wants) {
    if (!flags.phalanx) throw new Error('name a checkout of lsst-sqre/phalanx with --phalanx')
    heading('lsst-sqre/phalanx')
    repositoryRows(clonePhalanx(path.resolve(flags.phalanx), newFolder(), newFolder()), 1, wants)
  },

  start() {
    heading('One plain Application')
    const root = newFolder()
    writePlainRepository(root)
    const measure = (cli, cache) => () => driftlint(root, [], { cli, cache, expect: checks(1) }).seconds
    const [start, seconds, other] = inTurns(
      15,
      bareNode,
      measure(flags.cli, newFolder()),
      flags.against && measure(flags.against, newFolder()),
    )
    row('Full run, warm', seconds, seconds / start, 6, ' × `node -e 0`')
    againstRow('Full run, warm', seconds, other)
  },

  findings() {
    heading('Findings in one file')
    const [few, many] = [500, 5000].map((count) => {
      const root = newFolder()
      writeFindings(root, count)
      return driftlint(root, [], { withMemory: true, expect: (report) => report.findings.length >= count })
    })
    row('500', few.seconds)
    row('5,000', many.seconds, many.seconds / few.seconds, 12, ' × the time of 500')
    row('5,000, peak memory', undefined, many.mebibytes, 400, ' MiB')
  },

  why() {
    heading('`driftlint why`')
    const [root, live] = [newFolder(), path.join(newFolder(), 'live.yaml')]
    fs.writeFileSync(live, writeDeployed(root, 1000))
    const [linted, explained] = inTurns(
      3,
      () => driftlint(root, ['--app=web'], { expect: checks(1) }).seconds,
      () =>
        driftlint(root, ['why', 'web', '--live', live], { expect: (report) => report.findings.length === 100 }).seconds,
    )
    row('1,000 live objects', explained, explained - linted, 2, ' s more than `--app`')
  },

  large() {
    heading('3,000 small Applications')
    const [few, many] = [120, 3000].map((count) =>
      driftlint(writeRepository(newFolder(), count).root, [], { withMemory: true, expect: checks(count) }),
    )
    row('Cold full run', many.seconds, many.seconds / 25 / few.seconds, 1.1, ' × the time for each of 120')
    row('Peak memory', undefined, many.mebibytes, 1024, ' MiB')
  },
}

const all = Object.keys(TABLES).filter((name) => name !== 'phalanx' || flags.phalanx)
const asked = (positionals.length > 0 ? positionals : all).map((word) => word.split(':'))
const unknown = asked.find(([table]) => !Object.hasOwn(TABLES, table))
if (unknown) throw new Error(`there is no table ${unknown[0]}; there are ${Object.keys(TABLES).join(', ')}`)

const machine = `${os.availableParallelism()} cores, ${os.cpus()[0].model}, Node ${process.versions.node}`
console.log(flags.cpu ? `Processor time of all processes; ${machine}` : machine)
for (const name of new Set(asked.map(([table]) => table)))
  TABLES[name]((wanted) => asked.some(([table, one = wanted]) => table === name && one === wanted))
