import { STRATEGIES, type Strategy } from '../model/application.js'
import type { Change, Effect } from '../model/change.js'

/** The strategies under which Argo CD reports each effect, as measured by the cases in test/cases. */
const VISIBLE_UNDER: Record<Effect, readonly Strategy[]> = {
  'render-varies': STRATEGIES,
  overwritten: STRATEGIES,
  deleted: STRATEGIES,
  'key-added': [],
  'atomic-item-added': STRATEGIES,
  'custom-keyed-item-added': ['client-side'],
  'webhook-overwrites': ['client-side', 'server-side-apply'],
  'default-in-atomic': ['server-side-apply'],
  'empty-filled': ['client-side'],
  'empty-allocated': ['client-side', 'server-side-apply'],
  'zero-dropped': ['client-side', 'server-side-apply'],
  // A diff client-side, and a rejected sync under the other two.
  pruned: STRATEGIES,
}

export function strategiesShowing({ effect, resource, visibleUnder }: Change): readonly Strategy[] {
  // An empty value shows only through the record that an apply leaves of it, and `Replace=true` leaves none.
  const isForgotten = resource.applyMode === 'replace' && (effect === 'empty-filled' || effect === 'empty-allocated')
  return visibleUnder ?? (isForgotten ? [] : VISIBLE_UNDER[effect])
}
