import {
  type Application,
  type Cluster,
  type Problem,
  IN_CLUSTER,
  isAtLeast,
  type Rule,
  type Target,
  isApplication,
  placeIn,
  separately,
} from '../../src/api.js'
import { projectProblems } from './projects.js'

export const applicationInvalid: Rule = {
  id: 'application-invalid',
  summary: 'An Application names something that does not exist, or that its AppProject forbids.',
  severity: 'error',
  inspect: (cluster) => cluster.targets.flatMap((target) => problemsOf(target, cluster)),
}

export function problemsOf(target: Target, cluster: Cluster): Problem[] {
  const { application } = target
  if (!application || !isApplication(application.manifest)) return missingParts(target)
  // A guessed repository or cluster says nothing about what the project permits.
  const forbidden = target.guess === undefined ? projectProblems(target, application, cluster) : []
  const misnamed = target.guess === undefined ? invalidName(target, application) : []
  return [
    ...missingParts(target),
    ...ambiguousDestination(target, application),
    ...separately(() => disabledDestination(target, application)),
    ...misnamed,
    ...forbidden,
  ]
}

function missingParts(target: Target): Problem[] {
  const isSet = target.application !== undefined && !isApplication(target.application.manifest)
  return target.sources
    .flatMap(({ failures }) => failures)
    .filter(({ kind }) => kind === 'missing')
    .map((failure) => ({
      target,
      severity: 'error',
      message: failure.message,
      details: [
        isSet
          ? 'the ApplicationSet reports an error, and its rows cannot each have an Application'
          : 'Argo CD reports a ComparisonError and syncs nothing of the Application until this is mended',
      ],
      cause: () => failure.trace(),
      key: isSet ? 'repeated name' : failure.message,
      assumptions: failure.assumption === undefined ? [] : [failure.assumption],
      remedies: [
        {
          kind: 'source',
          description: isSet
            ? 'put a parameter that tells the rows apart into the name'
            : 'correct the name, or commit what it names',
        },
      ],
    }))
}

/** Only for generated names: in a file, such a name is a placeholder that something fills in. */
function invalidName(target: Target, { manifest, name }: Application): Problem[] {
  if (target.origin.kind !== 'application-set' || /\$|<(?!no value>)/.test(name) || /^[a-z\d.-]+$/.test(name)) return []
  const description = /\{\{|<no value>/.test(name)
    ? 'name a parameter that the generator gives: {{name}}, or {{.name}} with goTemplate: true'
    : 'use only lower-case letters, digits, - and . in the name'
  return [
    {
      target,
      severity: 'error',
      message: `ApplicationSet ${target.origin.from} generates the name ${name}, which Kubernetes refuses`,
      cause: placeIn(manifest, 'metadata', 'name'),
      key: 'name',
      remedies: [{ kind: 'source', description }],
    },
  ]
}

function ambiguousDestination(target: Target, { manifest, destination }: Application): Problem[] {
  if (destination.name === undefined || destination.server === undefined) return []
  return [
    {
      target,
      severity: 'error',
      message: `the destination of ${target.name} has both a name and a server, which Argo CD refuses`,
      cause: placeIn(manifest, 'spec', 'destination', 'name'),
      remedies: [{ kind: 'source', description: 'keep either name or server' }],
    },
  ]
}

function disabledDestination(target: Target, { manifest, destination }: Application): Problem[] {
  const { config, release } = target.instance.settings
  const setting = config.get('cluster.inClusterEnabled')
  const isOwnCluster = destination.server === IN_CLUSTER.server || destination.name === IN_CLUSTER.name
  // An Application that its parent sends elsewhere is run by the Argo CD there.
  if (setting?.value !== 'false' || !isOwnCluster || target.destination !== IN_CLUSTER.name) return []
  if (!release.ask((version) => isAtLeast(version, 3, 0))) return []
  return [
    {
      target,
      severity: 'error',
      message: `${target.name} deploys to Argo CD's own cluster, which cluster.inClusterEnabled turns off, so it cannot sync`,
      cause: placeIn(manifest, 'spec', 'destination'),
      key: 'in-cluster',
      related: [{ message: 'it is turned off here', place: setting.place }],
      remedies: [{ kind: 'source', description: 'deploy it to a registered cluster, or remove that setting' }],
    },
  ]
}
