import { createHash } from 'node:crypto'
import type { VaryingCall } from '../../../model/source.js'

/** Template text that takes the place of a function, and gives a fixed result for each variant. */
interface StandIn {
  /** Absent for a stable function that is replaced only because it has to accept other stand-ins' results. */
  family?: VaryingCall['family']
  /** One letter for each argument: `s`tring, `i`nteger or `a`ny. Absent where the number is free. */
  signature?: string
  /** `include` gives text; this pipeline stage brings back the function's own type. */
  restore?: string
  /** The condition under which the call varies at all. */
  when?: string
  variants?: number
  /** The dot is the list of arguments. */
  body(variant: number, seed: string): string
}

/** The name of a template that prints TIME_LAYOUT. A number needs no quotes, which the text around a call may forbid. */
export const LAYOUT_TEMPLATE = 735099999
export const TIME_LAYOUT = '2006-01-02T15:04:05.999999999Z07:00'

// They differ in every part, the weekday and the half of the day included.
const instant = (variant: number) => (variant ? '2036-11-21T18:49:58.987654321Z' : '2025-03-04T05:06:07.123456789Z')

// No 0, y or n, which would give an unquoted result another YAML type.
const LOWER = 'abcdefghijklmopqrstuvwxz'
const UPPER = LOWER.toUpperCase()
const DIGITS = '123456789'
const MARK = 'driftlint'

/** Thirty characters that take turns among the alphabets, and differ between variants at every position. */
function cycle(alphabets: string[], variant: number, seed: string): string {
  return [...createHash('sha256').update(seed).digest().subarray(0, 30)]
    .map((byte, index) => {
      const alphabet = alphabets[index % alphabets.length] ?? ''
      return alphabet.charAt((byte + variant * 5) % alphabet.length)
    })
    .join('')
}

function text(alphabets: string[], encoding = ''): StandIn {
  const body: StandIn['body'] = (variant, seed) =>
    `{{ repeat (div (first .) 30 | add1 | int) "${cycle(alphabets, variant, seed)}" | trunc (first .)${encoding} }}`
  return { family: 'random', signature: 'i', body }
}

function uuid(variant: number, seed: string): string {
  return cycle(['abcdef', DIGITS], variant, seed).replace(/(.{8})(.{4})(.{3})(.{3})/, '$1-$2-4$3-a$4-')
}

/** Hashing the arguments lets a random input come through. */
const hash = (variant: number, seed: string, input = '.') =>
  `(print "${seed}-${variant}" (toJson ${input}) | sha256sum)`

const pem = (label: string, content: string) =>
  `(print "-----BEGIN ${label}-----\\n${MARK}" (trunc 55 ${content}) "\\n-----END ${label}-----\\n")`

function certificate(signature: string, keyIsGiven = false): StandIn {
  const body: StandIn['body'] = (variant, seed) => {
    const key = keyIsGiven ? '(last .)' : pem('RSA PRIVATE KEY', hash(variant, seed, '0'))
    return `{{ dict "Cert" ${pem('CERTIFICATE', hash(variant, seed))} "Key" ${key} | toJson }}`
  }
  return { family: 'random', signature, restore: 'fromJson', body }
}

/** Each map's keys in order, or rotated by one. Reversing them would leave a middle key in place. */
function mapOrder(item: string, signature?: string): StandIn {
  const body: StandIn['body'] = (variant) =>
    `{{ $all := list }}{{ range $map := . }}{{ $keys := keys $map | sortAlpha }}` +
    (variant ? '{{ if $keys }}{{ $keys = append (rest $keys) (first $keys) }}{{ end }}' : '') +
    `{{ range $keys }}{{ $all = append $all ${item} }}{{ end }}{{ end }}{{ toJson $all }}`
  return { family: 'map-order', signature, restore: 'fromJsonArray', body }
}

const isTime = (index: number) =>
  `(has (typeOf (index . ${index})) (list "time.Time" "*time.Time" "int" "int32" "int64"))`

/** Given anything but a time or an integer, Sprig's date functions format the current time. */
function hiddenClock(name: string, signature: string, dateIndex: number): StandIn {
  const call = (date: string) =>
    `{{ ${name} ${signature
      .split('')
      .map((_, index) => (index === dateIndex ? date : `(index . ${index})`))
      .join(' ')} }}`
  const body: StandIn['body'] = (variant) =>
    `{{ if ${isTime(dateIndex)} }}${call(`(index . ${dateIndex})`)}` +
    `{{ else }}${call(`(toDate "${TIME_LAYOUT}" "${instant(variant)}")`)}{{ end }}`
  return { family: 'clock', signature, when: `not ${isTime(dateIndex)}`, body }
}

