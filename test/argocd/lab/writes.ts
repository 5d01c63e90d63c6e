import { isDeepStrictEqual } from 'node:util'
import { valueAt, withValue } from '../../../src/model/json.js'
import { pointerSteps, toPointer } from '../../../src/model/path.js'

// An edit is `{ set: pointer, value }`, `{ append: pointer, value }` or `{ remove: pointer }`. Like a controller that
// reconciles, it changes nothing when it is made again.

export const pathOf = (pointer) => pointerSteps(pointer).map((step) => (/^\d+$/.test(step) ? Number(step) : step))

export function edited(object, { set, append, remove, value }) {
  const path = pathOf(set ?? append ?? remove)
  if (!append) return withValue(object, path, remove ? undefined : value)
  const list = valueAt(object, ...path) ?? []
  return list.some((item) => isDeepStrictEqual(item, value)) ? object : withValue(object, path, [...list, value])
}

/** CEL's lists and maps must be of one type, unless their members are `dyn`. */
function literal(value) {
  if (value === null || typeof value !== 'object') return `dyn(${JSON.stringify(value)})`
  if (Array.isArray(value)) return `dyn([${value.map(literal).join(', ')}])`
  const entries = Object.entries(value).map(([key, member]) => `${JSON.stringify(key)}: ${literal(member)}`)
  return `dyn({${entries.join(', ')}})`
}

const lookUp = (path) => `dyn(object)${path.map((step) => `[?${JSON.stringify(step)}]`).join('')}`
const isAbsent = (path) => `${lookUp(path)}.orValue(null) == null`

function operation(op, path, value = undefined) {
  const rest = value === undefined ? '' : `, value: ${literal(value)}`
  return `[JSONPatch{op: "${op}", path: ${JSON.stringify(toPointer(path))}${rest}}]`
}

function patchExpression({ set, append, remove, value }) {
  const path = pathOf(set ?? append ?? remove)
  if (remove) return `${lookUp(path)}.hasValue() ? ${operation('remove', path)} : []`
  const whole = append ? [value] : value
  const orMake = (otherwise, depth) =>
    `${isAbsent(path.slice(0, depth))} ? ${operation('add', path.slice(0, depth), withValue({}, ['in', ...path.slice(depth)], whole).in)} : (${otherwise})`
  const inPlace = append
    ? `${literal(value)} in ${lookUp(path)}.value() ? [] : ${operation('add', [...path, '-'], value)}`
    : operation('replace', path, value)
  return path.reduceRight((expression, _, index) => orMake(expression, index + 1), inPlace)
}

/**
 * A MutatingAdmissionPolicy and its binding. It stands in for a webhook, as it runs at the same stage of admission.
 * `resource` is a plural, and an edit with a `name` is confined to the object of that name.
 */
export function admissionPolicy(name, resource, edits) {
  const object = (kind, spec) => ({
    apiVersion: 'admissionregistration.k8s.io/v1beta1',
    kind,
    metadata: { name },
    spec,
  })
  const mutation = ({ name: only, ...edit }) => {
    const patch = patchExpression(edit)
    const expression = only ? `request.name == ${JSON.stringify(only)} ? (${patch}) : []` : patch
    return { patchType: 'JSONPatch', jsonPatch: { expression } }
  }
  const resourceNames = edits.every((edit) => edit.name) ? [...new Set(edits.map((edit) => edit.name))] : undefined
  const rule = { apiGroups: ['*'], apiVersions: ['*'], operations: ['CREATE', 'UPDATE'], resources: [resource] }
  return [
    object('MutatingAdmissionPolicy', {
      reinvocationPolicy: 'Never',
      matchConstraints: { resourceRules: [{ ...rule, resourceNames }] },
      mutations: edits.map(mutation),
    }),
    object('MutatingAdmissionPolicyBinding', { policyName: name }),
  ]
}
