import { PUBLIC_SECRET_FIELDS, holdsSecretValues } from '../model/manifest.js'

/**
 * What the layout of a file says of the value on a line. It is `secret` in a Secret, and `public` in another object.
 * Elsewhere it is `unproven`: values, helpers and patches do not show where their text ends up.
 */
export type Level = 'public' | 'unproven' | 'secret'

export interface Secrecy {
  level: Level
  /** The line lies within a longer text, so what looks like a key on it is none. */
  isText?: boolean
}

export const ACTION = /\{\{.*?(?:\}\}|$)/gs

/** Under these keys an object or a kustomization hands text to a renderer, which may put it into a Secret. */
export const PASSED_ON = [
  ...['values', 'valuesObject', 'valuesInline', 'valuesContent', 'parameters', 'plugin', 'jsonnet'],
  ...['elements', 'elementsYaml', 'templatePatch', 'patch', 'patchesStrategicMerge', 'secretGenerator'],
]

const SECRET_WORD = /pass|pwd|secret|token|credential|private|api[-_]?key|access[-_]?key|\.key\b|\bauth\b/i
// These name or switch a secret; they do not hold one.
const REFERENCE_KEY =
  /^existing|(?:name|ref|path|file|enabled|type|generator|secretKey|secrets|credentials)$|^checksum\//i

export function mentionsSecret(text: string): boolean {
  return SECRET_WORD.test(text)
}

/** Whether a key's name says that its value is a password, a token or the like. */
export function namesSecret(key: string): boolean {
  return mentionsSecret(key) && !REFERENCE_KEY.test(key)
}

interface Mapping {
  /** The line that it is nested under. */
  holder?: Line
  values: Map<string, string>
  role?: 'secret' | 'object' | 'other'
}

interface Line {
  mapping: Mapping
  indent: number
  key?: string
  value: string
  isText: boolean
  /** A comment, or nothing but template actions. */
  aside?: 'comment' | 'action' | 'assignment'
  /** Of the lines nested under it. */
  below?: Level
}

