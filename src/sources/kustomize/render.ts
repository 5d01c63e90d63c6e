import { findTool } from '../../fetch/tools/find.js'
import { below } from '../../model/document.js'
import { stringAt } from '../../model/json.js'
import { nameOf } from '../../model/manifest.js'
import { emptyRendering } from '../../model/source.js'
import { isAtLeast } from '../../model/version.js'
import { GapError } from '../../system/gap.js'
import type { Accounted } from '../accounting.js'
import type { RenderContext, SourceRequest } from '../context.js'
import { isEncrypted } from '../manifest-file.js'
import { doubtByRelease } from '../tool-releases.js'
import { adopter } from './build/adopt.js'
import { type Built, build } from './build/build.js'
import { isFaultOfText, isFaultOfTool, messageFor, traceError } from './build/failure.js'
import { layOut } from './build/layout.js'
import { type Layer, stepsOf } from './layer.js'
import { loadLayer } from './load/load.js'
import { Loading, openKustomization } from './load/loading.js'
import { withOverrides } from './load/overrides.js'
import { type BuildOptions, instanceOptions, safeArguments, versionFailure } from './options.js'
import { type Entrance, entrancesOf, planBuild } from './trace/history.js'

/** Builds a kustomization as Argo CD would, less any part that cannot be had. A plugin passes its own options. */
export async function renderKustomize(
  context: RenderContext,
  request: SourceRequest,
  options: BuildOptions = instanceOptions(context, request),
): Promise<Accounted> {
  const rendering = emptyRendering()
  const loading = new Loading(context, request, options, rendering)
  const unregistered = versionFailure(context, request)
  if (unregistered) rendering.failures.push(unregistered)
  try {
    const folder = { checkout: request.checkout, path: request.directory, pullsIn: below(request.place, 'path') }
    const document = withOverrides(openKustomization(loading, folder, folder.pullsIn), request)
    await buildInto(loading, await loadLayer(loading, folder, document))
  } catch (error) {
    if (!loading.record(error)) throw error
  }
  // Kustomize reads only what a kustomization names.
  return { ...rendering, ignores: () => true }
}

async function buildInto(loading: Loading, root: Layer): Promise<void> {
  const { rendering } = loading
  const entrances = entrancesOf(root)
  const isPartial = entrances.some(({ step }) => step.type === 'hole')
  let built = await attempt(loading, root, entrances, false)
  if (built.error !== undefined && isPartial && !isFaultOfText(built.error))
    built = await attempt(loading, root, entrances, true)
  rendering.gaps.push(...built.gaps)
  rendering.calls = built.calls
  for (const manifest of built.manifests) {
    if (!isEncrypted(manifest.data)) rendering.manifests.push(manifest)
    else rendering.gaps.push({ code: 'encrypted', reason: `${nameOf(manifest)} is encrypted with SOPS` })
  }
  // What a chart holds shows only now.
  const present = new Set(built.manifests.map(nameOf))
  rendering.fragments = rendering.fragments.filter((fragment) => !present.has(nameOf(fragment)))
  if (built.error !== undefined) await addFailure(loading, root, built.error, isPartial)
}

/** A failure where Argo CD would fail too, and a gap where the cause may be ours. */
async function addFailure(loading: Loading, root: Layer, error: string, isPartial: boolean): Promise<void> {
  const { runtime } = loading.context
  const message = messageFor(error, root)
  if (isPartial && !isFaultOfText(error))
    throw new GapError('render-failed', `it does not build without the missing parts (${message})`)
  const kustomize = await findTool(runtime, 'kustomize')
  const { version } = kustomize
  if (!isAtLeast(version, 5, 2) || isFaultOfTool(error))
    throw new GapError(
      'tool-missing',
      `${message} (Kustomize ${version} may be too old; name a newer one with --kustomize)`,
    )
  const doubt = doubtByRelease(loading.context.settings, 'kustomize', kustomize, (bundled) => !failsToo(bundled, error))
  if (doubt.reason) throw new GapError('render-failed', `${message} (${doubt.reason})`)
  const wanted = stringAt(loading.request.spec, 'kustomize', 'version')
  const assumption = wanted ? `Kustomize ${wanted}, which this source asks for, refuses it too` : doubt.assumption
  loading.rendering.failures.push({
    kind: 'render',
    message,
    assumption,
    trace: () => traceError(runtime, error, root),
  })
}

/** Faults that every release refuses, each with the first major that does. Others come and go with releases. */
const LASTING_FAULTS: [RegExp, number][] = [
  [/already registered id|missing (?:kind|metadata\.name|Resource metadata)|cannot merge or replace/, 3],
  [/no (?:resource )?matches (?:for|strategic merge patch)|failed to find unique target|does not match a config/, 3],
  [/operation does not apply|(?:remove|replace) nonexistent key|doc is missing (?:path|key)/, 3],
  [/MalformedYAMLError: yaml: line|unknown field/, 3],
  [/MalformedYAMLError|already defined|invalid Kustomization|kustomization.yaml is empty/, 5],
]

function failsToo(release: string, error: string): boolean {
  return LASTING_FAULTS.some(([fault, since]) => parseInt(release) >= since && fault.test(error))
}

async function attempt(loading: Loading, root: Layer, entrances: Entrance[], cautious: boolean): Promise<Built> {
  const { runtime } = loading.context
  const plan = await planBuild(runtime, entrances, cautious)
  loading.rendering.fragments = plan.fragments
  const types = new Set(entrances.map(({ step }) => step.type))
  if (types.has('hole') && types.size === 1) return { manifests: [], calls: [], gaps: [] }
  const files = layOut(root, plan)
  const charts = stepsOf(root).flatMap((step) => (step.type === 'chart' ? [...step.files.values()] : []))
  loading.context.beforeRender?.([...files.values(), ...charts])
  const job = {
    root,
    files,
    kustomize: await findTool(runtime, 'kustomize'),
    args: safeArguments(loading.options),
    adopt: adopter(runtime, root, entrances, plan),
    filter: loading.request.filter,
  }
  return types.has('chart')
    ? (await import('./build/with-charts.js')).buildWithCharts(loading, job)
    : build(runtime, job)
}
