import { groupBy, memoized } from '../../../system/collections.js'
import { type Action, actionsOf, wordAt } from './template.js'
import type { Tree } from './tree.js'

export interface Located {
  file: string
  action: Action
}

/** Which template includes which. A body is a named template, or the rest of a file under the file's path. */
export interface IncludeGraph {
  all: Located[]
  body(name: string): Located[]
  callers(name: string): Located[]
}

export const bodyOf = ({ file, action }: Located) => action.define ?? file

export function includedBy({ file, action: { tokens } }: Located): string[] {
  return tokens.flatMap((_, index) => {
    if (!['include', 'template', 'block'].includes(wordAt(tokens, index))) return []
    if (tokens[index + 1]?.kind === 'string') return tokens[index + 1]?.text ?? []
    // As in `include (print $.Template.BasePath "/secret.yaml")`.
    const name = tokens.slice(index).find(({ kind }) => kind === 'string')?.text ?? ''
    return `${file.slice(0, file.lastIndexOf('/templates/'))}/templates${name.replace(/^%s/, '')}`
  })
}

const graphs = new WeakMap<Tree, IncludeGraph>()

export function includeGraph(files: Tree): IncludeGraph {
  return memoized(graphs, files, () => {
    const all = [...files].flatMap(([file, content]) =>
      content.role === 'template' ? actionsOf(content).map((action) => ({ file, action })) : [],
    )
    const bodies = groupBy(all, bodyOf)
    const edges = all.flatMap((located) => includedBy(located).map((name) => ({ name, located })))
    const callers = groupBy(edges, ({ name }) => name)
    return {
      all,
      body: (name) => bodies.get(name) ?? [],
      callers: (name) => callers.get(name)?.map(({ located }) => located) ?? [],
    }
  })
}

/** These bodies and all that they may include. */
export function reachableFrom(graph: IncludeGraph, starts: readonly string[]): Set<string> {
  const reached = new Set(starts)
  for (const name of reached) for (const next of graph.body(name).flatMap(includedBy)) reached.add(next)
  return reached
}

/** An action and then the includes that lead to it from these templates, nearest first. */
export function chainTo(graph: IncludeGraph, target: Located, starts: readonly string[]): Located[] {
  const reachable = reachableFrom(graph, starts)
  const chain = new Set([target])
  for (const located of chain) {
    for (const caller of graph.callers(bodyOf(located))) if (reachable.has(bodyOf(caller))) chain.add(caller)
  }
  return [...chain]
}
