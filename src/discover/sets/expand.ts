import { type Document, below, placeIn } from '../../model/document.js'
import { objectAt, stringAt } from '../../model/json.js'
import { type Manifest, seal, toManifest } from '../../model/manifest.js'
import { groupBy, unique } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import { listOf } from '../../system/prose.js'
import { childrenOf } from './combine.js'
import { fitToRepository, lacksFolder, withGuessedRepositories } from './fit.js'
import { generateRows, typesIn } from './generate.js'
import { type Row, normalizeName } from './parameters.js'
import {
  type Expansion,
  type GeneratedApplication,
  type Generator,
  Run,
  type SetContext,
  refuseIfTooMany,
} from './run.js'
import { applicationMaker } from './template.js'
import { type Binding, bind, tokensIn } from './unknowns.js'

type Maker = ReturnType<typeof applicationMaker>

/** The Applications that the ApplicationSet controller would make of a set. It never rejects. */
export async function expandApplicationSet(set: Manifest, context: SetContext): Promise<Expansion> {
  const run = new Run(set, context)
  const generated = await run.attempt(async () => {
    const items = childrenOf({ spec: objectAt(set.data, 'spec'), place: placeIn(set, 'spec') })
    if (items.length === 0) throw new GapError('unresolved-parameters', 'it has no generators')
    const work: (() => Promise<GeneratedApplication[]>)[] = []
    for (const item of items) {
      work.push(...(await run.attempt(() => plan(item, run))))
      refuseIfTooMany(work.length)
    }
    const applications = (await Promise.all(work.map((make) => make()))).flat()
    refuseIfTooMany(applications.length)
    return withoutUnlikely(applications, run)
  })
  if (generated.length === 0 && Object.values(run.report).flat().length === 0)
    run.notify('generates no Application', placeIn(set, 'spec', 'generators'))
  return { applications: withoutRepeats(generated, run), ...run.report }
}

/** One piece of work for each row. They start together, so that Helm is called once for all of them. */
async function plan(item: Generator, run: Run): Promise<(() => Promise<GeneratedApplication[]>)[]> {
  const plans = typesIn(item).map(async (type) => {
    const make = applicationMaker(below(item.place, type), run)
    const rows = await generateRows(type, item, run, { depth: 0 })
    return rows.map((row) => () => run.attempt(() => applicationsFor(row, make, run), row))
  })
  return (await Promise.all(plans)).flat()
}

async function applicationsFor(row: Row, make: Maker, run: Run): Promise<GeneratedApplication[]> {
  const draft = await make(row)
  const { guess } = row
  if (!guess) return [generated(draft, row)]
  if (tokensIn(JSON.stringify(draft.data)).length === 0)
    return [generated(draft, row, guess.isInvented ? guess.reason : undefined)]
  const fits = await fitToRepository(draft.data, run, guess.reason)
  const applications = fits.map(async (fit) => {
    const known = { ...fallbacksFor(draft, fit, fits.length > 1, run), ...row.learnt, ...fit }
    const learnt = Object.fromEntries(Object.entries(known).map(([token, value]) => [token, bind(value, known)]))
    const application = await make({ ...row, learnt })
    return generated(
      { ...application, data: withGuessedRepositories(application.data, draft.data, run) },
      row,
      guess.reason,
    )
  })
  return Promise.all(applications)
}

/** Where several folders fit, and none of them shows in the Application's name, its unknowns take on their names. */
function fallbacksFor(draft: Document, fit: Binding, hasRivals: boolean, run: Run): Binding {
  const fallbacks = run.templater.unknowns.fallbacks()
  const inName = tokensIn(stringAt(draft.data, 'metadata', 'name') ?? '')
  const unnamed = Object.entries(fit).flatMap(([token, value]) => (inName.includes(token) ? [] : value || []))
  const open = inName.find((token) => !(token in fit))
  if (!hasRivals || !open) return fallbacks
  return { ...fallbacks, [open]: normalizeName([fallbacks[open], ...unnamed].join('-')) }
}

function generated(application: Document, row: Row, guess?: string): GeneratedApplication {
  const manifest = toManifest(seal(application.data), (path) => application.trace(path))
  if (!manifest.name) throw new GapError('unresolved-parameters', 'its template gives an Application no name')
  return { manifest, inputs: unique(row.inputs), ...(guess && { guess }) }
}

/** A guessed cluster for which the set names a folder that does not exist belongs to another Argo CD, if any. */
function withoutUnlikely(applications: GeneratedApplication[], run: Run): GeneratedApplication[] {
  const lacking = applications.map(({ guess, manifest }) => guess !== undefined && lacksFolder(manifest.data, run))
  return lacking.includes(false) ? applications.filter((_, index) => !lacking[index]) : applications
}

function withoutRepeats(applications: GeneratedApplication[], run: Run): GeneratedApplication[] {
  const groups = [...groupBy(applications, ({ manifest }) => manifest.name).values()]
  const repeated = groups
    .filter((group) => group.filter(({ guess }) => !guess).length > 1)
    .map(([first]) => first.manifest)
  const [first] = repeated
  if (first) {
    const names = listOf(repeated.map(({ name }) => name))
    run.fail('missing', `generates more than one Application named ${names}, which Argo CD refuses`, () =>
      first.trace(['metadata', 'name']),
    )
  }
  return groups.map((group) => group.find(({ guess }) => !guess) ?? group[0])
}
