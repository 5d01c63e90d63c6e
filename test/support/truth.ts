import fs from 'node:fs'
import path from 'node:path'

const CASES = path.resolve(import.meta.dirname, '../cases')

/** The options that each strategy turns from `false` to `true`, wherever a case's files spell them. */
const SWITCHED_ON = { client: [], ssa: ['ServerSideApply'], ssd: ['ServerSideApply', 'ServerSideDiff'] }
export const STRATEGIES = Object.keys(SWITCHED_ON)

export function underStrategy(text, strategy) {
  return SWITCHED_ON[strategy].reduce((result, option) => result.replaceAll(`${option}=false`, `${option}=true`), text)
}

export function caseFolders(parent = CASES) {
  const folders = fs.readdirSync(parent).map((name) => path.join(parent, name))
  return folders.filter((folder) => fs.existsSync(path.join(folder, 'case.json')))
}

export function readCase(folder) {
  const file = path.join(folder, 'case.json')
  return fs.existsSync(file) ? JSON.parse(fs.readFileSync(file, 'utf8')) : {}
}

/** The files of a case's repository, by path: text, or bytes for a packed chart. */
export function filesOf(folder, strategy) {
  const root = path.join(folder, 'repo')
  const files = fs.readdirSync(root, { recursive: true }).filter((file) => !file.split(path.sep).includes('.git'))
  const read = (file) => {
    const bytes = fs.readFileSync(path.join(root, file))
    return bytes.includes(0) ? bytes : underStrategy(bytes.toString(), strategy)
  }
  return Object.fromEntries(
    files.filter((file) => fs.statSync(path.join(root, file)).isFile()).map((file) => [file, read(file)]),
  )
}

/** Each case under each strategy that has a verdict; test/cases/README.md describes them. */
export function measuredCases(folders = caseFolders()) {
  return folders.flatMap((folder) => {
    const spec = readCase(folder)
    return STRATEGIES.filter((strategy) => spec.verdict?.[strategy]).map((strategy) => ({
      name: path.basename(folder),
      strategy,
      spec,
      verdict: { rejected: [], comparisonErrors: [], ...spec.verdict[strategy] },
      files: () => filesOf(folder, strategy),
    }))
  })
}

const TOO_BROAD = ['', '/spec', '/metadata']

/** Naming a list or map counts for its members, and the reverse. */
function overlaps(left, right) {
  const nested = left.startsWith(`${right}/`) || right.startsWith(`${left}/`)
  return left === right || (nested && !TOO_BROAD.includes(left) && !TOO_BROAD.includes(right))
}

// Which of two Applications loses a shared object depends on which synced last.
const isShared = (object) => object.fields?.some((field) => field.endsWith('tracking-id'))

function concerns({ resource, application }, object) {
  const sameOwner = !object.application || isShared(object) || application === object.application
  return resource?.kind === object.kind && (object.name === '*' || object.name === resource.name) && sameOwner
}

function wrongFields(spec, object, findings, refusal = '') {
  if (!object.fields?.length || isShared(object)) return []
  const named = findings.flatMap(({ fields }) => fields)
  const missed = object.fields.filter((field) => !named.some((name) => overlaps(name, field)))
  const isMeasured = (name) =>
    object.fields.some((field) => (spec.exactFields ? name === field : overlaps(name, field)))
  const isRefused = (name) => refusal.includes(`: ${name.replaceAll('/', '.')}`)
  const extra = named.filter((name) => !isMeasured(name) && !isRefused(name))
  return [
    ...(missed.length > (spec.anyField ? object.fields.length - 1 : 0) ? [['field missed', missed.join(' ')]] : []),
    ...(extra.length > 0 && !spec.uncertain ? [['false field', extra.join(' ')]] : []),
  ]
}

/** Where a report departs from a measured verdict, each as `{ fault, object?, detail }`. */
export function disagreements({ spec, verdict }, { applications, findings }) {
  const found = []
  const add = (fault, detail, object) =>
    found.push({ fault, ...(object && { object: `${object.kind}/${object.name}` }), detail })

  // Nothing else is known of an Application that Argo CD cannot compare, or cannot start to sync, so any error will do.
  const isWhole = ({ kind, name, application }) => kind === 'Application' && name === application
  const failures = [...verdict.comparisonErrors, ...verdict.rejected.filter(isWhole)]
  for (const { application, error } of failures) {
    const about = findings.filter((finding) => [null, application].includes(finding.application))
    if (!about.some(({ severity }) => severity === 'error'))
      add('missed', `the comparison fails: ${error}`, { kind: 'Application', name: application })
  }
  const failing = failures.map(({ application }) => application)
  const compared = spec.applications?.map(({ metadata }) => metadata.name).filter((name) => !failing.includes(name))
  if (failing.length > 0 && !compared?.length) return found

  const isCompared = ({ application }) => !failing.includes(application)
  const loud = findings.filter(isCompared).filter(({ severity }) => severity !== 'note')
  const errors = loud.filter(({ severity }) => severity === 'error')
  for (const { name, reasonCode, reason } of applications)
    if (reasonCode === 'internal') add('crash', `${name}: ${reason}`)
  for (const wanted of compared ?? ['shop']) {
    const named = applications.filter(({ name }) => name.startsWith(wanted))
    if (!named.some(({ status }) => status === 'checked')) add('not checked', `${wanted}: ${named[0]?.reason}`)
  }

  const measured = [...verdict.drift, ...verdict.rejected].filter(isCompared)
  const refusalOf = ({ kind, name }) => verdict.rejected.find((one) => one.kind === kind && one.name === name)?.error
  for (const object of measured) {
    const about = (spec.uncertain ? loud : errors).filter((finding) => concerns(finding, object))
    if (about.length === 0) add('missed', object.fields?.join(' ') ?? object.error, object)
    else for (const [fault, fields] of wrongFields(spec, object, about, refusalOf(object))) add(fault, fields, object)
  }
  for (const error of errors) {
    if (spec.warningOnly || !measured.some((object) => concerns(error, object)))
      add('false error', `${error.rule}: ${error.message}`, error.resource)
  }

  const lines = errors.map(({ location }) => `${location.file}:${location.line}`)
  if (spec.cause && measured.length > 0 && lines.length > 0 && !lines.some((line) => spec.cause.includes(line)))
    add('wrong line', `${lines[0]}, not ${spec.cause[0]}`)
  if (spec.warns && !loud.some(({ rule }) => rule === spec.warns)) add('missed warning', spec.warns)
  for (const { severity, rule, message, resource } of spec.quiet ? loud : [])
    if (severity === 'warning') add('false warning', `${rule}: ${message}`, resource)
  return found
}
