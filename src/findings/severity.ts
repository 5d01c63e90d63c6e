import type { Severity } from '../model/change.js'
import { recordingAssumptions } from '../model/fact.js'
import { type Path, stringAt } from '../model/json.js'
import { nameOf } from '../model/manifest.js'
import { holdsPlaceholder } from '../model/placeholder.js'
import { sharesCluster } from '../model/target.js'
import { unique } from '../system/collections.js'
import type { Result } from './result.js'

const RANK: Record<Severity, number> = { note: 0, warning: 1, error: 2 }

export function isWorse(left: Severity, right: Severity): boolean {
  return RANK[left] > RANK[right]
}

/** An error promises drift, so whatever rests on a guess is at most a warning, and says what the guess is. */
export function withDoubts(result: Result): Result {
  const { target, resource, evidence = [], fields = [] } = result
  const others = evidence.filter((other) => other.target !== target)
  const recorded = recordingAssumptions(() => [
    target.deployed.value,
    ...others.map((other) => [other.target.deployed.value, sharesCluster(target, other.target, nameOf(other)).value]),
  ])
  const isFilledIn = (path: Path) =>
    holdsPlaceholder(path.join()) || holdsPlaceholder(stringAt(resource?.data, ...path) ?? '')
  const assumptions = unique([
    ...(result.assumptions ?? []),
    ...recorded.assumptions,
    ...[resource, ...evidence].flatMap((object) => object?.provisional ?? []),
    ...(fields.length > 0 && fields.every(isFilledIn)
      ? ['the value that the plugin fills in makes no difference']
      : []),
  ])
  return {
    ...result,
    assumptions,
    severity: result.severity === 'error' && assumptions.length > 0 ? 'warning' : result.severity,
  }
}

/** A configured severity leaves a rule's notes alone, since they are harmless today, unless notes are all it reports. */
export function configuredSeverity(own: Severity, configured: Severity | undefined, worst: Severity): Severity {
  return configured && (own !== 'note' || worst === 'note') ? configured : own
}
