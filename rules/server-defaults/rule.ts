import {
  CLAIM_TEMPLATES,
  CLAIM_TYPE,
  type Examined,
  type Noted,
  type Resource,
  type Rule,
  type Write,
  canonicalQuantity,
  examined,
  fieldName,
  goTypeOf,
  isObject,
  listAt,
  listOf,
  nameOf,
  observed,
  placeIn,
  surveyOf,
  unique,
} from '../../src/api.js'
import { asLive, spellOut } from '../crd-defaults/omitted-defaults.js'

export const serverDefaults: Rule = {
  id: 'server-defaults',
  summary: "A built-in kind leaves out a field that the API server adds and Argo CD's own defaults lack.",
  severity: 'error',
  predict(resource, cluster) {
    const seen = examined(resource, cluster)
    return seen?.facts.builtIn
      ? [...claimTypes(resource), ...divisors(seen), ...unknownToArgoCd(seen), ...newerThanArgoCd(seen)]
      : []
  },
}

/** A release has the defaults only of the kinds that it was built with. */
function unknownToArgoCd(seen: Examined): Write[] {
  const { resource } = seen
  if (goTypeOf(resource)) return []
  const fields = observed(seen, ({ defaults }) => defaults.filter(({ within }) => within === 'atomic'))
  const names = listOf(unique(fields.map(({ path }) => fieldName(path))))
  return describe(resource, fields, 'defaults', names).map((write) => ({
    ...write,
    details: [
      `Argo CD ${resource.target.instance.settings.version} knows no defaults of this ${resource.kind}`,
      ...(write.details ?? []),
    ],
  }))
}

/** One field that its Go type lacks keeps a release from evening out the rest of the object. */
function newerThanArgoCd({ resource, surveys: [own] }: Examined): Write[] {
  const goType = goTypeOf(resource)
  if (!own || !goType || own.unknown.length > 0) return []
  const respelt = own.quantities.flatMap(({ path, value }) => {
    const live = canonicalQuantity(value)
    return live === undefined || live === value ? [] : { path, live }
  })
  const fields = [...respelt, ...own.zeros.map(({ path }) => ({ path, live: undefined }))]
  const [[first], [newer]] = [fields, fields.length > 0 ? surveyOf(resource.data, goType).unknown : []]
  if (!first || !newer) return []
  const { version } = resource.target.instance.settings
  return [
    {
      stage: 'storage',
      fields,
      key: 'newer field',
      message: `${nameOf(resource)} sets ${fieldName(newer.path)}, which Argo CD ${version} does not know, so it sees the API server respell ${fieldName(first.path)}`,
      cause: placeIn(resource, ...first.path),
      silentWhenHidden: true,
      remedies: [
        {
          kind: 'source',
          description: 'write each value as the API server stores it',
          steps: fields.map(({ path, live }) => {
            const place = placeIn(resource, ...path)
            return live === undefined ? { action: 'remove', place } : { action: 'set', place, value: live }
          }),
        },
      ],
    },
  ]
}

function claimTypes(resource: Resource): Write[] {
  if (resource.kind !== 'StatefulSet') return []
  const fields = listAt(resource.data, ...CLAIM_TEMPLATES).flatMap((template, index) =>
    Object.entries(CLAIM_TYPE)
      .filter(([key]) => isObject(template) && !template[key])
      .map(([key, value]) => ({ path: [...CLAIM_TEMPLATES, index, key], value })),
  )
  return describe(resource, fields, 'claim templates', 'the apiVersion or kind of a volume claim template')
}

function divisors(seen: Examined): Write[] {
  const { resource } = seen
  // "0" is what the server stores and means the same as "1", so spelling it out restarts no pod.
  const fields = observed(seen, ({ withoutDivisor }) => withoutDivisor).map(({ path }) => ({
    path: [...path, 'divisor'],
    value: '0',
  }))
  const inVariables = fields.filter(({ path }) => !path.includes('downwardAPI'))
  const inVolumes = fields.filter(({ path }) => path.includes('downwardAPI'))
  return [
    ...describe(resource, inVariables, 'divisor', 'the divisor of a resourceFieldRef'),
    ...describe(resource, inVolumes, 'divisor in a volume', 'the divisor of a downward API item'),
  ]
}

function describe(resource: Resource, fields: Noted[], key: string, what: string): Write[] {
  return fields.slice(0, 1).map(({ path }) => ({
    stage: 'storage',
    fields: fields.map(asLive),
    key,
    commonCause: key,
    message: `${nameOf(resource)} leaves out ${what}, which the API server fills in`,
    details: ['it shows where Argo CD compares the enclosing list or map as a whole'],
    cause: placeIn(resource, ...path),
    remedies: [spellOut(resource, fields)],
  }))
}
