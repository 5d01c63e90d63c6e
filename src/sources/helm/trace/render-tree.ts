import { type Manifest, toManifest } from '../../../model/manifest.js'
import type { VaryingCall } from '../../../model/source.js'
import type { Gap } from '../../../system/gap.js'
import { LIMITS } from '../../../system/limits.js'
import { listOf } from '../../../system/prose.js'
import type { Runtime } from '../../../system/runtime.js'
import { callsOf } from './calls.js'
import { fieldTracer } from './fields.js'
import { type Rendered, renderOnce } from './outcome.js'
import { type TreeJob, isSyntaxError, placesIn, writtenFile } from './tree.js'

interface TreeResult {
  manifests: Manifest[]
  calls: VaryingCall[]
  gaps: Gap[]
  /** The renderer's own message, with scratch paths and values masked. */
  error?: string
}

/** Renders a tree, and finds the calls that make its output vary. The caller must hold no render slot. */
export async function renderTree(runtime: Runtime, job: TreeJob): Promise<TreeResult> {
  const { rendered, dropped } = await renderWhatCanBe(runtime, job)
  const { objects, gaps, error } = rendered.outcome
  if (error !== undefined) return { manifests: [], calls: [], gaps, error }
  const traceField = fieldTracer(rendered)
  const manifests = objects.map(({ sealed, stableName, provisional }, index): Manifest => {
    const manifest = (job.adopt ?? toManifest)(sealed, (path) => traceField(index, path))

    return { ...manifest, ...(stableName && { stableName }), ...(provisional && { provisional }) }
  })
  const reason = `${listOf(dropped)} could not be rendered without the missing dependencies`
  const left: Gap[] = dropped.length > 0 ? [{ code: job.charts[0]?.gaps[0]?.code ?? 'unsupported', reason }] : []
  return { manifests, calls: callsOf(rendered, manifests), gaps: [...gaps, ...left] }
}

/** While a dependency is missing, a template that fails is left out, since it may need only that dependency. */
async function renderWhatCanBe(runtime: Runtime, job: TreeJob): Promise<{ rendered: Rendered; dropped: string[] }> {
  const dropped = new Map<string, string>()
  for (let files = job.files; ;) {
    const rendered = await renderOnce(runtime, { ...job, files })
    const { error = '' } = rendered.outcome
    const [failing] = isSyntaxError(error) ? [] : placesIn(job, error)
    if (!failing?.chart.missing.length || dropped.has(failing.file) || dropped.size >= LIMITS.rendersPerChart)
      return { rendered, dropped: [...dropped.values()] }
    dropped.set(failing.file, failing.file.slice(failing.scope.folder.length + 1))
    files = new Map(files).set(failing.file, writtenFile(''))
  }
}
