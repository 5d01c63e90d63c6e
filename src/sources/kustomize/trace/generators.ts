import { type Document, type Place, type Trace, below, placeIn, tracePlace, valueOf } from '../../../model/document.js'
import { type JsonObject, type Path, listAt, objectAt, stringAt, valueAt } from '../../../model/json.js'
import { toPointer } from '../../../model/path.js'
import { locationAt, tracedFrom, tracerFor } from '../../../repository/trace-file.js'
import { splitLines } from '../../../system/text.js'
import type { Directive, InputFile } from '../layer.js'
import { fileReferences } from '../references.js'
import { type Author, withoutAnchor } from './authors.js'
import { pairsAuthor } from './transformers.js'

/** What an entry of `configMapGenerator` or `secretGenerator` makes. */
interface Generated {
  /** With Secret values in the clear. */
  data: JsonObject
  behavior: string
  authors: Author[]
}

interface Pair {
  key: string
  value: string
  trace: Document['trace']
}

export function isGenerator({ role }: Directive): boolean {
  return /^(?:configMap|secret)Generator$/i.test(role)
}

export function generatedBy(directive: Directive): Generated {
  const { place, role } = directive
  const entry = valueOf(place)
  const isSecret = /^secret/i.test(role)
  const pairs = [...literalPairs(place), ...filePairs(directive, isSecret)]
  const options = [placeIn(place.document, 'generatorOptions'), below(place, 'options')]
  const option = (key: string) =>
    Object.fromEntries(options.flatMap((each) => Object.entries(objectAt(valueOf(each), key))))
  const [name = '', namespace] = ['name', 'namespace'].map(
    (key) => stringAt(entry, key) ?? stringAt(entry, 'metadata', key),
  )
  const behavior = stringAt(entry, 'behavior') ?? 'create'
  const author: Author = (_, path) => {
    const pair = /^(?:data|binaryData)$/.test(String(path[0])) ? pairs.find(({ key }) => key === path[1]) : undefined
    if (pair) return { depth: path.length, trace: pair.trace }
    if (path[0] === 'type' && valueAt(entry, 'type')) return { depth: 1, trace: () => tracePlace(below(place, 'type')) }
    // The entry is the whole object, so removing the one removes the other.
    if (path.length === 0 && behavior === 'create') return { depth: 0, trace: () => tracePlace(place) }
    return { depth: Math.min(path.length, 1), trace: async () => withoutAnchor(await tracePlace(place)) }
  }
  return {
    data: {
      apiVersion: 'v1',
      kind: isSecret ? 'Secret' : 'ConfigMap',
      metadata: { name, ...(namespace && { namespace }), labels: option('labels'), annotations: option('annotations') },
      data: Object.fromEntries(pairs.map(({ key, value }) => [key, value])),
    },
    behavior,
    authors: [
      author,
      ...options.flatMap((each) => ['labels', 'annotations'].map((key) => pairsAuthor(below(each, key), [key], true))),
    ],
  }
}

function literalPairs(entry: Place): Pair[] {
  return listAt(valueOf(entry), 'literals').flatMap((literal, index) => {
    if (typeof literal !== 'string') return []
    const [key = '', ...value] = literal.split('=')
    const trace = async (rest: Path): Promise<Trace> => {
      const item = await tracePlace(below(entry, 'literals', index))
      const isExact = item.anchor?.syntax === 'yaml' && item.anchor.missing.length === 0
      return isExact ? { ...item, anchor: { syntax: 'literal', missing: rest } } : withoutAnchor(item)
    }
    return { key, value: value.join('=').replace(/^(["'])(.*)\1$/s, '$2'), trace }
  })
}

/** Each line of a Secret's file is a secret, so those are traced no further than the entry that names the file. */
function filePairs({ role, place, files }: Directive, isSecret: boolean): Pair[] {
  return fileReferences(role, valueOf(place) ?? null).flatMap(({ at, key }) => {
    const file = files.get(toPointer(at))
    if (!file) return []
    const text = file.checkout.snapshot.text(file.path)
    const named = async () => withoutAnchor(await tracePlace(below(place, ...at)))
    if (key === undefined) return envPairs(file, text).map((pair) => (isSecret ? { ...pair, trace: named } : pair))
    const inside = tracedFrom(file.checkout, file.pullsIn, tracerFor(file.path, { line: 1, text }))
    return { key, value: text, trace: (rest: Path) => (isSecret || rest.length === 0 ? named() : inside(rest)) }
  })
}

function envPairs({ checkout, path, pullsIn }: InputFile, text: string): Pair[] {
  return splitLines(text).flatMap((line, index) => {
    const [key = '', ...value] = line.trimStart().split('=')
    if (key === '' || key.startsWith('#')) return []
    const trace = () => Promise.resolve({ location: locationAt(path, line, line.indexOf(key), line.length, index + 1) })
    return { key, value: value.join('='), trace: tracedFrom(checkout, pullsIn, trace) }
  })
}
