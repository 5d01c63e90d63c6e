import {
  type Cluster,
  type Problem,
  type Resource,
  type Rule,
  type Verdict,
  groupBy,
  listOf,
  nameOf,
  oncePer,
  placeIn,
  printYaml,
  toPointer,
  unique,
  uniqueBy,
  valueAt,
} from '../../src/api.js'
import { type Service, servicesIn, withLooseWorkloads } from './services.js'
import { POD_SPEC } from './subscriptions.js'
import { RELOADED_FROM, switchRemedy, writesTo } from './writes.js'

const STRATEGIES = ['env-vars', 'annotations']
const MOST_RELATED = 20

export const reloaderStrategy: Rule = {
  id: 'reloader-strategy',
  summary: 'Reloader changes workloads in a way that Argo CD can see.',
  severity: 'error',
  spansTargets: true,
  predict: (workload, cluster) =>
    uniqueBy(
      hasPods(workload) ? (servedIn(cluster).get(workload) ?? []) : [],
      ({ installation }) => installation.strategy,
    ).flatMap(({ installation, subscription }) => writesTo(subscription, installation)),
  inspect(cluster, verdicts) {
    const own = verdicts.filter(({ rule }) => rule === reloaderStrategy.id)
    const found = servicesIn(cluster)
    const warned = found.filter(({ installation }) => installation.strategy !== 'annotations')
    return [
      ...warned.flatMap((service) => strategyWarning(cluster, withLooseWorkloads(cluster, service), own)),
      ...ignoreAdvice(found, own),
    ]
  },
}

const hasPods = ({ data }: Resource) => valueAt(data, ...POD_SPEC) !== undefined

const servedIn = oncePer((cluster: Cluster) => {
  const running = servicesIn(cluster).filter(({ installation }) => STRATEGIES.includes(installation.strategy))
  const served = running.flatMap(({ installation, subscriptions }) =>
    subscriptions.map((subscription) => ({ installation, subscription })),
  )
  return groupBy(served, ({ subscription }) => subscription.workload)
})

function strategyWarning(
  cluster: Cluster,
  { installation, subscriptions, isIdle }: Service,
  verdicts: Verdict[],
): Problem[] {
  const { strategy, assumption, misplaced } = installation
  const [first] = subscriptions
  const served = subscriptions.find(({ workload }) => cluster.targets.includes(workload.target))?.workload.target
  const target = cluster.targets.find((one) => one === installation.target) ?? served
  const cause = installation.place ?? first?.place
  if (!target || !cause || (!first && !(isIdle && (installation.isChosen === true || misplaced)))) return []
  const workloads = new Set(subscriptions.map(({ workload }) => workload.manifest))
  const names = listOf(unique([...workloads].map(nameOf)), 10) || 'each workload that opts in'
  const drifting = verdicts.filter(({ outcome, resource }) => outcome === 'drift' && workloads.has(resource.manifest))
  const isKnown = STRATEGIES.includes(strategy)
  return [
    {
      target,
      severity: 'warning',
      message: isKnown
        ? `Reloader runs with the env-vars strategy, so each reload adds a STAKATER_ variable to ${names}`
        : `Reloader has no strategy named ${strategy}, so it does not start and reloads nothing`,
      details: isKnown ? consequences(unique(drifting.map(({ resource }) => nameOf(resource)))) : [],
      cause,
      key: 'strategy',
      sharedBy: `Reloader ${installation.target?.id ?? 'elsewhere'} for ${target.application ? `${target.instance.id}/${target.destination}` : 'loose files'}`,
      assumptions: assumption ? [assumption] : [],
      related: [
        ...(misplaced ? [{ message: 'the chart reads reloader.reloadStrategy, not this key', place: misplaced }] : []),
        ...subscriptions
          .slice(0, MOST_RELATED)
          .flatMap(({ workload, place }) => (place ? [{ message: `${nameOf(workload)} opts in here`, place }] : [])),
      ],
      remedies: [switchRemedy(installation)],
    },
  ]
}

function consequences(drifting: string[]): string[] {
  return [
    'a Deployment, StatefulSet or DaemonSet stays Synced unless it declares an empty env; a Rollout can go OutOfSync',
    ...(drifting.length > 0 ? [`here it puts ${listOf(drifting)} OutOfSync`] : []),
    "Reloader's makers advise the annotations strategy under Argo CD",
  ]
}

/** One note for each Application that has no ignore rule for the annotation. */
function ignoreAdvice(found: Service[], verdicts: Verdict[]): Problem[] {
  const pointer = toPointer(RELOADED_FROM)
  const home = found.find(({ installation }) => installation.strategy === 'annotations')?.installation.place
  const bare = verdicts
    .filter(
      ({ visibleUnder, remaining }) =>
        visibleUnder.length === 0 && remaining.some(({ path }) => toPointer(path) === pointer),
    )
    .map(({ resource }) => resource)
  return [...groupBy(bare, ({ target }) => target)].map(([target, workloads]) => {
    const kinds = uniqueBy(workloads, ({ kind }) => kind)
    const ignoreDifferences = kinds.map(({ group, kind }) => ({ group, kind, jsonPointers: [pointer] }))
    return {
      target,
      severity: 'note',
      message: `no ignore rule covers the annotation that Reloader adds to ${listOf(workloads.map(nameOf))}`,
      details: ['an added annotation is no difference, so the rule only matters once Git or a chart declares it too'],
      cause: home ?? placeIn(workloads[0], 'metadata', 'name'),
      key: 'ignore-rule',
      remedies: [
        {
          kind: 'ignore',
          description: "add this to the Application's spec",
          snippet: printYaml({ ignoreDifferences }),
        },
      ],
    }
  })
}
