import fs from 'node:fs'
import path from 'node:path'
import { type Document, type Place, placeIn, tracePlace } from '../../model/document.js'
import {
  type Json,
  type JsonObject,
  type Path,
  isObject,
  listAt,
  objectAt,
  stringAt,
  stringsAt,
  valueAt,
} from '../../model/json.js'
import { expandPattern } from '../../model/path.js'
import type { Diagnostic } from '../../model/report.js'
import type { Cache } from '../../system/cache.js'
import { uniqueBy } from '../../system/collections.js'
import { UsageError } from '../../system/errors.js'
import { decodeText } from '../../system/text.js'
import { type ParsedDocument, parseDocuments } from '../../yaml/parse.js'
import { existingPath, relativeTo } from '../open.js'
import type { Snapshot } from '../snapshot.js'
import { fileDocument } from '../trace-file.js'
import { contains, namedPath, workTreeAround } from '../work-tree.js'
import { CONFIG_FILE, type Config, defaultConfig } from './config.js'
import { readDefinitions } from './crds.js'
import type { Vocabulary } from './schema.js'

interface ConfigRequest {
  /** The repository's root. */
  root: string
  cwd: string
  /** `--config`, `--extends` and `--clusters`, from `cwd`. */
  config?: string
  extends?: string
  clusters?: string
  vocabulary: () => Promise<Vocabulary>
  cache: Cache
}

/** One file of a configuration. */
interface Layer {
  name: string
  document: Document
  warnings: Diagnostic[]
}

/** The configuration of a snapshot, over all that it extends. Throws a UsageError that lists each mistake with its line. */
export async function configOf(snapshot: Snapshot, request: ConfigRequest): Promise<Config> {
  const { root, cwd } = request
  const hasOwn = snapshot.entries.has(CONFIG_FILE)
  if (request.config === undefined && !hasOwn && snapshot.entries.has('.driftlint.yml'))
    throw new UsageError(`.driftlint.yml is not read; rename it to ${CONFIG_FILE}`)
  const [own = hasOwn ? path.join(root, CONFIG_FILE) : undefined, shared] = [request.config, request.extends].map(
    (name) => (name === undefined ? undefined : existingPath(cwd, name)),
  )
  const layers: Layer[] = []
  for (const file of [own, shared]) if (file) layers.push(...(await layersFrom([file], snapshot, request)))
  const config = { ...configFrom(uniqueBy(layers, ({ name }) => name)), file: own && nameOf(own, request) }
  await requireNamedFiles(config, snapshot, request)
  return { ...config, definitions: await readDefinitions(config.crds, snapshot, request.cache) }
}

/** The last file of the chain, and then those that it extends. */
async function layersFrom(chain: [string, ...string[]], snapshot: Snapshot, request: ConfigRequest): Promise<Layer[]> {
  const [file] = chain
  const layer = await readLayer(nameOf(file, request), textOf(file, snapshot, request) ?? '', request)
  const named = stringAt(layer.document.data, 'extends')
  if (named === undefined) return [layer]

  const refuse = (reason: string) => mistakeAt(placeIn(layer.document, 'extends'), `extends: ${named} ${reason}`)
  // A pull request writes this path, so it must not reach whatever else the machine holds.
  const checkout = workTreeAround(path.dirname(file)) ?? (contains(request.root, file) ? request.root : undefined)
  const parent = path.resolve(path.dirname(file), named)
  if (named.includes('://') || (checkout && !contains(checkout, parent)))
    throw await refuse('is outside the repository; give such a file with --extends')
  if (!/\.ya?ml$/.test(parent)) throw await refuse('is not a .yaml file')
  if (chain.includes(parent)) throw await refuse('extends this file in turn')
  if (textOf(parent, snapshot, request) === undefined) throw await refuse('does not exist')
  return [layer, ...(await layersFrom([parent, ...chain], snapshot, request))]
}

function nameOf(file: string, { root, cwd }: ConfigRequest): string {
  return contains(root, file) ? relativeTo(root, file) : path.relative(cwd, file)
}

/** From the snapshot where it has the file, so that each side of a change is linted with its own. */
function textOf(file: string, snapshot: Snapshot, { root }: ConfigRequest): string | undefined {
  const known = contains(root, file) ? relativeTo(root, file) : undefined
  if (known !== undefined && (snapshot.entries.has(known) || snapshot.isFile(known))) return snapshot.text(known)
  const isFile = fs.statSync(namedPath(root, file), { throwIfNoEntry: false })?.isFile()
  return isFile ? decodeText(fs.readFileSync(file)) : undefined
}

async function mistakeAt(place: Place, message: string): Promise<UsageError> {
  const { file, line } = (await tracePlace(place)).location
  return new UsageError(`${file}:${line}: ${message}`)
}

