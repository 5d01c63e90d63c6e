import { posix } from 'node:path'
import {
  KUSTOMIZATION_NAMES,
  type Path,
  type Remedy,
  type Resource,
  type Rule,
  type Write,
  expandPattern,
  isEmpty,
  isObject,
  listOf,
  nameOf,
  objectAt,
  placeIn,
  pointerSteps,
  trackingMarks,
  unknownValue,
} from '../../src/api.js'
import { type Claim, type Part, claimFinder, markChanges } from './claims.js'

const DATA_FIELDS = ['data', 'stringData']
const FILLED = { [unknownValue('key')]: unknownValue('written by the controller') }

export const secretOverwritten: Rule = {
  id: 'secret-overwritten',
  summary: 'Git declares a Secret that a controller also writes.',
  severity: 'error',
  predict(secret, cluster) {
    if (secret.kind !== 'Secret' || secret.group !== '') return []
    const claim = claimFinder(cluster)(secret)
    const claimed = claim ? writesBy(claim, secret) : []
    if ((claim && !claim.assumption) || claim?.writer || !hasEmptyData(secret)) return claimed
    return isGenerated(secret).then((is) => (is ? [leftEmpty(secret)] : claimed))
  },
}

const declaredKeys = ({ data }: Resource): Path[] => DATA_FIELDS.flatMap((field) => expandPattern(data, [field, '*']))

function hasEmptyData(secret: Resource): boolean {
  const { data, stringData, type } = secret.data
  // Kubernetes itself fills a token Secret, which empty-value reports.
  const isToken = type === 'kubernetes.io/service-account-token'
  // Argo CD folds `stringData` into `data` only if it is a map.
  const isDeclared = data === undefined ? isObject(stringData) : isEmpty(data)
  return isDeclared && declaredKeys(secret).length === 0 && !isToken
}

async function isGenerated(secret: Resource): Promise<boolean> {
  if (secret.source.type !== 'kustomize') return false
  const { location, upstream } = await secret.trace(['data'])
  return !upstream && KUSTOMIZATION_NAMES.includes(posix.basename(location.file))
}

function writesBy(claim: Claim, secret: Resource): Write[] {
  const shared = {
    stage: 'controller' as const,
    managers: claim.managers,
    related: [
      { message: claim.writer ? `${claim.by} names it here` : `this asks for ${claim.by}`, place: claim.place },
    ],
    evidence: claim.writer ? [claim.writer] : [],
  }
  return [dataChange(claim, secret), metadataChange(claim, secret), ...markChanges(claim, secret)].flatMap((change) =>
    change ? [{ ...shared, ...change, assumptions: [claim.assumption ?? [], change.assumptions ?? []].flat() }] : [],
  )
}

function dataChange(claim: Claim, secret: Resource): Part | undefined {
  // Replacing the annotations erases the last-applied copy, without which an empty map is no difference.
  if (hasEmptyData(secret)) return claim.metadata === 'replaced' ? undefined : emptyFilled(claim, secret)
  const declared = declaredKeys(secret)
  const isWritten = (path: Path) => claim.keys.includes(String(path[1]))
  const certain = declared.filter((path) => isWritten(path) || claim.replacesData)
  const paths = certain.length === 0 && claim.hasUnknownKeys ? declared : certain
  const [first] = paths
  if (!first) return undefined
  const message = (keys: string[]) => `${nameOf(secret)} declares ${listOf(keys)}, which ${claim.by} overwrites`
  return {
    fields: paths.map((path) => ({
      path,
      live: isWritten(path) || claim.hasUnknownKeys ? unknownValue('written by the controller') : undefined,
    })),
    message: message(paths.map((path) => String(path[1]))),
    describe: (pointers) => message(pointers.map((pointer) => pointerSteps(pointer).at(-1) ?? '')),
    cause: placeIn(secret, ...first),
    key: 'data',
    assumptions: certain.length === 0 ? ['the source that it copies holds a key of the same name'] : [],
    harmOnSync: 'puts the values from Git back over the real ones',
    remedies: [
      ...keyRemoval(claim, secret, paths),
      ...(paths.length === declared.length ? handOver(claim, secret) : []),
    ],
  }
}

