import type { Rule } from '../src/api.js'
import { aggregatedRole } from './aggregated-role/rule.js'
import { applicationInvalid } from './application-invalid/rule.js'
import { caBundle } from './ca-bundle/rule.js'
import { controllerOwnedField } from './controller-owned-field/rule.js'
import { crdDefaults } from './crd-defaults/rule.js'
import { emptyValue } from './empty-value/rule.js'
import { esoDefaults } from './eso-defaults/rule.js'
import { helmClock } from './helm-clock/rule.js'
import { helmLookup } from './helm-lookup/rule.js'
import { helmMapOrder } from './helm-map-order/rule.js'
import { helmRandom } from './helm-random/rule.js'
import { hpaReplicas } from './hpa-replicas/rule.js'
import { ignoreIneffective } from './ignore-ineffective/rule.js'
import { ignoreNotRespected } from './ignore-not-respected/rule.js'
import { ignoreTooBroad } from './ignore-too-broad/rule.js'
import { immutableChange } from './immutable-change/rule.js'
import { jobTtl } from './job-ttl/rule.js'
import { liveDrift } from './live-drift/rule.js'
import { needsSync } from './needs-sync/rule.js'
import { optionIneffective } from './option-ineffective/rule.js'
import { pruneLeftover } from './prune-leftover/rule.js'
import { reloaderStrategy } from './reloader-strategy/rule.js'
import { renderFailed } from './render-failed/rule.js'
import { rewrittenValue } from './rewritten-value/rule.js'
import { secretOverwritten } from './secret-overwritten/rule.js'
import { serverDefaults } from './server-defaults/rule.js'
import { sharedResource } from './shared-resource/rule.js'
import { syncRejected } from './sync-rejected/rule.js'
import { trackingLabelCopied } from './tracking-label-copied/rule.js'
import { unknownField } from './unknown-field/rule.js'
import { webhookMutation } from './webhook-mutation/rule.js'

export const RULES: readonly Rule[] = [
  aggregatedRole,
  applicationInvalid,
  caBundle,
  controllerOwnedField,
  crdDefaults,
  emptyValue,
  esoDefaults,
  helmClock,
  helmLookup,
  helmMapOrder,
  helmRandom,
  hpaReplicas,
  ignoreIneffective,
  ignoreNotRespected,
  ignoreTooBroad,
  immutableChange,
  jobTtl,
  optionIneffective,
  pruneLeftover,
  reloaderStrategy,
  renderFailed,
  liveDrift,
  needsSync,
  rewrittenValue,
  secretOverwritten,
  serverDefaults,
  sharedResource,
  syncRejected,
  trackingLabelCopied,
  unknownField,
  webhookMutation,
]
