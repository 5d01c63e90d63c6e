import type { Place } from '../../../model/document.js'
import type { Path } from '../../../model/json.js'
import type { Manifest } from '../../../model/manifest.js'
import type { Author } from './authors.js'
import type { Identity } from './selector.js'

/**
 * One thing that a directive does to the objects that it meets. Kustomize does the real work; this is known only
 * well enough to trace a field, and to tell what cannot run while a part is missing.
 */
export interface Action {
  place: Place
  appliesTo(object: Identity): boolean
  authors: Author[]
  /** The object afterwards; `undefined` if it is deleted. */
  change?(object: Identity): Identity | undefined
  /** The build fails if this meets no object. */
  needsMatch?: boolean
  /** For one document of a patch: where its directive names or holds the patch, and the document's text. */
  part?: { at: Path; text: string }
  /** What it says about an object that could not be had. */
  fragment?(): Manifest | undefined
}
