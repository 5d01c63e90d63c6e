// Reads the KEY=VALUE of --assume, and lays it over a configuration.
import { closest } from 'fastest-levenshtein'
import { RELEASE_LINES } from '../discover/settings/releases.js'
import { operatorWithId } from '../live/schemas/operators.js'
import { KUBERNETES, tableOf } from '../live/schemas/table.js'
import { type JsonObject, listAt, objectAt, stringAt, stringsAt, valueAt, withValue } from '../model/json.js'
import type { Diagnostic } from '../model/report.js'
import { isAtLeast, releaseIn } from '../model/version.js'
import type { Assumptions, ClusterAssumptions, Config } from '../repository/config/config.js'
import { type Vocabulary, configJsonSchema } from '../repository/config/schema.js'
import { UsageError } from '../system/errors.js'

/** Of the minor releases, the first that Argo CD ran on. */
const OLDEST_KUBERNETES = 9

const lineOf = (release: string) => release.split('.', 2).join('.')

/** The JSON schema of each key under `assume`, with a dot between the levels. */
function schemasByKey(vocabulary: Vocabulary): Map<string, JsonObject> {
  const flatten = (node: JsonObject, prefix: string): [string, JsonObject][] =>
    Object.keys(objectAt(node, 'properties')).flatMap((key) => {
      const child = objectAt(node, 'properties', key)
      return child.properties ? flatten(child, `${prefix}${key}.`) : [[prefix + key, child]]
    })
  return new Map(flatten(objectAt(configJsonSchema(vocabulary) as unknown as JsonObject, 'properties', 'assume'), ''))
}

function nearestKey(key: string, keys: string[]): string {
  const word = key.toLowerCase().replace(/^assume\./, '')
  return keys.find((known) => word !== '' && known.toLowerCase().includes(word)) ?? closest(word, keys)
}

/** People shorten a strategy to its initials, as in `ssa`. */
function nearestChoice(value: string, choices: string[]): string {
  const initialsOf = (choice: string) => choice.replace(/(\w)\w*-?/g, '$1')
  return choices.find((choice) => initialsOf(choice) === value.toLowerCase()) ?? closest(value, choices)
}

/** The release lines that driftlint knows for a key, oldest first. An operator without CRDs has none. */
function knownLines(key: string): string[] {
  if (key === 'argoCdVersion') return RELEASE_LINES.map(lineOf)
  const operator = operatorWithId(key.replace('operators.', ''))
  return operator?.groups.length === 0 ? [] : tableOf(operator?.id ?? KUBERNETES).catalogue.releases.map(lineOf)
}

/** A valid release near this value, unless it is one itself. One that is still to come is valid within its major. */
function releaseInstead(key: string, value: string, pattern: string): string | undefined {
  const lines = knownLines(key)
  const newest = lines.at(-1) ?? '1.0'
  const release = new RegExp(pattern).test(value) ? releaseIn(value) : undefined
  if (!release)
    return lines.findLast((line) => `${line}.`.startsWith(`${/\d+(\.\d+)?/.exec(value)?.[0] ?? ''}.`)) ?? newest
  const [major = 0, minor = 0] = release.split('.').map(Number)
  if (key.startsWith('operators.') || lines.includes(lineOf(release))) return undefined
  const mayExist =
    major === parseInt(newest) &&
    (key === 'kubernetesVersion' ? minor >= OLDEST_KUBERNETES : !isAtLeast(newest, major, minor))
  return mayExist ? undefined : (lines.findLast((line) => !isAtLeast(line, major, minor)) ?? lines[0])
}

export function parseAssumptions(entries: readonly string[], vocabulary: Vocabulary): Assumptions {
  const schemas = schemasByKey(vocabulary)
  return entries.reduce<JsonObject>((assumed, entry) => {
    const [key = '', value = ''] = entry.split(/=(.*)/s).map((part) => part.trim())
    const mistake = (problem: string) => new UsageError(`--assume ${entry}: ${problem}`)
    const schema = schemas.get(key)
    if (!schema) throw mistake(`unknown key "${key}"; did you mean "${nearestKey(key, [...schemas.keys()])}"?`)
    if (value === '') throw mistake(`give it a value, as in ${key}=VALUE`)

    const [choices, pattern] = [stringsAt(schema, 'enum'), stringAt(schema, 'pattern')]
    const isChoice = choices.length === 0 || choices.includes(value)
    const instead = pattern ? releaseInstead(key, value, pattern) : isChoice ? undefined : nearestChoice(value, choices)
    if (instead) throw mistake(`unknown value "${value}"; did you mean "${instead}"?`)

    const path = key.split('.')
    if (schema.type === 'array') return withValue(assumed, path, [...listAt(assumed, ...path), ...value.split(',')])
    if ((valueAt(assumed, ...path) ?? value) !== value) throw mistake(`${key} is already given another value`)
    return withValue(assumed, path, value)
  }, {})
}

/** That nothing changes is no promise for a release that driftlint has not seen. */
export function releasesAhead({ argoCdVersion, kubernetesVersion, operators = {} }: Assumptions): Diagnostic[] {
  const ofOperators = Object.entries(operators).map(([id, version]) => [`operators.${id}`, version] as const)
  return [...Object.entries({ argoCdVersion, kubernetesVersion }), ...ofOperators].flatMap(([key, value]) => {
    const [major = 0, minor = 0] = releaseIn(value)?.split('.').map(Number) ?? []
    const newest = value && knownLines(key).at(-1)
    if (!newest || isAtLeast(newest, major, minor)) return []
    const known = key === 'kubernetesVersion' ? 'fields and defaults' : 'releases'
    return { level: 'warning', message: `${key} ${value} may change more: driftlint knows ${known} up to ${newest}` }
  })
}

/** They outrank what the configuration says, of every cluster too. API versions add up. */
export function withAssumptions(config: Config, assumed: Assumptions): Config {
  const over = <Own extends ClusterAssumptions>(own: Own) => ({
    ...own,
    ...assumed,
    operators: { ...own.operators, ...assumed.operators },
    ...(assumed.apiVersions && {
      apiVersions: [...(own.apiVersions ?? config.assume.apiVersions ?? []), ...assumed.apiVersions],
    }),
  })
  return {
    ...config,
    assume: over(config.assume),
    clusters: config.clusters.map((cluster) =>
      cluster.assume ? { ...cluster, assume: over(cluster.assume) } : cluster,
    ),
  }
}
