import { findTool, helmMajorFor } from '../../../fetch/tools/find.js'
import { stringAt, stringsAt } from '../../../model/json.js'
import { isAtLeast } from '../../../model/version.js'
import { printYaml } from '../../../yaml/print.js'
import { askedApiVersions } from '../../helm/capabilities.js'
import { explainFailure } from '../../helm/failure.js'
import { renderTree } from '../../helm/trace/render-tree.js'
import type { TreeJob } from '../../helm/trace/tree.js'
import { stepsOf } from '../layer.js'
import type { Loading } from '../load/loading.js'
import { type BuildJob, type Built, runKustomize } from './build.js'
import { helmErrorIn } from './failure.js'
import { withRealNames } from './layout.js'

/** Builds a tree that holds charts, as often as it takes to trace their varying calls. */
export async function buildWithCharts(loading: Loading, build: BuildJob): Promise<Built> {
  const { context, rendering } = loading
  const steps = stepsOf(build.root).filter((step) => step.type === 'chart')
  const files = new Map([...build.files, ...steps.flatMap((step) => [...step.files])])
  const knowsHelm4 = isAtLeast(build.kustomize.version, 5, 8) && build.kustomize.version !== '5.8.0'
  const helm = await findTool(context.runtime, 'helm', knowsHelm4 ? helmMajorFor(context.settings.version) : 3)
  const args = [...build.args, '--enable-helm', ...(await clusterArguments(loading, files))]
  const job: TreeJob = {
    key: ['kustomize', build.kustomize.version, helm.version, args, build.filter?.key],
    files,
    charts: steps.map(({ assembly }) => assembly),
    run: (scratch) => runKustomize({ ...build, args: [...args, `--helm-command=${helm.path}`] }, scratch),
    withValues: (chart, values) =>
      steps.filter(({ assembly }) => assembly === chart).map(({ trialValues }) => [trialValues, printYaml(values)]),
    adopt: build.adopt,
  }
  const built = await renderTree(context.runtime, job)
  const inHelm = helmErrorIn(built.error ?? '')
  const failed = steps.find(({ assembly }) => assembly.folder === inHelm?.folder)
  if (!inHelm || !failed) return built
  const error = withRealNames(inHelm.error, build.root)
  const { failures, gaps } = explainFailure(context, {
    job: { ...job, charts: [failed.assembly] },
    helm,
    error,
    place: failed.place,
  })
  rendering.failures.push(...failures)
  return { manifests: [], calls: [], gaps: [...built.gaps, ...gaps] }
}

async function clusterArguments({ context, request, options }: Loading, files: TreeJob['files']): Promise<string[]> {
  if (!options.knowsCluster) return []
  const own = stringsAt(request.spec, 'kustomize', 'apiVersions')
  const apiVersions = own.length > 0 ? own : await askedApiVersions(context, files)
  const version = stringAt(request.spec, 'kustomize', 'kubeVersion') || context.kubernetesVersion
  return [`--helm-kube-version=${version}`, ...apiVersions.map((api) => `--helm-api-versions=${api}`)]
}
