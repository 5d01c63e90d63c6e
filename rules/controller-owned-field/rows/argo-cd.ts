import type { ControllerRow } from '../../../src/api.js'
import { under } from './under.js'

const SOURCES = ['/spec/source', '/spec/sources/*']

// Each sync of an Application writes it back through these Go types, whose empty fields are `omitempty`.
const APPLICATION = {
  controller: 'Argo CD',
  group: 'argoproj.io',
  kind: 'Application',
  action: 'drops-zero',
  link: 'https://github.com/argoproj/argo-cd/blob/master/pkg/apis/application/v1alpha1/types.go',
} as const

export const ARGO_CD: ControllerRow[] = [
  {
    ...APPLICATION,
    fields: [
      ...under(['/spec'], 'sources ignoreDifferences ignoreDifferences/*/** info syncPolicy'),
      ...under(['/spec/destination'], 'server name namespace'),
      ...under(['/spec/syncPolicy'], 'syncOptions retry/limit retry/refresh'),
      ...under(['/spec/syncPolicy/managedNamespaceMetadata'], 'labels annotations'),
      // Only for a single source is a block that holds nothing erased as well.
      ...under(['/spec/source'], 'directory helm kustomize'),
      ...under(SOURCES, 'path targetRevision chart ref name'),
      ...under(
        SOURCES,
        'directory/recurse directory/include directory/exclude plugin/name plugin/env plugin/parameters',
      ),
      ...under(under(SOURCES, 'directory/jsonnet'), 'extVars tlas libs extVars/*/code tlas/*/code'),
      ...under(
        under(SOURCES, 'helm'),
        'valueFiles parameters parameters/*/value parameters/*/forceString fileParameters releaseName values version ' +
          'passCredentials ignoreMissingValueFiles skipCrds skipTests skipSchemaValidation namespace kubeVersion apiVersions',
      ),
      ...under(
        under(SOURCES, 'kustomize'),
        'namePrefix nameSuffix images commonLabels commonAnnotations version forceCommonLabels forceCommonAnnotations ' +
          'namespace commonAnnotationsEnvsubst replicas patches components ignoreMissingComponents labelWithoutSelector ' +
          'labelIncludeTemplates kubeVersion apiVersions',
      ),
    ],
  },
  { ...APPLICATION, argoCdBefore: '3.4.0', fields: under(['/spec/syncPolicy/automated'], 'prune selfHeal allowEmpty') },
  {
    controller: "Argo CD's API server",
    kind: 'Secret',
    name: 'argocd-secret',
    fields: ['/data'],
    action: 'fills',
    link: 'https://github.com/argoproj/argo-cd/blob/v3.4.3/util/settings/settings.go',
  },
]
