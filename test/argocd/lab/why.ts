import { groupBy } from '../../../src/system/collections.js'

const isPart = (field, whole) => field === whole || field.startsWith(`${whole}/`)

/**
 * A line for each object whose fields `why` names otherwise than Argo CD shows them, or whose writer it leaves out.
 * `managerOf` gives the manager that is known to have written an object's field.
 */
export function whyDisagreements(findings, drift, managerOf = () => undefined) {
  const idOf = ({ kind, name }) => `${kind}/${name}`
  const named = groupBy(findings.filter(({ diff, resource }) => resource && diff), ({ resource }) => idOf(resource))
  const shown = new Map(drift.filter(({ missing, extra }) => !missing && !extra).map((object) => [idOf(object), object]))
  return [...new Set([...named.keys(), ...shown.keys()])].flatMap((id) => {
    const own = named.get(id) ?? []
    const [ours, theirs] = [own.flatMap(({ fields }) => fields), shown.get(id)?.fields ?? []].map((fields) => [...new Set(fields)].sort())
    if (ours.join() !== theirs.join()) return `${id}: Argo CD shows [${theirs.join(' ')}], we name [${ours.join(' ')}]`
    return own.flatMap(({ fields, details }) => {
      const manager = fields.map((field) => managerOf(id, field)).find(Boolean)
      return manager && !details.some((detail) => detail.includes(manager)) ? `${id}: ${manager} is not named in "${details[0]}"` : []
    })
  })
}

/** The manager of each controller's write of a case that leaves a value behind, and so a record. */
export function managersIn({ cluster: { writes = [] } = {} }, objects) {
  const owners = (id) => objects.find(({ kind, metadata }) => `${kind}/${metadata.name}` === id)?.metadata.managedFields ?? []
  const holds = (id, field) => field.split('/').slice(1).reduce((node, step) => node?.[step.replaceAll('~1', '/')], objects.find(({ kind, metadata }) => `${kind}/${metadata.name}` === id)) !== undefined
  return (id, field) =>
    writes.find(
      ({ to, by, set, append }) =>
        to === id && (set ?? append) && isPart(field, set ?? append) && holds(id, field) && owners(id).some(({ manager }) => manager === by),
    )?.by
}
