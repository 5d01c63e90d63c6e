import { isClosing, scanGoTemplate } from '../../sources/go-template.js'
import { GapError } from '../../system/gap.js'
import { SetError } from './run.js'
import { fieldAt } from './syntax.js'

export const MISSING_KEY = 'driftlint: no parameter '

/** What Argo CD has and Helm lacks. Each takes its arguments as one list. */
export const HELPERS = `
{{- define "driftlint.normalize" }}{{ regexReplaceAll "[^-a-z0-9.]" (last . | lower) "-" | trunc 253 | trimAll "-." }}{{ end }}
{{- define "driftlint.slugify" }}
  {{- $most := 50 }}{{ if gt (len .) 1 }}{{ $most = first . | int }}{{ end }}
  {{- $atWord := or (lt (len .) 3) (index . 1) }}
  {{- $slug := include "driftlint.normalize" . }}
  {{- if not $atWord }}{{ $slug = trunc $most $slug }}{{ end }}
  {{- $slug = regexReplaceAll "[-.]+" $slug "-" | trimAll "-" }}
  {{- if and (gt $most 0) (gt (len $slug) $most) }}
    {{- $slug = regexReplaceAll "-[^-]*$" (trunc (add1 $most | int) $slug) "" | trunc $most }}
  {{- end }}
  {{- $slug }}
{{- end }}
{{- define "driftlint.random" }}{{ repeat (first . | int) "1" }}{{ end }}
{{- define "driftlint.require" }}
  {{- $node := first . }}
  {{- range $key := rest . }}
    {{- if kindIs "map" $node }}
      {{- if not (hasKey $node $key) }}{{ fail (print "${MISSING_KEY}." (join "." (rest $))) }}{{ end }}
      {{- $node = get $node $key }}
    {{- end }}
  {{- end }}present
{{- end }}`

const NOT_IN_ARGO_CD =
  /^(?:include|tpl|required|lookup|env|expandenv|getHostByName|toYamlPretty|mustToYaml|(?:to|mustTo|from)Toml|fromJsonArray|mustToDuration|duration(?!Round$)[A-Z]\w*)$/
const NO_STAND_IN = /^(?:gen[A-Z]\w*|bcrypt|htpasswd|encryptAES|randBytes|shuffle|ago|values)$/

const helper = (name: string): Replacement => ({ call: 'list', then: `include "driftlint.${name}"` })

/** `then` is piped the call's result. */
interface Replacement {
  call: string
  then?: string
}

const REPLACEMENTS = new Map<string, Replacement>([
  ['normalize', helper('normalize')],
  ['slugify', helper('slugify')],
  // Helm puts a function of its own, for maps only, in the place of Sprig's.
  ['fromJson', { call: 'mustFromJson' }],
  // Fixed results keep every run alike.
  ['keys', { call: 'keys', then: 'sortAlpha' }],
  ['now', { call: '(toDate "2006-01-02" "2026-01-01")' }],
  ['uuidv4', { call: '("11111111-1111-4111-8111-111111111111")' }],
  ['randInt', { call: 'min', then: 'int' }],
  ...['randAlpha', 'randAlphaNum', 'randAscii', 'randNumeric'].map((name) => [name, helper('random')] as const),
])

/** The value of Go's template option `missingkey`. */
export type MissingKey = 'default' | 'zero' | 'error'

/** Whether a field is one of a cluster's labels or annotations, whose zero value is "". */
export function isClusterMetadata([metadata, map, ...keys]: readonly string[]): boolean {
  return metadata === 'metadata' && (map === 'labels' || map === 'annotations') && keys.length === 1
}

/** Rewrites a Go template of Argo CD so that Helm's engine gives the same text. */
export function toHelmDialect(template: string, missingKey: MissingKey): string {
  return scanGoTemplate(template)
    .map((piece) => (typeof piece === 'string' ? piece : rewriteAction(piece, template, missingKey)))
    .join('')
}

function rewriteAction(tokens: readonly string[], template: string, missingKey: MissingKey): string {
  // For each open parenthesis, what to add when its current command ends.
  const pending = ['']
  const rewritten = tokens.map((token, index) => {
    if (NOT_IN_ARGO_CD.test(token)) throw new SetError(`Argo CD has no template function ${token}`, template)
    if (NO_STAND_IN.test(token))
      throw new GapError('unsupported', `a template calls ${token}, whose result differs each time`)
    if (token === '(') pending.push('')
    if (token === ')' || token === '|' || isClosing(token)) {
      const ending = pending.pop() ?? ''
      if (token === '|') pending.push('')
      return ending + token
    }
    const replacement = readsClusterMetadata(tokens, index) ? ABSENT_IS_EMPTY : REPLACEMENTS.get(token)
    if (replacement?.then) pending.splice(-1, 1, ` | ${replacement.then} `)
    const field = fieldAt(tokens, index)
    return replacement?.call ?? (field ? rewriteField(token, field.variable, field.steps, missingKey) : token)
  })
  return rewritten.join('')
}

const ABSENT_IS_EMPTY: Replacement = { call: 'index', then: 'default ""' }

/** Argo CD holds a cluster's labels and annotations as maps of strings, in which an absent key gives "". */
function readsClusterMetadata(tokens: readonly string[], index: number): boolean {
  return tokens[index] === 'index' && /^\$?\.metadata\.(?:labels|annotations)$/.test(tokens[index + 2] ?? '')
}

/** Helm runs with missingkey=zero, under which `.a.b` fails without `a`, and `.a` does not. */
function rewriteField(token: string, variable: string | undefined, steps: string[], missingKey: MissingKey): string {
  const mayBeMethod = variable !== undefined && /^[A-Z]/.test(steps.at(-1) ?? '')
  if (missingKey === 'error' && !mayBeMethod) {
    const keys = steps.map((step) => `"${step}"`).join(' ')
    return `(and (include "driftlint.require" (list ${variable ?? '.'} ${keys})) ${token})`
  }
  if (missingKey === 'zero') return isClusterMetadata(steps) ? `(${token} | default "")` : token
  return `${'('.repeat(steps.length - 1)}${variable ?? ''}.${steps.join(').')}`
}
