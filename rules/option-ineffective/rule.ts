import {
  type Cluster,
  type Problem,
  type Rule,
  type Target,
  groupBy,
  isApplication,
  isApplicationSet,
  isDefinition,
  objectAt,
} from '../../src/api.js'
import { extraneousProblems, hookProblems, keyProblems } from './annotations.js'
import { optionProblems } from './entries.js'
import type { Subject } from './options.js'
import { settingsProblems } from './settings.js'
import { discardedValues, misplacedKeys } from './spec.js'

export const optionIneffective: Rule = {
  id: 'option-ineffective',
  summary: 'An option is misspelt, or stands where Argo CD does not read it.',
  severity: 'warning',
  spansTargets: true,
  inspect: (cluster, verdicts) => [
    ...subjectsIn(cluster).flatMap((subject) => [
      ...optionProblems(subject),
      ...hookProblems(subject),
      ...keyProblems(subject),
    ]),
    ...cluster.targets.flatMap(specProblems),
    ...cluster.targets.slice(0, 1).flatMap(settingsProblems),
    ...extraneousProblems(verdicts),
  ],
}

/** A child Application is looked at as the target that it is, not again among its parent's objects. */
function subjectsIn(cluster: Cluster): Subject[] {
  const generated = groupBy(
    cluster.targets.filter(({ origin }) => origin.kind === 'application-set'),
    ({ origin }) => origin.from,
  )
  const sets = cluster.instance.applicationSets.flatMap((manifest): Subject[] => {
    const [target] = generated.get(manifest.name) ?? []
    return target ? [{ role: 'set', manifest, target }] : []
  })
  const others = cluster.targets.flatMap((target): Subject[] => {
    const manifest = target.application?.manifest
    const objects = cluster
      .resourcesOf(target)
      .filter((resource) => mentionsArgo(resource.data) && !isDefinition(resource))
      .map((resource): Subject => ({ role: 'object', manifest: resource, target, resource }))
    return manifest && !isApplicationSet(manifest) ? [{ role: 'application', manifest, target }, ...objects] : objects
  })
  return [...sets, ...others]
}

/** Most objects have no annotation of Argo CD's, and are passed over at little cost. */
function mentionsArgo(data: Subject['manifest']['data']): boolean {
  return [data, objectAt(data, 'spec', 'template')].some((holder) =>
    Object.keys(objectAt(holder, 'metadata', 'annotations')).some((key) => key.includes('argo')),
  )
}

function specProblems(target: Target): Problem[] {
  const { application } = target
  if (!application || !isApplication(application.manifest)) return []
  return [...misplacedKeys(target, application), ...discardedValues(target, application)]
}
