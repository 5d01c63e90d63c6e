import type { Json } from '../../../model/json.js'
import { once } from '../../../system/collections.js'
import { maskError as masked } from '../../mask-error.js'
import { type TreeJob, textOf } from './tree.js'

const SENSITIVE = /pass|secret|token|key|credential|auth|cert|private|dsn|url|uri/i

/**
 * A render that fails does not show which values were meant for a Secret. So every value is masked, unless the
 * templates, schemas or file names spell it too.
 */
export function maskError({ files, charts }: TreeJob, stderr: string): string {
  // Warnings come first.
  const error = stderr.slice(Math.max(stderr.search(/^Error: /m), 0))
  const values = charts.flatMap(({ layers }) => layers.flatMap(({ document }) => textsIn(document.data, false)))
  const fileTexts = [...files.values()].filter(({ role }) => role === 'text').map(textOf)
  const publicTexts = once(() => [
    ...charts.flatMap(({ scopes }) => scopes.map(({ name }) => name)),
    ...[...files].map(([path, file]) =>
      file.role === 'template' || /(?:schema\.json|Chart\.yaml)$/.test(path) ? `${path}\n${textOf(file)}` : path,
    ),
  ])
  const secrets = [...values, ...fileTexts.flatMap((text) => textsIn(text.trim(), false))]
  return masked(error, secrets, (text) => publicTexts().some((known) => known.includes(text)))
}

/** A single short word is left out unless its key marks it, since Helm's own sentences are made of such words. */
function textsIn(value: Json, isSensitive: boolean): string[] {
  if (typeof value === 'string') return isSensitive || !/^[a-z]{1,9}$/i.test(value) ? [value] : []
  if (typeof value === 'number') return isSensitive ? [String(value)] : []
  if (typeof value !== 'object' || value === null) return []
  return Object.entries(value).flatMap(([key, child]) => textsIn(child, isSensitive || SENSITIVE.test(key)))
}
