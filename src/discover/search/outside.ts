import { type JsonObject, isObject, stringAt } from '../../model/json.js'
import { type Manifest, seal, toManifest } from '../../model/manifest.js'
import { isWithin } from '../../repository/snapshot.js'
import { manifestsIn, tracerFor } from '../../repository/trace-file.js'
import type { Workspace } from '../../repository/workspace.js'
import { GapError } from '../../system/gap.js'
import { parseDocuments } from '../../yaml/parse.js'
import { isDefinition } from '../application.js'

/** Whether a path is among those that `applications` names: definitions that live in another repository. */
export function isOutside(path: string, { config }: Workspace): boolean {
  return config.applications.some((named) => isWithin(named, path))
}

/** The definitions in a file of manifests, or in the output of `argocd app list -o json` or `argocd appset list`. */
export function definitionsListedIn(file: string, { snapshot }: Workspace): Manifest[] {
  const manifests = parseDocuments(snapshot.text(file)).flatMap((document) => {
    const { value, error } = document
    if (error)
      throw new GapError('no-source', error.overLimit ? error.message : `line ${error.line} is not JSON or YAML`)
    if (stringAt(value, 'kind')) return manifestsIn(file, document)
    const trace = tracerFor(file, document)
    const entries = Array.isArray(value)
      ? value.map((entry, index) => ({ entry, at: [index] }))
      : [{ entry: value, at: [] }]
    return entries.flatMap(({ entry, at }) =>
      isObject(entry)
        ? definitionOf(entry).map((data) => toManifest(seal(data), (path) => trace([...at, ...path])))
        : [],
    )
  })
  return manifests.filter(isDefinition)
}

/** The API server of Argo CD leaves out the kind. */
function definitionOf({ metadata, spec }: JsonObject): JsonObject[] {
  if (!isObject(metadata) || !isObject(spec) || !('destination' in spec || 'generators' in spec)) return []
  const kind = 'generators' in spec ? 'ApplicationSet' : 'Application'
  return [{ apiVersion: 'argoproj.io/v1alpha1', kind, metadata, spec }]
}
