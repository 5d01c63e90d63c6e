import type { Cluster } from '../../src/live/cluster.js'
import { operatorOf } from '../../src/live/schemas/operators.js'
import { schemaAt } from '../../src/live/schemas/schema.js'
import type { Change, FieldChange, Remedy } from '../../src/model/change.js'
import { placeIn } from '../../src/model/document.js'
import type { Path } from '../../src/model/json.js'
import { nameOf } from '../../src/model/manifest.js'
import { pointerSteps, startsWith, toPointer } from '../../src/model/path.js'
import type { Resource } from '../../src/model/resource.js'
import { groupBy, unique } from '../../src/system/collections.js'
import { listOf } from '../../src/system/prose.js'
import { type Examined, examine, observed } from './examine.js'
import { fieldName } from './field-name.js'
import type { Noted } from './survey.js'

const KEY_IS_UNPUBLISHED =
  'Argo CD cannot match list items that omit a key, as the schema that it merges by holds no defaults'

export function isExternalSecrets({ group, kind }: Resource): boolean {
  return operatorOf(group, kind)?.id === 'external-secrets'
}

/** CRD defaults that the API server fills in where Argo CD's own merge replaces the whole value. */
export function omittedDefaults(cluster: Cluster, isWanted: (resource: Resource) => boolean): Change[] {
  return examine(cluster)
    .filter(({ resource, facts }) => !facts.builtIn && resource.role === 'compared' && isWanted(resource))
    .flatMap((examined) => {
      const omitted = observed(
        examined,
        ({ defaults }) => defaults.filter(({ within }) => within !== 'keyed-list'),
        true,
      )
      const doubted = omitted.map((field) => ({
        ...field,
        assumptions: field.within === 'list-key' ? [...field.assumptions, KEY_IS_UNPUBLISHED] : field.assumptions,
      }))
      const byDoubt = groupBy(doubted, ({ assumptions }) => assumptions.length > examined.assumptions.length)
      return [...byDoubt].map(([isDoubted, fields]) => ({
        ...describe(examined, fields),
        key: isDoubted && byDoubt.size > 1 ? 'further defaults' : 'defaults',
        assumptions: unique(fields.flatMap(({ assumptions }) => assumptions)),
        silentWhenHidden: isDoubted && byDoubt.size > 1,
      }))
    })
}

/** Client-side, a list of a custom resource that differs anywhere is compared whole, so its defaults show too. */
export function defaultsInListOf(examined: Examined, path: Path) {
  const list = path.slice(
    0,
    Math.max(
      path.findIndex((step) => typeof step === 'number'),
      0,
    ),
  )
  if (list.length === 0) return []
  return observed(examined, ({ defaults }) => defaults.filter((field) => startsWith(field.path, list)), true)
}

export function asLive({ path, value }: Noted): FieldChange {
  return { path, live: value }
}

export function spellOut(resource: Resource, fields: Noted[]): Remedy {
  const settings = unique(fields.map(({ path, value }) => `${fieldName(path)}: ${JSON.stringify(value)}`))
  return {
    kind: 'source',
    description: `spell out ${settings.length > 3 ? `the ${fields.length} defaults` : listOf(settings)}`,
    steps: fields.map(({ path, value }) => ({ action: 'set', place: placeIn(resource, ...path), value })),
  }
}

function describe({ resource, facts, evidence }: Examined, fields: [Noted, ...Noted[]]): Change {
  const sentence = (pointers: string[]) => {
    const names = unique(pointers.map((pointer) => fieldName(pointerSteps(pointer))))
    return `${nameOf(resource)} leaves out ${listOf(names)}, which the API server fills in from the defaults of ${facts.source}`
  }
  const isKnownToAll = fields.every(({ path }) => facts.candidates.every(({ schema }) => schemaAt(schema, path)))
  return {
    resource,
    effect: 'default-in-atomic',
    fields: fields.map(asLive),
    message: sentence(fields.map(({ path }) => toPointer(path))),
    describe: sentence,
    details: [
      'with ServerSideApply=true, Argo CD compares the enclosing list or map as a whole and knows no CRD defaults',
    ],
    cause: placeIn(resource, ...fields[0].path),
    evidence,
    remedies: [
      {
        ...spellOut(resource, fields),
        ...(!isKnownToAll && { consequence: `a release of ${facts.source} that lacks these fields rejects them` }),
      },
    ],
  }
}
