// What the checks are written with: a place in an object that can be refused, and the formats of Kubernetes's names.
import { type Json, type Path, isEmpty, isObject, valueAt } from '../../model/json.js'
import { holdsPlaceholder } from '../../model/placeholder.js'

/** One reason for which the API server refuses an object. */
export type Refusal = {
  path: Path
  /** Follows the object's name in a message: `has no containers`. */
  fault: string
  /** Only server-side apply refuses it. */
  onlyServerSide?: boolean
  /** The first release of Kubernetes that checks it, where an earlier one of the table does not. */
  since?: string
} & (
  | { reason: 'type'; expected: string }
  | { reason: 'duplicate'; first: number }
  | { reason: 'value'; allowed?: string[] }
  /** `absent` is mended by adding something, as a webhook or an earlier writer may. `forbidden` is by deleting it. */
  | { reason: 'absent' | 'forbidden' | 'null' }
  /** The server takes such an item, but no strategic merge patch can be made of its list. */
  | { reason: 'keyless' }
)

// What a script or an undeclared plugin may replace before the object is applied.
const UNEXPANDED = /\$[{(A-Z]|\{\{|<[\w:]|^ENC\[|^__|%%/

/** Whether this is text whose final form is not known. */
export function isUnsettled(value: Json | undefined): boolean {
  return typeof value === 'string' && (UNEXPANDED.test(value) || holdsPlaceholder(value))
}

export interface Format {
  test: (text: string) => boolean
  /** Follows `must be`. */
  description: string
}

export function format(pattern: RegExp, longest: number, description: string): Format {
  return { test: (text) => text.length <= longest && pattern.test(text), description }
}

const LABEL = '[a-z\\d](?:[-a-z\\d]*[a-z\\d])?'
const WORD = /^[a-z\d](?:[-\w.]*[a-z\d])?$/i
const ENDS = 'with a letter or digit at each end'

export const DNS_LABEL = format(new RegExp(`^${LABEL}$`), 63, `at most 63 small letters, digits and dashes, ${ENDS}`)
export const SUBDOMAIN = format(
  new RegExp(`^${LABEL}(?:\\.${LABEL})*$`),
  253,
  `at most 253 small letters, digits, dashes and dots, ${ENDS} of each part`,
)
const LABEL_VALUE = format(WORD, 63, `at most 63 letters, digits, dashes, dots and underscores, ${ENDS}`)
export const QUALIFIED_NAME: Format = {
  test(text) {
    const slash = text.indexOf('/')
    return LABEL_VALUE.test(text.slice(slash + 1)) && (slash < 0 || SUBDOMAIN.test(text.slice(0, slash)))
  },
  description: `an optional domain and slash, then ${LABEL_VALUE.description}`,
}
export const DATA_KEY = format(/^(?!\.$|\.\.)[-\w.]+$/, 253, 'letters, digits, dashes, dots and underscores')
export const PORT_NAME = format(
  /^(?=.*[a-z])[a-z\d]+(?:-[a-z\d]+)*$/,
  15,
  'a name of at most 15 small letters, digits and single dashes, with a letter among them',
)

/** A place in an object, whether or not anything is written there. What is unsettled is neither set nor blank. */
export class Field {
  private constructor(
    readonly value: Json | undefined,
    readonly refusals: Refusal[],
    readonly parent?: Field,
    readonly step: string | number = '',
  ) {}

  static of(object: Json, refusals: Refusal[]): Field {
    return new Field(object, refusals)
  }

  get path(): Path {
    return this.parent ? [...this.parent.path, this.step] : []
  }

  /** Its key, or that of its list. */
  get name(): string {
    return typeof this.step === 'string' ? this.step : (this.parent?.name ?? '')
  }

  at(...path: Path): Field {
    return path.reduce<Field>((field, step) => {
      // All that lies below unsettled text is unsettled too.
      const value = typeof field.value === 'string' ? field.value : valueAt(field.value, step)
      return new Field(value ?? undefined, this.refusals, field, step)
    }, this)
  }

  /** The items of the list at the path. */
  each(...path: Path): Field[] {
    const list = this.at(...path)
    return Array.isArray(list.value) ? list.value.map((_, index) => list.at(index)) : []
  }

  get entries(): Field[] {
    return isObject(this.value) ? Object.keys(this.value).map((key) => this.at(key)) : []
  }

  /** Settled text that is not empty. */
  get text(): string | undefined {
    return typeof this.value === 'string' && this.value !== '' && !isUnsettled(this.value) ? this.value : undefined
  }

  get number(): number | undefined {
    return typeof this.value === 'number' ? this.value : undefined
  }

  /** At every depth, in keys too. */
  get isSettled(): boolean {
    const inner = [...this.entries, ...this.each()]
    return !isUnsettled(this.value) && inner.every((field) => !isUnsettled(field.step) && field.isSettled)
  }

  /** Even `{}` counts, as it does for a pointer in Go. */
  get isPresent(): boolean {
    return this.value !== undefined && !isUnsettled(this.value)
  }

  /** Absent, or a zero value. */
  get isBlank(): boolean {
    return !this.value || isEmpty(this.value)
  }

  get isSet(): boolean {
    return this.isPresent && !this.isBlank
  }

  refuse(fault: string, reason: 'value' | 'absent' | 'forbidden' = 'value'): void {
    this.refusals.push({ path: this.path, fault, reason })
  }

  /** `circumstance` follows `although`. */
  forbid(circumstance: string): void {
    this.refuse(`sets ${this.name} although ${circumstance}`, 'forbidden')
  }

  require(): this {
    if (this.isBlank) this.refuse(lackOf(this.path), 'absent')
    return this
  }

  /** Of these keys, each a pointer in Go, exactly one must be there. */
  requireOneOf(...keys: string[]): void {
    const given = keys.map((key) => this.at(key)).filter(({ value }) => value !== undefined)
    const [first, second] = given.filter(({ isPresent }) => isPresent)
    if (first && second) second.refuse(`sets both ${first.name} and ${second.name} in ${this.name}`)
    else if (given.length === 0) this.refuse(`has none of ${keys.join(', ')} in ${this.name}`, 'absent')
  }

  mustBe({ test, description }: Format, what = this.name): void {
    if (this.text !== undefined && !test(this.text))
      this.refuse(`has the ${what} "${this.text}", which must be ${description}`)
  }

  /** For a Go pointer, where empty text is not the same as none. */
  mustNotBeEmpty(): void {
    if (this.value === '') this.refuse(`has an empty ${this.name}`)
  }

  keyMustBe({ test, description }: Format, what: string): void {
    if (!test(this.name) && !isUnsettled(this.name))
      this.refuse(`has the ${what} "${this.name}", which must be ${description}`)
  }

  mustLieIn(least: number, most = Infinity): void {
    if (this.number !== undefined && (this.number < least || this.number > most))
      this.refuse(
        `sets ${this.name} to ${this.number}, which must be ${most === Infinity ? `at least ${least}` : `from ${least} to ${most}`}`,
      )
  }
}

export function lackOf(path: Path): string {
  const [key, parent] = path.filter((step) => typeof step === 'string').reverse()
  const place = typeof path.at(-2) === 'number' ? `an item of ${parent ?? ''}` : parent
  return `has no ${key ?? ''}${place ? ` in ${place}` : ''}`
}

export function refuseRepeats(fields: Field[], what: string): void {
  const seen = new Set<Json | undefined>()
  for (const field of fields.filter(({ isSet }) => isSet)) {
    if (seen.has(field.value)) field.refuse(`uses the ${what} ${JSON.stringify(field.value)} twice`)
    seen.add(field.value)
  }
}

/** A port given by number or by name. Zero counts as absent. */
export function checkPort(port: Field): void {
  if (port.isSet) port.mustLieIn(1, 65535)
  port.mustBe(PORT_NAME)
}

export function checkLabels(labels: Field): void {
  for (const label of labels.entries) {
    label.keyMustBe(QUALIFIED_NAME, 'label key')
    label.mustBe(LABEL_VALUE, `${label.name} label`)
  }
}

const ANNOTATION_KEY = { ...QUALIFIED_NAME, test: (text: string) => QUALIFIED_NAME.test(text.toLowerCase()) }

export function checkMetadata(metadata: Field): void {
  checkLabels(metadata.at('labels'))
  for (const annotation of metadata.at('annotations').entries) annotation.keyMustBe(ANNOTATION_KEY, 'annotation key')
}

export function checkExpressions(expressions: Field[]): void {
  for (const expression of expressions) {
    const [operator = '', values] = [expression.at('operator').text, expression.at('values')]
    expression.at('key').mustBe(QUALIFIED_NAME)
    if (/^(In|NotIn)$/.test(operator)) values.require()
    else if (/^(Exists|DoesNotExist)$/.test(operator) && values.isSet) values.forbid(`the operator is ${operator}`)
  }
}

export function checkSelector(selector: Field): void {
  checkLabels(selector.at('matchLabels'))
  checkExpressions(selector.each('matchExpressions'))
}