const KEY = /^(?:"([^"]*)"\s*:|'([^']*)'\s*:|([^\s"'{[#:][^\s:]*)\s?:(?=\s|$))/
const OPENS_COLLECTION = /^(?:[&!]\S*\s*)?(?:[{[].*|#.*)?$/
const inFlow = (keys: readonly string[]) => new RegExp(`[{,]\\s*["']?(?:${keys.join('|')})["']?\\s*:`, 'i')
const FLOW_SECRET = inFlow(['stringData'])
const FLOW_UNPROVEN = inFlow([...PASSED_ON, 'data', 'value'])

/** The secrecy of each line. It reads by indentation, as the text may be a template, or may not parse. */
export function secrecyOfLines(lines: readonly string[], base: Level): Secrecy[] {
  const starts = lines.flatMap((line, index) => (index === 0 || line.startsWith('---') ? index : []))
  return starts.flatMap((start, index) => secrecyInDocument(lines.slice(start, starts[index + 1]), base))
}

// A long file has many lines, and these are all that they can be.
const levels = (isText: boolean): Record<Level, Secrecy> => ({
  public: { level: 'public', isText },
  unproven: { level: 'unproven', isText },
  secret: { level: 'secret', isText },
})
const [OF_TEXT, OF_ENTRY] = [levels(true), levels(false)]

function secrecyInDocument(lines: readonly string[], base: Level): Secrecy[] {
  return outlineOf(lines).map((line) => {
    const level = (line.below = levelOf(line, base))
    // These lines say what the next one is for.
    const { key = '', mapping } = line
    const isLabel = level === 'unproven' && !line.isText && labelsOf(mapping).includes(key)
    return (line.isText ? OF_TEXT : OF_ENTRY)[isLabel ? 'public' : level]
  })
}

function labelsOf({ values }: Mapping): string[] {
  if (values.has('op')) return ['op', 'path', 'from']
  return values.has('value') ? ['name'] : []
}

function outlineOf(texts: readonly string[]): Line[] {
  const root: Mapping = { values: new Map() }
  const open: Line[] = []
  return texts.map((original) => {
    const text = original.replace(/^---(?:\s+|$)/, '').replace(ACTION, '\0')
    const indent = text.search(/[^\s-]|-[^\s-]|$/)
    const content = text.slice(indent).trimEnd()
    const dash = text.slice(0, indent).indexOf('-')
    const aside = /^[\s\0]*$/.test(content) ? (original.includes('=') ? 'assignment' : 'action') : undefined
    if (dash < 0 && (aside || content.startsWith('#'))) {
      const last = open.at(-1)
      const isText =
        last !== undefined && (last.isText ? indent >= last.indent : holdsText(last) && indent > last.indent)
      const mapping = { holder: last, values: root.values }
      return { mapping, indent, value: '', isText, aside: aside ?? 'comment' }
    }
    while ((open.at(-1)?.indent ?? -1) > (dash < 0 ? indent : dash)) open.pop()
    const sibling = dash < 0 && open.at(-1)?.indent === indent ? open.pop() : undefined
    const holder = open.at(-1)
    const mapping = sibling?.mapping ?? (holder || dash >= 0 ? { holder, values: new Map<string, string>() } : root)
    const [head = '', ...spellings] = KEY.exec(content) ?? []
    const key = head ? spellings.join('') : undefined
    const value = content.slice(head.length).trim()
    // A template may choose between two kinds.
    if (key !== undefined && !(key === 'kind' && /secret/i.test(mapping.values.get(key) ?? '')))
      mapping.values.set(key, /^["']?([^\s"',]*)/.exec(value)?.[1] ?? '')
    const line = { mapping, indent, key, value, isText: holder !== undefined && (holder.isText || holdsText(holder)) }
    open.push(line)
    return line
  })
}

function holdsText({ key, value }: Line): boolean {
  return key !== undefined && !PASSED_ON.includes(key) && !OPENS_COLLECTION.test(value)
}

function roleOf({ holder, values }: Mapping): Mapping['role'] {
  const has = (...keys: string[]) => keys.some((key) => values.has(key))
  if (!has('kind')) return 'other'
  // `kind: Secret` also stands in references, such as an ignore rule.
  const isWhole = !holder || has('metadata', 'data', 'stringData')
  const telling = ['apiVersion', 'kind', 'spec', 'data', 'stringData'].filter((key) => values.has(key))
  if (isWhole && holdsSecretValues(Object.fromEntries(telling.map((key) => [key, values.get(key) ?? '']))))
    return 'secret'
  return has('apiVersion') && has('metadata', 'spec') && !values.get('kind')?.includes('\0') ? 'object' : 'other'
}

function levelOf({ mapping, key = '', value, aside, isText }: Line, base: Level): Level {
  const { holder, values } = mapping
  const around = holder?.below ?? base
  if (around === 'secret' || /^stringData$/i.test(key) || FLOW_SECRET.test(value)) return 'secret'
  if (aside) return asideLevel(aside, holder ? around : roleOf(mapping) === 'object' ? 'public' : base, isText)
  mapping.role ??= roleOf(mapping)
  if (mapping.role === 'secret') return PUBLIC_SECRET_FIELDS.includes(key) ? 'unproven' : 'secret'
  // Env vars, Helm parameters and JSON patches say on one line what another holds.
  const isNamedSecret = namesSecret(values.get('name') ?? '') || /^\/stringData\b/.test(values.get('path') ?? '')
  if ((key === 'value' && isNamedSecret) || (key === 'literals' && around === 'unproven')) return 'secret'
  if (PASSED_ON.includes(key) || FLOW_UNPROVEN.test(value)) return 'unproven'
  return mapping.role === 'object' && !isText ? 'public' : around
}

/** A variable may be used in a later document, which may be a Secret. */
function asideLevel(aside: NonNullable<Line['aside']>, around: Level, isText: boolean): Level {
  return aside === 'assignment' && !isText ? 'unproven' : around
}
