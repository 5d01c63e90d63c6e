import { type Manifest, isSecret } from '../../../model/manifest.js'
import { tracedFrom } from '../../../repository/trace-file.js'
import type { Runtime } from '../../../system/runtime.js'
import { objectTracer, readManifestFile } from '../../manifest-file.js'
import type { Directive, Hole, Layer, Step } from '../layer.js'
import { type Action, actionsOf } from './actions.js'
import { type Author, baseAuthor } from './authors.js'
import { generatedBy, isGenerator } from './generators.js'
import { type Identity, currentId, identityOf } from './selector.js'

/** A step at which objects enter the build, with everything that they then pass through. */
export interface Entrance {
  layer: Layer
  step: Step
  ahead: (Directive | Hole)[]
}

/** What became of one object. */
export interface History {
  /** `undefined` once it is deleted. */
  identity: Identity | undefined
  authors: Author[]
  actions: Action[]
}

export function entrancesOf(layer: Layer, outside: Entrance['ahead'] = []): Entrance[] {
  const entrances: Entrance[][] = []
  let ahead = outside
  for (const step of layer.steps.toReversed()) {
    if ('layer' in step) entrances.push(entrancesOf(step.layer, ahead))
    else if (step.type !== 'directive' || isGenerator(step)) entrances.push([{ layer, step, ahead }])
    const effects = effectsOf(step)
    if (effects.length > 0) ahead = [...effects, ...ahead]
  }
  return entrances.reverse().flat()
}

/** A component works on all that came before it, and a base only on its own objects. */
function effectsOf(step: Step): Entrance['ahead'] {
  if (step.type === 'component') return step.layer.steps.flatMap(effectsOf)
  return step.type === 'directive' || (step.type === 'hole' && step.couldChange) ? [step] : []
}

/** The objects that a file or generator brings in. Those of a chart are known only after the build. */
export async function historiesAt(runtime: Runtime, { step, ahead }: Entrance): Promise<History[]> {
  if (step.type === 'directive') {
    const { data, behavior, authors } = generatedBy(step)
    return behavior === 'merge' ? [] : [replay(identityOf(data), authors, ahead)]
  }
  if (step.type !== 'file') return []
  const { checkout, path, pullsIn } = step.file
  const { objects } = await readManifestFile(runtime, checkout.snapshot, path)
  return objects.map((object) => {
    const { data } = object.sealed
    const trace = tracedFrom(checkout, pullsIn, objectTracer(checkout.snapshot, path, object), !isSecret(data))
    return replay(identityOf(data), [baseAuthor({ value: data, trace })], ahead)
  })
}

export function replay(start: Identity, authors: Author[], ahead: Entrance['ahead']): History {
  const history: History = { identity: start, authors: [...authors], actions: [] }
  for (const action of ahead.flatMap((step) => (step.type === 'directive' ? actionsOf(step) : []))) {
    if (!history.identity || !action.appliesTo(history.identity)) continue
    history.actions.push(action)
    history.authors.push(...action.authors)
    if (action.change) history.identity = action.change(history.identity)
  }
  return history
}

/** How to build a kustomization less the parts that could not be had. */
export interface Plan {
  /** Directives that cannot run whole, each with those of its actions that can. */
  reduced: Map<Directive, Action[]>
  fragments: Manifest[]
  /** Whether something that was left out would have changed a built object. */
  disturbs(object: Identity): boolean
}

const NEEDS_ITS_TARGET = /^(?:patch|replacement|replica|vars)/i

/**
 * Leaves out what would fail for want of an object that lies in a missing part. With `cautious`, for a second try, it
 * leaves out every patch and replacement that comes after a missing part.
 */
export async function planBuild(runtime: Runtime, entrances: Entrance[], cautious: boolean): Promise<Plan> {
  const plan: Plan = { reduced: new Map(), fragments: [], disturbs: () => false }
  const exposed = directivesAfter(entrances, 'hole')
  if (exposed.size === 0) return plan
  const histories = (await Promise.all(entrances.map((entrance) => historiesAt(runtime, entrance)))).flat()
  const matched = new Set(histories.flatMap(({ actions }) => actions))
  const afterChart = directivesAfter(entrances, 'chart')
  for (const directive of exposed) {
    const actions = actionsOf(directive)
    const unmatched = actions.filter((action) => !matched.has(action))
    plan.fragments.push(...unmatched.flatMap((action) => action.fragment?.() ?? []))
    // A chart that is there may well hold the target.
    const failing = !cautious && afterChart.has(directive) ? [] : unmatched.filter((action) => action.needsMatch)
    const isRisky = cautious && NEEDS_ITS_TARGET.test(directive.role)
    if (failing.length === 0 && !isRisky) continue
    const kept = isRisky ? [] : actions.filter((action) => action.part && !failing.includes(action))
    plan.reduced.set(directive, kept)
  }
  return { ...plan, disturbs: disturbedBy(plan.reduced, histories) }
}

function disturbedBy(reduced: Plan['reduced'], histories: History[]): Plan['disturbs'] {
  const forgone = [...reduced].flatMap(([directive, kept]) =>
    actionsOf(directive).filter((action) => action.authors.length > 0 && !kept.includes(action)),
  )
  const keyOf = (object: Identity) => `${object.kind}/${currentId(object).name}`
  const met = histories.filter(({ actions }) => actions.some((action) => forgone.includes(action)))
  const keys = new Set(met.flatMap(({ identity }) => (identity ? keyOf(identity) : [])))
  return (object) => keys.has(keyOf(object)) || forgone.some((action) => action.appliesTo(object))
}

function directivesAfter(entrances: Entrance[], type: 'hole' | 'chart'): Set<Directive> {
  const ahead = entrances.flatMap((entrance) => (entrance.step.type === type ? entrance.ahead : []))
  // The last mention keeps the order of the build, in which a later patch wins.
  return new Set([...new Set(ahead.filter((step) => step.type === 'directive').reverse())].reverse())
}
