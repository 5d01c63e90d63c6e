import intersects from 'semver/ranges/intersects.js'
import validRange from 'semver/ranges/valid.js'
import { below, placeIn } from '../../model/document.js'
import { type JsonObject, type Path, mergePatch, stringAt, valueAt } from '../../model/json.js'
import type { ChartUse } from '../../model/source.js'
import { type Entries, type Layer, entriesAt, processOf } from './layer.js'

/** The first chart to ship each release line, from the history of charts/argo-cd/Chart.yaml in argoproj/argo-helm. */
const RELEASES = [
  ['3.0.0', '2.0.0'],
  ['3.13.0', '2.1.0'],
  ['3.29.0', '2.2.0'],
  ['4.0.0', '2.3.1'],
  ['4.9.0', '2.4.0'],
  ['5.8.0', '2.5.0'],
  ['5.20.0', '2.6.0'],
  ['5.30.0', '2.7.0'],
  ['5.43.0', '2.8.0'],
  ['5.51.0', '2.9.0'],
  ['5.55.0', '2.10.0'],
  ['6.8.0', '2.11.0'],
  ['7.4.0', '2.12.0'],
  ['7.7.0', '2.13.0'],
  ['7.8.0', '2.14.1'],
  ['8.0.0', '3.0.0'],
  ['8.3.0', '3.1.0'],
  ['9.1.0', '3.2.0'],
  ['9.4.0', '3.3.0'],
  ['9.5.12', '3.4.1'],
] as const
const FIRST_UNKNOWN_CHART = '10.2.0'

export function isArgoCdChart({ name }: ChartUse): boolean {
  return name === 'argo-cd'
}

/** What the values of the argo-cd chart would render to. The chart itself is not needed. */
export function chartLayer(chart: ChartUse): Layer {
  const values = chart.values.reduce<JsonObject>((merged, { data }) => mergePatch(merged, data), {})
  const entries = (...path: Path): Entries =>
    valueAt(values, ...path, 'create') === false
      ? []
      : chart.values
          .flatMap((layer) => entriesAt(placeIn(layer, ...path)))
          .filter(([key]) => key !== 'create' && key !== 'annotations')
          .map(([key, setting]) => [key, setting?.value === '' ? undefined : setting])
  const process = (component: string, env: string) =>
    processOf(
      [valueAt(values, component, 'extraArgs')],
      [valueAt(values, 'global', 'env'), valueAt(values, component, env)],
    )
  const oldConfig = reaches(chart, '6.0.0') ? [] : entries('server', 'config')
  const home = isBitnami(chart) || oldConfig.length > 0 ? ['server', 'config'] : ['configs', 'cm']
  const createsConfig = valueAt(values, 'configs', 'cm', 'create') !== false
  return {
    config: lastOfEach([...entries('configs', 'cm'), ...oldConfig]),
    parameters: lastOfEach(entries('configs', 'params')),
    configHome: createsConfig && chart.valuesHome ? below(chart.valuesHome, ...home) : undefined,
    controller: process('controller', 'env'),
    setController: process('applicationSet', 'extraEnv'),
    presets: createsConfig ? { 'application.instanceLabelKey': 'argocd.argoproj.io/instance' } : {},
    release:
      stringAt(values, 'controller', 'image', 'tag') ||
      stringAt(values, 'global', 'image', 'tag') ||
      chart.appVersion ||
      shippedRelease(chart),
  }
}

function lastOfEach(entries: Entries): Entries {
  return [...new Map(entries)]
}

/** Bitnami's chart has the same name, but numbers of its own, and keeps argocd-cm in `server.config`. */
function isBitnami({ repository = '' }: ChartUse): boolean {
  return repository.includes('bitnami')
}

/** Helm resolves a range to the newest chart in it. */
function reaches(chart: ChartUse, version: string): boolean {
  const range = chart.version && !isBitnami(chart) ? validRange(chart.version) : null
  return range !== null && intersects(range, `>=${version}`)
}

function shippedRelease(chart: ChartUse): string | undefined {
  return reaches(chart, FIRST_UNKNOWN_CHART) ? undefined : RELEASES.findLast(([first]) => reaches(chart, first))?.[1]
}
