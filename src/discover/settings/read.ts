import type { ArgoSettings, IgnoredStatus } from '../../model/application.js'
import { Fact } from '../../model/fact.js'
import { stringAt, valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { ChartUse, RenderedSource } from '../../model/source.js'
import { ARGO_CD_REPOSITORY, isAtLeast, releaseAt } from '../../model/version.js'
import type { Workspace } from '../../repository/workspace.js'
import { unique } from '../../system/collections.js'
import { chartLayer, isArgoCdChart } from './chart.js'
import { CORE_EXCLUSIONS, SHIPPED_EXCLUSIONS, readCustomizations, readFilters } from './customizations.js'
import { type Faults, type Layer, type Shape, decode, isSwitchedOn, overlay } from './layer.js'
import { CONFIG_MAP, PARAMETERS_MAP, componentOf, isConfigMap, manifestLayer, readExport } from './manifests.js'
import { isOperatorResource, operatorLayer, subscriptionPin } from './operator.js'
import { argoCdRelease, pinOfTag } from './releases.js'

/** What a repository shows of one instance. Within each list, later entries win. Anything unrelated is passed over. */
export interface SettingsEvidence {
  manifests: Manifest[]
  fragments: Manifest[]
  charts: ChartUse[]
  remotes: RenderedSource['remotes']
}

const COMPARE_OPTIONS: Shape = {
  ignoreAggregatedRoles: 'boolean',
  ignoreResourceStatusField: 'string',
  ignoreDifferencesOnResourceUpdates: 'boolean',
}
const SERVER_SIDE_DIFF = {
  flag: '--server-side-diff-enabled',
  variable: 'ARGOCD_APPLICATION_CONTROLLER_SERVER_SIDE_DIFF',
}
const NEW_GLOBBING = {
  flag: '--enable-new-git-file-globbing',
  variable: 'ARGOCD_APPLICATIONSET_CONTROLLER_ENABLE_NEW_GIT_FILE_GLOBBING',
}

export function isSettingsEvidence(manifest: Manifest): boolean {
  return (
    isConfigMap(manifest, CONFIG_MAP) ||
    isConfigMap(manifest, PARAMETERS_MAP) ||
    isOperatorResource(manifest) ||
    subscriptionPin(manifest) !== undefined ||
    componentOf(manifest) !== undefined
  )
}

export function readSettings(evidence: SettingsEvidence, workspace: Workspace): ArgoSettings {
  const objects = [...evidence.manifests, ...evidence.fragments]
  const charts = evidence.charts.filter(isArgoCdChart).map(chartLayer)
  const operators = objects.filter(isOperatorResource).map(operatorLayer)
  const plain = objects.map(manifestLayer)
  const [exported, exportedParameters] = [readExport(workspace, 'argocdCm'), readExport(workspace, 'argocdCmdParamsCm')]
  const layers: Layer[] = [
    ...charts,
    ...plain,
    ...operators,
    { config: exported.entries, parameters: exportedParameters.entries },
  ]
  const pin = [
    ...objects.map(subscriptionPin),
    ...evidence.remotes
      .filter(({ url }) => ARGO_CD_REPOSITORY.test(url))
      .map((remote) => pinOfTag(releaseAt(remote), remote.place)),
    ...layers.map((layer) => layer.pin),
  ].findLast(Boolean)
  const release = argoCdRelease(workspace.config.assume.argoCdVersion, pin)
  return {
    release,
    version: release.allowed[0],
    versionIsAssumed: release.source.kind === 'guess',
    // An installer writes argocd-cm anew, so a key has to be added to its input.
    configHome: [...plain, ...charts, ...operators].findLast((layer) => layer.configHome)?.configHome,
    ...readConfig(layers, release, exported.entries !== undefined),
    ...readParameters(layers),
    notices: [exported, exportedParameters].flatMap(({ notice }) => notice ?? []),
  }
}

/** An export is the whole ConfigMap, so no installer's default stands in for a key that it lacks. */
function readConfig(layers: Layer[], release: Fact<string>, isExported: boolean) {
  const entries = layers.flatMap((layer) => layer.config ?? [])
  const config = overlay(entries)
  const keepsDefault = (key: string) => !isExported && !entries.some(([written]) => written === key)
  const text = (key: string) =>
    keepsDefault(key) ? layers.findLast(({ presets }) => presets?.[key])?.presets?.[key] : config.get(key)?.value
  const faults: Faults = []
  const customizations = readCustomizations(config, faults)
  const setting = config.get('resource.compareoptions')
  const compareOptions = setting && decode('resource.compareoptions', setting, COMPARE_OPTIONS, faults)
  const ownExclusions = readFilters(config, 'resource.exclusions', faults)
  const tracking = byMajor(release, (isVersion3) =>
    trackingMethod(text('application.resourceTrackingMethod'), isVersion3),
  )
  const ignoredStatus = byMajor(release, (isVersion3) =>
    statusToIgnore(stringAt(compareOptions, 'ignoreResourceStatusField') ?? '', isVersion3),
  )
  const excluded = byMajor(release, (isVersion3) => [
    ...CORE_EXCLUSIONS,
    ...(isVersion3 && keepsDefault('resource.exclusions') ? SHIPPED_EXCLUSIONS : []),
    ...ownExclusions,
  ])
  return {
    config,
    ...customizations,
    ignoreAggregatedRoles: valueAt(compareOptions, 'ignoreAggregatedRoles') === true,
    tracking,
    ignoredStatus,
    excluded,
    trackingMethod: tracking.allowed[0],
    inclusions: readFilters(config, 'resource.inclusions', faults),
    instanceLabelKey: text('application.instanceLabelKey') || 'app.kubernetes.io/instance',
    faults,
  }
}

/** A setting whose default changed with Argo CD 3. */
function byMajor<Value>(release: Fact<string>, valueIn: (isVersion3: boolean) => Value): Fact<Value> {
  const [likeliest = true, ...others] = unique(release.allowed.map((version) => isAtLeast(version, 3, 0)))
  return new Fact([valueIn(likeliest), ...others.map(valueIn)], release.source, release.assumption)
}

function statusToIgnore(written: string, isVersion3: boolean): IgnoredStatus {
  if (written === 'all' || written === 'crd') return written
  if (['none', 'off', 'false'].includes(written)) return 'none'
  return isVersion3 ? 'all' : 'crd'
}

function trackingMethod(written: string | undefined, isVersion3: boolean): ArgoSettings['trackingMethod'] {
  if (written === 'label' || written === 'annotation' || written === 'annotation+label') return written
  return isVersion3 ? 'annotation' : 'label'
}

function readParameters(layers: Layer[]): Pick<ArgoSettings, 'parameters' | 'serverSideDiff' | 'newGitFileGlobbing'> {
  const parameters = overlay(layers.flatMap((layer) => layer.parameters ?? []))
  return {
    parameters,
    serverSideDiff: isSwitchedOn(
      layers.flatMap(({ controller }) => controller ?? []),
      SERVER_SIDE_DIFF,
      parameters.get('controller.diff.server.side')?.value,
    ),
    newGitFileGlobbing: isSwitchedOn(
      layers.flatMap(({ setController }) => setController ?? []),
      NEW_GLOBBING,
      parameters.get('applicationsetcontroller.enable.new.git.file.globbing')?.value,
    ),
  }
}
