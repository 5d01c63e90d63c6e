import { parse, stringify } from 'devalue'
import { type Mentions, mentionsIn } from '../../discover/checkouts/identity.js'
import type { Setting } from '../../discover/checkouts/open.js'
import { scanFiles } from '../../discover/search/scan.js'
import { type Location, type Place, placeIn, tracePlace } from '../../model/document.js'
import { Fact } from '../../model/fact.js'
import type { Discovery, Target } from '../../model/target.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { type ObjectSpan, argumentsOfTracer, objectTracer } from '../../sources/manifest-file.js'
import { attempt } from '../../system/cache-files.js'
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
  setting: Setting
  places: Place[]
  apiVersions?: readonly string[]
}

type Stored = Omit<KeptDiscovery, 'notices'> & { notices: { message: string; file?: string; location?: Location }[] }

/** `undefined` where no later run could start from it. */
export async function storeDiscovery(renders: Renders): Promise<{ text: string; editable: Set<string> } | undefined> {
  const { workspace, discovered } = renders
  if (!discovered) return undefined
  const { targets, notices } = discovered
  const answers = discovered.answers.filter((answered) => answered !== undefined)
  const isComplete = answers.every(({ render }) => !render.isOutline)
  // The API versions that a chart was told of may then lack those of a neighbour.
  if (!isComplete && answers.some(({ render }) => render.apiVersions)) return undefined

  // A complete discovery has seen every workload, so no run needs to ask again which folders are peers.
  const reduced = targets.map((target, index) =>
    reduce(isComplete ? { ...target, peerFolder: undefined } : target, discovered.answers[index]),
  )
  const inputsWhere = (isOutline: boolean) =>
    reduced.flatMap(([{ sources }, kept]) => ((kept?.render.isOutline ?? false) === isOutline ? sources : []))
  const editable = new Set<string>()
  for (const { inputs } of inputsWhere(true)) inputs.forEach((file) => editable.add(file))
  for (const { inputs } of [...inputsWhere(false), ...targets.map(({ origin }) => origin)])
    inputs.forEach((file) => editable.delete(file))
  for (const file of editable) if (workspace.snapshot.entries.get(file)?.isLink !== false) editable.delete(file)

  const stored: Stored = {
    targets: reduced.map(([target]) => target),
    notices: await Promise.all(
      notices.map(async ({ place, ...notice }) => ({
        ...notice,
        location: place && (await tracePlace(place)).location,
      })),
    ),
    renders: new Map(reduced.filter((pair): pair is [Target, KeptRender] => pair[1] !== undefined)),
    mentions: mentionsIn(await scanFiles(workspace)),
    keyOfWorkspace: answers[0] && renders.keyOfWorkspace(answers[0].context),
    isComplete,
    editable: new Map([...editable].map((file) => [file, attempt(() => workspace.snapshot.contentId(file)) ?? ''])),
  }
  const text = attempt(() =>
    stringify(stored, {
      Fact: (value) => value instanceof Fact && [value.allowed, value.source, value.assumption],
      Tracer: (value) => typeof value === 'function' && argumentsOfTracer(value, workspace.snapshot),
      Function: (value) => typeof value === 'function',
    }),
  )
  return text === undefined ? undefined : { text, editable }
}

function reduce(target: Target, answered: Answered | undefined): [Target, KeptRender?] {
  if (!answered) return [target]
  const { context, places, render } = answered
  const { application, standalone, settings, kubernetesVersion } = context
  const kept = { places, setting: { application, standalone, settings, kubernetesVersion } }
  const isLookedInto =
    render.footprint.shapesDiscovery ||
    render.footprint.hasTellingValues ||
    (standalone && render.sources[0]?.type === 'directory') ||
    target.sources.some(({ manifests }, index) => manifests !== render.sources[index]?.manifests)
  if (isLookedInto) return [target, { ...kept, render }]
  const sources = target.sources.map(({ place, type, directory, inputs, gaps }) =>
    outlinedSource(place, { type, directory, inputs, gaps }),
  )
  const { apiVersions, ...rest } = render
  return [
    { ...target, sources },
    { ...kept, apiVersions, render: { ...rest, sources, isOutline: true } },
  ]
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
