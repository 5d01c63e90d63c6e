import { parse, stringify } from 'devalue'
import { type Mentions, mentionsIn } from '../../discover/checkouts/identity.js'
import type { RenderFacts } from '../../discover/checkouts/open.js'
import { scanFiles } from '../../discover/search/scan.js'
import { type Location, type Place, placeIn, tracePlace } from '../../model/document.js'
import { Fact } from '../../model/fact.js'
import type { Discovery, Target } from '../../model/target.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { type ObjectSpan, argumentsOfTracer, objectTracer } from '../../sources/manifest-file.js'
import { attempt } from '../../system/cache-files.js'
import { inputListsOf } from '../changed-files.js'
import { type Answered, type Render, type Renders, outlinedSource } from './renders.js'

// A discovery as the cache holds it. Whatever discovery need not look into is there as an outline.

export interface KeptDiscovery extends Discovery {
  renders: Map<Target, KeptRender>
  mentions: Mentions
  keyOfWorkspace?: string
  /** Every source had been rendered. */
  isComplete: boolean
  /** The ids of the files that only outlines rest on. It may outlast edits to these, and to no others. */
  editable: Map<string, string>
}

interface KeptRender {
  render: Render
  facts: RenderFacts
  places: Place[]
  apiVersions?: readonly string[]
}

type Stored = Omit<KeptDiscovery, 'notices'> & { notices: { message: string; file?: string; location?: Location }[] }

/** `undefined` where no later run could start from it. */
export async function storeDiscovery(renders: Renders): Promise<{ text: string; editable: Set<string> } | undefined> {
  const { workspace, discovered } = renders
  if (!discovered) return undefined
  const { targets, notices, restsOn = new Set<string>() } = discovered
  const answers = discovered.answers.filter((answered) => answered !== undefined)
  const isComplete = answers.every(({ render }) => !render.isOutline)
  // The API versions that a chart was told of may then lack those of a neighbour.
  if (!isComplete && answers.some(({ render }) => render.apiVersions)) return undefined

  const kept = new Map<Target, KeptRender>()
  const outlined = new Set<Target>()
  const keptTargets = targets.map((found, index) => {
    const answered = discovered.answers[index]
    // A complete discovery has seen every workload, so no run needs to ask again which folders are peers.
    const target = isComplete ? { ...found, peerFolder: undefined } : found
    if (!answered) return target
    if (isLookedInto(target, answered)) {
      kept.set(target, keptRenderOf(answered))
      return target
    }
    const [outline, render] = outlineOf(target, answered)
    kept.set(outline, render)
    outlined.add(outline)
    return outline
  })
  const editable = editableFiles(keptTargets, outlined, restsOn, workspace.snapshot)
  const stored: Stored = {
    targets: keptTargets,
    restsOn,
    notices: await Promise.all(
      notices.map(async ({ place, ...notice }) => ({
        ...notice,
        location: place && (await tracePlace(place)).location,
      })),
    ),
    renders: kept,
    mentions: mentionsIn(await scanFiles(workspace)),
    keyOfWorkspace: answers[0] && renders.keyOfWorkspace(answers[0].context),
    isComplete,
    editable: new Map([...editable].map((file) => [file, attempt(() => workspace.snapshot.contentId(file)) ?? ''])),
  }
  // It refuses a few keys that a manifest may have, such as `__proto__`.
  const text = attempt(() =>
    stringify(stored, {
      Fact: (value) => value instanceof Fact && [value.allowed, value.source, value.assumption],
      Tracer: (value: unknown) => typeof value === 'function' && argumentsOfTracer(value, workspace.snapshot),
      Function: (value) => typeof value === 'function',
    }),
  )
  return text === undefined ? undefined : { text, editable }
}

function isLookedInto({ sources }: Target, { context, render }: Answered): boolean {
  return (
    render.footprint.shapesDiscovery ||
    render.footprint.hasTellingValues ||
    (context.standalone && render.sources[0]?.type === 'directory') ||
    sources.some(({ manifests }, index) => manifests !== render.sources[index]?.manifests)
  )
}

function keptRenderOf({ context, places, render }: Answered): KeptRender {
  const { application, standalone, settings, kubernetesVersion } = context
  return { render, places, facts: { application, standalone, settings, kubernetesVersion } }
}

function outlineOf(target: Target, answered: Answered): [Target, KeptRender] {
  const sources = target.sources.map(({ place, type, directory, inputs, gaps }) =>
    outlinedSource(place, { type, directory, inputs, gaps }),
  )
  const { apiVersions, ...rest } = answered.render
  const render = { ...rest, sources, isOutline: true }
  return [
    { ...target, sources },
    { ...keptRenderOf(answered), apiVersions, render },
  ]
}

function editableFiles(
  targets: readonly Target[],
  outlined: ReadonlySet<Target>,
  restsOn: Iterable<string>,
  { entries }: Snapshot,
): Set<string> {
  const editable = new Set<string>()
  for (const { sources } of outlined)
    for (const { inputs } of sources)
      for (const file of inputs) if (entries.get(file)?.isLink === false) editable.add(file)
  const fixed = targets.flatMap((target) => (outlined.has(target) ? [target.origin.inputs] : inputListsOf(target)))
  for (const files of [restsOn, ...fixed]) for (const file of files) editable.delete(file)
  return editable
}

/** Only an object of a plain file can be traced again. `lacking` stands in for every other function. */
export function restoreDiscovery(text: string, snapshot: Snapshot, lacking: () => Promise<never>): KeptDiscovery {
  const stored = parse(text, {
    Fact: (parts: ConstructorParameters<typeof Fact>) => new Fact(...parts),
    Tracer: ([file, span]: [string, ObjectSpan]) => objectTracer(snapshot, file, span),
    Function: () => lacking,
  }) as Stored
  const notices = stored.notices.map(({ location, ...notice }) => ({
    ...notice,
    place: location && placeIn({ data: {}, trace: () => Promise.resolve({ location }) }),
  }))
  return { ...stored, notices }
}
