import { type IncludeGraph, type Located, bodyOf, includedBy } from './includes.js'
import { type Action, assignedBy, guardsOf } from './template.js'

/** An action that has a say in whether a call's result reaches the output. */
export interface Influence extends Located {
  /** `flow` passes the result on, `guard` decides whether that runs, and `input` feeds either of them. */
  role: 'flow' | 'guard' | 'input'
  /** For a guard: whether its condition holds on the way to the call. */
  taken?: boolean
  /** For an input: whether it feeds a guard. */
  decides?: boolean
}

const variablesOf = ({ tokens }: Action) =>
  tokens.flatMap(({ kind, text }) => (kind === 'word' ? (/^\$\w+/.exec(text) ?? []) : []))

/** What stands around a chain of includes that ends in a call, nearest first, less the guards that must stay. */
export function influencesOn(
  graph: IncludeGraph,
  chain: readonly Located[],
  mustStay: (guard: Located) => boolean = () => false,
): Influence[] {
  const found = new Map<Action, Influence>()
  const add = (influence: Influence) => {
    if (!found.has(influence.action)) found.set(influence.action, influence)
  }
  for (const located of chain.flatMap((link) => flowFrom(graph, link))) {
    add({ ...located, role: 'flow' })
    const guards = guardsOf(located.action).map((guard) => ({ file: located.file, ...guard }))
    for (const guard of guards) if (!mustStay(guard)) add({ ...guard, role: 'guard' })
  }
  const onChain = new Set(chain.map(bodyOf))
  for (const influence of found.values()) {
    const decides = influence.role === 'guard' || influence.decides
    for (const input of inputsOf(graph, influence, onChain)) add({ ...input, role: 'input', decides })
  }
  return [...found.values()]
}

/** An action, and the later ones that read what it assigns. */
function flowFrom(graph: IncludeGraph, first: Located): Located[] {
  const flow = [first]
  const carriers = new Set([assignedBy(first.action)])
  for (const { file, action } of graph.body(bodyOf(first))) {
    if (file !== first.file || action.start <= first.action.start) continue
    if (!variablesOf(action).some((variable) => carriers.has(variable))) continue
    flow.push({ file, action })
    // `$_` only discards.
    if (assignedBy(action) !== '$_') carriers.add(assignedBy(action))
  }
  return flow
}

function inputsOf(graph: IncludeGraph, located: Located, onChain: ReadonlySet<string>): Located[] {
  const variables = new Set(variablesOf(located.action))
  const assignments = graph
    .body(bodyOf(located))
    .filter(
      ({ file, action }) =>
        file === located.file && variables.has(assignedBy(action) ?? '') && assignedBy(action) !== '$_',
    )
  return [
    ...assignments,
    ...assignments.flatMap(({ file, action }) => guardsOf(action).map((guard) => ({ file, action: guard.action }))),
    ...includedBy(located).flatMap((name) => (onChain.has(name) ? [] : graph.body(name))),
  ]
}