function elapsed(name: string, when: string, results: string[]): StandIn {
  const body: StandIn['body'] = (variant) =>
    `{{ if ${when} }}${results[variant] ?? ''}{{ else }}{{ ${name} (first .) }}{{ end }}`
  return { family: 'clock', signature: 'a', when, body }
}

const salted = (signature: string, prefix: string): StandIn => ({
  family: 'random',
  signature,
  body: (variant, seed) => `${prefix}$2a$10\${{ trunc 53 ${hash(variant, seed)} }}`,
})

/** Every function of Sprig 3.3 and Helm whose result differs between renders, or needs a cluster. */
export const STAND_INS = new Map<string, StandIn>(
  Object.entries({
    randAlphaNum: text([LOWER, UPPER, DIGITS]),
    randAlpha: text([LOWER, UPPER]),
    randAscii: text([LOWER, UPPER, DIGITS, '_+/=']),
    randNumeric: text([DIGITS]),
    randBytes: text([LOWER, UPPER, DIGITS], ' | b64enc'),
    uuidv4: { family: 'random', signature: '', body: uuid },
    randInt: {
      family: 'random',
      signature: 'ii',
      restore: 'atoi',
      // The third shows a remainder that is the same at both ends of the range.
      variants: 3,
      body: (variant) =>
        '{{ $_ := randInt (first .) (last .) }}' +
        `{{ min (sub (last .) 1) ${['(first .)', '(last .)', '(add1 (first .))'][variant] ?? ''} }}`,
    },
    shuffle: {
      family: 'random',
      signature: 's',
      body: (variant) => (variant ? '{{ regexReplaceAll "(?s)^(.)(.*)" (first .) "${2}${1}" }}' : '{{ first . }}'),
    },
    bcrypt: salted('s', ''),
    htpasswd: salted('ss', '{{ first . }}:'),
    encryptAES: {
      family: 'random',
      signature: 'ss',
      body: (variant, seed) =>
        `{{ if last . }}{{ print "${MARK}" (trunc 16 ${hash(variant, seed)}) (last .) | b64enc }}{{ end }}`,
    },
    decryptAES: {
      signature: 'ss',
      body: () =>
        `{{ if last . | b64dec | hasPrefix "${MARK}" }}{{ last . | b64dec | substr ${MARK.length + 16} -1 }}` +
        '{{ else }}{{ decryptAES (first .) (last .) }}{{ end }}',
    },
    genPrivateKey: {
      family: 'random',
      signature: 's',
      body: (variant, seed) => `{{ ${pem('PRIVATE KEY', hash(variant, seed))} }}`,
    },
    genCA: certificate('si'),
    genCAWithKey: certificate('sis', true),
    genSelfSignedCert: certificate('saai'),
    genSelfSignedCertWithKey: certificate('saais', true),
    genSignedCert: certificate('saaia'),
    genSignedCertWithKey: certificate('saaias', true),
    buildCustomCert: {
      signature: 'ss',
      restore: 'fromJson',
      body: () =>
        `{{ if not (first . | b64dec | contains "${MARK}") }}{{ $_ := buildCustomCert (first .) (last .) }}{{ end }}` +
        '{{ dict "Cert" (b64dec (first .)) "Key" (b64dec (last .)) | toJson }}',
    },
    now: { family: 'clock', signature: '', restore: `toDate (include (print ${LAYOUT_TEMPLATE}) 0)`, body: instant },
    ago: elapsed('ago', isTime(0), ['1h2m3s', '9876h54m32s']),
    durationRound: elapsed('durationRound', 'typeIs "time.Time" (first .)', ['1h', '9y']),
    date: hiddenClock('date', 'sa', 1),
    dateInZone: hiddenClock('dateInZone', 'sas', 1),
    date_in_zone: hiddenClock('date_in_zone', 'sas', 1),
    htmlDate: hiddenClock('htmlDate', 'a', 0),
    htmlDateInZone: hiddenClock('htmlDateInZone', 'as', 0),
    keys: mapOrder('.'),
    values: mapOrder('(index $map .)', 'a'),
    lookup: { family: 'lookup', signature: 'ssss', restore: 'fromJson', variants: 1, body: () => '{}' },
  } satisfies Record<string, StandIn>),
)
