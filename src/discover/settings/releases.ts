import intersects from 'semver/ranges/intersects.js'
import validRange from 'semver/ranges/valid.js'
import type { Place } from '../../model/document.js'
import { Fact } from '../../model/fact.js'
import { stringAt } from '../../model/json.js'
import { ASSUMED_KUBERNETES, ASSUMED_RELEASE, isAtLeast, releaseIn } from '../../model/version.js'
import { memoized } from '../../system/collections.js'

/** The releases of Argo CD that one line of the repository allows, the likeliest first. */
export interface Pin {
  releases: readonly string[]
  place?: Place
}

/**
 * Each release line: the first chart of argoproj/argo-helm that ships it, from the history of its Chart.yaml, and the
 * oldest and newest Kubernetes minor that it is tested with, from tested-kubernetes-versions.md and ci-build.yaml.
 */
const LINES = [
  { release: '1.8.0', chart: '2.14.0', tested: [16, 19] },
  { release: '2.0.0', chart: '3.0.0', tested: [16, 20] },
  { release: '2.1.0', chart: '3.13.0', tested: [17, 21] },
  { release: '2.2.0', chart: '3.29.0', tested: [17, 21] },
  { release: '2.3.1', chart: '4.0.0', tested: [21, 23] },
  { release: '2.4.0', chart: '4.9.0', tested: [21, 23] },
  { release: '2.5.0', chart: '5.8.0', tested: [22, 24] },
  { release: '2.6.0', chart: '5.20.0', tested: [22, 24] },
  { release: '2.7.0', chart: '5.30.0', tested: [23, 26] },
  { release: '2.8.0', chart: '5.43.0', tested: [24, 27] },
  { release: '2.9.0', chart: '5.51.0', tested: [25, 28] },
  { release: '2.10.0', chart: '5.55.0', tested: [25, 28] },
  { release: '2.11.0', chart: '6.8.0', tested: [25, 29] },
  { release: '2.12.0', chart: '7.4.0', tested: [26, 29] },
  { release: '2.13.0', chart: '7.7.0', tested: [27, 30] },
  { release: '2.14.1', chart: '7.8.0', tested: [28, 31] },
  { release: '3.0.0', chart: '8.0.0', tested: [29, 32] },
  { release: '3.1.0', chart: '8.3.0', tested: [30, 33] },
  { release: '3.2.0', chart: '9.1.0', tested: [30, 33] },
  { release: '3.3.0', chart: '9.4.0', tested: [32, 35] },
  { release: '3.4.1', chart: '9.5.12', tested: [32, 35] },
  { release: ASSUMED_RELEASE, chart: '10.2.0', tested: [33, 36] },
] as const

export const RELEASE_LINES = LINES.map(({ release }) => release)

/** Argo CD supports its three newest minor releases, so a line is supported while two further ones come out. */
const SUPPORTED_LINES = 3
const SUPPORTED = LINES.slice(-SUPPORTED_LINES)
  .map(({ release }) => release)
  .reverse()

/** From go.mod on each release branch of redhat-developer/gitops-operator. It names 2.12 for 1.15, which ships 2.13. */
const OPENSHIFT_CHANNELS: Record<string, string> = {
  'gitops-1.6': '2.4.0',
  'gitops-1.7': '2.5.0',
  'gitops-1.8': '2.6.0',
  'gitops-1.9': '2.7.0',
  'gitops-1.10': '2.8.0',
  'gitops-1.11': '2.9.0',
  'gitops-1.12': '2.10.0',
  'gitops-1.13': '2.11.0',
  'gitops-1.14': '2.12.0',
  'gitops-1.15': '2.13.0',
  'gitops-1.16': '2.14.0',
  'gitops-1.17': '3.0.0',
  'gitops-1.18': '3.1.0',
  'gitops-1.19': '3.1.0',
  'gitops-1.20': '3.3.0',
  'gitops-1.21': '3.4.0',
}

export function pinOfTag(tag: string | undefined, place?: Place): Pin | undefined {
  const release = releaseIn(tag)
  return release === undefined ? undefined : { releases: [release], place }
}

export function pinOfChannel(channel: string, place: Place): Pin | undefined {
  return pinOfTag(stringAt(OPENSHIFT_CHANNELS, channel), place)
}

/** Helm takes the newest chart of a range, but what is installed may lag. The newest line has no known end. */
export function pinOfChart(version: string, place: Place): Pin | undefined {
  const releases = memoized(linesByRange, version, () => linesIn(version))
  if (releases.length === 0 || releases.at(-1) === ASSUMED_RELEASE) return undefined
  return { releases: releases.slice(-SUPPORTED_LINES).reverse(), place }
}

const linesByRange = new Map<string, string[]>()

function linesIn(version: string): string[] {
  const range = validRange(version)
  return LINES.filter(({ chart }, index) => {
    const next = LINES[index + 1]
    return range !== null && intersects(range, `>=${chart}${next ? ` <${next.chart}` : ''}`)
  }).map(({ release }) => release)
}

export function argoCdRelease(configured: string | undefined, pin: Pin | undefined): Fact<string> {
  const stated = releaseIn(configured)
  if (stated) return new Fact([stated], { kind: 'configuration' })
  const [likeliest = ASSUMED_RELEASE, ...others] = pin?.releases ?? SUPPORTED
  return new Fact(
    [likeliest, ...others],
    pin ? { kind: 'repository', place: pin.place } : { kind: 'guess' },
    `Argo CD is ${minorOf(likeliest)}; assume.argoCdVersion settles it`,
  )
}

/**
 * A cluster is no older than any that its Argo CD is tested with, but may have been upgraded under it. It is most
 * likely the one that was new when that Argo CD left support.
 */
export function kubernetesRelease(stated: string | undefined, argoCd: Fact<string>): Fact<string> {
  const release = releaseIn(stated)
  if (release) return new Fact([release], { kind: 'configuration' })
  const testedWith = (version: string) =>
    (LINES.findLast((line) => isAtLeast(version, ...majorAndMinor(line.release))) ?? LINES[0]).tested
  const oldest = Math.min(...argoCd.allowed.map((version) => testedWith(version)[0]))
  const [, newest] = testedWith(ASSUMED_RELEASE)
  const likeliest = Math.min(
    testedWith(argoCd.allowed[0])[1] + SUPPORTED_LINES - 1,
    majorAndMinor(ASSUMED_KUBERNETES)[1],
  )
  const others = Array.from({ length: newest - oldest + 1 }, (_, age) => newest - age).filter(
    (minor) => minor !== likeliest,
  )
  return new Fact(
    [`1.${likeliest}.0`, ...others.map((minor) => `1.${minor}.0`)],
    { kind: 'guess' },
    `Kubernetes is 1.${likeliest}; assume.kubernetesVersion settles it`,
  )
}

function majorAndMinor(version: string): [number, number] {
  const [major = 0, minor = 0] = version.split('.').map(Number)
  return [major, minor]
}

const minorOf = (version: string) => majorAndMinor(version).join('.')
