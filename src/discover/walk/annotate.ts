import { type Document, placeIn, subDocument } from '../../model/document.js'
import { stringAt, valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { ChartUse, Notice, RenderedSource } from '../../model/source.js'
import { parseObject } from '../../yaml/parse.js'

/** Objects that have another controller install a chart: Flux's HelmRelease, and the HelmChart of k3s and RKE2. */
const INSTALLERS = [
  { group: 'helm.toolkit.fluxcd.io', kind: 'HelmRelease', chart: ['spec', 'chart', 'spec'], unseen: 'valuesFrom' },
  { group: 'helm.cattle.io', kind: 'HelmChart', chart: ['spec'], unseen: 'valuesSecrets' },
]

export const INSTALLER_KINDS = INSTALLERS.map(({ kind }) => kind)

/** Adds the charts of Argo CD and Reloader that a source has installed for it, since their values are settings. */
export function withInstalledCharts(source: RenderedSource): RenderedSource {
  const installed = source.manifests.flatMap(chartInstalledBy)
  return installed.length > 0 ? { ...source, charts: [...source.charts, ...installed] } : source
}

function chartInstalledBy(manifest: Manifest): ChartUse[] {
  const { group, kind, data } = manifest
  const installer = INSTALLERS.find((each) => each.kind === kind && each.group === group)
  if (!installer) return []
  const name = stringAt(data, ...installer.chart, 'chart')?.replace(/^.*\//, '')
  // A part of Argo CD's settings is better than none, but a part of Reloader's values could hide its strategy.
  const isComplete = valueAt(data, 'spec', installer.unseen) === undefined
  if (name !== 'argo-cd' && !(name === 'reloader' && isComplete)) return []
  const text = stringAt(data, 'spec', 'valuesContent')
  const valuesHome = placeIn(manifest, 'spec', text === undefined ? 'values' : 'valuesContent')
  const values: Document = subDocument(valuesHome, text === undefined ? undefined : parseObject(text).data)
  const version = stringAt(data, ...installer.chart, 'version')
  return [{ name, version, place: placeIn(manifest, ...installer.chart, 'chart'), values: [values], valuesHome }]
}

/** A snippet often leaves the name out, and then seems to have nothing to do with the objects around it. */
export function namelessAmong(manifests: readonly Manifest[]): Notice[] {
  return manifests
    .filter(({ name, data }) => name === '' && valueAt(data, 'metadata', 'generateName') === undefined)
    .map((manifest) => ({
      message: `this ${manifest.kind} has no metadata.name, so nothing that refers to it by name is checked against it`,
      place: placeIn(manifest, 'kind'),
    }))
}
