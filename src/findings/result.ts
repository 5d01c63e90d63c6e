import type { Verdict } from '../diff/verdicts.js'
import type { Strategy } from '../model/application.js'
import type { Problem } from '../model/change.js'
import { countOf, listOf } from '../system/prose.js'

/** A rule's result with its severity settled, not yet traced to a line. */
export interface Result extends Problem {
  rule: string
  /** Set where it comes from a predicted write. */
  verdict?: Verdict
}

const STRATEGY_NAMES: Record<Strategy, string> = {
  'client-side': 'the client-side diff',
  'server-side-apply': 'ServerSideApply=true',
  'server-side-diff': 'ServerSideDiff=true',
}

const namesOf = (strategies: readonly Strategy[]) => listOf(strategies.map((strategy) => STRATEGY_NAMES[strategy]))

/** What a verdict amounts to: an error if Argo CD sees it, a warning if it may, a note if another strategy would. */
export function resultOf(verdict: Verdict): Result[] {
  const { rule, resource, write, outcome, visibleUnder, remaining } = verdict
  if (outcome === 'ignored') return []
  if (outcome === 'hidden' && (write.silentWhenHidden === true || visibleUnder.length === 0)) return []
  const { severity, details } = {
    drift: { severity: 'error' as const, details: [] },
    possible: {
      severity: 'warning' as const,
      details: [`it drifts only under ${namesOf(visibleUnder)}; assume.diffStrategy settles which strategy applies`],
    },
    hidden: {
      severity: write.warnsWhenHidden ? ('warning' as const) : ('note' as const),
      details: [
        `it stays Synced under ${namesOf(resource.strategies)}, and would drift under ${namesOf(visibleUnder)}`,
      ],
    },
  }[outcome]
  const others = remaining.filter(({ written }) => !written).length
  return [
    {
      ...write,
      rule,
      verdict,
      severity,
      resource,
      target: resource.target,
      fields: remaining.map(({ path, shownAt }) => shownAt ?? path),
      details: [
        ...details,
        ...(write.details ?? []),
        ...(others > 0 ? [`because of it, Argo CD also shows ${countOf(others, 'other field')} as different`] : []),
      ],
      assumptions: [...(write.assumptions ?? []), ...verdict.assumptions],
    },
  ]
}
