import { type JsonObject, isObject, objectAt, stringsAt } from '../../model/json.js'
import { fileDocument } from '../../sources/trace-file.js'
import { UsageError } from '../../system/errors.js'
import { parseDocuments } from '../../yaml/parse.js'
import type { Snapshot } from '../snapshot.js'
import { CONFIG_FILE, type Config, defaultConfig } from './config.js'
import type { Vocabulary } from './schema.js'

export async function configOf(snapshot: Snapshot, vocabulary: Vocabulary): Promise<Config> {
  if (snapshot.entries.has(CONFIG_FILE)) return parseConfig(CONFIG_FILE, snapshot.text(CONFIG_FILE), vocabulary)
  if (snapshot.isFile('.driftlint.yml')) throw new UsageError(`.driftlint.yml is not read; rename it to ${CONFIG_FILE}`)
  return defaultConfig()
}

/** Throws a UsageError that lists every mistake with its line. */
export async function parseConfig(file: string, text: string, vocabulary: Vocabulary): Promise<Config> {
  const [first, second] = parseDocuments(text)
  if (!first) return defaultConfig()
  if (first.error) throw new UsageError(`${file}:${first.error.line}: this is not valid YAML: ${first.error.message}`)
  if (second) throw new UsageError(`${file}:${second.line}: the configuration must be one YAML document`)
  if (!isObject(first.value)) throw new UsageError(`${file}:${first.line}: the configuration must be a map of keys`)

  const document = fileDocument(file, text)
  const data = asMeant(first.value)
  const { mistakesIn } = await import('./validate.js')
  const lines = mistakesIn(data, vocabulary).map(async ({ path, message }) => {
    const { line } = (await document.trace(path)).location
    return `${file}:${line}: ${message}`
  })
  if (lines.length > 0) throw new UsageError((await Promise.all(lines)).join('\n'))
  const repository = {
    aliases: stringsAt(data, 'repository', 'aliases'),
    branches: stringsAt(data, 'repository', 'branches'),
  }
  const clusters = typeof data.clusters === 'string' ? { clusters: [], clustersFile: data.clusters } : {}
  return { ...defaultConfig(), ...(data as Partial<Config>), ...clusters, repository, document }
}

/** A section whose entries are all commented out reads as null, and YAML 1.1 reads a bare `off` as false. */
function asMeant(data: JsonObject): JsonObject {
  const sections = Object.fromEntries(Object.entries(data).filter(([, value]) => value !== null))
  if (!isObject(data.rules)) return sections
  const rules = Object.entries(objectAt(data, 'rules')).map(
    ([id, level]) => [id, level === false ? 'off' : level] as const,
  )
  return { ...sections, rules: Object.fromEntries(rules) }
}
