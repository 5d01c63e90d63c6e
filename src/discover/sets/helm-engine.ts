import { findTool } from '../../fetch/tools/find.js'
import { runRenderer } from '../../fetch/tools/run-renderer.js'
import type { JsonObject } from '../../model/json.js'
import { uniqueBy } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import type { Runtime } from '../../system/runtime.js'
import { withScratch, writeFiles } from '../../system/scratch.js'
import { HELPERS, MISSING_KEY, type MissingKey, toHelmDialect } from './helm-dialect.js'
import { SetError, missingKeyError } from './run.js'

/** Go templates to be run on one set of parameters. */
export interface Job {
  templates: string[]
  parameters: JsonObject
  missingKey: MissingKey
}

type Outcome = { results: string[] } | { stderr: string }

/** One failing job fails its whole batch, which is then halved to save the others, this many times at most. */
const MOST_SPLITS = 12

// Unlike `tpl`, `include` keeps the "<no value>" that Argo CD prints too.
const DRIVER = `results:
{{- range $job := .Values.jobs | b64dec | mustFromJson }}{{ range $job.files }}
- "{{ include (print "set/templates/" .) $job.parameters | b64enc }}"
{{- end }}{{ end }}
`

/** Runs all jobs in one call of `helm template`. Each gets its texts, or the error that stopped it. */
export async function runJobs(
  runtime: Runtime,
  jobs: Job[],
  budget = { splits: MOST_SPLITS },
): Promise<(string[] | Error)[]> {
  const sources = jobs.map(({ templates, missingKey }) =>
    templates.map((text) => ({ text, missingKey, key: `${missingKey} ${text}` })),
  )
  const distinct = uniqueBy(sources.flat(), ({ key }) => key)
  const numbers = new Map(distinct.map(({ key }, index) => [key, index]))
  const outcome = await runChart(
    runtime,
    distinct.map(({ text, missingKey }) => toHelmDialect(text, missingKey)),
    jobs.map(({ parameters }, index) => ({
      parameters,
      files: sources[index]?.map(({ key }) => `_${numbers.get(key) ?? 0}.tpl`),
    })),
  )
  if ('results' in outcome) {
    const results = [...outcome.results]
    return jobs.map(({ templates }) => results.splice(0, templates.length))
  }
  const template = distinct[Number(/templates\/_(\d+)\.tpl/.exec(outcome.stderr)?.[1])]?.text ?? ''
  const parseError = /parse error (?:at|in) \(.*?\): (.*)/.exec(outcome.stderr)?.[1]
  if (parseError)
    throw new SetError(`a template cannot be parsed: ${parseError.replace(/ started at .*/, '')}`, template)
  if (jobs.length === 1) return jobs.map((job) => executionError(outcome.stderr, job))
  if (budget.splits-- <= 0) return jobs.map(() => new GapError('render-failed', 'its templates fail for many rows'))
  const half = Math.ceil(jobs.length / 2)
  return [
    ...(await runJobs(runtime, jobs.slice(0, half), budget)),
    ...(await runJobs(runtime, jobs.slice(half), budget)),
  ]
}

/** Parameters have other Go types here than in Argo CD, so only a missing key is certain to fail there too. */
function executionError(stderr: string, { templates }: Job): Error {
  const key = new RegExp(`${MISSING_KEY}(\\S+)`).exec(stderr)?.[1]
  if (key) return missingKeyError(key, templates.find((template) => template.includes(key)) ?? '')
  const [report = ''] = stderr.split(/(?<!\n)\n+Use --debug/)
  const reason =
    report
      .trim()
      .split(/\n|>: |\d\): /)
      .at(-1) ?? ''
  return new GapError('render-failed', `a template failed: ${reason.trim()}`)
}

async function runChart(runtime: Runtime, templates: string[], jobs: unknown[]): Promise<Outcome> {
  const helm = await findTool(runtime, 'helm')
  const render = async (scratch: string): Promise<Outcome> => {
    writeFiles(scratch, [
      ['set/Chart.yaml', 'apiVersion: v2\nname: set\nversion: 1.0.0\n'],
      ['set/templates/_helpers.tpl', HELPERS],
      ['set/templates/results.yaml', DRIVER],
      ...templates.map((template, index) => [`set/templates/_${index}.tpl`, template] as const),
    ])
    const input = JSON.stringify({ jobs: Buffer.from(JSON.stringify(jobs)).toString('base64') })
    const { code, stdout, stderr } = await runRenderer(helm.path, ['template', 'set', './set', '--values', '-'], {
      scratch,
      input,
    })
    if (code !== 0) return { stderr }
    const lines = stdout.toString().matchAll(/^- "(.*)"\r?$/gm)
    return { results: [...lines].map(([, encoded = '']) => Buffer.from(encoded, 'base64').toString()) }
  }
  return runtime.cache.remember('set-templates', [helm.version, templates, jobs], () =>
    runtime.renderSlot(() => withScratch(render)),
  )
}
