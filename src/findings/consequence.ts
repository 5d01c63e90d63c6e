import type { Remedy, Step } from '../model/change.js'
import { valueOf } from '../model/document.js'
import { type Json, type Path, isEmpty, valueAt } from '../model/json.js'
import { toPointer } from '../model/path.js'

/** What holds a workload to its share of a node, or a namespace to its quota, by where it lies in an object. */
const BOUNDS = [
  {
    field: /\/limits\/|^\/spec\/hard\//,
    consequence: 'it removes a resource limit, so nothing bounds that resource unless something else sets one',
  },
  {
    field: /[rR]esources\/requests\//,
    consequence: 'it removes a resource request, so nothing is reserved unless something else sets one',
  },
]

/** Some edits are unsafe whichever rule proposes them. */
export function withConsequence(remedy: Remedy): Remedy {
  if (remedy.consequence !== undefined) return remedy
  const lost = (remedy.steps ?? []).flatMap(fieldsLostBy).map(toPointer)
  const bound = BOUNDS.find(({ field }) => lost.some((pointer) => field.test(pointer)))
  return bound ? { ...remedy, consequence: bound.consequence } : remedy
}

function fieldsLostBy(step: Step): Path[] {
  if (step.action !== 'remove' && step.action !== 'set') return []
  const staying = step.action === 'set' ? step.value : undefined
  return leavesOf(valueOf(step.place) ?? null)
    .filter((path) => isEmpty(valueAt(staying, ...path) ?? null))
    .map((path) => [...step.place.path, ...path])
}

function leavesOf(value: Json): Path[] {
  if (isEmpty(value)) return []
  if (typeof value !== 'object' || value === null) return [[]]
  const entries = Array.isArray(value) ? [...value.entries()] : Object.entries(value)
  return entries.flatMap(([step, inner]) => leavesOf(inner).map((path) => [step, ...path]))
}
