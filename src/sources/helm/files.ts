import { posix } from 'node:path'
import type { Place } from '../../model/document.js'
import type { Checkout } from '../context.js'
import type { Chart } from './chart.js'
import type { Origin, TreeFile } from './trace/tree.js'

const NEVER_EXECUTED =
  /^(?:crds\/|charts\/|(?:(?:Chart|requirements)\.(?:yaml|lock)|values\.schema\.json|\.helmignore)$)/

/** A file of a checkout. If that is foreign, its lines are reported at `pullsIn`. */
export function checkoutFile(
  { snapshot, foreign }: Checkout,
  file: string,
  pullsIn: Place,
  role?: TreeFile['role'],
): TreeFile & { origin: Origin } {
  const real = snapshot.resolve(file) ?? file
  return {
    id: snapshot.contentId(file),
    read: () => snapshot.read(file),
    role,
    origin: { file: real, ...(foreign !== undefined && { foreign: { name: foreign, place: pullsIn } }) },
  }
}

export function roleOf(name: string): TreeFile['role'] {
  if (name.startsWith('templates/')) return 'template'
  if (name === 'values.yaml') return 'values'
  return NEVER_EXECUTED.test(name) ? undefined : 'text'
}

export function chartFile({ checkout, directory }: Chart, name: string, pullsIn: Place) {
  return checkoutFile(checkout, posix.join(directory, name), pullsIn, roleOf(name))
}

/** What a change to the snapshot under test must touch to change this file: its path, and the target of a link. */
export function inputsOf({ snapshot, foreign }: Checkout, file: string): string[] {
  return foreign === undefined ? [file, snapshot.resolve(file) ?? file] : []
}
