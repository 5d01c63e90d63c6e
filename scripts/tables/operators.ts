// Derives the operators' tables from upstream CRDs: npx tsx scripts/tables/operators.ts CLONES [ID...]
import semver from 'semver'
import { OPERATORS, type Operator, type OperatorChart } from '../../src/live/schemas/operators.js'
import { readOpenApi, servedVersions } from '../../src/live/schemas/schema.js'
import { stringAt } from '../../src/model/json.js'
import { memoized, uniqueBy } from '../../src/system/collections.js'
import { parseDocuments } from '../../src/yaml/parse.js'
import { Clone } from './clone.js'
import { type ServedKind, TableWriter } from './table-writer.js'

const TWO_YEARS = 2 * 365 * 24 * 60 * 60 * 1000
const [folder, ...ids] = process.argv.slice(2)

function taggedVersions(clone: Clone, pattern: RegExp) {
  const tagged = clone.tags().flatMap(({ tag, date }) => {
    const version = pattern.exec(tag)?.[1]
    return version ? [{ tag, date, version }] : []
  })
  return uniqueBy(tagged, ({ version }) => version).sort((left, right) => semver.compare(left.version, right.version))
}

function readDefinitions(text: string, operator: Operator, writer: TableWriter): ServedKind[] {
  // cert-manager kept Helm actions on lines of their own in its CRDs' metadata.
  return parseDocuments(text.replace(/^\s*\{\{.*\}\}\s*$/gm, '')).flatMap(({ value, error }) => {
    if (error) throw new Error(`${operator.id}: line ${error.line}: ${error.message}`)
    const [group = '', kind = ''] = [stringAt(value, 'spec', 'group'), stringAt(value, 'spec', 'names', 'kind')]
    if (!operator.groups.includes(group)) return []
    const versions = [...servedVersions(value)].map(([name, schema]) => [name, writer.store(readOpenApi(schema))])
    const clusterScoped = stringAt(value, 'spec', 'scope') === 'Cluster'
    return [{ group, kind, clusterScoped, versions: Object.fromEntries(versions) }]
  })
}

function releasesByChartVersion({ repository, tag, chartFile }: NonNullable<OperatorChart['versions']>) {
  const clone = new Clone(folder, repository)
  const pairs = taggedVersions(clone, tag).map(({ tag, version }) => {
    const appVersion = /^appVersion:\s*["']?v?(\d+\.\d+\.\d+)/m.exec(clone.read(`${tag}:${chartFile}`))
    return [version, appVersion?.[1]]
  })
  return Object.fromEntries(pairs)
}

function writeTable(operator: Operator): void {
  const { repository, since, crds } = operator.upstream
  const clone = new Clone(folder, repository)
  const writer = new TableWriter()
  const releases = taggedVersions(clone, /^v?(\d+\.\d+\.\d+)$/).filter(({ version }) => semver.gte(version, since))
  const byContent = new Map<string, ServedKind[]>()
  for (const { tag, version } of releases) {
    const files = clone.files(tag, crds).filter(({ file }) => file.endsWith('.yaml'))
    const kinds = files.flatMap(({ id }) =>
      memoized(byContent, id, () => readDefinitions(clone.read(id), operator, writer)),
    )
    if (kinds.length === 0) throw new Error(`${repository} has no CRDs at ${tag} that match ${crds}`)
    writer.addRelease(version, kinds)
  }
  const newest = Math.max(...releases.map(({ date }) => date.getTime()))
  writer.write(operator.id, {
    recent: releases.filter(({ date }) => newest - date.getTime() <= TWO_YEARS).map(({ version }) => version),
    charts: Object.fromEntries(
      operator.charts.flatMap(({ name, versions }) => (versions ? [[name, releasesByChartVersion(versions)]] : [])),
    ),
  })
}

if (!folder) throw new Error('Name the folder that holds the clones')
for (const operator of OPERATORS) if (ids.length === 0 || ids.includes(operator.id)) writeTable(operator)
