import {
  type Examined,
  type Path,
  type Remedy,
  type Resource,
  type Statement,
  type Survey,
  dotted,
  fieldName,
  nameOf,
  placeIn,
  valueAt,
} from '../../src/api.js'
import type { Intended } from './intended.js'

export type Unknown = Survey['unknown'][number] & { assumptions: string[]; intended?: Intended; addedIn?: string }

export function describe(
  { resource, facts, evidence }: Examined,
  field: Unknown,
  outcome: string,
): Statement & { details: string[] } {
  const { path, intended, addedIn, assumptions } = field
  const parent = path.length > 1 ? `${dotted(path.slice(0, -1))} has` : 'the top level has'
  const hint =
    intended &&
    (intended.mistake === 'level'
      ? `it belongs at ${dotted(intended.path)}`
      : `did you mean ${fieldName(intended.path)}?`)
  return {
    message: `${nameOf(resource)} sets ${fieldName(path)}, which ${facts.source} does not define there, so ${outcome}`,
    details: [hint ?? (addedIn ? `it was added in ${addedIn}` : `${parent} no such field`)],
    cause: placeIn(resource, ...path),
    assumptions,
    evidence,
    remedies: fieldRemedies(resource, path, intended, assumptions.length > 0),
  }
}

export function fieldRemedies(
  resource: Resource,
  path: Path,
  intended: Intended | undefined,
  isDoubtful: boolean,
): Remedy[] {
  const place = placeIn(resource, ...path)
  const name = fieldName(path)
  const removal: Remedy = { kind: 'source', description: `delete ${name}`, steps: [{ action: 'remove', place }] }
  if (isDoubtful) removal.consequence = `if the cluster does know ${name}, the setting is lost`
  if (!intended || valueAt(resource.data, ...intended.path) !== undefined) return [removal]
  // A field of a similar name may take other values, so that move is left to a person.
  if (intended.mistake === 'synonym')
    return [
      removal,
      { kind: 'source', description: `use ${fieldName(intended.path)} instead, with a value that it allows` },
    ]
  return [
    {
      kind: 'source',
      description:
        intended.mistake === 'level'
          ? `move ${name} to ${dotted(intended.path)}`
          : `rename ${name} to ${fieldName(intended.path)}`,
      consequence: 'the setting takes effect for the first time',
      steps: [{ action: 'move', place, to: intended.path }],
    },
    { ...removal, consequence: 'the setting that was meant never takes effect' },
  ]
}
