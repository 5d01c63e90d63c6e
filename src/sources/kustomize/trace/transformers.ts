import { type Place, below, tracePlace, valueOf } from '../../../model/document.js'
import { type JsonObject, type Path, objectAt, stringAt, valueAt } from '../../../model/json.js'
import { toPointer } from '../../../model/path.js'
import { type Author, withoutAnchor } from './authors.js'

/** The author of the fields that pass a test, where the line decides them without being their text. */
function decidingAuthor(place: Place, decides: (object: JsonObject, path: Path) => boolean): Author {
  return (object, path) =>
    decides(object, path)
      ? { depth: path.length, trace: async () => withoutAnchor(await tracePlace(place)) }
      : undefined
}

export function replicasAuthor(entry: Place): Author {
  const trace = async () => {
    const count = await tracePlace(below(entry, 'count'))
    return { ...count, anchor: count.anchor && { ...count.anchor, entry: (await tracePlace(entry)).location } }
  }
  return (_, path) => (toPointer(path) === '/spec/replicas' ? { depth: path.length, trace } : undefined)
}

export function imageAuthor(entry: Place): Author {
  const name = stringAt(valueOf(entry), 'newName') ?? stringAt(valueOf(entry), 'name') ?? ''
  return decidingAuthor(entry, (object, path) => {
    const image = path.at(-1) === 'image' ? (stringAt(object, ...path) ?? '') : ''
    return image.startsWith(name) && image !== '' && /^(?:[:@]|$)/.test(image.slice(name.length))
  })
}

export function namespaceAuthor(place: Place): Author {
  return decidingAuthor(
    place,
    (object, path) => path.at(-1) === 'namespace' && valueAt(object, ...path) === valueOf(place),
  )
}

/** Labels or annotations that a kustomization spreads over objects, their templates and their selectors. */
export function pairsAuthor(pairs: Place, parents: readonly string[], onlyAtTop: boolean): Author {
  return (object, path) => {
    const key = String(path.at(-1))
    const value = valueAt(objectAt(valueOf(pairs)), key)
    const fits = parents.includes(String(path.at(-2))) && (!onlyAtTop || path.length === 3)
    if (!fits || value === undefined || value !== valueAt(object, ...path)) return undefined
    return { depth: path.length, trace: (rest) => tracePlace(below(pairs, key, ...rest)) }
  }
}

/** A replacement's `fieldPaths` item, such as `spec.containers.[name=web].image`. */
export function fieldPathAuthor(place: Place): Author {
  const steps = (stringAt(valueOf(place)) ?? '').match(/\[[^[\]]*\]|(?:\\\.|[^.])+/g) ?? []
  const fits = (step: string, object: JsonObject, path: Path) => {
    const text = step.replace(/^\[(.*)\]$/s, '$1').replaceAll('\\.', '.')
    const [field = '', value] = text.split('=')
    if (value === undefined || typeof path.at(-1) !== 'number') return step === '*' || text === String(path.at(-1))
    const actual = field ? valueAt(object, ...path, field) : valueAt(object, ...path)
    return typeof actual !== 'object' && String(actual) === value
  }
  return decidingAuthor(
    place,
    (object, path) =>
      steps.length <= path.length && steps.every((step, depth) => fits(step, object, path.slice(0, depth + 1))),
  )
}
