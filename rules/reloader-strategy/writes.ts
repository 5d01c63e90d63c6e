import {
  type Path,
  type Remedy,
  type Resource,
  type Write,
  goTypeOf,
  groupBy,
  isEmpty,
  isInClusterOf,
  listAt,
  nameOf,
  placeIn,
  stringAt,
  unknownValue,
  valueAt,
} from '../../src/api.js'
import type { Installation } from './installations.js'
import { POD_ANNOTATIONS, POD_SPEC, type Subscription, type Trigger } from './subscriptions.js'

// What Reloader writes: https://github.com/stakater/Reloader/blob/master/internal/pkg/handler/upgrade.go

export const RELOADED_FROM = [...POD_ANNOTATIONS, 'reloader.stakater.com/last-reloaded-from']
const HASH = unknownValue('hash of the changed object')

type Reload = Omit<Write, 'stage' | 'managers'>

const BY_RELOADER = { stage: 'controller', managers: ['Reloader'] } satisfies Partial<Write>

export function writesTo(subscription: Subscription, installation: Installation): Write[] {
  const { workload, triggers } = subscription
  const usesVariables = installation.strategy === 'env-vars'
  // A workload that opts in and uses nothing yet still gets the advice about its annotation.
  if (!usesVariables && triggers.length === 0) {
    const write = annotationWrite(workload)
    return write.silentWhenHidden ? [{ ...write, ...BY_RELOADER }] : []
  }
  const groups = groupBy(triggers, ({ container }) => (usesVariables ? container : 0))
  return [...groups.values()].flatMap((group) => {
    const trigger = group.find(({ assumption }) => !assumption) ?? group[0]
    if (!valueAt(workload.data, ...POD_SPEC, 'containers', trigger.container)) return []
    const write = usesVariables
      ? variableWrite(subscription, group, switchRemedy(installation))
      : annotationWrite(workload)
    const doubts = [trigger.assumption, ...subscription.assumptions, ...(write.assumptions ?? [])]
    return {
      ...write,
      ...BY_RELOADER,
      assumptions: [...doubts, ...doubtsAbout(installation, workload)].filter((doubt) => doubt !== undefined),
      related: installation.place ? [{ message: 'Reloader is set up here', place: installation.place }] : [],
    }
  })
}

function doubtsAbout({ target, assumption }: Installation, workload: Resource): string[] {
  if (assumption) return [assumption]
  if (!target) return workload.kind === 'Rollout' ? ['Reloader runs with isArgoRollouts: true'] : []
  const isCertain = isInClusterOf(workload.target, target) && !target.guess
  return isCertain ? [] : [`the Reloader of ${target.name} serves this cluster`]
}

export function switchRemedy({ switchOver }: Installation): Remedy {
  return {
    kind: 'source',
    description: 'run Reloader with the annotations strategy',
    ...(switchOver ? { steps: [switchOver] } : { snippet: 'reloader:\n  reloadStrategy: annotations\n' }),
  }
}

function variableName({ kind, name }: Trigger): string {
  const words = name.toUpperCase().match(/[A-Z0-9]+/g) ?? []
  return ['STAKATER', ...words, kind.toUpperCase()].join('_')
}

/** A write to a field that Git declares, which is cured by not declaring it. */
function collision(workload: Resource, path: Path, label: string): Pick<Write, 'cause' | 'remedies'> {
  const cause = placeIn(workload, ...path)
  const description = `remove ${label} from ${nameOf(workload)}`
  return { cause, remedies: [{ kind: 'source', description, steps: [{ action: 'remove', place: cause }] }] }
}

function variableWrite(subscription: Subscription, triggers: [Trigger, ...Trigger[]], fix: Remedy): Reload {
  const { workload } = subscription
  const path = [...POD_SPEC, 'containers', triggers[0].container, 'env']
  const env = listAt(workload.data, ...path)
  const names = triggers.map(variableName)
  const index = env.findIndex((entry) => names.includes(stringAt(entry, 'name') ?? ''))
  const name = stringAt(env, index, 'name') ?? variableName(triggers[0])
  const variable = { name, value: HASH }
  if (index >= 0) {
    return {
      ...collision(workload, [...path, index], name),
      fields: [{ path: [...path, index, 'value'], live: HASH }],
      message: `${nameOf(workload)} declares ${name}, which Reloader rewrites on each reload`,
      harmOnSync: 'restarts the pods once more after a reload',
    }
  }
  if (goTypeOf(workload) && env.length === 0 && valueAt(workload.data, ...path) !== undefined) {
    return {
      ...collision(workload, path, 'the empty env'),
      fields: [{ path, live: [variable] }],
      message: `${nameOf(workload)} declares an empty env, so the ${name} that Reloader adds shows as a difference`,
    }
  }
  return {
    fields: [env.length > 0 ? { path: [...path, env.length], live: variable } : { path, live: [variable] }],
    message: `Reloader adds ${name} to the env of ${nameOf(workload)} on each reload`,
    cause: subscription.place ?? placeIn(workload, ...path),
    key: `env of ${stringAt(workload.data, ...path.slice(0, -1), 'name') ?? ''}`,
    remedies: [fix],
  }
}

function annotationWrite(workload: Resource): Reload {
  const live = unknownValue('source of the last reload')
  if (valueAt(workload.data, ...RELOADED_FROM) !== undefined) {
    return {
      ...collision(workload, RELOADED_FROM, 'the last-reloaded-from annotation'),
      fields: [{ path: RELOADED_FROM, live }],
      message: `${nameOf(workload)} declares the last-reloaded-from annotation, which Reloader rewrites on each reload`,
      harmOnSync: 'restarts the pods once more after a reload',
    }
  }
  const annotations = valueAt(workload.data, ...POD_ANNOTATIONS)
  if (annotations !== undefined && isEmpty(annotations) && goTypeOf(workload)) {
    return {
      ...collision(workload, POD_ANNOTATIONS, 'the empty pod annotations'),
      fields: [{ path: POD_ANNOTATIONS, live: { [RELOADED_FROM.at(-1) ?? '']: live } }],
      message: `${nameOf(workload)} declares empty pod annotations, so the one that Reloader adds shows as a difference`,
    }
  }
  return {
    silentWhenHidden: true,
    fields: [{ path: RELOADED_FROM, live }],
    message: `Reloader adds its last-reloaded-from annotation to the pod template of ${nameOf(workload)}`,
    cause: placeIn(workload, ...RELOADED_FROM),
  }
}
