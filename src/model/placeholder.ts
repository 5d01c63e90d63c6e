import type { Json } from './json.js'

// No manifest is written with these, and YAML needs no quotes for them.
const OPENING = '⟪'
const CLOSING = '⟫'

/**
 * Stands for what a plugin fills in, such as a value from Vault. That is unknown, of any type, and the same on every
 * render. Equal names give equal placeholders, so a reference still finds its object.
 */
export function placeholder(name: string): string {
  return OPENING + name.replace(/[^\w./-]+/g, '-') + CLOSING
}

/** Whether a value or key is, or at any depth holds, a placeholder. Nothing about its type or spelling is then known. */
export function holdsPlaceholder(value: Json | undefined): boolean {
  if (typeof value === 'string') return value.includes(OPENING)
  return typeof value === 'object' && value !== null && JSON.stringify(value).includes(OPENING)
}
