import {
  type JsonObject,
  type Path,
  type Reach,
  type Remedy,
  type ValueSwitch,
  listOf,
  printYaml,
  toPointer,
  tracePlace,
  uniqueBy,
  withValue,
} from '../../src/api.js'

type Proven = ValueSwitch & { settles: Reach[]; keys?: string[] }
type Choice = Pick<Proven, 'kind' | 'values'> & { secrets: string[] }

/** The switches that make all of an object's fields stable, or else several that do so together. */
export async function confirmedRemedies(switches: readonly Proven[], reach: Reach): Promise<Remedy[]> {
  const settledBy = ({ settles }: { settles: Reach[] }) =>
    settles.filter(({ manifest }) => manifest === reach.manifest).flatMap(({ paths }) => paths.map(toPointer))
  const whole = switches.filter((candidate) => settledBy(candidate).length === reach.paths.length)
  const open = new Set(reach.paths.map(toPointer))
  // A flag that ends only part of the drift does so by dropping that part.
  const parts = switches
    .filter(({ kind }) => kind !== 'toggle')
    .filter((candidate) => settledBy(candidate).filter((pointer) => open.delete(pointer)).length > 0)
  const together = open.size === 0 ? [parts] : parts.map((part) => [part])
  const chosen = whole.length > 0 ? uniqueBy(whole, ({ kind }) => kind).map((one) => [one]) : together
  return Promise.all(chosen.map(joined).map(async (choice) => ({ ...(await adviceFor(choice)), ...stepsFor(choice) })))
}

function joined(parts: readonly Proven[]): Choice {
  const secrets = parts
    .filter(({ kind }) => kind === 'existing-secret')
    .map(({ values, keys = [] }) => {
      const holding = keys.length > 0 ? ` with the ${keys.length > 1 ? 'keys' : 'key'} ${listOf(keys, Infinity)}` : ''
      return `the Secret ${String(values.at(-1)?.value)}${holding}`
    })
  const kind = parts.some((part) => part.kind === 'literal') ? 'literal' : (parts[0]?.kind ?? 'toggle')
  return { kind, values: parts.flatMap(({ values }) => values), secrets }
}

const keyOf = ({ path }: { path: Path }) => path.map((step) => String(step).replaceAll('.', '\\.')).join('.')

async function adviceFor({ kind, values, secrets }: Choice): Promise<Remedy> {
  const place = values[0]?.place
  const where = place ? ` in ${(await tracePlace(place)).location.file}${inlineKey(place.path)}` : ''
  if (kind === 'literal') {
    return {
      kind: 'source',
      description: `give ${listOf(values.map(keyOf))} a fixed value${where}, and keep any secret out of Git`,
    }
  }
  const settings = listOf(values.map((entry) => `${keyOf(entry)} to ${String(entry.value)}`))
  return {
    kind: 'source',
    description: `set ${settings}${where}${secrets.length > 0 ? `, and create ${secrets.join(' and ')} outside the chart` : ''}`,
    snippet: printYaml(values.reduce<JsonObject>((all, { path, value }) => withValue(all, path, value), {})),
  }
}

function inlineKey(path: Path): string {
  const key = path[path.indexOf('helm') + 1]
  return path[0] === 'spec' && path.includes('helm') ? `, under helm.${String(key)}` : ''
}

/** A literal is never written: only its owner knows the value, and it may be a password. */
function stepsFor({ kind, values }: Choice): Pick<Remedy, 'steps' | 'consequence'> {
  const steps = values.flatMap(({ place, value }) => (place ? [{ action: 'set' as const, place, value }] : []))
  if (kind === 'literal' || steps.length < values.length) return {}
  const consequence =
    kind === 'existing-secret'
      ? 'the chart stops generating these values, and this fix creates no Secret: something else must create it before the next sync'
      : 'the chart stops generating these values, so whatever is to provide them must be installed before the next sync'
  return { steps, consequence }
}
