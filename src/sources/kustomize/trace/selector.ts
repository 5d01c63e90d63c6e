import { matchesWhole } from '../../../model/go-regexp.js'
import { type Json, type JsonObject, objectAt, stringAt } from '../../../model/json.js'
import { matchesSelector } from '../../../model/label-selector.js'
import { splitApiVersion } from '../../../model/manifest.js'

/** What Kustomize knows an object by. */
export interface Identity {
  apiVersion: string
  kind: string
  /** Every name and namespace that it has had, the current one last. */
  ids: { name: string; namespace: string }[]
  labels: JsonObject
  annotations: JsonObject
}

export function identityOf(data: Json): Identity {
  const id = {
    name: stringAt(data, 'metadata', 'name') ?? '',
    namespace: stringAt(data, 'metadata', 'namespace') ?? '',
  }
  return {
    apiVersion: stringAt(data, 'apiVersion') ?? '',
    kind: stringAt(data, 'kind') ?? '',
    ids: [id],
    labels: objectAt(data, 'metadata', 'labels'),
    annotations: objectAt(data, 'metadata', 'annotations'),
  }
}

export function currentId({ ids }: Identity): Identity['ids'][number] {
  return ids.at(-1) ?? { name: '', namespace: '' }
}

/** How a patch without a target, or a merging generator, finds its object. */
export function isSameObject(wanted: Identity, object: Identity): boolean {
  const { name, namespace } = currentId(wanted)
  return (
    wanted.apiVersion === object.apiVersion &&
    wanted.kind === object.kind &&
    object.ids.some((id) => id.name === name && (id.namespace || 'default') === (namespace || 'default'))
  )
}

/** Whether a `target` selects an object. */
export function selects(target: Json, object: Identity): boolean {
  const fits = (key: string, ...texts: string[]) => {
    const pattern = stringAt(target, key)
    return !pattern || texts.some((text) => matchesWhole(pattern, text))
  }
  const { group, version } = splitApiVersion(object.apiVersion)
  return (
    fits('kind', object.kind) &&
    fits('group', group) &&
    fits('version', version) &&
    fits('name', ...object.ids.map(({ name }) => name)) &&
    fits('namespace', ...object.ids.map(({ namespace }) => namespace || 'default')) &&
    matchesSelector(parseSelector(stringAt(target, 'labelSelector')), object.labels) &&
    matchesSelector(parseSelector(stringAt(target, 'annotationSelector')), object.annotations)
  )
}

function parseSelector(text = ''): JsonObject {
  const requirements = text.match(/(?:[^,(]|\([^()]*\))+/g) ?? []
  const matchExpressions = requirements.map((requirement) => {
    const [, negated, key = '', operator, values = ''] =
      /^(!?)\s*([^\s=!]*)\s*(==?|!=|in|notin)?(.*)$/s.exec(requirement.trim()) ?? []
    if (!operator) return { key, operator: negated ? 'DoesNotExist' : 'Exists', values: [] }
    const listed = values.replace(/[()\s]/g, '').split(',')
    return { key, operator: ['!=', 'notin'].includes(operator) ? 'NotIn' : 'In', values: listed }
  })
  return { matchExpressions }
}

export function renamed(object: Identity, id: Partial<Identity['ids'][number]>): Identity {
  return { ...object, ids: [...object.ids, { ...currentId(object), ...id }] }
}
