import { type Place, below, placeIn, valueOf } from '../../model/document.js'
import { isObject, listAt, stringAt, valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import { type Entries, type Layer, entriesAt, processOf, settingAt } from './layer.js'
import { type Pin, pinOfChannel, pinOfTag } from './releases.js'

// https://github.com/argoproj-labs/argocd-operator/blob/master/controllers/argocd/configmap.go
const KEYS_BY_FIELD = {
  applicationInstanceLabelKey: 'application.instanceLabelKey',
  kustomizeBuildOptions: 'kustomize.buildOptions',
  resourceCustomizations: 'resource.customizations',
  resourceExclusions: 'resource.exclusions',
  resourceInclusions: 'resource.inclusions',
  resourceTrackingMethod: 'application.resourceTrackingMethod',
}

export function isOperatorResource({ group, kind }: Manifest): boolean {
  return group === 'argoproj.io' && kind === 'ArgoCD'
}

/** The release that an OLM Subscription to OpenShift GitOps is held at. */
export function subscriptionPin(manifest: Manifest): Pin | undefined {
  const spec = valueAt(manifest.data, 'spec')
  if (manifest.kind !== 'Subscription' || stringAt(spec, 'name') !== 'openshift-gitops-operator') return undefined
  return pinOfChannel(stringAt(spec, 'channel') ?? '', placeIn(manifest, 'spec', 'channel'))
}

/** The ConfigMaps and controllers that the Argo CD operator, or OpenShift GitOps, makes of an ArgoCD resource. */
export function operatorLayer(manifest: Manifest): Layer {
  const spec = placeIn(manifest, 'spec')
  const process = (component: string) =>
    processOf(
      [valueAt(manifest.data, 'spec', component, 'extraCommandArgs')],
      [valueAt(manifest.data, 'spec', component, 'env')],
    )
  const typed: Entries = [
    ...Object.entries(KEYS_BY_FIELD).map(([field, key]): Entries[number] => [key, settingAt(below(spec, field))]),
    ...itemsOf(below(spec, 'kustomizeVersions')).map((item): Entries[number] => [
      `kustomize.version.${stringAt(valueOf(item), 'version') ?? ''}`,
      settingAt(below(item, 'path')),
    ]),
    ...ignoreEntries(below(spec, 'resourceIgnoreDifferences')),
  ]
  return {
    config: [...typed.filter(([, setting]) => setting?.value), ...entriesAt(below(spec, 'extraConfig'))],
    parameters: entriesAt(below(spec, 'cmdParams')),
    configHome: below(spec, 'extraConfig'),
    controller: process('controller'),
    setController: process('applicationSet'),
    pin: pinOfTag(stringAt(manifest.data, 'spec', 'version'), below(spec, 'version')),
  }
}

function itemsOf(list: Place): Place[] {
  return listAt(valueOf(list)).map((_, index) => below(list, index))
}

function ignoreEntries(rules: Place): Entries {
  const byKind = itemsOf(below(rules, 'resourceIdentifiers')).map((item): [string, Place] => [
    [stringAt(valueOf(item), 'group'), stringAt(valueOf(item), 'kind')].filter(Boolean).join('_'),
    below(item, 'customization'),
  ])
  return [['all', below(rules, 'all')] as const, ...byKind]
    .filter(([, place]) => isObject(valueOf(place)))
    .map(([suffix, place]) => [
      `resource.customizations.ignoreDifferences.${suffix}`,
      { value: JSON.stringify(valueOf(place)), place },
    ])
}
