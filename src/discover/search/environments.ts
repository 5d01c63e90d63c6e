import { posix } from 'node:path'
import { type JsonObject, valueAt } from '../../model/json.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { once, uniqueBy } from '../../system/collections.js'
import { parseObject } from '../../yaml/parse.js'

/** One way to render a root chart. Value files are paths in the snapshot. */
interface Environment {
  name?: string
  valueFiles: string[]
  /** Set for the defaults, where they leave blanks for whoever installs the chart. */
  isIncomplete?: boolean
}

interface NamedFile {
  name: string
  file: string
}

const STAGE = /^(?:prod|production|prd|staging|stage|stg|dev|development|qa|uat|preprod|nonprod|sandbox|integration)$/
const ENVIRONMENT_FOLDER = /^(?:clusters|envs?|environments|overlays|stages)$/
const BESIDE_THE_CHART = /^values[-._](.+)\.ya?ml$|^(.+)[-._]values\.ya?ml$/
const IN_A_FOLDER = /^(?:values[-._])?([^/]+?)(?:[-._/]values)?\.ya?ml$/
const VALUES_FOLDERS = ['values', 'env', 'envs', 'environments', 'clusters']
const SHARED = /^(?:common|global|shared|defaults?)$/
const NEVER_DEPLOYED = /example|sample|template|schema|lint|secret/
const SET_ASIDE =
  /(?:^|\/)[._]?(?:examples?|samples?|docs?|tests?|testdata|archived?|disabled|deprecated|unused|old|exclude|drafts?)\//

/** The folder around a file whose name says that it is not in use, such as `examples` or `apps/archive`. */
export function setAsideFolder(file: string): string | undefined {
  const match = SET_ASIDE.exec(file)
  return match ? file.slice(0, match.index + match[0].length - 1) : undefined
}

/** The environment or cluster that a file's path names, as in `clusters/eu/root.yaml` and `argocd/root-prod.yaml`. */
export function environmentIn(file: string): string | undefined {
  const folders = file.split('/').slice(0, -1)
  const named = folders.find(
    (_, index) => ENVIRONMENT_FOLDER.test(folders[index - 1] ?? '') && !ENVIRONMENT_FOLDER.test(folders[index] ?? ''),
  )
  const ending = posix.parse(file).name.split(/[-._]/).slice(-1)
  return named ?? [...folders, ...ending].find((word) => STAGE.test(word))
}

/** The value files that a chart which nothing points at is probably installed with, one environment at a time. */
export function environmentsOf(snapshot: Snapshot, chart: string, readable: ReadonlySet<string>): Environment[] {
  const valuesIn = (file: string) => (readable.has(file) ? parseObject(snapshot.text(file)).data : {})
  const defaultValues = once(() => valuesIn(posix.join(chart, 'values.yaml')))
  const fitsChart = ({ file }: NamedFile) => {
    const keys = Object.keys(valuesIn(file))
    return keys.length > 0 && keys.every((key) => key in defaultValues())
  }
  const beside = snapshot.list(chart).map((name) => {
    const [, after, before] = BESIDE_THE_CHART.exec(name) ?? []
    return { name: after ?? before ?? '', file: posix.join(chart, name) }
  })
  const candidates = [
    ...beside,
    ...filesInFolders(snapshot, chart),
    ...filesInFolders(snapshot, posix.dirname(chart)).filter(fitsChart),
  ].filter(({ name, file }) => name && !NEVER_DEPLOYED.test(name) && readable.has(file))

  const files = uniqueBy(candidates, ({ name }) => name)
  const shared = files.flatMap(({ name, file }) => (SHARED.test(name) ? file : []))
  const environments = files
    .filter(({ name }) => !SHARED.test(name))
    .map(({ name, file }) => ({ name, valueFiles: [...shared, file] }))
  // A lone file such as values-seed.yaml is a special case beside the defaults, which are then meant for use too.
  const areDefaultsUsed = environments.length < 2 && !environments.some(({ name }) => STAGE.test(name))
  if (!areDefaultsUsed) return environments
  const defaults = defaultValues()
  const isBlank = Object.keys(defaults).length === 0 && shared.length === 0
  const isIncomplete = isBlank
    ? templatesOf(snapshot, chart).includes('.Values')
    : Object.values(defaults).includes(null) || printsBlank(templatesOf(snapshot, chart), defaults)
  return [{ valueFiles: shared, isIncomplete }, ...environments]
}

/** Whether a template prints a value that is `null` with nothing to fall back on, or hands it on with all the rest. */
function printsBlank(templates: string, values: JsonObject): boolean {
  const printed = templates.matchAll(/\{\{-? *\$?\.Values\.([\w.]+) *(?:\| *quote *)?-?\}\}/g)
  const handsOnAll = /toYaml \$?\.Values[ |}]/.test(templates) && JSON.stringify(values).includes(':null')
  return handsOnAll || [...printed].some(([, name = '']) => valueAt(values, ...name.split('.')) === null)
}

function templatesOf(snapshot: Snapshot, chart: string): string {
  const texts = snapshot.filesUnder(posix.join(chart, 'templates')).map((file) => {
    try {
      return snapshot.text(file)
    } catch {
      // The render meets the same refusal, and reports it.
      return ''
    }
  })
  return texts.join('\n')
}

function filesInFolders(snapshot: Snapshot, parent: string): NamedFile[] {
  return VALUES_FOLDERS.map((name) => posix.join(parent, name))
    .filter((folder) => !snapshot.isFile(`${folder}/Chart.yaml`))
    .flatMap((folder) =>
      snapshot
        .filesUnder(folder)
        .map((file) => ({ name: IN_A_FOLDER.exec(file.slice(folder.length + 1))?.[1] ?? '', file })),
    )
    .filter(({ name }) => name !== '' && name !== 'values')
}