function emptyFilled(claim: Claim, secret: Resource): Part {
  const cause = placeIn(secret, 'data' in secret.data ? 'data' : 'stringData')
  return {
    fields: [{ path: cause.path, live: FILLED }],
    message: `${nameOf(secret)} declares empty data, which ${claim.by} fills`,
    cause,
    remedies: [...keyRemoval(claim, secret, [cause.path]), ...handOver(claim, secret)],
  }
}

function metadataChange(claim: Claim, secret: Resource): Part | undefined {
  if (!claim.metadata || !claim.writer) return undefined
  const isCopied = claim.metadata === 'copied'
  const marks = secret.target.instance.settings.tracking.allowed[0] === 'label' ? 'labels' : 'annotations'
  const fields = isCopied ? trackingMarks(claim.writer) : [{ path: ['metadata', marks], live: {} }]
  if (fields.length === 0 || (isCopied && !secret.target.application)) return undefined
  const template: Remedy = {
    kind: 'source',
    description: `give ${claim.by} a target.template, so that its own labels and annotations are not copied`,
    steps: [{ action: 'set', place: placeIn(claim.writer, 'spec', 'target', 'template'), value: { metadata: {} } }],
  }
  const patch: Remedy = {
    kind: 'source',
    description: `annotate ${nameOf(secret)} with sealedsecrets.bitnami.com/patch: "true", which keeps its metadata`,
    steps: [
      {
        action: 'set',
        place: placeIn(secret, 'metadata', 'annotations', 'sealedsecrets.bitnami.com/patch'),
        value: 'true',
      },
    ],
  }
  return {
    fields,
    message: isCopied
      ? `${claim.by} copies its own tracking mark over that of ${nameOf(secret)}`
      : `${claim.by} replaces the labels and annotations of ${nameOf(secret)}, Argo CD's tracking mark among them`,
    cause: placeIn(secret, 'metadata', 'name'),
    key: 'metadata',
    remedies: [
      ...(claim.replacesData ? handOver(claim, secret) : []),
      ...(isCopied ? [template] : claim.writer.kind === 'SealedSecret' ? [patch] : []),
    ],
  }
}

function keyRemoval(claim: Claim, secret: Resource, paths: Path[]): Remedy[] {
  // The API server demands the keys of a typed Secret.
  if (typeof secret.data.type === 'string' && secret.data.type.startsWith('kubernetes.io/')) return []
  // A map that is left empty would drift in its turn.
  const removed = DATA_FIELDS.flatMap((field) => {
    const own = paths.filter(([first]) => first === field)
    return own.length > 0 && own.length >= Object.keys(objectAt(secret.data, field)).length ? [[field]] : own
  })
  const hasKeys = paths.some((path) => path.length > 1)
  return [
    {
      kind: 'source',
      description: `remove ${listOf(paths.map((path) => String(path.at(-1))))} from ${nameOf(secret)}`,
      ...((hasKeys || secret.applyMode !== 'server-side') && {
        consequence: `the next sync may delete the live values until ${claim.by} writes them again`,
      }),
      steps: removed.map((path) => ({ action: 'remove', place: placeIn(secret, ...path) })),
    },
  ]
}

function handOver(claim: Claim, secret: Resource): Remedy[] {
  if (!claim.creates || !claim.writer) return []
  return [
    {
      kind: 'source',
      description: `remove ${nameOf(secret)} from Git, and let ${claim.by} create it`,
      consequence: 'pruning deletes the live Secret, and the controller then creates it again',
      steps: [{ action: 'remove', place: placeIn(secret) }],
    },
  ]
}

function leftEmpty(secret: Resource): Write {
  const isHashed = secret.stableName !== undefined && secret.stableName !== secret.name
  return {
    stage: 'controller',
    fields: [{ path: ['data'], live: FILLED }],
    // Whoever fills it is unknown, and may as well replace the tracking mark, which every strategy sees.
    warnsWhenHidden: true,
    message: `${nameOf(secret)} is generated with no data, so only a controller can be meant to fill it`,
    details: [
      'once it is filled, client-side diff stays OutOfSync on /data',
      ...(isHashed
        ? ['its name gets a hash suffix, so a controller that writes the plain name fills another Secret']
        : []),
    ],
    cause: placeIn(secret, 'data'),
    assumptions: ['a controller fills it; keep its SealedSecret or ExternalSecret in this repository to settle that'],
    remedies: [
      { kind: 'source', description: 'remove the secretGenerator entry, and let the controller create the Secret' },
    ],
  }
}
