import { valueAt } from '../../../src/model/json.js'
import { groupBy } from '../../../src/system/collections.js'
import { pathOf } from './writes.js'

const isPart = (field, whole) => field === whole || field.startsWith(`${whole}/`)

// The rule's other errors are about a merge that fails.
const isSelfMadeDrift = ({ rule, message }) => rule === 'ignore-ineffective' && message.endsWith('a difference')

/**
 * A line for each object whose fields `why` names otherwise than Argo CD shows them, or whose writer it leaves out.
 * `managerOf` gives the manager that is known to have written an object's field.
 */
export function whyDisagreements(findings, drift, managerOf = () => undefined) {
  const idOf = ({ kind, name }) => `${kind}/${name}`
  const named = groupBy(
    findings.filter((finding) => finding.resource && (finding.diff || isSelfMadeDrift(finding))),
    ({ resource }) => idOf(resource),
  )
  const shown = new Map(
    drift.filter(({ missing, extra }) => !missing && !extra).map((object) => [idOf(object), object]),
  )
  return [...new Set([...named.keys(), ...shown.keys()])].flatMap((id) => {
    const own = named.get(id) ?? []
    // The lab lists no field for an object that differs in its generation alone.
    const inLab = shown.get(id)?.fields.length === 0 ? ['/metadata/generation'] : (shown.get(id)?.fields ?? [])
    // A stray patch directive is no field of the object, so its struct is named.
    const shownFields = inLab.map((field) => field.replace(/\/\$retainKeys$/, ''))
    const [ours, theirs] = [own.flatMap(({ fields }) => fields), shownFields].map((fields) =>
      [...new Set(fields)].sort(),
    )
    if (ours.join() !== theirs.join()) return `${id}: Argo CD shows [${theirs.join(' ')}], we name [${ours.join(' ')}]`
    return own.flatMap(({ fields, details }) => {
      const manager = fields.map((field) => managerOf(id, field)).find(Boolean)
      return manager && !details.some((detail) => detail.includes(manager))
        ? `${id}: ${manager} is not named in "${details[0]}"`
        : []
    })
  })
}

/** The manager of each of a case's writes, wherever it has left a value that the manager owns a part of. */
export function managersIn({ cluster: { writes = [] } = {} }, objects) {
  const byId = new Map(objects.map((object) => [`${object.kind}/${object.metadata.name}`, object]))
  const keysOf = (pointer) => pathOf(pointer).filter((step) => typeof step === 'string')
  // List items are passed over: their steps are keys and values, not indexes.
  const owns = (node, [key, ...rest]) =>
    key === undefined ||
    Object.entries(node).some(([step, below]) =>
      step.startsWith('f:') ? step === `f:${key}` && owns(below, rest) : owns(below, [key, ...rest]),
    )
  return (id, field) =>
    writes.find(({ to, by, set, append }) => {
      const [pointer, live] = [set ?? append, byId.get(id)]
      if (to !== id || !pointer || !isPart(field, pointer) || valueAt(live, ...pathOf(field)) === undefined)
        return false
      return live.metadata.managedFields.some(
        ({ manager, fieldsV1 }) => manager === by && owns(fieldsV1, keysOf(pointer)),
      )
    })?.by
}
