import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { groupBy } from '../../../src/system/collections.js'
import { lintFolder } from '../../support/lint.js'
import { ORIGIN, commit, git } from '../../support/repository.js'
import { disagreements } from '../../support/truth.js'

async function lint(files) {
  const root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'gitops-')))
  try {
    git(root, 'init', '-qb', 'main')
    git(root, 'remote', 'add', 'origin', ORIGIN)
    commit(root, files)
    return await lintFolder(root, { offline: true })
  } finally {
    fs.rmSync(root, { recursive: true })
  }
}

function measuredOf({ drift, rejected }, object) {
  const isIt = ({ kind, name }) => `${kind}/${name}` === object
  const refusals = rejected.filter(isIt).map(({ error }) => `refused: ${error.slice(-160)}`)
  return (
    [...drift.filter(isIt).map(({ fields }) => `OutOfSync ${fields.join(' ')}`), ...refusals].join('; ') || 'Synced'
  )
}

function foreseenOf({ findings }, object) {
  const about = findings.filter(({ resource }) => `${resource?.kind}/${resource?.name}` === object)
  return about.map(({ severity, rule, fields }) => [severity, rule, ...fields].join(' ')).join('; ') || 'nothing'
}

/**
 * Lints a measured case, and gives how many `verdicts` it holds and an account of each that is `wrong`. A case with a
 * legend holds a verdict for each object, and any other holds one.
 */
export async function compare(measured) {
  const { name, strategy, spec, verdict } = measured
  const report = await lint(measured.files())
  const byObject = groupBy(disagreements(measured, report), ({ object }) => object)
  const wrong = [...byObject].map(([object, found]) => {
    const faults = found.map(({ fault }) => fault)
    const head = `${name} [${strategy}] ${object ?? ''}`
    const recipe = spec.legend?.[object]
    const resident = Object.values(spec.legend ?? {}).find((line) =>
      line.startsWith(`in only-${object?.split('only-')[1]} `),
    )
    const lines = recipe
      ? [
          `${head} ${faults.join(', ')}: ${recipe}`,
          `    lab: ${measuredOf(verdict, object)}`,
          `    ours: ${foreseenOf(report, object)}`,
        ]
      : found.map(({ fault, detail }) => `${head} ${fault}: ${detail}${resident ? `\n    ${resident}` : ''}`)
    return { faults, text: lines.join('\n') }
  })
  if (Object.keys(spec.legend ?? {}).some((key) => key.includes('/'))) {
    // An Application that fails to compare is one verdict, however many objects it holds.
    const failing = verdict.comparisonErrors.map(({ application }) => application)
    const compared = Object.values(spec.legend).filter((recipe) => !failing.includes(recipe.split(' ')[1]))
    return { verdicts: compared.length + failing.length, wrong }
  }
  const whole = { faults: wrong.flatMap(({ faults }) => faults), text: wrong.map(({ text }) => text).join('\n') }
  return { verdicts: 1, wrong: wrong.length > 0 ? [whole] : [] }
}
