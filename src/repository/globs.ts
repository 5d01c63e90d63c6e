import { Minimatch } from 'minimatch'
import { LIMITS } from '../system/limits.js'

const OPTIONS = { dot: true, nonegate: true, nocomment: true, noext: true }

/** Tests paths against globs from the configuration. A glob that matches a folder matches all below it. */
export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const patterns = globs
    .map((glob) => glob.replace(/^\.?\/|\/$/g, ''))
    .flatMap((glob) => [glob, `${glob}/**`])
    .map((glob) => new Minimatch(glob, OPTIONS))
  return (path) => patterns.some((pattern) => pattern.match(path))
}

/** Why a glob is refused. minimatch backtracks over stars and spells braces out, and a pull request writes these. */
export function globRefusal(glob: string): string | undefined {
  const starsIn = (text: string) => text.match(/\*+/g)?.length ?? 0
  const names = glob.replace(/\{[^]*\}/, (braces) => braces.replaceAll('/', '')).split('/')
  const stars = Math.max(names.filter((name) => name === '**').length, ...names.map(starsIn))
  if (stars > LIMITS.globStars) return `has more than the limit of ${LIMITS.globStars} * in one name, or of ** in all`
  if (/\{[^}]*\.\./.test(glob)) return 'has a range in braces; list the alternatives'
  const alternatives = glob.split('{').reduce((count, part) => count * part.split(',').length, 1)
  return alternatives > LIMITS.globAlternatives
    ? `has more than the limit of ${LIMITS.globAlternatives} alternatives`
    : undefined
}
