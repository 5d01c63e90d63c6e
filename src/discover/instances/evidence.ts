import { stringAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import type { RenderedSource } from '../../model/source.js'
import { memoized } from '../../system/collections.js'
import { isProject } from '../application.js'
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

export function isAboutInstance(manifest: Manifest): boolean {
  return isSettingsEvidence(manifest) || isProject(manifest) || isClusterSecret(manifest)
}

export function evidenceInObjects(manifests: readonly Manifest[]): Evidence {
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
    fragments: source.fragments.filter(isSettingsEvidence),
    charts: source.charts.filter(isArgoCdChart),
    remotes: source.remotes,
  }))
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
  return manifests.length + fragments.length + charts.length > 0
}
