import intersects from 'semver/ranges/intersects.js'
import validRange from 'semver/ranges/valid.js'
import { below, placeIn } from '../../model/document.js'
import { type JsonObject, type Path, mergePatch, stringAt, valueAt } from '../../model/json.js'
import type { ChartUse } from '../../model/source.js'
import { oncePer } from '../../system/collections.js'
import { type Entries, type Layer, entriesAt, processOf } from './layer.js'
import { type Pin, pinOfChart, pinOfTag } from './releases.js'

export function isArgoCdChart({ name }: ChartUse): boolean {
  return name === 'argo-cd'
}

/** What the values of the argo-cd chart would render to. The chart itself is not needed. */
export const chartLayer = oncePer((chart: ChartUse): Layer => {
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
    pin: pinOf(chart, values),
  }
})

function pinOf(chart: ChartUse, values: JsonObject): Pin | undefined {
  const tag =
    stringAt(values, 'controller', 'image', 'tag') || stringAt(values, 'global', 'image', 'tag') || chart.appVersion
  if (tag) return pinOfTag(tag, chart.place)
  return chart.version && !isBitnami(chart) ? pinOfChart(chart.version, chart.place) : undefined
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
