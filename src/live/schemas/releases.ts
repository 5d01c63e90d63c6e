import coerce from 'semver/functions/coerce.js'
import compare from 'semver/functions/compare.js'
import satisfies from 'semver/functions/satisfies.js'
import type { Place } from '../../model/document.js'
import { valueAt } from '../../model/json.js'
import type { Target } from '../../model/target.js'
import type { Assumptions } from '../../repository/config/config.js'
import { memoized, oncePer, uniqueBy } from '../../system/collections.js'
import { type Mention, installedBy } from './installed.js'
import type { Operator } from './operators.js'
import { type Table, tableOf } from './table.js'

/** A release that a cluster runs. */
export interface Release {
  version: string
  /** The release of the table that stands for it: the same, else the one before, else the oldest. */
  tabled: string
  /** Set where it lies outside the table, or may do so. */
  beyond?: 'newer' | 'older'
  place?: Place
  target?: Target
  servesRetired?: boolean
}

const placesIn = oncePer<Table, Map<string, Release | undefined>>(() => new Map())

export function placeInTable(table: Table, written: string): Release | undefined {
  return memoized(placesIn(table), written, () => findPlace(table, written))
}

function findPlace(table: Table, written: string): Release | undefined {
  const version = coerce(written)?.version
  if (!version) return undefined
  const { releases } = table.catalogue
  const tabled = releases.findLast((release) => compare(release, version) <= 0)
  if (!tabled) return { version, tabled: releases[0] ?? '', beyond: 'older' }
  return { version, tabled, ...(compare(version, table.newest) > 0 && { beyond: 'newer' }) }
}

/** The releases of an operator that these targets certainly install. More than one means that they disagree. */
export function installedReleases(operator: Operator, targets: readonly Target[], assumed: Assumptions): Release[] {
  const table = tableOf(operator.id)
  const configured = placeInTable(table, assumed.operators?.[operator.id] ?? '')
  if (configured) return [configured]
  for (const weight of ['brings-crds', 'image'] as const) {
    const releases = mentionedReleases(operator, targets, weight)
    if (releases.length > 0) return releases
  }
  const settings = operator.id === 'argo-cd' ? targets[0]?.instance.settings : undefined
  const shown = settings && settings.release.source.kind !== 'guess' ? settings.release.allowed : []
  return shown.flatMap((version) => placeInTable(table, version) ?? [])
}

/** Newest first. */
export function mentionedReleases(
  operator: Operator,
  targets: readonly Target[],
  weight?: Mention['weight'],
): Release[] {
  const releases = targets
    .flatMap((target) => installedBy(target).mentions)
    .filter((mention) => mention.operator === operator && mention.weight === (weight ?? mention.weight))
    .flatMap(releaseOf)
  return uniqueBy(releases, ({ version }) => version).sort((left, right) => compare(right.version, left.version))
}

const byMention = new WeakMap<Mention, Release[]>()

function releaseOf(mention: Mention): Release[] {
  return memoized(byMention, mention, () => {
    const { operator, chart, place, target } = mention
    const table = tableOf(operator.id)
    const release = chart ? releaseOfChart(table, mention) : placeInTable(table, mention.version ?? '')
    const retiredSwitch = operator.servesRetiredWith
    const servesRetired = retiredSwitch && chart?.values.some(({ data }) => valueAt(data, ...retiredSwitch) === true)
    return release ? [{ ...release, place, target, servesRetired }] : []
  })
}

function releaseOfChart(
  table: Table,
  { operator, chart, version: wanted = '*', weight }: Mention,
): Release | undefined {
  const { charts, releases } = table.catalogue
  const mapping = charts[chart?.name ?? '']
  const isExact = /^v?\d+\.\d+\.\d+([-+].*)?$/.test(wanted)
  const isSame = operator.charts?.some(({ name, sameVersion }) => name === chart?.name && sameVersion)
  if (chart?.appVersion && (!isSame || weight === 'namesake')) return placeInTable(table, chart.appVersion)
  if (!isSame && !mapping) return undefined
  if (isSame && isExact && weight !== 'namesake') return placeInTable(table, wanted)

  const versions = mapping ? Object.keys(mapping) : releases
  const newest = versions.at(-1) ?? ''
  const best = versions.findLast((version) => satisfies(version, wanted))
  if (best) {
    const release = placeInTable(table, mapping?.[best] ?? best)
    // A range that reaches past the newest chart that we know gets whatever has been published since.
    return release && !isExact && best === newest ? { ...release, beyond: 'newer' } : release
  }
  const lowest = coerce(wanted)
  if (!lowest || weight === 'namesake' || compare(lowest, newest) < 0) return undefined
  return { version: mapping ? table.newest : lowest.version, tabled: table.newest, beyond: 'newer' }
}
