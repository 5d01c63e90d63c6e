import { stringAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { RenderedSource } from '../../model/source.js'
import { ARGO_CD_REPOSITORY } from '../../model/version.js'
import { memoized } from '../../system/collections.js'
import { isDefinition, isProject } from '../application.js'
import { isArgoCdChart } from '../settings/chart.js'
import { type SettingsEvidence, isSettingsEvidence } from '../settings/read.js'

/** What some files or renders show of an instance. Later entries win. */
export interface Evidence extends SettingsEvidence {
  projects: Manifest[]
  clusterSecrets: Manifest[]
}

function isClusterSecret({ kind, data }: Manifest): boolean {
  return kind === 'Secret' && stringAt(data, 'metadata', 'labels', 'argocd.argoproj.io/secret-type') === 'cluster'
}

/** No other kind is taken as evidence, so that a narrowed run can tell from a source's text that it holds none. */
export const INSTANCE_KINDS = [
  'AppProject',
  'ArgoCD',
  'ConfigMap',
  'Deployment',
  'Secret',
  'StatefulSet',
  'Subscription',
]

export function isAboutInstance(manifest: Manifest): boolean {
  return (
    INSTANCE_KINDS.includes(manifest.kind) &&
    [isSettingsEvidence, isProject, isClusterSecret].some((is) => is(manifest))
  )
}

export function evidenceInObjects(objects: readonly Manifest[]): Evidence {
  const manifests = objects.filter(isAboutInstance)
  return {
    manifests: manifests.filter(isSettingsEvidence),
    fragments: [],
    charts: [],
    remotes: [],
    projects: manifests.filter(isProject),
    clusterSecrets: manifests.filter(isClusterSecret),
  }
}

const bySource = new WeakMap<RenderedSource, Evidence>()

export function evidenceInSource(source: RenderedSource): Evidence {
  return memoized(bySource, source, () => ({
    ...evidenceInObjects(source.manifests),
    fragments: evidenceInObjects(source.fragments).manifests,
    charts: source.charts.filter(isArgoCdChart),
    remotes: source.remotes,
  }))
}

/** Whether a render has a bearing on which Applications there are, or on what is known of their instance. */
export function shapesDiscovery(source: RenderedSource): boolean {
  const { manifests, fragments, charts, remotes } = source
  return (
    [...manifests, ...fragments].some((manifest) => isDefinition(manifest) || isAboutInstance(manifest)) ||
    charts.some(isArgoCdChart) ||
    remotes.some(({ url }) => ARGO_CD_REPOSITORY.test(url))
  )
}

export function joinEvidence(parts: readonly Evidence[]): Evidence {
  return {
    manifests: parts.flatMap(({ manifests }) => manifests),
    fragments: parts.flatMap(({ fragments }) => fragments),
    charts: parts.flatMap(({ charts }) => charts),
    remotes: parts.flatMap(({ remotes }) => remotes),
    projects: parts.flatMap(({ projects }) => projects),
    clusterSecrets: parts.flatMap(({ clusterSecrets }) => clusterSecrets),
  }
}

export function showsSettings({ manifests, fragments, charts }: Evidence): boolean {
  return [...manifests, ...fragments].some(({ kind }) => kind !== 'Subscription') || charts.length > 0
}
