import { MASK } from '../model/manifest.js'
import { unique } from '../system/collections.js'

// Masking anything shorter would blot out ordinary words, and such values go with their quotations.
const SHORTEST_SECRET = 4
// What reads an error may take quadratic time.
const LONGEST_ERROR = 4000

/** Where the Go programs quote their input: YAML parsers, schema validators and templates. */
const QUOTATIONS: [RegExp, string][] = [
  [/(cannot (?:unmarshal|decode) !!\w+ )`(?:.*`|.*)/g, `$1${MASK}`],
  [/`[^`]*`(?= into| as a)/g, MASK],
  [/(invalid map key: ).*/g, `$1${MASK}`],
  [/(unsupported map key of type: .*?, key: ).*/g, `$1${MASK}`],
  [/(anchor )'.*'/g, `$1${MASK}`],
  [/(': )'.*'(?= (?:does not match|is not valid))/g, `$1${MASK}`],
]
const FAILED_ACTION = /(?<= at <).*?(?=>:)/g

/**
 * A renderer's error, fit to show and to cache. `secrets` are the texts that may have been meant for a Secret, and
 * `isPublic` spares one that cannot have been. They are found in the spellings that templates commonly give them.
 */
export function maskError(error: string, secrets: readonly string[], isPublic?: (text: string) => boolean): string {
  // A value that passes through `tpl` is quoted piece by piece.
  const pieces = [...error.slice(0, LONGEST_ERROR).matchAll(/"([^"\n]+)"/g)]
    .map(([, piece = '']) => piece)
    .filter((piece) => secrets.some((secret) => secret.includes('{{') && secret.includes(piece)))
  const masked = unique([...unique(secrets).flatMap(spellingsOf), ...pieces])
    .filter((text) => text.trim().length >= SHORTEST_SECRET && error.includes(text) && !isPublic?.(text))
    .sort((left, right) => right.length - left.length)
    .reduce((message, text) => message.replaceAll(text, MASK), error)
  const short = masked.slice(0, LONGEST_ERROR).replace(FAILED_ACTION, withoutLiterals)
  return QUOTATIONS.reduce((message, [quotation, rest]) => message.replace(quotation, rest), short)
}

function spellingsOf(text: string): string[] {
  const lines = text.split(/\r?\n/).map((line) => line.trim())
  return [
    text,
    text.toUpperCase(),
    text.toLowerCase(),
    JSON.stringify(text).slice(1, -1),
    Buffer.from(text).toString('base64'),
    ...lines.filter((line) => !/^[a-z]{1,9}$/.test(line)),
  ]
}

/** The name of a template stays, and so does the message that `required` and `fail` give anyway. */
function withoutLiterals(action: string): string {
  return /^(?:include|template|required|fail)\b/.test(action)
    ? action
    : action.replace(/"(?:[^"\\]|\\.)*"?/g, `"${MASK}"`)
}
