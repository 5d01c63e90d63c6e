import {
  type Observation,
  type Path,
  type Remedy,
  type Resource,
  type Rule,
  type Step,
  dotted,
  isEqual,
  isObject,
  isSecret,
  itemIdentity,
  listAt,
  nameOf,
  placeIn,
  printYaml,
  recordOf,
  toPointer,
  trimmedTo,
  valueAt,
} from '../../src/api.js'

export const liveDrift: Rule = {
  id: 'live-drift',
  summary: 'A live object differs from Git in a field that no other rule foresaw.',
  severity: 'error',
  explain(observation) {
    const { resource, path, live, state, writer } = observation
    if (state === 'behind') return []
    const declared = valueAt(resource.data, ...path)
    const stance = declared === undefined && live !== undefined ? 'does not declare' : 'declares'
    const deed = live === undefined ? 'removed' : declared === undefined ? 'added' : 'changed'
    const isNamed = writer && writer.kind !== 'argo-cd'
    const outcome = isNamed ? `${writer.who} ${deed} it` : `it is ${deed} on the cluster`
    return [
      {
        severity: 'error',
        stage: 'controller',
        fields: [{ path, live }],
        managers: writer && [writer.name],
        message: `${nameOf(resource)} ${stance} ${dotted(path)}, but ${outcome}`,
        details: [recordOf(writer), ...(writer?.kind === 'argo-cd' ? [ON_THE_WAY_IN] : [])],
        cause: placeIn(resource, ...path),
        assumptions: state === 'undecided' ? [undecided(resource)] : [],
        remedies: (writer?.kind === 'person' ? forManualEdit(observation) : forController(observation)).map((remedy) =>
          withCaution(remedy, observation),
        ),
      },
    ]
  },
}

function undecided({ strategies }: Resource): string {
  const synced = 'this commit is the one that was last synced (if not, a sync ends it)'
  return strategies.includes('server-side-diff')
    ? `${synced}, and it is no webhook's change, which server-side diff hides`
    : synced
}

const ON_THE_WAY_IN = 'what a webhook or the API server changes on the way in is recorded under the one who sent it'

/** Making Git agree with a cluster changes nothing there, but may undo what someone has committed on purpose. */
function withCaution(remedy: Remedy, { state, live }: Observation): Remedy {
  if (!remedy.steps || (state !== 'undecided' && live !== undefined)) return remedy
  const consequence =
    state === 'undecided'
      ? 'if this commit has not been synced yet, it takes back the change that awaits a sync'
      : 'no sync brings the field back, on this or any other cluster'
  return { ...remedy, consequence }
}

function forManualEdit(observation: Observation): Remedy[] {
  const { name } = observation.resource.target
  return [...adoption(observation), { kind: 'source', description: `undo the edit with argocd app sync ${name}` }]
}

function forController(observation: Observation): Remedy[] {
  const { resource, path, live, writer } = observation
  const who = writer?.kind === 'controller' ? writer.who : 'whatever wrote it'
  const isDroppable = valueAt(resource.data, ...path) !== undefined && changedList(observation) === undefined
  const removal: Remedy = {
    kind: 'source',
    description: `remove ${dotted(path)} from ${nameOf(resource)}`,
    consequence: live === undefined ? undefined : `the next sync may clear the field until ${who} writes it again`,
    steps: [{ action: 'remove', place: placeIn(resource, ...path) }],
  }
  if (live === undefined && isDroppable) return [removal, foresight(observation)]
  const adopted = adoption(observation).map((remedy) => ({
    ...remedy,
    consequence: `it drifts again if ${who} writes another value`,
  }))
  // Without a writer to fill it again, a removed field would stay empty.
  const edits = writer?.kind === 'controller' && isDroppable ? [removal, ...adopted] : adopted
  return [...edits, foresight(observation)]
}

/** The list on the way whose items no longer line up with Git's, so that no edit of one field would do. */
function changedList({ resource, path, object }: Observation): Path | undefined {
  const depth = path.findIndex((step, index) => {
    if (typeof step !== 'number') return false
    const [declared, live] = [resource.data, object].map((side) => valueAt(side, ...path.slice(0, index + 1)))
    const [before, after] = [resource.data, object].map((side) => listAt(side, ...path.slice(0, index)).length)
    return (
      !isObject(declared) ||
      !isEqual(itemIdentity(declared), itemIdentity(live)) ||
      (!itemIdentity(live) && before !== after)
    )
  })
  return depth < 0 ? undefined : path.slice(0, depth)
}

function adoption(observation: Observation): Remedy[] {
  const { resource, object } = observation
  const path = changedList(observation) ?? observation.path
  const value = valueAt(object, ...path)
  if (isSecret(resource.data) && path[0] !== 'metadata') return []
  const place = placeIn(resource, ...path)
  const declared = listAt(resource.data, ...path)
  const added =
    Array.isArray(value) &&
    declared.length > 0 &&
    isEqual(trimmedTo(declared, value.slice(0, declared.length)), declared)
  const steps: Step[] = added
    ? value.slice(declared.length).map((item) => ({ action: 'append', place, value: item }))
    : [value === undefined ? { action: 'remove', place } : { action: 'set', place, value }]
  return [
    { kind: 'source', description: `declare ${dotted(path)} of ${nameOf(resource)} as the cluster has it`, steps },
  ]
}

function foresight({ resource, path, live, writer }: Observation): Remedy {
  const { group, kind, name, data } = resource
  const isDeclared = valueAt(data, ...path) !== undefined
  const isAppended = !isDeclared && typeof path.at(-1) === 'number'
  const action = live === undefined ? 'removes' : isAppended ? 'appends' : isDeclared ? 'overwrites' : 'sets'
  const row = {
    controller: writer?.kind === 'controller' ? writer.who : 'an unknown writer',
    ...(group && { group }),
    kind,
    name,
    fields: [toPointer(isAppended ? path.slice(0, -1) : path)],
    action,
    ...(writer?.kind === 'controller' && { managers: [writer.name] }),
    ...(writer?.kind === 'argo-cd' && { onAdmission: true }),
  }
  return {
    kind: 'source',
    description: 'add this to .driftlint.yaml, so that the next lint foresees it',
    snippet: printYaml({ controllers: [row] }),
  }
}
