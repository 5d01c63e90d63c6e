import type { ArgoSettings } from '../../model/application.js'
import { stringAt, valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { ChartUse, RenderedSource } from '../../model/source.js'
import { ARGO_CD_REPOSITORY, ASSUMED_RELEASE, isAtLeast, releaseAt, releaseIn } from '../../model/version.js'
import type { Workspace } from '../../repository/workspace.js'
import { chartLayer, isArgoCdChart } from './chart.js'
import { CORE_EXCLUSIONS, SHIPPED_EXCLUSIONS, readCustomizations, readFilters } from './customizations.js'
import { type Faults, type Layer, type Setting, type Shape, decode, isSwitchedOn, overlay } from './layer.js'
import { CONFIG_MAP, PARAMETERS_MAP, componentOf, isConfigMap, manifestLayer, readExport } from './manifests.js'
import { isOperatorResource, operatorLayer } from './operator.js'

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
  const release = [
    ...evidence.remotes.filter(({ url }) => ARGO_CD_REPOSITORY.test(url)).map(releaseAt),
    ...layers.map((layer) => releaseIn(layer.release)),
    releaseIn(workspace.config.assume.argoCdVersion),
  ].findLast(Boolean)
  const version = release ?? ASSUMED_RELEASE
  return {
    version,
    versionIsAssumed: release === undefined,
    // An installer writes argocd-cm anew, so a key has to be added to its input.
    configHome: [...plain, ...charts, ...operators].findLast((layer) => layer.configHome)?.configHome,
    ...readConfig(layers, isAtLeast(version, 3, 0), exported.entries !== undefined),
    ...readParameters(layers),
    notices: [exported, exportedParameters].flatMap(({ notice }) => notice ?? []),
  }
}

/** An export is the whole ConfigMap, so no installer's default stands in for a key that it lacks. */
function readConfig(layers: Layer[], isVersion3: boolean, isExported: boolean) {
  const entries = layers.flatMap((layer) => layer.config ?? [])
  const config = overlay(entries)
  const keepsDefault = (key: string) => !isExported && !entries.some(([written]) => written === key)
  const text = (key: string) =>
    keepsDefault(key) ? layers.findLast(({ presets }) => presets?.[key])?.presets?.[key] : config.get(key)?.value
  const faults: Faults = []
  return {
    config,
    ...readCustomizations(config, faults),
    ...readCompareOptions(config, isVersion3, faults),
    exclusions: [
      ...CORE_EXCLUSIONS,
      ...(isVersion3 && keepsDefault('resource.exclusions') ? SHIPPED_EXCLUSIONS : []),
      ...readFilters(config, 'resource.exclusions', faults),
    ],
    inclusions: readFilters(config, 'resource.inclusions', faults),
    trackingMethod: trackingMethod(text('application.resourceTrackingMethod'), isVersion3),
    instanceLabelKey: text('application.instanceLabelKey') || 'app.kubernetes.io/instance',
    faults,
  }
}

function readCompareOptions(
  config: ReadonlyMap<string, Setting>,
  isVersion3: boolean,
  faults: Faults,
): Pick<ArgoSettings, 'ignoreAggregatedRoles' | 'ignoreStatus'> {
  const setting = config.get('resource.compareoptions')
  const options = setting && decode('resource.compareoptions', setting, COMPARE_OPTIONS, faults)
  const status = stringAt(options, 'ignoreResourceStatusField') ?? ''
  const byDefault = isVersion3 ? 'all' : 'crd'
  const unlessOff = status === 'all' || status === 'crd' ? status : byDefault
  return {
    ignoreAggregatedRoles: valueAt(options, 'ignoreAggregatedRoles') === true,
    ignoreStatus: ['none', 'off', 'false'].includes(status) ? 'none' : unlessOff,
  }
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
