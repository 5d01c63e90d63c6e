import type { Rule } from '../../src/api.js'
import { isExternalSecrets, omittedDefaults } from './omitted-defaults.js'

export const crdDefaults: Rule = {
  id: 'crd-defaults',
  summary: 'A custom resource leaves out fields that its CRD defaults inside an atomic list or map.',
  severity: 'error',
  predict: (resource, cluster) => (isExternalSecrets(resource) ? [] : omittedDefaults(resource, cluster)),
}
