import type { Rule } from '../../src/api.js'
import { isExternalSecrets, omittedDefaults } from '../crd-defaults/omitted-defaults.js'

export const esoDefaults: Rule = {
  id: 'eso-defaults',
  summary: 'An External Secrets resource leaves out fields that its CRD defaults inside a list.',
  severity: 'error',
  predict: (resource, cluster) => (isExternalSecrets(resource) ? omittedDefaults(resource, cluster) : []),
}
