// Reads the KEY=VALUE of --assume, and lays it over a configuration.
import { closest } from 'fastest-levenshtein'
import { RELEASE_LINES } from '../discover/settings/releases.js'
import { KUBERNETES, tableOf } from '../live/schemas/table.js'
import { type JsonObject, listAt, objectAt, stringAt, stringsAt, valueAt, withValue } from '../model/json.js'
import { isAtLeast, releaseIn } from '../model/version.js'
import type { Assumptions, ClusterAssumptions, Config } from '../repository/config/config.js'
import { type Vocabulary, configJsonSchema } from '../repository/config/schema.js'
import { UsageError } from '../system/errors.js'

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

/** A valid release near this value, unless it is one itself. One that is still to come is valid within its major. */
function releaseInstead(key: string, value: string, pattern: string): string | undefined {
  const isOperator = key.startsWith('operators.')
  const releases =
    key === 'argoCdVersion'
      ? RELEASE_LINES
      : tableOf(isOperator ? key.replace('operators.', '') : KUBERNETES).catalogue.releases
  const lines = releases.map(lineOf)
  const newest = lines.at(-1) ?? ''
  const release = new RegExp(pattern).test(value) ? releaseIn(value) : undefined
  if (!release)
    return lines.findLast((line) => `${line}.`.startsWith(`${/\d+(\.\d+)?/.exec(value)?.[0] ?? ''}.`)) ?? newest
  const [major = 0, minor = 0] = release.split('.').map(Number)
  if (isOperator || lines.includes(lineOf(release))) return undefined
  const mayExist = major === parseInt(newest) && (key === 'kubernetesVersion' || !isAtLeast(newest, major, minor))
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
    const instead = pattern ? releaseInstead(key, value, pattern) : isChoice ? undefined : closest(value, choices)
    if (instead) throw mistake(`unknown value "${value}"; did you mean "${instead}"?`)

    const path = key.split('.')
    if (schema.type === 'array') return withValue(assumed, path, [...listAt(assumed, ...path), ...value.split(',')])
    if ((valueAt(assumed, ...path) ?? value) !== value) throw mistake(`${key} is already given another value`)
    return withValue(assumed, path, value)
  }, {})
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
