import { CORE_SCHEMA, NOT_RESOLVED, boolYaml11Tag, defineMappingTag, defineScalarTag, loadAll, mapTag } from 'js-yaml'
import { type Json, isObject } from '../model/json.js'
import { LIMITS } from '../system/limits.js'

// Helm, Kustomize and Argo CD read YAML 1.1 booleans and octals, but neither timestamps nor base 60 numbers.

export const GO_TRUE = /^(?:y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON)$/
export const GO_FALSE = /^(?:n|N|no|No|NO|false|False|FALSE|off|Off|OFF)$/
export const GO_INTEGER = /^[-+]?(?:0x[\da-f_]+|0o[0-7_]+|0b[01_]+|\d[\d_]*)$/i
const GO_SPACED_FLOAT = /^[-+]?(?=.*_)\d[\d_]*\.[\d_]*(?:e[-+]?\d+)?$/i

export function parseGoInteger(source: string): number {
  const digits = source.replace(/^[-+]|_/g, '')
  const magnitude = /^0[0-7]+$/.test(digits) ? parseInt(digits, 8) : Number(digits)
  return source.startsWith('-') ? 0 - magnitude : magnitude
}

export class TooManyMergedKeys extends Error {}

const NUMBER_STARTS = '+-0123456789'.split('')
const neverPrinted = () => false

function implicitTag(name: string, firstCharacters: string[], resolve: (source: string) => unknown) {
  return defineScalarTag(name, { implicit: true, implicitFirstChars: firstCharacters, resolve, identify: neverPrinted })
}

const goInteger = implicitTag('tag:yaml.org,2002:int', NUMBER_STARTS, (source) =>
  GO_INTEGER.test(source) ? parseGoInteger(source) : NOT_RESOLVED,
)
const spacedFloat = implicitTag('spaced-float', NUMBER_STARTS, (source) =>
  GO_SPACED_FLOAT.test(source) ? Number(source.replaceAll('_', '')) : NOT_RESOLVED,
)
const binary = defineScalarTag('tag:yaml.org,2002:binary', {
  resolve: (source) => Buffer.from(source, 'base64').toString(),
  identify: neverPrinted,
})
// Go reads a scalar with a tag that it does not know, such as `!vault`, as plain text.
const textTags = ['!', 'tag:yaml.org,2002:timestamp'].map((tag) =>
  defineScalarTag(tag, { matchByTagPrefix: true, resolve: (source) => source, identify: neverPrinted }),
)

/** Of the text that is being read. */
let allowed = { nodes: 0 }

/** Against the YAML specification, Go lets `<<` overwrite the keys that stand above it. */
const goMap = defineMappingTag(mapTag.tagName, {
  ...mapTag,
  addPair(map: Record<string, unknown>, key, value) {
    const sources = key === '<<' ? [value as Json].flat() : undefined
    if (!sources?.every(isObject)) return mapTag.addPair(map, key, value)
    for (const source of sources.reverse()) {
      const entries = Object.entries(source)
      allowed.nodes -= entries.length
      if (allowed.nodes < 0) throw new TooManyMergedKeys()
      for (const [name, merged] of entries) mapTag.addPair(map, name, merged)
    }
    return ''
  },
})

const OPTIONS = {
  schema: CORE_SCHEMA.withTags(boolYaml11Tag, goInteger, spacedFloat, binary, textTags, goMap),
  json: true,
  maxDepth: LIMITS.yamlDepth,
}

/** The first document of a text, as sigs.k8s.io/yaml reads it for Helm and Argo CD. Merged keys use up the allowance. */
export function load(text: string, allowance: { nodes: number }): Json {
  allowed = allowance
  return (loadAll(text, OPTIONS)[0] ?? null) as Json
}
