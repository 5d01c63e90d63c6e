import { type Document, type Place, below, tracePlace } from '../../model/document.js'
import { type Json, type JsonObject, type Path, isObject, withValue } from '../../model/json.js'
import { LIMITS } from '../../system/limits.js'

/** helm/helm pkg/strvals/parser.go */
const MAX_INDEX = 65536

/** Argo CD escapes commas, except in what looks like a list (argo-cd util/helm/cmd.go, cleanSetParameters). */
export function escapeValue(value: string): string {
  return value.startsWith('{') && value.endsWith('}') ? value : value.replace(/(?<!\\),/g, '\\,')
}

/** The path that a name such as `ingress.hosts[0].annotations.a\.b` sets. */
export function parameterPath(name: string): Path {
  return [...name.matchAll(/\[(\d+)\]|((?:\\.|[^.[\\])+)/gs)].map(([, index, key = '']) =>
    index === undefined ? key.replace(/\\(.)/gs, '$1') : Number(index),
  )
}

/** How `--set` types its text: `1.5` and `007` stay strings. */
function typed(text: string, forceString: boolean): Json {
  if (text.startsWith('{') && text.endsWith('}'))
    return text
      .slice(1, -1)
      .split(/(?<!\\),/)
      .map((item) => typed(item, forceString))
  const plain = text.replace(/\\(.)/gs, '$1')
  if (forceString) return plain
  if (/^(?:true|false)$/i.test(plain)) return plain.toLowerCase() === 'true'
  if (/^null$/i.test(plain)) return null
  return /^(?:0|[-+]?[1-9]\d{0,17})$/.test(plain) ? Number(plain) : plain
}

/** One parameter as a layer of values. Its `value` can be edited only as the string that it is. */
export function parameterLayer(place: Place, name: string, text: string, forceString: boolean): Document {
  const path = parameterPath(name)
  const value = typed(text, forceString)
  // Helm refuses such a name, and says why.
  const isSane = path.length <= LIMITS.yamlDepth && path.every((step) => typeof step === 'string' || step <= MAX_INDEX)
  return {
    data: isSane ? withValue({}, path, value) : {},
    async trace(wanted) {
      const { anchor, ...trace } = await tracePlace(below(place, 'value'))
      return { ...trace, ...(wanted.length === path.length && typeof value === 'string' && { anchor }) }
    },
  }
}

/** Scalars in maps as one argument of `--set`. */
export function toAssignments(values: JsonObject, prefix = ''): string {
  const escape = (text: string) => text.replace(/[\\.,=[{]/g, '\\$&')
  return Object.entries(values)
    .map(([key, value]) =>
      isObject(value)
        ? toAssignments(value, `${prefix}${escape(key)}.`)
        : `${prefix}${escape(key)}=${escape(typeof value === 'string' ? value : JSON.stringify(value))}`,
    )
    .join(',')
}