async function readLayer(name: string, text: string, { vocabulary, cache }: ConfigRequest): Promise<Layer> {
  const empty: ParsedDocument = { line: 1, text, value: {} }
  const [first = empty, second] = parseDocuments(text)
  if (first.error) {
    // Text that is copied from a web page brings these, and they cannot be seen.
    const unseen = text.split('\n').findIndex((line) => /^[^#]*\u00A0/.test(line)) + 1
    const hint = unseen > 0 ? `; line ${unseen} has a no-break space, which YAML does not take for a space` : ''
    throw new UsageError(`${name}:${first.error.line}: this is not valid YAML: ${first.error.message}${hint}`)
  }
  if (second) throw new UsageError(`${name}:${second.line}: the configuration must be one YAML document`)
  if (!isObject(first.value)) throw new UsageError(`${name}:${first.line}: the configuration must be a map of keys`)

  const document = { ...fileDocument(name, text), data: asMeant(first.value) }
  // The libraries that validate take longer to load than a small run takes to lint.
  const warnings = await cache.remember('config', [name, text], async () => {
    const { doubledKeys, mistakesIn } = await import('./validate.js')
    const mistakes = await Promise.all(
      mistakesIn(document.data, await vocabulary()).map(({ path, message }) => mistakeAt({ document, path }, message)),
    )
    if (mistakes.length > 0) throw new UsageError(mistakes.map(({ message }) => message).join('\n'))
    return doubledKeys(name, first)
  })
  return { name, document, warnings }
}

/** A section whose entries are all commented out reads as null, and YAML 1.1 reads a bare `off` as false. */
function asMeant(data: JsonObject): JsonObject {
  const withoutEmpty = (map: JsonObject) =>
    Object.fromEntries(Object.entries(map).filter(([, value]) => value !== null))
  const meant = withoutEmpty(data)
  for (const key of ['assume', 'repository']) if (isObject(data[key])) meant[key] = withoutEmpty(data[key])
  if (!isObject(data.rules)) return meant
  const rules = Object.entries(data.rules).map(([id, level]) => [id, level === false ? 'off' : level] as const)
  return { ...meant, rules: Object.fromEntries(rules) }
}

/** Earlier layers outrank later ones. */
function configFrom(layers: readonly Layer[]): Config {
  const documents = layers.map(({ document }) => document)
  const document = documents.length > 0 ? documents.reduceRight((parent, own) => extended(own, parent)) : undefined
  const { data = {} } = document ?? {}
  return {
    ...defaultConfig(),
    ...(data as Partial<Config>),
    // One file may list clusters while another names a file of them.
    clusters: documents.flatMap((each) => listAt(each.data, 'clusters')) as unknown as Config['clusters'],
    clustersFile: documents.map((each) => stringAt(each.data, 'clusters')).find(Boolean),
    repository: {
      aliases: stringsAt(data, 'repository', 'aliases'),
      branches: stringsAt(data, 'repository', 'branches'),
    },
    document,
    warnings: layers.flatMap(({ warnings }) => warnings),
  }
}

function extended(own: Document, parent: Document): Document {
  return {
    data: objectAt(merged(own.data, parent.data)),
    trace(path) {
      const depth = path.findIndex((step) => typeof step === 'number')
      const inherited = depth < 0 ? undefined : Number(path[depth]) - listAt(own.data, ...path.slice(0, depth)).length
      if (inherited !== undefined) return inherited < 0 ? own.trace(path) : parent.trace(path.with(depth, inherited))
      const has = ({ data }: Document) => valueAt(data, ...path) !== undefined
      return (has(own) || !has(parent) ? own : parent).trace(path)
    },
  }
}

/** Maps merge key by key, lists are joined, and any other value replaces the parent's. */
function merged(own: Json, parent: Json | undefined): Json {
  if (Array.isArray(own) && Array.isArray(parent)) return [...own, ...parent]
  if (!isObject(own) || !isObject(parent)) return own
  const entries = Object.entries(own).map(([key, value]) => [key, merged(value, valueAt(parent, key))] as const)
  return { ...parent, ...Object.fromEntries(entries) }
}

/** A path that names nothing would leave its Applications, schemas or clusters out of the run without a word. */
async function requireNamedFiles({ document, baseline }: Config, snapshot: Snapshot, request: ConfigRequest) {
  if (!document) return
  const patterns: Path[] = [
    ['applications', '*'],
    ['crds', '*'],
    ...(request.clusters === undefined ? [['clusters']] : []),
  ]
  for (const at of patterns.flatMap((pattern) => expandPattern(document.data, pattern))) {
    const named = stringAt(document.data, ...at)
    if (named === undefined || snapshot.isFile(named) || snapshot.isDirectory(named)) continue
    throw await mistakeAt({ document, path: at }, `${named} is not in the repository, or git ignores it`)
  }
  // --update-baseline writes there.
  if (baseline !== undefined && /^\.git(?:\/|$)|\/\.git\//i.test(snapshot.resolve(baseline) ?? '.git'))
    throw await mistakeAt(
      placeIn(document, 'baseline'),
      `${baseline} is outside the repository; give it with --baseline`,
    )
}
