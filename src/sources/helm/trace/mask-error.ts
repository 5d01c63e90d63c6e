import type { Json } from '../../../model/json.js'
import { MASK } from '../../../model/manifest.js'
import { unique } from '../../../system/collections.js'
import { type TreeJob, textOf } from './tree.js'

const SHORTEST = 4
// What reads an error may take quadratic time.
const LONGEST_ERROR = 4000
const SENSITIVE = /pass|secret|token|key|credential|auth|cert|private|dsn|url|uri/i

const FAILED_ACTION = /(?<= at <).*?(?=>:)/g

// What YAML parsers and schema validators quote of their input.
const QUOTATIONS = [
  /(cannot (?:unmarshal|decode) !!\w+ )`(?:.*`|.*)/g,
  /(invalid map key: ).*/g,
  /(unsupported map key of type: .*?, key: ).*/g,
  /((?:unknown )?anchor )'.*'/g,
  /(': )'.*'(?= (?:does not match|is not valid))/g,
]

/**
 * A render that fails does not show which values were meant for a Secret. So every value is masked, unless the
 * templates, schemas or file names spell it too.
 */
export function maskError({ files, charts }: TreeJob, stderr: string): string {
  // Warnings come first.
  const error = stderr.slice(Math.max(stderr.search(/^Error: /m), 0))
  const values = charts.flatMap(({ layers }) => layers.flatMap(({ document }) => textsIn(document.data, false)))
  const fileTexts = [...files.values()].filter(({ role }) => role === 'text').map(textOf)
  const quoted = unique([...values, ...fileTexts.flatMap((text) => textsIn(text.trim(), false))])
    .flatMap((text) => [
      text,
      text.toUpperCase(),
      text.toLowerCase(),
      JSON.stringify(text).slice(1, -1),
      Buffer.from(text).toString('base64'),
      ...text.split('\n').filter((line) => !/^[a-z]{1,9}$/.test(line.trim())),
    ])
    .filter((text) => text.trim().length >= SHORTEST && error.includes(text))
  const publicText = [
    ...charts.flatMap(({ scopes }) => scopes.map(({ name }) => name)),
    ...[...files].map(([path, file]) =>
      quoted.length > 0 && (file.role === 'template' || /(?:schema\.json|Chart\.yaml)$/.test(path))
        ? `${path}\n${textOf(file)}`
        : path,
    ),
  ]
  const masked = quoted
    .filter((text) => !publicText.some((known) => known.includes(text)))
    .sort((left, right) => right.length - left.length)
    .reduce((message, text) => message.replaceAll(text, MASK), error)
  const short = masked.slice(0, LONGEST_ERROR).replace(FAILED_ACTION, withoutLiterals)
  return QUOTATIONS.reduce((message, pattern) => message.replace(pattern, `$1${MASK}`), short)
}

/** The name of a template stays, and so does the message that `required` and `fail` give anyway. */
function withoutLiterals(action: string): string {
  return /^(?:include|template|required|fail)\b/.test(action)
    ? action
    : action.replace(/"(?:[^"\\]|\\.)*"?/g, `"${MASK}"`)
}

/** A single short word is left out unless its key marks it, since Helm's own sentences are made of such words. */
function textsIn(value: Json, isSensitive: boolean): string[] {
  if (typeof value === 'string') return isSensitive || !/^[a-z]{1,9}$/i.test(value) ? [value] : []
  if (typeof value === 'number') return isSensitive ? [String(value)] : []
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, child]) => textsIn(child, isSensitive || SENSITIVE.test(key)))
}
