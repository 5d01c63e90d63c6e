import { isDefinition } from '../discover/application.js'
import { isUnknownValue } from '../model/change.js'
import { type Json, type JsonObject, type Path, isEmpty, isObject, objectAt, stringAt, valueAt } from '../model/json.js'
import { MASK, type Manifest, type SealedObject, holdsSecretValues, seal, valueDigest } from '../model/manifest.js'
import type { Finding } from '../model/report.js'
import { type Target, gapsOf } from '../model/target.js'
import { memoized, once, oncePer } from '../system/collections.js'
import { type Evidence, type MaskedLine, maskLine, maskProse } from './mask-line.js'
import { type Level, PASSED_ON, type Secrecy, namesSecret, secrecyOfLines } from './secrecy.js'

const WORD = /[\p{L}\p{N}]+/gu
const SMALL_NUMBER = /^\d{1,3}$/
/** A Secret may hold `postgres` or `5432`, and that is no reason to hide the word wherever it stands. */
const ORDINARY = /^(?:.{0,5}|[A-Za-z][a-z]{1,11})$/s
/** Their values are addresses, though a Secret may repeat one. */
const ADDRESS_KEYS = ['name', 'namespace', 'labels', 'repoURL', 'server']
const HOLDS_NO_VALUES = /(?:^|\/)(?:[kK]ustomization|Chart|requirements|\.driftlint|\.argocd-source[^/]*?)(?:\.ya?ml)?$/
const DECIDING_KEYS = ['apiVersion', 'kind', 'metadata', 'spec', 'data', 'stringData', 'name', 'value']

const outlines = new WeakMap<readonly string[], Secrecy[]>()

/**
 * The one way out for text from the repository or a cluster: source lines, objects and the sentences that quote them.
 * Rendered Secrets are sealed long before, so this is for the text that they were made from. Text that may feed a
 * Secret is shown only if these targets also deploy it in the open.
 */
export class Masker implements Evidence {
  private readonly answers = new Map<string, boolean>()
  private readonly digests = once(
    () => new Set(this.targets.flatMap(manifestsOf).flatMap(({ keyDigests }) => Object.values(keyDigests ?? {}))),
  )
  private readonly mayFeedSecret = once(() => this.targets.length === 0 || this.targets.some(mayFeedSecret))

  constructor(private readonly targets: readonly Target[]) {}

  /** Takes in the values of Secrets that the targets do not show, such as those of a real cluster. */
  learn(objects: readonly SealedObject[]): void {
    for (const { keyDigests = {} } of objects) for (const one of Object.values(keyDigests)) this.digests().add(one)
    this.answers.clear()
  }

  /** A line of a file, counted from 1. */
  line(file: string, lines: readonly string[], line: number): MaskedLine {
    const base = HOLDS_NO_VALUES.test(file) ? 'public' : 'unproven'
    const secrecy = memoized(outlines, lines, () => secrecyOfLines(lines, base))[line - 1]
    return maskLine(lines[line - 1] ?? '', secrecy ?? { level: base }, this)
  }

  /** A line whose neighbours are not at hand. */
  loneLine(text: string): MaskedLine {
    return maskLine(text, { level: 'unproven' }, this)
  }

  prose(text: string): string {
    return maskProse(text, this)
  }

  /** A desired or a live object. */
  object(data: JsonObject): JsonObject {
    return holdsSecretValues(data) ? seal(data).data : this.map(data, 'public')
  }

  /** A value that stands, or would stand, at this path of an object. */
  field(data: JsonObject, path: Path, value: Json): Json {
    if (isEmpty(value) || isUnknownValue(value)) return value
    if (path.includes('env') && path.at(-1) === 'value') return MASK
    // Only the maps on the way decide, so the rest of a large object is left out.
    const alone = (node: Json | undefined, [step, ...rest]: Path): Json => {
      if (step === undefined) return value
      const inner = alone(valueAt(node, step), rest)
      if (typeof step === 'number') return [inner]
      const siblings = Object.entries(objectAt(node)).filter(([key]) => DECIDING_KEYS.includes(key))
      return {
        ...Object.fromEntries(siblings.map(([key, one]) => [key, typeof one === 'object' ? {} : one])),
        [step]: inner,
      }
    }
    const masked = this.object(objectAt(alone(data, path)))
    return valueAt(masked, ...path.map((step) => (typeof step === 'number' ? 0 : step))) ?? MASK
  }

  /** All that a finding says in words. Its source lines and fixes are masked as they are made. */
  finding(finding: Finding): Finding {
    const { message, details, assumptions, related, diff } = finding
    return {
      ...finding,
      message: this.prose(message),
      details: details.map((detail) => this.prose(detail)),
      related: related.map((one) => ({ ...one, message: this.prose(one.message) })),
      assumptions: assumptions.map((assumption) => this.prose(assumption)),
      diff: diff && this.prose(diff),
    }
  }

