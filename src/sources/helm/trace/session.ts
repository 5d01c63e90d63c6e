import { type JsonObject, type Path, isObject, stringAt } from '../../../model/json.js'
import { unwrapList } from '../../../model/manifest.js'
import { memoized, oncePer } from '../../../system/collections.js'
import { GapError } from '../../../system/gap.js'
import { LIMITS } from '../../../system/limits.js'
import type { Runtime } from '../../../system/runtime.js'
import { decodeText } from '../../../system/text.js'
import { type ParsedDocument, parseDocumentText, splitDocuments } from '../../../yaml/parse.js'
import { type ChartFolder, inChartFolder } from './chart-folder.js'
import { LEDGER_KIND } from './ledger.js'
import type { TreeJob } from './tree.js'

/** An object of the output, with its Secret values still in it. */
export interface Emitted {
  data: JsonObject
  /** The template, from Helm's `# Source:` comment. Kustomize drops those. */
  source?: string
  /** Its path in its document, if it is the item of a list. */
  prefix: Path
}

export interface Output {
  objects: Emitted[]
  ledgers: JsonObject[]
  text: string
  /** Set if the render failed. It may quote values. */
  error?: string
}

/** Renders the tree with some files replaced or added. */
export type Render = (changes?: Iterable<readonly [string, string]>) => Promise<Output>

/** Gives the work any number of renders, which must follow one another. */
export function inSession<Result>(runtime: Runtime, job: TreeJob, work: (render: Render) => Promise<Result>) {
  return inChartFolder(runtime, job.files, (folder) => {
    let renders = 0
    return work(async (changes = []) => {
      if (++renders > LIMITS.rendersPerChart)
        throw new GapError('limit', `tracing its calls takes more renders than the limit of ${LIMITS.rendersPerChart}`)
      const { scratch } = folder
      folder.layOut(job.files, new Map(changes))
      const { code, stdout, stderr } = await job.run(scratch)
      if (code === 0) return parseOutput(decodeText(stdout), parsedIn(folder))
      return failed(stderr.replaceAll(`${scratch}/`, '').replaceAll(scratch, '.'))
    })
  })
}

const parsedIn = oncePer<ChartFolder, Map<string, ParsedDocument>>(() => new Map())

function failed(error: string): Output {
  return { objects: [], ledgers: [], text: '', error }
}

/** A document whose text an earlier render gave too is not parsed again, and so compares equal at once. */
function parseOutput(text: string, parsed: Map<string, ParsedDocument>): Output {
  const output: Output = { objects: [], ledgers: [], text }
  let source: string | undefined
  for (const document of splitDocuments(text)) {
    // A file in crds/ gets one comment for all of its documents.
    source = /^---\n# Source: (.+)/.exec(document.text)?.[1] ?? source
    const { value, error } = memoized(parsed, document.text, () => parseDocumentText(document))
    const what = source ? `the output of ${source}` : 'the output'
    if (error?.overLimit) throw new GapError('limit', `${what} was refused: ${error.message}`)
    if (error) return failed(`Error: YAML parse error on ${source ?? 'the output'}: ${error.message}`)
    if (value === null) continue
    if (!isObject(value) || !stringAt(value, 'kind')) {
      return failed(`Error: ${source ?? 'the output'}: it renders a document that has no kind`)
    }
    if (value.kind === LEDGER_KIND) output.ledgers.push(value)
    else output.objects.push(...unwrapList(value).map((object) => ({ ...object, source })))
  }
  return output
}
