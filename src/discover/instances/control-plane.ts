import { impliedApiVersions } from '../../live/schemas/api-versions.js'
import type { Application, ArgoSettings } from '../../model/application.js'
import { Fact } from '../../model/fact.js'
import { matchesGlob } from '../../model/glob.js'
import type { Manifest } from '../../model/manifest.js'
import type { Instance, RegisteredCluster, Target } from '../../model/target.js'
import { type Config, assumptionsFor } from '../../repository/config/config.js'
import type { Workspace } from '../../repository/workspace.js'
import { groupBy, memoized, once, oncePer, uniqueBy } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import { CONTROL_PLANE_NAMESPACE, readApplication } from '../application.js'
import { readSettings } from '../settings/read.js'
import { kubernetesRelease } from '../settings/releases.js'
import { type Deployable, isStandalone } from '../walk/tree.js'
import { IN_CLUSTER, knownClusters } from './clusters.js'
import type { Evidence } from './evidence.js'

const OTHER_NAMESPACES = 'application.namespaces'
const TOOL_SETTING = /^(?:helm|kustomize|jsonnet)\.|^configManagementPlugins$/

/** Where an Application lives: the scope that its id begins with, and the instance that runs it. */
export interface Home {
  scope: string
  controlPlane: ControlPlane
}

/** An instance with its clusters, as far as the renders so far show them. */
export class ControlPlane {
  readonly instance: Instance

  /** Those that tell what its clusters hold. */
  readonly targets: Target[] = []
  /** Equal for two control planes that would run the renderers alike. */
  readonly toolKey: string
  /** Equal for two control planes that would expand an ApplicationSet alike. */
  readonly generatorKey: string
  private readonly nameOf: (address?: string) => string
  private readonly apiVersions = new Map<string, string[]>()
  private readonly kubernetes = new Map<string, Fact<string>>()
  private readonly byDestination = once(() => groupBy(this.targets, ({ destination }) => destination))

  constructor(
    id: string,
    evidence: Evidence,
    private readonly workspace: Workspace,
  ) {
    const settings = settingsFrom(id, evidence, workspace)
    const lastOfEach = (manifests: Manifest[]) => uniqueBy(manifests.toReversed(), ({ name }) => name).reverse()
    const clusters = knownClusters(lastOfEach(evidence.clusterSecrets), workspace)
    this.instance = {
      id,
      settings,
      projects: lastOfEach(evidence.projects),
      applicationSets: [],
      clusters,
    }
    this.nameOf = destinationNames(workspace.config, clusters)
    const toolSettings = [...settings.config].filter(([key]) => TOOL_SETTING.test(key))
    this.toolKey = digest(
      settings.version,
      toolSettings.map(([key, { value }]) => [key, value]),
      settings.parameters?.get(OTHER_NAMESPACES)?.value,
    )
    this.generatorKey = digest(
      settings.version,
      settings.newGitFileGlobbing,
      settings.config.get('cluster.inClusterEnabled')?.value,
      settings.parameters?.get('reposerver.include.hidden.directories')?.value,
      clusters,
    )
  }

  destinationOf({ subject, host }: Deployable): string {
    return this.nameOf(
      isStandalone(subject) ? host : addressOf(readApplication(subject.manifest, subject.namespace), host),
    )
  }

  /** An Application outside the control plane's namespace goes by `namespace_name`. */
  qualifiedNameOf({ name, namespace }: Application): string {
    const { settings, projects } = this.instance
    const allowed = settings.parameters?.get(OTHER_NAMESPACES)?.value.split(',') ?? []
    const isOutside =
      allowed.some((glob) => matchesGlob(glob.trim(), namespace)) &&
      namespace !== CONTROL_PLANE_NAMESPACE &&
      !projects.some((project) => project.namespace === namespace)
    return isOutside ? `${namespace}_${name}` : name
  }

  kubernetesOf(destination: string): Fact<string> {
    return memoized(this.kubernetes, destination, () =>
      kubernetesRelease(
        assumptionsFor(this.workspace.config, destination).kubernetesVersion,
        this.instance.settings.release,
      ),
    )
  }

  /** What a target that belongs to no tree has of this instance. */
  targetByItself(id: string) {
    return {
      id,
      name: id,
      instance: this.instance,
      destination: IN_CLUSTER.name,
      kubernetes: this.kubernetesOf(IN_CLUSTER.name),
      deployed: new Fact([true], { kind: 'configuration' }),
      peerGroup: id,
    }
  }

  kubernetesVersionFor(deployable: Deployable): string {
    const destination = this.destinationOf(deployable)
    return (
      assumptionsFor(this.workspace.config, destination).kubernetesVersion ?? this.kubernetesOf(destination).allowed[0]
    )
  }

  apiVersionsFor(deployable: Deployable): string[] {
    const destination = this.destinationOf(deployable)
    return memoized(this.apiVersions, destination, () =>
      impliedApiVersions(
        this.byDestination().get(destination) ?? [],
        assumptionsFor(this.workspace.config, destination),
      ),
    )
  }
}

const settingsIn = oncePer<Workspace, Map<string, { shown: object[]; settings: ArgoSettings }>>(() => new Map())

/** Each round of discovery makes its control planes anew, and most find the same evidence as before. */
function settingsFrom(id: string, evidence: Evidence, workspace: Workspace): ArgoSettings {
  const shown = [evidence.manifests, evidence.fragments, evidence.charts, evidence.remotes].flat()
  const known = settingsIn(workspace).get(id)
  if (known?.shown.length === shown.length && shown.every((each, index) => each === known.shown[index]))
    return known.settings
  const settings = readSettings(evidence, workspace)
  settingsIn(workspace).set(id, { shown, settings })
  return settings
}

/** The name or server that an Application deploys to; `undefined` for the cluster of the instance itself. */
export function addressOf(
  { destination: { name, server } }: Application,
  host: string | undefined,
): string | undefined {
  const address = name ?? (server === undefined ? IN_CLUSTER.name : plainServer(server))
  return address === IN_CLUSTER.name || address === IN_CLUSTER.server ? host : address
}

/** Gives each name and server of one cluster the same answer: its name where that is known. */
function destinationNames(config: Config, known: readonly RegisteredCluster[]): (address?: string) => string {
  const clusters = [...known, IN_CLUSTER]
  const servers = new Map<string, string>()
  for (const { name, server } of clusters) memoized(servers, name, () => plainServer(server || name))
  // The configured name goes first, since the assumptions about a cluster are looked up by it.
  const names = new Map<string, string>()
  for (const { name } of [...config.clusters, ...clusters]) memoized(names, servers.get(name) ?? name, () => name)
  return (address = IN_CLUSTER.server) => names.get(servers.get(address) ?? address) ?? address
}

function plainServer(server: string): string {
  if (server === IN_CLUSTER.server) return server
  return server.replace(/\/$/, '').replace(/^(https:\/\/kubernetes\.default\.svc)(?:\.cluster\.local)?(?::443)?$/, '$1')
}
