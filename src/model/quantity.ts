import type { Json } from './json.js'

const QUANTITY = /^([+-]?)(?=\.?\d)(\d{0,40})(?:\.(\d{0,40}))?(?:([KMGTPE])i|([numkMGTPE])|[eE]([+-]?\d{1,2}))?$/
const DECIMAL_SUFFIXES = ['n', 'u', 'm', '', 'k', 'M', 'G', 'T', 'P', 'E']
const BINARY_SUFFIXES = ['', 'Ki', 'Mi', 'Gi', 'Ti', 'Pi', 'Ei']
const NANO = 10n ** 9n

/** A quantity in billionths, rounded away from zero, and the style of suffix that it was written in. */
export function parseQuantity(value: Json | undefined) {
  const match = typeof value === 'string' || typeof value === 'number' ? QUANTITY.exec(String(value).trim()) : null
  if (!match) return undefined
  const [, sign, whole = '', fraction = '', binary, decimal, exponent] = match
  const power = 9 - fraction.length + Number(exponent ?? (DECIMAL_SUFFIXES.indexOf(decimal ?? '') - 3) * 3)
  const digits = BigInt(whole + fraction) * 1024n ** BigInt(binary ? BINARY_SUFFIXES.indexOf(`${binary}i`) : 0)
  const scale = 10n ** BigInt(Math.abs(power))
  const size = power >= 0 ? digits * scale : (digits + scale - 1n) / scale
  // Kubernetes keeps the text of a number that merely looks canonical, such as 1.250 or 4E6.
  const keepsText = !binary && power >= 0 && power % 3 === 0 && /^[1-9]\d{0,17}(?<!000)$/.test(whole + fraction)
  return {
    nanos: sign === '-' ? -size : size,
    style: binary ? 'binary' : exponent ? 'exponent' : 'decimal',
    text: keepsText ? match[0] : undefined,
  }
}

/** How Kubernetes writes a quantity back: https://pkg.go.dev/k8s.io/apimachinery/pkg/api/resource#Quantity */
export function canonicalQuantity(value: Json | undefined): string | undefined {
  const quantity = parseQuantity(value)
  if (!quantity) return undefined
  const { nanos, style, text } = quantity
  if (text) return text
  if (nanos === 0n) return '0'
  const units = nanos / NANO
  if (style === 'binary' && nanos % NANO === 0n && (units >= 1024n || units <= -1024n)) {
    const [number, steps] = divideOut(units, 1024n, BINARY_SUFFIXES.length - 1)
    return `${number}${BINARY_SUFFIXES[steps] ?? ''}`
  }
  const [number, steps] = divideOut(nanos, 1000n, style === 'exponent' ? Infinity : DECIMAL_SUFFIXES.length - 1)
  if (style === 'exponent') return steps === 3 ? number : `${number}e${(steps - 3) * 3}`
  return `${number}${DECIMAL_SUFFIXES[steps] ?? ''}`
}

function divideOut(number: bigint, base: bigint, most: number): [string, number] {
  let steps = 0
  for (; steps < most && number % base === 0n; steps++) number /= base
  return [String(number), steps]
}

const NANOSECONDS: Record<string, bigint> = {
  ns: 1n,
  us: 10n ** 3n,
  µs: 10n ** 3n,
  ms: 10n ** 6n,
  s: 10n ** 9n,
  m: 60n * 10n ** 9n,
  h: 3600n * 10n ** 9n,
}
const PART = /(\d{1,19})(?:\.(\d{0,19}))?(ns|us|\u00b5s|ms|s|m|h)/gy

/** How Go writes a duration back: https://pkg.go.dev/time#Duration.String */
export function canonicalDuration(value: Json | undefined): string | undefined {
  if (value === '0') return '0s'
  if (typeof value !== 'string' || value === '' || value.replace(PART, '') !== '') return undefined
  const total = [...value.matchAll(PART)].reduce(
    (sum, [, whole = '', fraction = '', unit = '']) =>
      sum + (BigInt(whole + fraction) * (NANOSECONDS[unit] ?? 0n)) / 10n ** BigInt(fraction.length),
    0n,
  )
  if (total === 0n) return '0s'
  if (total < 10n ** 3n) return `${String(total)}ns`
  if (total < 10n ** 6n) return `${decimal(total, 3)}µs`
  if (total < 10n ** 9n) return `${decimal(total, 6)}ms`
  const minute = 60n * 10n ** 9n
  const [hours, minutes] = [total / minute / 60n, (total / minute) % 60n]
  return `${hours ? `${String(hours)}h` : ''}${hours || minutes ? `${String(minutes)}m` : ''}${decimal(total % minute, 9)}s`
}

function decimal(number: bigint, places: number): string {
  const digits = String(number).padStart(places + 1, '0')
  return `${digits.slice(0, -places)}.${digits.slice(-places)}`.replace(/\.?0*$/, '')
}
