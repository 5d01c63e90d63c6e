import { type Place, placeIn } from '../../model/document.js'
import { type Json, listAt, stringAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { ChartUse, RenderedSource } from '../../model/source.js'
import type { Target } from '../../model/target.js'
import { releaseAt } from '../../model/version.js'
import { isCrd } from '../../repository/config/crds.js'
import { memoized, once } from '../../system/collections.js'
import { type Operator, operatorOf, operatorsBy } from './operators.js'

export const CRD_GROUP = 'apiextensions.k8s.io'
export const CRD_KIND = 'CustomResourceDefinition'

const WORKLOADS = ['Deployment', 'StatefulSet', 'DaemonSet']

export interface Definition {
  manifest: Manifest
  target: Target
}

/** Something in a target that installs an operator. */
export interface Mention {
  operator: Operator
  target: Target
  place: Place
  /** A release, or with `chart` the chart's version or range. */
  version?: string
  chart?: ChartUse
  /** Charts and manifests bring the CRDs. An image only runs beside them, and a namesake may be another chart. */
  weight: 'brings-crds' | 'image' | 'namesake'
}

/** What a target adds to its cluster's API. */
interface Installed {
  /** By `group/Kind`. */
  definitions: Map<string, Definition>
  mentions: Mention[]
  /** Those that it installs, defines a kind of, or has a resource of. */
  operators: () => Set<Operator>
}

// Discovery asks before a target has all of its sources, so the answer is kept by that list and not by the target.
const bySources = new WeakMap<readonly RenderedSource[], Installed>()

export function installedBy(target: Target): Installed {
  return memoized(bySources, target.sources, () => {
    const manifests = target.sources.flatMap((source) => source.manifests)
    const definitions = manifests
      .filter(({ kind, data }) => kind === CRD_KIND && isCrd(data))
      .map((manifest): [string, Definition] => [definedKey(manifest.data), { manifest, target }])
    const mentions = sightingsIn(target.sources)
    const operators = once(() => {
      const kinds = [...manifests, ...definitions.map(([, { manifest }]) => definedKind(manifest.data))]
      return new Set([
        ...mentions.flatMap(({ operator, weight }) => (weight === 'namesake' ? [] : operator)),
        ...kinds.flatMap(({ group, kind }) => operatorOf(group, kind) ?? []),
      ])
    })
    return {
      definitions: new Map(definitions),
      mentions: mentions.map((mention) => ({ ...mention, target })),
      operators,
    }
  })
}

/** `group/Kind` */
export function definedKey(definition: Json): string {
  const { group, kind } = definedKind(definition)
  return `${group}/${kind}`
}

export function definedKind(definition: Json): { group: string; kind: string } {
  return {
    group: stringAt(definition, 'spec', 'group') ?? '',
    kind: stringAt(definition, 'spec', 'names', 'kind') ?? '',
  }
}

/** The charts, remotes, images and subscriptions that install an operator. */
export function sightingsIn(sources: readonly RenderedSource[]): Sighting[] {
  const manifests = sources.flatMap((source) => source.manifests)
  return [
    ...sources.flatMap((source) => source.charts).flatMap(chartMentions),
    ...sources.flatMap((source) => source.remotes).flatMap(remoteMentions),
    ...manifests.filter(({ kind }) => WORKLOADS.includes(kind)).flatMap(imageMentions),
    ...manifests
      .filter(({ group, kind }) => kind === 'Subscription' && group === 'operators.coreos.com')
      .flatMap(subscriptionMentions),
  ]
}

const withChart = operatorsBy(({ charts }) => charts?.map(({ name }) => name))
const withImage = operatorsBy(({ images }) => images)
const withRemote = operatorsBy(({ remotes }) => remotes)
const withSubscription = operatorsBy(({ subscriptions }) => subscriptions)

type Sighting = Omit<Mention, 'target'>

function chartMentions(chart: ChartUse): Sighting[] {
  const { name, repository, version, place } = chart
  // A local chart of the same name is a wrapper, whose version means nothing.
  if (!repository || repository.startsWith('file:')) return []
  return withChart(name).map((operator) => {
    const publishers = operator.charts?.find((candidate) => candidate.name === name)?.publishers ?? []
    const weight = publishers.some((words) => repository.includes(words)) ? 'brings-crds' : 'namesake'
    return { operator, place, version: version || '*', chart, weight }
  })
}

function remoteMentions({ url, revision, place }: RenderedSource['remotes'][number]): Sighting[] {
  const steps = url
    .toLowerCase()
    .replace(/\.git\b/, '')
    .split(/[/:?@]/)
  return steps
    .flatMap((step, index) => withRemote(`${steps[index - 1] ?? ''}/${step}`))
    .map((operator) => ({ operator, place, version: releaseAt({ url, revision }), weight: 'brings-crds' }))
}

function imageMentions(manifest: Manifest): Sighting[] {
  const containers = ['spec', 'template', 'spec', 'containers']
  return listAt(manifest.data, ...containers).flatMap((container, index) => {
    const [, name = '', tag = ''] = /^([^@]*?)(?::([^:/@]*))?(?:@|$)/.exec(stringAt(container, 'image') ?? '') ?? []
    const steps = name.split('/')
    return steps
      .flatMap((_, from) => withImage(steps.slice(from).join('/')))
      .map((operator) => ({
        operator,
        place: placeIn(manifest, ...containers, index, 'image'),
        version: /^v?(\d+\.\d+\.\d+)/.exec(tag)?.[1],
        weight: 'image',
      }))
  })
}

/** A subscription follows its channel, and a vendor numbers its builds in its own way, so it names no release. */
function subscriptionMentions(manifest: Manifest): Sighting[] {
  return withSubscription(stringAt(manifest.data, 'spec', 'name') ?? '').map((operator) => ({
    operator,
    place: placeIn(manifest, 'spec', 'name'),
    weight: 'brings-crds',
  }))
}
