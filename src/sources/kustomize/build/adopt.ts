import { posix } from 'node:path'
import { type Document, type Trace, placeIn, tracePlace } from '../../../model/document.js'
import { type JsonObject, type Path, objectAt, stringAt, stringsAt, withValue } from '../../../model/json.js'
import { type Manifest, type SealedObject, toManifest } from '../../../model/manifest.js'
import { groupBy, memoized, once } from '../../../system/collections.js'
import type { Runtime } from '../../../system/runtime.js'
import type { Layer } from '../layer.js'
import { type Author, traceAuthors, withoutAnchor } from '../trace/authors.js'
import { type Entrance, type History, type Plan, historiesAt, replay } from '../trace/history.js'
import { type Identity, currentId, identityOf } from '../trace/selector.js'
import { withRealNames } from './layout.js'

const ORIGIN = 'config.kubernetes.io/origin'
// Kustomize writes its hash in hex, less the characters that could spell a word (api/hasher/hasher.go).
const HASH_SUFFIX = /-[24-9bcdfghkmt]{10}$/

export type Adopt = (object: SealedObject, traceInChart?: Document['trace']) => Manifest

/** Turns what a build printed into manifests, which know where they came from by the origin that Kustomize noted. */
export function adopter(runtime: Runtime, root: Layer, entrances: Entrance[], plan: Plan): Adopt {
  const byOrigin = groupBy(entrances, originOf)
  const histories = new Map<Entrance, Promise<History[]>>()
  const historiesOf = (entrance: Entrance) => memoized(histories, entrance, () => historiesAt(runtime, entrance))
  const hasGenerators = entrances.some(({ step }) => step.type === 'directive')
  return (built, traceInChart) => {
    const note = stringAt(built.data, 'metadata', 'annotations', ORIGIN) ?? ''
    // A patch that replaces all annotations takes the note with them.
    const candidates = byOrigin.get(originIn(note, root)) ?? entrances
    const sealed = withoutOrigin(built, note, root)
    const { data } = sealed
    const name = stringAt(data, 'metadata', 'name') ?? ''
    const mayBeHashed = hasGenerators && (data.kind === 'ConfigMap' || data.kind === 'Secret')
    const stableName = mayBeHashed ? name.replace(HASH_SUFFIX, '') : name
    const identity = identityOf(withValue(data, ['metadata', 'name'], stableName))
    const authors = once(async () => {
      const known = closest((await Promise.all(candidates.map(historiesOf))).flat(), identity)
      const chart = candidates.find(({ step }) => step.type === 'chart')
      if (!chart || !traceInChart || (known && candidates === entrances)) return known?.authors ?? []
      return replay(beforeAffixes(identity, chart), [chartAuthor(traceInChart)], chart.ahead).authors
    })
    const trace = async (path: Path) =>
      (await traceAuthors(await authors(), data, path)) ?? traceLayer(candidates[0]?.layer ?? root)
    const provisional = doubtAbout(identity, candidates, plan)
    return {
      ...toManifest(sealed, trace),
      ...(stableName !== name && { stableName }),
      ...(provisional && { provisional }),
    }
  }
}

function originOf({ layer, step }: Entrance): string {
  if (step.type === 'file') return step.file.scratchName
  return step.type === 'hole' ? '' : `${layer.scratchName} ${step.type === 'chart' ? 'chart' : 'generator'}`
}

function originIn(note: string, root: Layer): string {
  const [, key, path = ''] = /^(path|configuredIn): (.*)$/m.exec(note) ?? []
  if (key === 'path') return posix.basename(path)
  const layer = path.includes('/') ? posix.basename(posix.dirname(path)) : root.scratchName
  return key ? `${layer} ${note.includes('HelmChartInflationGenerator') ? 'chart' : 'generator'}` : 'unknown'
}

/** The object as a plain build prints it. Where the kustomization asks for origins itself, they name the real files. */
function withoutOrigin(built: SealedObject, note: string, root: Layer): SealedObject {
  if (!note) return built
  const isWanted = stringsAt(root.document.data, 'buildMetadata').includes('originAnnotations')
  const kept = isWanted ? withRealNames(note, root, root.path) : undefined
  const annotations = withValue(objectAt(built.data, 'metadata', 'annotations'), [ORIGIN], kept)
  const data = withValue(
    built.data,
    ['metadata', 'annotations'],
    Object.keys(annotations).length > 0 ? annotations : undefined,
  )
  const size = ({ metadata }: JsonObject) => Buffer.byteLength(JSON.stringify(metadata))
  return { ...built, data, bytes: built.bytes - size(built.data) + size(data) }
}

/** Replacements and custom transformers rename objects unseen, so the nearest identity counts. */
function closest(histories: History[], built: Identity): History | undefined {
  const { name, namespace } = currentId(built)
  const score = ({ identity }: History) => {
    if (identity?.kind !== built.kind) return 0
    const own = currentId(identity)
    const resembles = identity.ids.some((id) => name.includes(id.name))
    return 1 + (own.name === name ? 8 : 0) + (resembles ? 4 : 0) + (own.namespace === namespace ? 2 : 0)
  }
  const best = histories.reduce<History | undefined>(
    (most, each) => (!most || score(each) > score(most) ? each : most),
    undefined,
  )
  return best && score(best) > 0 ? best : undefined
}

/** A chart's object is seen only after the build, and patches may call it by an earlier name. */
function beforeAffixes(built: Identity, { ahead }: Entrance): Identity {
  const { namespace } = currentId(built)
  const name = ahead.reduceRight((later, step) => {
    if (step.type !== 'directive' || typeof step.built !== 'string') return later
    if (step.role === 'namePrefix' && later.startsWith(step.built)) return later.slice(step.built.length)
    return step.role === 'nameSuffix' && later.endsWith(step.built)
      ? later.slice(0, later.length - step.built.length)
      : later
  }, currentId(built).name)
  return {
    ...built,
    ids: [
      { name, namespace: '' },
      { name, namespace },
    ],
  }
}

/** The chart finds the nearest line itself, so it claims every path, and a later author who wrote it all wins. */
function chartAuthor(trace: Document['trace']): Author {
  return (_, path) => ({ depth: path.length, trace: (rest) => trace([...path, ...rest]) })
}

async function traceLayer({ document }: Layer): Promise<Trace> {
  return withoutAnchor(await tracePlace(placeIn(document, 'resources')))
}

function doubtAbout(object: Identity, candidates: Entrance[], plan: Plan): string | undefined {
  for (const { ahead } of candidates) {
    const hole = ahead.find((step) => step.type === 'hole')
    if (hole) return hole.couldChange
  }
  return plan.disturbs(object) ? 'the patches and replacements that need a missing part do not change it' : undefined
}