  isSecretValue(text: string): boolean {
    if (ORDINARY.test(text) || this.digests().size === 0) return false
    return memoized(this.answers, text, () => this.isInSecret(text) && !this.isShown('addresses', text))
  }

  isPublic(text: string): boolean {
    if (!this.mayFeedSecret()) return true
    const words = text.match(WORD) ?? []
    const isKnown = (word: string) => this.isShown('words', word)
    const isPlain = SMALL_NUMBER.test(text) || (words.length > 0 ? words.every(isKnown) : /^[\s\0]*$/.test(text))
    return isPlain && (!this.isInSecret(text) || this.isShown('addresses', text))
  }

  private isInSecret(text: string): boolean {
    return [Buffer.from(text), Buffer.from(text, 'base64')].some(
      (bytes) => bytes.length > 0 && this.digests().has(valueDigest(bytes)),
    )
  }

  private isShown(part: keyof Shown, text: string): boolean {
    return this.targets.some((target) => shownBy(target)[part].has(text))
  }

  private map(data: JsonObject, level: Level): JsonObject {
    if (isInnerSecret(data)) return seal(data).data
    const isNamedSecret = namesSecret(stringAt(data, 'name') ?? '')
    const levelAt = (key: string, value: Json): Level => {
      const isScalar = typeof value !== 'object'
      if (key === 'stringData' || (isScalar && (key === 'value' ? isNamedSecret : namesSecret(key)))) return 'secret'
      if (level === 'unproven' && key === 'name' && 'value' in data) return 'public'
      return level === 'public' && PASSED_ON.includes(key) ? 'unproven' : level
    }
    return Object.fromEntries(
      Object.entries(data).map(([key, value]) => [key, this.value(value, levelAt(key, value), key)]),
    )
  }

  private value(value: Json, level: Level, key: string): Json {
    if (Array.isArray(value)) return value.map((item) => this.value(item, level, key))
    if (isObject(value)) return this.map(value, level)
    const text = String(value)
    if (typeof value === 'boolean' || isEmpty(value) || (level === 'public' && isUnknownValue(value))) return value
    if (level === 'secret' || this.isSecretValue(text)) return MASK
    if (level === 'unproven' && !PASSED_ON.includes(key)) return this.isPublic(text) ? this.inner(value) : MASK
    return this.inner(value, level)
  }

  /** A string may hold YAML, or settings of another syntax. */
  private inner(value: Json, base: Level = 'public'): Json {
    if (typeof value !== 'string') return value
    const lines = value.split('\n')
    return secrecyOfLines(lines, base)
      .map((secrecy, index) => maskLine(lines[index] ?? '', secrecy, this).text)
      .join('\n')
  }
}

/** For a finding. It depends on no other target, so a narrowed run masks as a full one does. */
export const maskerOf = oncePer((target: Target) => new Masker([target]))

function manifestsOf({ sources }: Target): Manifest[] {
  return sources.flatMap(({ manifests, fragments }) => [...manifests, ...fragments])
}

/** What was not rendered may be a Secret, and an Application may pass its values on to one. */
function mayFeedSecret(target: Target): boolean {
  const feeds = (manifest: Manifest) =>
    manifest.keyDigests !== undefined || isDefinition(manifest) || holdsSecret(manifest.data)
  return gapsOf(target).length > 0 || manifestsOf(target).some(feeds)
}

/** Values and custom resources may hold whole Secrets, and also references to them. */
function isInnerSecret(map: JsonObject): boolean {
  return ('stringData' in map || ('kind' in map && ('data' in map || 'metadata' in map))) && holdsSecretValues(map)
}

function holdsSecret(value: Json): boolean {
  if (isObject(value) && ('stringData' in value || isInnerSecret(value))) return true
  return typeof value === 'object' && value !== null && Object.values(value).some(holdsSecret)
}

/** What a target deploys in the open. */
interface Shown {
  words: Set<string>
  addresses: Set<string>
}

const shownBy = oncePer((target: Target): Shown => {
  const shown: Shown = { words: new Set(), addresses: new Set() }
  const add = (value: Json, isAddress: boolean, hidden: readonly string[]): void => {
    if (typeof value !== 'object') {
      for (const word of String(value).match(WORD) ?? []) shown.words.add(word)
      if (isAddress) shown.addresses.add(String(value))
    } else if (value !== null) {
      for (const [key, inner] of Object.entries(isObject(value) && isInnerSecret(value) ? seal(value).data : value)) {
        add(key, false, hidden)
        if (!hidden.includes(key)) add(inner, isAddress || ADDRESS_KEYS.includes(key), hidden)
      }
    }
  }
  for (const manifest of [...manifestsOf(target), ...(target.application ? [target.application.manifest] : [])])
    add(manifest.data, false, isDefinition(manifest) ? [...PASSED_ON, 'stringData'] : ['stringData'])
  return shown
})
