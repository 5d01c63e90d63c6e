// Holds what driftlint says about public repositories, so that a change in noise shows in review.
//
//   node scripts/corpus.mjs FOLDER [--update] [--cli dist/cli.js] [--reports FOLDER] [NAME_PART...]
//
// FOLDER holds a clone of each repository of scripts/corpus.json, named OWNER+NAME, at the commit given there. Each is
// linted offline. The run fails where a result differs from that file, and --update writes the results into it.
// --reports receives the whole report on each.
import { execFileSync, spawnSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { fileURLToPath } from 'node:url'
import { parseArgs } from 'node:util'

const SNAPSHOT = new URL('corpus.json', import.meta.url)

const {
  values: options,
  positionals: [folder, ...nameParts],
} = parseArgs({
  allowPositionals: true,
  options: {
    update: { type: 'boolean' },
    cli: { type: 'string', default: fileURLToPath(new URL('../dist/cli.js', import.meta.url)) },
    reports: { type: 'string' },
  },
})
if (!folder) {
  console.error('usage: node scripts/corpus.mjs FOLDER [--update] [--cli FILE] [--reports FOLDER] [NAME_PART...]')
  process.exit(2)
}

function lint(name, commit) {
  const cwd = path.join(folder, name)
  if (!fs.existsSync(cwd)) throw new Error(`there is no clone in ${cwd}`)
  const head = execFileSync('git', ['rev-parse', 'HEAD'], { cwd, encoding: 'utf8' }).trim()
  if (head !== commit) throw new Error(`the clone is at ${head}; check out ${commit}`)
  const command = [path.resolve(options.cli), '--offline', '--format', 'json']
  const { stdout, stderr } = spawnSync(process.execPath, command, { cwd, encoding: 'utf8', maxBuffer: Infinity })
  if (!stdout) throw new Error(stderr.trim().split('\n', 1)[0])
  if (options.reports) {
    fs.mkdirSync(options.reports, { recursive: true })
    fs.writeFileSync(path.join(options.reports, `${name}.json`), stdout)
  }
  return JSON.parse(stdout)
}

function countsOf(words) {
  const counts = {}
  for (const word of words.toSorted()) counts[word] = (counts[word] ?? 0) + 1
  return counts
}

/** Every error counts, and of each warning's cause the finding with the lowest fingerprint. */
function summaryOf({ applications, findings }) {
  const ofSeverity = (wanted) => findings.filter(({ severity }) => severity === wanted)
  const lowestLast = ofSeverity('warning').sort((left, right) => (left.fingerprint < right.fingerprint ? 1 : -1))
  const held = (kept) => ({
    byRule: countsOf(kept.map(({ rule }) => rule)),
    fingerprints: kept.map(({ rule, fingerprint }) => `${rule} ${fingerprint}`).sort(),
  })
  return {
    applications: countsOf(applications.map(({ status, guess }) => (guess ? `${status} on a guess` : status))),
    errors: held(ofSeverity('error')),
    warningCauses: held([...new Map(lowestLast.map((finding) => [finding.causeId, finding])).values()]),
  }
}

function linesOf({ applications = {}, errors, warningCauses }) {
  return [
    ...Object.entries(applications).map(([status, count]) => `${count} Applications ${status}`),
    ...(errors?.fingerprints ?? []).map((finding) => `error ${finding}`),
    ...(warningCauses?.fingerprints ?? []).map((finding) => `warning ${finding}`),
  ]
}

const snapshot = JSON.parse(fs.readFileSync(SNAPSHOT, 'utf8'))
for (const [repository, before] of Object.entries(snapshot)) {
  if (nameParts.length > 0 && !nameParts.some((part) => repository.includes(part))) continue
  try {
    const after = summaryOf(lint(repository.replace('/', '+'), before.commit))
    const [old, now] = [before, after].map(linesOf)
    const changes = [
      ...old.filter((line) => !now.includes(line)).map((line) => `  - ${line}`),
      ...now.filter((line) => !old.includes(line)).map((line) => `  + ${line}`),
    ]
    const [errors, causes] = [after.errors, after.warningCauses].map(({ fingerprints }) => fingerprints.length)
    console.log([`${repository}: errors ${errors}, warning causes ${causes}`, ...changes].join('\n'))
    snapshot[repository] = { commit: before.commit, ...after }
    if (options.update) fs.writeFileSync(SNAPSHOT, `${JSON.stringify(snapshot, null, 2)}\n`)
    else if (changes.length > 0) process.exitCode = 1
  } catch (error) {
    console.log(`${repository}: no report: ${error.message}`)
    process.exitCode = 1
  }
}
