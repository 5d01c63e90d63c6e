import {
  type Json,
  type JsonObject,
  type Path,
  type Schema,
  listAt,
  objectAt,
  parseDocuments,
  stringAt,
  valueAt,
  withValue,
} from '../../../src/api.js'
import { jsonPatched, strategicallyPatched } from './patch.js'
import { Unevaluated, type Variables, closed, conditionsHold, evaluate, substituted, withContext } from './variables.js'

const MOST_PATCHES = 1000

interface Request {
  object: JsonObject
  operation: 'CREATE' | 'UPDATE'
  /** The object's Go type, if it has one. */
  schema: Schema | undefined
}

/** The object after one rule that matches it. `assumptions` gains what had to be assumed. Throws `Unevaluated`. */
export function mutated(rule: Json, { object, operation, schema }: Request, assumptions: string[]): JsonObject {
  let current = object
  const text =
    (...path: Path) =>
    () =>
      stringAt(object, ...path) ?? ''
  const request = {
    object: () => current,
    operation: () => operation,
    name: text('metadata', 'name'),
    namespace: text('metadata', 'namespace'),
  }
  const variables = withContext({ request: () => closed(request, 'request.') }, listAt(rule, 'context'))
  try {
    if (listAt(rule, 'celPreconditions').length > 0) throw new Unevaluated('CEL')
    if (!conditionsHold(valueAt(rule, 'preconditions'), variables)) return object
  } catch (error) {
    if (!(error instanceof Unevaluated)) throw error
    assumptions.push(`the rule's preconditions hold, which need ${error.message}`)
  }

  let patches = 0
  /** A `mutate` block, or one entry of a `foreach`. */
  const patched = (before: JsonObject, block: Json | undefined, known: Variables, depth: number): JsonObject => {
    const [strategic, operations] = [valueAt(block, 'patchStrategicMerge'), stringAt(block, 'patchesJson6902')]
    if (strategic) return strategicallyPatched(before, substituted(strategic, known), schema)
    if (operations)
      return jsonPatched(before, listAt(parseDocuments(stringAt(substituted(operations, known)) ?? '')[0]?.value))
    return listAt(block, 'foreach').reduce<JsonObject>((start, loop) => {
      const end = elementsOf(loop, known, depth)
        .filter((inner) => {
          if (++patches > MOST_PATCHES) throw new Unevaluated(`more than ${MOST_PATCHES} turns of foreach`)
          return conditionsHold(valueAt(loop, 'preconditions'), inner)
        })
        .reduce((result, inner) => patched(result, loop, inner, depth + 1), start)
      // The next loop sees what this one has done.
      if (depth === 0) current = end
      return end
    }, before)
  }
  return patched(object, valueAt(rule, 'mutate'), variables, 0)
}

/** A strategic merge puts each item that it names first, so Kyverno goes through them backwards to keep their order. */
function elementsOf(loop: Json, known: Variables, depth: number): Variables[] {
  const elements = [evaluate(stringAt(loop, 'list') ?? '', closed(known))].flat().flatMap((element, index) => {
    const own = { element: () => element, elementIndex: () => index }
    const numbered = { [`element${depth}`]: own.element, [`elementIndex${depth}`]: own.elementIndex }
    return element === null ? [] : [withContext({ ...known, ...own, ...numbered }, listAt(loop, 'context'))]
  })
  const order = stringAt(loop, 'order') ?? (valueAt(loop, 'patchStrategicMerge') ? 'Descending' : 'Ascending')
  return order === 'Descending' ? elements.reverse() : elements
}

/** A rule for Pods as Kyverno copies it to a controller whose pod template lies at `template`. */
export function forController(rule: Json, template: Path): JsonObject {
  const moved = (block: Json | undefined): JsonObject => ({
    ...objectAt(block),
    patchStrategicMerge: withValue({}, template, valueAt(block, 'patchStrategicMerge') ?? null),
    foreach: null,
  })
  const mutate = valueAt(rule, 'mutate')
  const copy = {
    ...objectAt(rule),
    mutate: valueAt(mutate, 'patchStrategicMerge') ? moved(mutate) : { foreach: listAt(mutate, 'foreach').map(moved) },
  }
  const text = JSON.stringify(copy).replaceAll(
    /request\.object\.(spec|metadata)/g,
    `request.object.${template.join('.')}.$1`,
  )
  return JSON.parse(text) as JsonObject
}
