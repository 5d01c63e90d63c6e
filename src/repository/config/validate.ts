import { closest } from 'fastest-levenshtein'
import { isScalar, visit } from 'yaml'
import type * as z from 'zod/mini'
import type { Location } from '../../model/document.js'
import { matchesGlob } from '../../model/glob.js'
import { type Json, type JsonObject, type Path, listAt, objectAt, stringAt, valueAt } from '../../model/json.js'
import { expandPattern } from '../../model/path.js'
import type { Diagnostic } from '../../model/report.js'
import { listOf } from '../../system/prose.js'
import type { DocumentText } from '../../yaml/parse.js'
import { parseSyntaxTree } from '../../yaml/syntax-tree.js'
import { globRefusal } from '../globs.js'
import { locationAt } from '../trace-file.js'
import { type Vocabulary, configJsonSchema, configSchema } from './schema.js'

interface Mistake {
  path: Path
  message: string
}

export function mistakesIn(data: JsonObject, vocabulary: Vocabulary): Mistake[] {
  const { error } = configSchema(vocabulary).safeParse(data)
  if (!error) return [...suppressionMistakes(data, vocabulary), ...globMistakes(data)]
  const jsonSchema = configJsonSchema(vocabulary) as unknown as JsonObject
  return error.issues.flatMap((issue) => explain(issue, data, jsonSchema))
}

function explain(issue: z.core.$ZodIssue, data: JsonObject, jsonSchema: JsonObject): Mistake[] {
  const path = issue.path.filter((step) => typeof step !== 'symbol')
  const name = path.join('.')
  if (issue.code === 'unrecognized_keys') {
    const valid = keysAt(jsonSchema, path)
    return issue.keys.map((key) => ({
      path: [...path, key],
      message: `unknown key "${key}"${name && ` in ${name}`}${valid.length > 0 ? `; did you mean "${closest(key, valid)}"?` : ''}`,
    }))
  }
  if (issue.code === 'invalid_union') {
    // The alternative of the value's own type says what is wrong inside it.
    const inner = issue.errors.find((issues) => issues.every((each) => each.path.length > 0))
    if (inner) return inner.flatMap((each) => explain({ ...each, path: [...path, ...each.path] }, data, jsonSchema))
  }
  if (valueAt(data, ...path) === undefined) return [{ path, message: `${name} is required` }]
  if (issue.message !== 'Invalid input')
    return [{ path, message: `${name}${issue.message.startsWith('must') ? '' : ':'} ${issue.message}` }]
  if (issue.code === 'invalid_value') {
    return [{ path, message: `${name} must be one of ${listOf(issue.values.map(String), 20).replace(' and ', ', ')}` }]
  }
  if (issue.code !== 'invalid_type') return [{ path, message: `${name} is not valid` }]
  const expected = stringAt({ array: 'list', object: 'map', record: 'map' }, issue.expected) ?? issue.expected
  return [{ path, message: `${name} must be a ${expected}` }]
}

function keysAt(jsonSchema: JsonObject, path: Path): string[] {
  const schema = path.reduce<Json | undefined>(
    (node, step) =>
      valueAt(node, 'properties', step) ??
      valueAt(node, 'items') ??
      valueAt(node, 'anyOf', 0, 'items') ??
      valueAt(node, 'additionalProperties'),
    jsonSchema,
  )
  return Object.keys(objectAt(schema, 'properties'))
}

function suppressionMistakes(data: JsonObject, { rules }: Vocabulary): Mistake[] {
  return listAt(data, 'suppress').flatMap((entry, index) => {
    const rule = stringAt(entry, 'rule')
    if (Object.keys(objectAt(entry)).length === 1) {
      return [
        {
          path: ['suppress', index],
          message: 'a suppression needs a rule, application, kind, name, namespace or path',
        },
      ]
    }
    if (rule === undefined || rules.some((id) => matchesGlob(rule, id))) return []
    return [
      { path: ['suppress', index, 'rule'], message: `unknown rule "${rule}"; did you mean "${closest(rule, rules)}"?` },
    ]
  })
}

function globMistakes(data: JsonObject): Mistake[] {
  return [...expandPattern(data, ['exclude', '*']), ...expandPattern(data, ['suppress', '*', 'path'])].flatMap(
    (path) => {
      const refusal = globRefusal(stringAt(data, ...path) ?? '')
      return refusal === undefined ? [] : [{ path, message: `this glob ${refusal}` }]
    },
  )
}

/** Of two equal keys the last is read, as Go does. */
export function doubledKeys(file: string, { text, line }: DocumentText): Diagnostic[] {
  const warnings: Diagnostic[] = []
  visit(parseSyntaxTree(text), {
    Map(_, { items }) {
      const seen = new Map<unknown, Location>()
      for (const { key } of items) {
        if (!isScalar(key) || !key.range || key.source === '<<') continue
        const [earlier, location] = [seen.get(key.value), locationAt(file, text, key.range[0], key.range[1], line)]
        seen.set(key.value, location)
        if (!earlier) continue
        const message = `"${String(key.value)}" is given again on line ${location.line}, so this one has no effect; join the two`
        warnings.push({ level: 'warning', message, location: earlier })
      }
    },
  })
  return warnings
}
