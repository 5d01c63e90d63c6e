import { impliedApiVersions } from '../../live/schemas/api-versions.js'
import type { Application } from '../../model/application.js'
import type { Fact } from '../../model/fact.js'
import { matchesGlob } from '../../model/glob.js'
import type { Manifest } from '../../model/manifest.js'
import type { Instance, Target } from '../../model/target.js'
import { assumptionsFor } from '../../repository/config/config.js'
import type { Workspace } from '../../repository/workspace.js'
import { groupBy, memoized, once, uniqueBy } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import { CONTROL_PLANE_NAMESPACE, readApplication } from '../application.js'
import { readSettings } from '../settings/read.js'
import { kubernetesRelease } from '../settings/releases.js'
import { type Item, isUnit } from '../walk/tree.js'
import { addressOf, destinationNames } from './destinations.js'
import type { Evidence } from './evidence.js'

const OTHER_NAMESPACES = 'application.namespaces'
const TOOL_SETTING = /^(?:helm|kustomize|jsonnet)\.|^configManagementPlugins$/

/** An instance with its clusters, as far as the renders so far show them. */
export class Site {
  readonly instance: Instance

  /** Those that tell what its clusters hold. */
  readonly targets: Target[] = []
  /** Equal for two sites that would run the renderers alike. */
  readonly toolKey: string
  /** Equal for two sites that would expand an ApplicationSet alike. */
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
    const settings = readSettings(evidence, workspace)
    const lastOfEach = (manifests: Manifest[]) => uniqueBy(manifests.toReversed(), ({ name }) => name).reverse()
    const clusterSecrets = lastOfEach(evidence.clusterSecrets)
    this.instance = { id, settings, projects: lastOfEach(evidence.projects), applicationSets: [], clusterSecrets }
    this.nameOf = destinationNames(workspace.config, clusterSecrets)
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
      clusterSecrets.map(({ data }) => data),
    )
  }

  destinationOf({ subject, host }: Item): string {
    return this.nameOf(isUnit(subject) ? host : addressOf(readApplication(subject.manifest, subject.namespace), host))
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

  kubernetesVersionFor(item: Item): string {
    const destination = this.destinationOf(item)
    return (
      assumptionsFor(this.workspace.config, destination).kubernetesVersion ?? this.kubernetesOf(destination).allowed[0]
    )
  }

  apiVersionsFor(item: Item): string[] {
    const destination = this.destinationOf(item)
    return memoized(this.apiVersions, destination, () =>
      impliedApiVersions(
        this.byDestination().get(destination) ?? [],
        assumptionsFor(this.workspace.config, destination),
      ),
    )
  }
}
