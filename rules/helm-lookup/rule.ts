import { type Problem, type RenderedSource, type Rule, type Target, groupBy } from '../../src/api.js'

export const helmLookup: Rule = {
  id: 'helm-lookup',
  summary: 'A chart reads the cluster with lookup, which finds nothing under Argo CD.',
  severity: 'warning',
  inspect: ({ targets }) => targets.flatMap((target) => target.sources.flatMap((source) => lookupsIn(target, source))),
}

/** A lookup whose fallback varies is part of that call's finding. */
function lookupsIn(target: Target, { calls }: RenderedSource): Problem[] {
  const guards = new Set(calls.flatMap((call) => call.guards))
  const lookups = calls.filter((call) => call.family === 'lookup' && !guards.has(call))
  return [...groupBy(lookups, ({ template }) => template)].flatMap(([template, own]) =>
    own.map((call, ordinal) => ({
      target,
      severity: 'warning',
      message: 'lookup finds nothing under Argo CD, so the chart always renders as if the object did not exist',
      details: ['the Application stays Synced, with the fallback in place of what the cluster holds'],
      cause: () => call.trace(),
      key: `${template} ${ordinal}`,
      remedies: [{ kind: 'source', description: 'pass what the chart looks up as a value' }],
    })),
  )
}
