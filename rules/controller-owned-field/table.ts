import type { ControllerRow } from '../../src/api.js'
import { ADMISSION } from './rows/admission.js'
import { ARGO_CD } from './rows/argo-cd.js'
import { KUBERNETES } from './rows/kubernetes.js'
import { OPENSHIFT } from './rows/openshift.js'
import { MIRRORS, ZERO_DROPPERS } from './rows/operators.js'
import { PROGRESSIVE_DELIVERY } from './rows/progressive-delivery.js'

export const BUILT_IN_ROWS: ControllerRow[] = [
  ...KUBERNETES,
  ...ARGO_CD,
  ...PROGRESSIVE_DELIVERY,
  ...ADMISSION,
  ...OPENSHIFT,
  ...MIRRORS,
  ...ZERO_DROPPERS,
]
