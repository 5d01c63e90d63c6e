import coerce from 'semver/functions/coerce.js'
import satisfies from 'semver/functions/satisfies.js'

const VERSION = /^v?\d+(\.\d+){0,2}(-[\w.-]+)?(\+[\w.-]+)?$/
const TERM = /(?:(!=|[<>]=?|=[<>]?|~>?|\^)\s*)?(v?[\dxX*][\w.*+-]*)/g
const SPELLINGS: Partial<Record<string, string>> = { '=>': '>=', '=<': '<=', '~>': '~' }
const MAX_CONSTRAINT_LENGTH = 512

/**
 * The candidate that is spelt as wanted, else the highest that meets it as a constraint. Helm and Argo CD both use
 * https://github.com/Masterminds/semver#checking-version-constraints
 */
export function bestVersion(candidates: readonly string[], wanted: string): string | undefined {
  if (candidates.includes(wanted)) return wanted
  if (wanted.length > MAX_CONSTRAINT_LENGTH) return undefined
  const alternatives = wanted.split('||').map(parseAlternative)
  return candidates
    .flatMap((text) => {
      const version = VERSION.test(text) && coerce(text, { includePrerelease: true, loose: true })
      return version && alternatives.some((accepts) => accepts(version.version)) ? [{ text, version }] : []
    })
    .sort((left, right) => right.version.compare(left.version))[0]?.text
}

function parseAlternative(constraint: string): (version: string) => boolean {
  const text = constraint.replace(/(?<![^\s,])([^\s,]+)\s+-\s+([^\s,]+)/g, '>=$1 <=$2')
  const terms = [...text.matchAll(TERM)].map(([, operator = '', bound = '']) => ({ operator, bound }))
  if (terms.length === 0 || /[^\s,]/.test(text.replace(TERM, ''))) return () => false
  // One pre-release bound lets in every pre-release, where npm lets in only those of the same version.
  const includePrerelease = terms.some(({ bound }) => /^[^+]*-/.test(bound))
  const meets = (version: string, range: string) => satisfies(version, range, { includePrerelease: true })
  return (version) =>
    (includePrerelease || !version.includes('-')) &&
    terms.every(({ operator, bound }) => {
      // npm takes no pre-release after a partial version, as in `>=1.2-0`.
      const range = bound.replace(/^(v?\d+(?:\.\d+)?)-.*/, '$1')
      return operator === '!=' ? !meets(version, bound) : meets(version, (SPELLINGS[operator] ?? operator) + range)
    })
}
