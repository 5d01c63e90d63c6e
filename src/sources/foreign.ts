import { type Document, type Place, tracePlace } from '../model/document.js'
import { splitLines } from '../system/text.js'
import type { Checkout } from './context.js'

/**
 * Makes traces into a checkout fit to report. One into foreign files moves to the line that pulls them in, and keeps
 * its own line as `upstream`. `quote` is off where that line may hold a Secret's value.
 */
export function tracedFrom(
  checkout: Checkout,
  pullsIn: Place,
  trace: Document['trace'],
  quote = true,
): Document['trace'] {
  const { foreign, snapshot } = checkout
  if (foreign === undefined) return trace
  return async (path) => {
    const { file, line, column, endColumn } = (await trace(path)).location
    const { location } = await tracePlace(pullsIn)
    const text = quote ? splitLines(snapshot.text(file))[line - 1] : undefined
    return { location, upstream: { package: foreign, file, line, column, endColumn, text } }
  }
}
