import { type JsonObject, isObject, objectAt, valueAt, withValue } from '../../model/json.js'
import { digest } from '../../system/digest.js'
import { type Row, mapStrings } from './parameters.js'
import type { Reference } from './syntax.js'

/** Values for tokens. */
export type Binding = Record<string, string>

export const STAND_IN = 'guessed'

const TOKEN = /(unknown[\da-f]{8}x)/g

/**
 * A parameter that only the cluster or an outside service knows travels through the templates as a token, which
 * `lower` and `normalize` leave alone. Where it lands in a path, the repository's folders tell what it can be.
 */
export class Unknowns {
  private readonly parameters = new Map<string, { key: string; fallback: string }>()

  /** `fallback` is for when nothing tells. */
  tokenFor(key: string, fallback = key === 'number' ? '1' : STAND_IN): string {
    const token = `unknown${digest(key, fallback).slice(0, 8)}x`
    this.parameters.set(token, { key, fallback })
    return token
  }

  keyOf(token: string): string {
    return this.parameters.get(token)?.key ?? token
  }

  /** The row's parameters, with a token for each that is wanted and absent, less what has been learnt. */
  complete({ parameters, learnt = {}, mayHave = [] }: Row, wanted: Reference[]): JsonObject {
    const completed = wanted
      .filter((steps) => mayHave.some((names) => names.test(steps.join('.'))))
      .toSorted((left, right) => right.length - left.length)
      .reduce(
        (filled, steps) =>
          isAbsent(filled, steps) ? withValue(filled, steps, this.tokenFor(steps.join('.'))) : filled,
        parameters,
      )
    return objectAt(mapStrings(completed, (text) => bind(text, learnt)))
  }

  /** The fallback of every token. */
  fallbacks(): Binding {
    return Object.fromEntries([...this.parameters].map(([token, { fallback }]) => [token, fallback]))
  }
}

function isAbsent(parameters: JsonObject, [step = '', ...rest]: Reference): boolean {
  const child = valueAt(parameters, step)
  return child === undefined || (rest.length > 0 && isObject(child) && isAbsent(child, rest))
}

export function tokensIn(text: string): string[] {
  return text.match(TOKEN) ?? []
}

/** Literal text at the even places, and tokens at the odd ones. */
export function splitAtTokens(text: string): string[] {
  return text.split(TOKEN)
}

export function bind(text: string, binding: Binding): string {
  return text.replace(TOKEN, (token) => binding[token] ?? token)
}
