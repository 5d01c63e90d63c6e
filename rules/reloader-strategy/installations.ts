import {
  type ChartUse,
  type Cluster,
  type JsonObject,
  type Manifest,
  type Place,
  type RenderedSource,
  type Step,
  type Target,
  below,
  listAt,
  memoized,
  mergePatch,
  oncePer,
  placeIn,
  stringAt,
  valueOf,
} from '../../src/api.js'
import { type Flags, STRATEGY_FLAG, flagsOfChart, parseFlags, valueOfFlag } from './options.js'

/** One running Reloader. */
export interface Installation {
  flags: Flags
  strategy: string
  /** The rest is absent where the repository does not install it. */
  target?: Target
  /** Where the strategy is set, else where Reloader is pulled in. */
  place?: Place
  /** The repository names the strategy itself, and not only through the defaults of a chart that it holds. */
  isChosen?: boolean
  /** The edit that switches it to the annotations strategy. */
  switchOver?: Step
  /** A `reloadStrategy` at the top of the chart's values, where the chart does not read it. */
  misplaced?: Place
  assumption?: string
}

const CONTAINERS = ['spec', 'template', 'spec', 'containers']
const STRATEGY_VALUE = ['reloader', 'reloadStrategy']
const SETTLED_BY = 'set assume.reloaderStrategy'

const byTarget = new WeakMap<Target, Installation[]>()
const hintAmong = oncePer((targets: readonly Target[]): Installation | undefined => {
  const found = targets.flatMap(installationsOf)
  return found.find(({ strategy }) => strategy === 'annotations') ?? found[0]
})

/** The Reloaders that the cluster's own targets install. */
export function installationsIn(cluster: Cluster): Installation[] {
  const strategy = cluster.assumed.reloaderStrategy
  const found = cluster.targets.flatMap(installationsOf)
  return strategy ? found.map((installation) => ({ ...installation, strategy })) : found
}

/** What to take as running on a cluster whose own targets install none. */
export function presumedInstallation(cluster: Cluster): Installation {
  const strategy = cluster.assumed.reloaderStrategy
  if (strategy) {
    const { document } = cluster.config
    return { flags: new Map(), strategy, place: document && placeIn(document, 'assume', 'reloaderStrategy') }
  }
  const hint = hintAmong(cluster.allTargets)
  if (hint)
    return { ...hint, assumption: `the Reloader of ${hint.target?.name ?? ''} serves this cluster; ${SETTLED_BY}` }
  const assumption = `Reloader is not in this repository, so its default strategy, env-vars, is assumed; ${SETTLED_BY}`
  return { flags: new Map(), strategy: 'env-vars', assumption }
}

function installationsOf(target: Target): Installation[] {
  return memoized(byTarget, target, () => {
    const sources = target.sources.flatMap((source) => installationsFrom(source, target))
    return sources.map((found) => ({
      ...found,
      target,
      strategy: valueOfFlag(found.flags, STRATEGY_FLAG) ?? 'env-vars',
    }))
  })
}

type Found = Omit<Installation, 'strategy' | 'target'>

function installationsFrom(source: RenderedSource, target: Target): Found[] {
  const namespace = target.application?.destination.namespace ?? ''
  const running = source.manifests.flatMap((manifest) => fromDeployment(manifest, namespace, runsReloader))
  const named = source.charts.filter(({ name }) => name === 'reloader')
  // An umbrella chart often takes the name of the chart that it wraps.
  const charts = named.some(({ repository }) => repository) ? named.filter(({ repository }) => repository) : named
  const [chart] = charts
  const [rendered] = running
  // The rendered arguments say what runs, and the values are where to change it.
  if (chart && rendered && charts.length === 1 && running.length === 1) {
    const isChosen = valueOfFlag(rendered.flags, STRATEGY_FLAG) !== undefined
    return [{ ...fromChart(chart, namespace), flags: rendered.flags, isChosen }]
  }
  if (running.length > 0) return running
  if (chart) return charts.map((use) => fromChart(use, namespace))
  const patched = source.fragments.flatMap((fragment) => fromDeployment(fragment, namespace, patchesReloader))
  if (patched.length > 0) return patched.slice(-1)
  const remote = source.remotes.find(({ url }) => /stakater\/reloader\b/i.test(url))
  return remote && source.gaps.length > 0 ? [fromRemoteBase(remote.place)] : []
}

/** A JSON patch for a base that could not be had leaves no fragment, so its flag is looked for in the kustomization. */
function fromRemoteBase(place: Place): Found {
  const flags = parseFlags(JSON.stringify(place.document.data).match(/--[\w-]{1,99}=[\w,./-]+/g) ?? [])
  return { flags, place, assumption: `no patch in another file changes Reloader's arguments; ${SETTLED_BY}` }
}

function runsReloader(deployment: Manifest, image: string): boolean {
  return /(^|\/)reloader([:@]|$)/.test(image) && (image.includes('stakater') || deployment.name.includes('reloader'))
}

function patchesReloader(patch: Manifest, image: string): boolean {
  return runsReloader(patch, image) || /^(stakater-|reloader-)?reloader$/.test(patch.name)
}

function fromDeployment(deployment: Manifest, namespace: string, isReloader: typeof runsReloader): Found[] {
  if (deployment.kind !== 'Deployment') return []
  const containers = listAt(deployment.data, ...CONTAINERS)
  const index = containers.findIndex((container) => isReloader(deployment, stringAt(container, 'image') ?? ''))
  if (index < 0) return []
  const container = placeIn(deployment, ...CONTAINERS, index)
  const field = listAt(containers[index], 'command').length > 1 ? 'command' : 'args'
  const args = listAt(containers[index], field)
  const flags = new Map(parseFlags(args))
  const confined = listAt(containers[index], 'env').find((entry) => stringAt(entry, 'name') === 'KUBERNETES_NAMESPACE')
  const watched = confined && (stringAt(confined, 'value') ?? (deployment.namespace || namespace))
  if (watched && !flags.has('namespaces')) flags.set('namespaces', { values: [watched] })
  const at = flags.get(STRATEGY_FLAG)?.index
  const argument = `--${STRATEGY_FLAG}=annotations`
  if (at === undefined) {
    const place = below(container, field)
    const switchOver: Step =
      args.length > 0 ? { action: 'append', place, value: argument } : { action: 'set', place, value: [argument] }
    return [{ flags, place, switchOver }]
  }
  const place = below(container, field, at)
  const value = stringAt(args, at)?.startsWith('--') ? argument : 'annotations'
  return [{ flags, place, isChosen: true, switchOver: { action: 'set', place, value } }]
}

function fromChart(chart: ChartUse, namespace: string): Found {
  const values = chart.values.reduce<JsonObject>((merged, { data }) => mergePatch(merged, data), {})
  const lastSet = (...path: string[]) =>
    chart.values.map((document) => placeIn(document, ...path)).findLast((place) => valueOf(place) !== undefined)
  const chosen = lastSet(...STRATEGY_VALUE)
  const home = chosen ?? (chart.valuesHome && below(chart.valuesHome, ...STRATEGY_VALUE))
  return {
    flags: flagsOfChart(values, namespace),
    place: chosen ?? chart.place,
    isChosen: chosen !== undefined,
    switchOver: home && { action: 'set', place: home, value: 'annotations' },
    misplaced: lastSet('reloadStrategy') ?? lastSet('reloader.reloadStrategy'),
  }
}
