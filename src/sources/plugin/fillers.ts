import { type Json, type JsonObject, isObject, objectAt, withValue } from '../../model/json.js'
import { placeholder } from '../../model/placeholder.js'
import { digest } from '../../system/digest.js'
import { GapError } from '../../system/gap.js'
import { LIMITS, mebibytes } from '../../system/limits.js'
import { parseDocumentText, splitDocuments } from '../../yaml/parse.js'
import type { Filter } from '../context.js'

export function inSequence(filters: readonly Filter[]): Filter {
  return {
    key: digest(filters.map(({ key }) => key)),
    apply: (text) => filters.reduce((filled, filter) => filter.apply(filled), text),
  }
}

/** Argo CD alone sets these, so one that it does not set is empty. Any other may be in the sidecar's environment. */
export function isSetByArgoCd(name: string): boolean {
  return /^(?:ARGOCD_(?:APP|ENV)_|PARAM_)/.test(name)
}

const VARIABLE = /\$(?:([A-Za-z_]\w*)|\{([A-Za-z_]\w*)(?::?[-=]([^{}\n]*))?\})/g

interface Substitution {
  /** Only these names are replaced. */
  names?: string[]
  /** A variable that is not set stays as it is written. */
  keepsUnset?: boolean
}

export function envsubst(variables: ReadonlyMap<string, string>, { names, keepsUnset }: Substitution = {}): Filter {
  const known = new Map(variables)
  const fill = (whole: string, bare?: string, braced?: string, fallback?: string) => {
    const name = bare ?? braced ?? ''
    if (names && !names.includes(name)) return whole
    if (!known.has(name) && !isSetByArgoCd(name)) return placeholder(name)
    return known.get(name) || (fallback ?? (keepsUnset && !known.has(name) ? whole : ''))
  }
  return {
    key: digest('envsubst', [...known], names, keepsUnset),
    apply(text) {
      let length = text.length
      return text.replace(VARIABLE, (whole: string, bare?: string, braced?: string, fallback?: string) => {
        const value = fill(whole, bare, braced, fallback)
        length += value.length
        if (length <= LIMITS.renderOutputBytes) return value
        throw new GapError('limit', `its plugin prints more than the limit of ${mebibytes(LIMITS.renderOutputBytes)}`)
      })
    },
  }
}

/** Rewrites each object of a stream that has a sign, and keeps Helm's `# Source:` line above it. */
function rewritingObjects(text: string, sign: RegExp, rewrite: (object: JsonObject) => Json): string {
  if (!sign.test(text)) return text
  const documents = splitDocuments(text).map((document) => {
    const value = sign.test(document.text) ? parseDocumentText(document).value : null
    if (!isObject(value)) return document.text
    const heading = /^---.*\n(?:# Source: .*\n)?/.exec(document.text)?.[0] ?? ''
    return `${heading}${JSON.stringify(rewrite(value))}\n`
  })
  return documents.join('')
}

function mapStrings(node: Json, change: (text: string) => string): Json {
  if (typeof node === 'string') return change(node)
  if (Array.isArray(node)) return node.map((item) => mapStrings(item, change))
  if (!isObject(node)) return node
  return Object.fromEntries(Object.entries(node).map(([key, value]) => [key, mapStrings(value, change)]))
}

/** https://argocd-vault-plugin.readthedocs.io/en/stable/howitworks/ */
export const VAULT_PLUGIN: Filter = {
  key: 'argocd-vault-plugin',
  apply: (text) =>
    rewritingObjects(text, /(?:<|\\u003c)path:|avp\.kubernetes\.io\/path/, (object) => {
      const annotations = objectAt(object, 'metadata', 'annotations')
      if (/^(?:1|t|true)$/i.test(JSON.stringify(annotations['avp.kubernetes.io/ignore'] ?? '').replaceAll('"', '')))
        return object
      const path = annotations['avp.kubernetes.io/path']
      const pattern = path === undefined ? /<(path:[^#<>]+#[^<>]+)>/g : /<([^<>\n]*)>/g
      const fill = (value: string) => value.replace(pattern, (_, name: string) => placeholder(name))
      return mapStrings(object, (value) => {
        const decoded = object.kind === 'Secret' ? Buffer.from(value, 'base64').toString() : ''
        return decoded.includes('<') && Buffer.from(decoded).toString('base64') === value && fill(decoded) !== decoded
          ? fill(decoded)
          : fill(value)
      })
    }),
}

/** SOPS leaves the structure readable. Each line stays where it is, so traces hold. */
export const SOPS: Filter = {
  key: 'sops',
  apply: (text) =>
    rewritingObjects(text, /^\s*"sops": *\{/m, (object) => withValue(object, ['sops'], undefined))
      .replace(/^sops:.*\n(?:[ \t].*\n?)*/gm, (block) => block.replace(/[^\n]/g, ''))
      .replace(/ENC\[AES256_GCM,[^\]\s]*\]/g, (value) => placeholder(`sops-${digest(value).slice(0, 8)}`)),
}
