import type { Place } from '../../model/document.js'
import { listAt, stringAt, valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { ChartUse, RenderedSource } from '../../model/source.js'
import type { Target } from '../../model/target.js'
import { releaseAt } from '../../model/version.js'
import { memoized } from '../../system/collections.js'
import { OPERATORS, type Operator } from './operators.js'

export const CRD_GROUP = 'apiextensions.k8s.io'
export const CRD_KIND = 'CustomResourceDefinition'

export interface Definition {
  manifest: Manifest
  target: Target
}

/** Something in a target that names a release of an operator. */
export interface Mention {
  operator: Operator
  target: Target
  place: Place
  /** A release, or with `chart` the chart's version or range. */
  version: string
  chart?: ChartUse
  /** Charts and manifests bring the CRDs. An image only runs beside them, and a namesake may be another chart. */
  weight: 'brings-crds' | 'image' | 'namesake'
}

/** What a target adds to its cluster's API. */
interface Installed {
  /** By `group/Kind`. */
  definitions: Map<string, Definition>
  mentions: Mention[]
}

// Discovery asks before a target has all of its sources, so the answer is kept by that list and not by the target.
const bySources = new WeakMap<readonly RenderedSource[], Installed>()

export function installedBy(target: Target): Installed {
  return memoized(bySources, target.sources, () => {
    const manifests = target.sources.flatMap((source) => source.manifests)
    const definitions = manifests.filter(isDefinition).map((manifest): [string, Definition] => {
      const { data } = manifest
      return [
        [stringAt(data, 'spec', 'group'), stringAt(data, 'spec', 'names', 'kind')].join('/'),
        { manifest, target },
      ]
    })
    const mentions = [
      ...target.sources.flatMap((source) => source.charts).flatMap(chartMentions),
      ...target.sources.flatMap((source) => source.remotes).flatMap(remoteMentions),
      ...manifests.filter(({ kind }) => kind === 'Deployment' || kind === 'StatefulSet').flatMap(imageMentions),
    ]
    return { definitions: new Map(definitions), mentions: mentions.map((mention) => ({ ...mention, target })) }
  })
}

function isDefinition({ group, version, kind, data }: Manifest): boolean {
  return kind === CRD_KIND && group === CRD_GROUP && version === 'v1' && listAt(data, 'spec', 'versions').length > 0
}

function chartMentions(chart: ChartUse): Omit<Mention, 'target'>[] {
  const { name, repository, version, place } = chart
  // A local chart of the same name is a wrapper, whose version means nothing.
  if (!repository || repository.startsWith('file:')) return []
  return OPERATORS.flatMap((operator) => {
    const row = operator.charts.find((candidate) => candidate.name === name)
    if (!row) return []
    const weight = row.publisher.test(`${repository}/${name}`) ? 'brings-crds' : 'namesake'
    return { operator, place, version: version || '*', chart, weight }
  })
}

function remoteMentions({ url, revision, place }: RenderedSource['remotes'][number]): Omit<Mention, 'target'>[] {
  const operator = OPERATORS.find((candidate) => candidate.url.test(url))
  const version = releaseAt({ url, revision })
  return operator && version ? [{ operator, place, version, weight: 'brings-crds' }] : []
}

function imageMentions(manifest: Manifest): Omit<Mention, 'target'>[] {
  const containers = ['spec', 'template', 'spec', 'containers']
  return listAt(manifest.data, ...containers).flatMap((container, index) => {
    const image = valueAt(container, 'image')
    const [, name = '', version] = /^([^@]*):v?(\d+\.\d+\.\d+)/.exec(typeof image === 'string' ? image : '') ?? []
    const operator = version && OPERATORS.find((candidate) => candidate.image?.test(name))
    const place = { document: manifest, path: [...containers, index, 'image'] }
    return operator ? [{ operator, place, version, weight: 'image' }] : []
  })
}
