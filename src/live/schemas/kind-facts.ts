import compare from 'semver/functions/compare.js'
import type { Fact } from '../../model/fact.js'
import { type Json, type Path, isObject, valueAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { Target } from '../../model/target.js'
import { groupBy, memoized, unique } from '../../system/collections.js'
import type { Definition } from './installed.js'
import type { Operator } from './operators.js'
import { type Release, placeInTable } from './releases.js'
import { type Schema, readBoundedOpenApi, schemaAt, servedVersions } from './schema.js'
import { KUBERNETES, type Table, tableOf } from './table.js'

export type KindVersion = Pick<Manifest, 'group' | 'version' | 'kind'>

/** A schema that the cluster may hold. */
interface Candidate {
  schema: Schema
  /** The releases that have it; empty for a CRD from the repository. */
  releases: string[]
}

/** What a cluster is known to hold for one version of one kind. */
export interface KindFacts {
  builtIn: boolean
  /** For messages: `Kubernetes 1.34`, `KEDA 2.17.1`, `its CRD`. */
  source: string
  /** Likeliest first. Empty where the version is not served. */
  candidates: Candidate[]
  /** The versions that are served instead. */
  served: string[]
  /** The first candidate rests on something in the repository, not merely on being the newest. */
  isEvidenced: boolean
  /** The release or CRD is known, and lies within what the table covers. */
  isSettled: boolean
  /** What to say of a finding that holds for this candidate and perhaps no other. */
  assumption(candidate: Candidate | undefined): string
  /** The later release that adds a field. */
  addedIn?(path: Path): string | undefined
  /** Set where no finding is certain, even if all candidates agree. */
  isDoubtful?: boolean
  /** The cluster may run a release that is newer than the table. */
  mayBeNewer?: boolean
  /** The CRD, or the target that installs the release. */
  definition?: Manifest
  installer?: Target
}

const schemasByDefinition = new WeakMap<object, Schema>()

/** From the content of CRDs, which the cluster certainly holds. */
export function configuredFacts({ version }: KindVersion, definitions: Json[]): KindFacts {
  const versions = definitions.map(servedVersions)
  const schemas = versions.flatMap((served) => {
    const node = served.get(version)
    if (node === undefined) return []
    return isObject(node)
      ? memoized(schemasByDefinition, node, () => readBoundedOpenApi(node))
      : { keepsUnknown: true as const }
  })
  return {
    builtIn: false,
    source: 'its CRD',
    candidates: unique(schemas).map((schema) => ({ schema, releases: [] })),
    served: unique(versions.flatMap((served) => [...served.keys()])),
    isEvidenced: true,
    isSettled: true,
    assumption: () => 'the cluster holds the first of the CRDs that the crds key gives for this kind',
    isDoubtful: definitions.some((data) => valueAt(data, 'spec', 'preserveUnknownFields') === true),
  }
}

/** From CRDs that targets render. */
export function definedFacts(wanted: KindVersion, definitions: Definition[], isHint: boolean): KindFacts {
  const facts = configuredFacts(
    wanted,
    definitions.map(({ manifest }) => manifest.data),
  )
  const [first] = definitions
  const isGuessed = definitions.some(({ manifest, target }) => manifest.provisional ?? target.guess)
  return {
    ...facts,
    assumption: () => `the cluster holds the CRD as ${first?.target.name ?? ''} renders it`,
    isDoubtful: isHint || isGuessed || facts.isDoubtful,
    definition: first?.manifest,
  }
}

export function builtInFacts(wanted: KindVersion, kubernetes: Fact<string>): KindFacts | undefined {
  const { group, version, kind } = wanted
  const table = tableOf(KUBERNETES)
  // Patch releases add no fields.
  const releases = kubernetes.allowed.flatMap((full) => placeInTable(table, minorOf(full)) ?? [])
  const retiredIn = table.catalogue.retired?.[`${group}/${version}/${kind}`]
  const serving = releases.filter((release) => retiredIn === undefined || compare(release.version, retiredIn) < 0)
  const schemaIn = (tabled: string) => table.schema(group, kind, version, tabled)
  const [likeliest] = releases
  const isRetired = serving[0] !== likeliest
  // Alpha and beta versions can be switched on, so one that our servers lacked is not known to be missing.
  if (!likeliest || (!isRetired && !schemaIn(likeliest.tabled))) return undefined
  const nameOf = (full: string) => `Kubernetes ${minorOf(full)}`
  return {
    builtIn: true,
    source: nameOf(likeliest.version),
    candidates: isRetired ? [] : candidatesAmong(unique(serving.map(({ tabled }) => tabled)), schemaIn),
    served: table.servedVersions(group, kind, likeliest.tabled).filter((other) => other !== version),
    isEvidenced: true,
    isSettled: !likeliest.beyond,
    assumption: () =>
      (likeliest.beyond === 'newer' && !isRetired ? undefined : kubernetes.assumption) ??
      unchangedSince(nameOf(table.newest)),
    addedIn: (path) => laterReleasesWith(table, wanted, likeliest.tabled, path).map(nameOf)[0],
    isDoubtful: isRetired && serving.length > 0,
    mayBeNewer: likeliest.beyond === 'newer',
  }
}

export const minorOf = (version: string) => /\d+\.\d+/.exec(version)?.[0] ?? ''

function candidatesAmong(releases: string[], schemaIn: (release: string) => Schema | undefined): Candidate[] {
  return [...groupBy(releases, schemaIn)].flatMap(([schema, having]) => (schema ? { schema, releases: having } : []))
}

/** `installed` is what the cluster certainly runs, and `hinted` what the rest of the repository suggests. */
export function operatorFacts(
  operator: Operator,
  wanted: KindVersion,
  installed: Release[],
  hinted: Release[],
): KindFacts | undefined {
  const { group, version, kind } = wanted
  const table = tableOf(operator.id)
  const schemaIn = (release: string) => table.schema(group, kind, version, release)
  const named = [...installed, ...hinted]
  const [likeliest] = named
  const isServed = installed.length === 0 || installed.some(({ tabled }) => schemaIn(tabled))
  if (!isServed && installed.some(({ servesRetired, beyond }) => servesRetired || beyond === 'older')) return undefined

  // With no evidence, Argo CD is taken to be a supported release. Any other operator may be a build of yesterday.
  const mayBeNewer =
    (installed.length === 0 && operator.id !== 'argo-cd') || installed.some(({ beyond }) => beyond === 'newer')
  const isSettled = installed.length > 0 && installed.every(({ beyond }) => !beyond)
  // What held for two years probably holds in a release past the table too. Anything else may have changed.
  const recent = isSettled || !isServed ? [] : table.recentWith(group, kind).toReversed()
  const releases = unique([...named.map(({ tabled }) => tabled), ...recent])
  const candidates = candidatesAmong(releases, schemaIn)
  // Schemas that are not the cluster's own say nothing of which versions it serves.
  if (operator.doubt && candidates.length === 0) return undefined
  const nameOf = (release = table.newest) => `${operator.name} ${release}`
  return {
    builtIn: false,
    source: isSettled && installed.length === 1 ? nameOf(likeliest?.version) : operator.name,
    candidates,
    served: table.servedVersions(group, kind, releases[0] ?? ''),
    isEvidenced: likeliest !== undefined && schemaIn(likeliest.tabled) !== undefined,
    isSettled,
    assumption: (candidate) =>
      operator.doubt ??
      (installed[0]?.beyond === 'newer'
        ? unchangedSince(nameOf())
        : releaseAssumption(operator, candidate?.releases[0] ?? releases[0] ?? table.newest)),
    addedIn: (path) => laterReleasesWith(table, wanted, releases[0] ?? '', path).map(nameOf)[0],
    isDoubtful:
      operator.doubt !== undefined || installed.some(({ beyond, target }) => beyond === 'older' || target?.guess),
    mayBeNewer,
    installer: installed[0]?.target,
  }
}

export function releaseAssumption({ id, name }: Operator, release: string): string {
  return `the cluster runs ${name} ${release} or a release like it; set assume.operators.${id}`
}

function unchangedSince(release: string): string {
  return `this has not changed since ${release}, the newest release whose schemas driftlint holds`
}

function laterReleasesWith(table: Table, { group, version, kind }: KindVersion, own: string, path: Path): string[] {
  const { releases } = table.catalogue
  return releases.slice(releases.indexOf(own) + 1).filter((release) => {
    const schema = table.schema(group, kind, version, release)
    return schema && schemaAt(schema, path)
  })
}
