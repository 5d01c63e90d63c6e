import { SYNC_OPTIONS, respectsIgnoreRules } from '../model/application.js'
import type { Path } from '../model/json.js'
import { annotationOptions } from '../model/manifest.js'
import { overlaps, pointerSteps, startsWith } from '../model/path.js'
import type { Resource } from '../model/resource.js'
import { ignoreRulesFor } from './ignore-rules.js'

// What keeps a field of a manifest from reaching the API server as an update, exactly as it was rendered.

/** Only `Force=true` deletes the object first, and server-side apply does not take it. */
export function isRecreated(resource: Resource): boolean {
  return annotationOptions(resource, SYNC_OPTIONS).includes('Force=true') && resource.applyMode !== 'server-side'
}

/** With RespectIgnoreDifferences, a sync leaves an ignored field as it is. */
export function isKeptFromLive(resource: Resource, path: Path): boolean {
  if (!respectsIgnoreRules(resource.target.application)) return false
  return isIgnoredByName(resource, path)
}

/** Whether a pointer covers the field, or a jq expression ends in one of its keys. */
export function isIgnoredByName(resource: Resource, path: Path): boolean {
  const steps = path.map(String)
  const words = steps.map(lastWord).filter(Boolean)
  return ignoreRulesFor(resource).some(
    ({ jsonPointers, jqPathExpressions }) =>
      jsonPointers.some((pointer) => pointer.startsWith('/') && startsWith(steps, pointerSteps(pointer))) ||
      jqPathExpressions.some((expression) => words.includes(lastWord(expression))),
  )
}

function lastWord(text: string): string | undefined {
  return text.match(/[a-zA-Z]\w*/g)?.at(-1)
}

/** A value that differs in every render is the business of the Helm rules. */
export function varies({ source, manifest }: Resource, path: Path): boolean {
  return source.calls.some(({ reaches }) =>
    reaches.some((reach) => reach.manifest === manifest && reach.paths.some((other) => overlaps(other, path))),
  )
}
