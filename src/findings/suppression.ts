import { matchesGlob } from '../model/glob.js'
import type { Finding } from '../model/report.js'
import type { Config, Suppression } from '../repository/config/config.js'
import { pathMatcher } from '../repository/globs.js'

const COMMENT = /(?:#|\/\*)\s*driftlint-ignore:?[ \t]+([a-z][a-z-]*(?:[ \t]*,[ \t]*[a-z][a-z-]*)*)/
const ONLY_A_COMMENT = /^\s*(?:#|\{\{-?\s*\/\*)/

/** The rule ids in `driftlint-ignore` comments on a line, counted from 1, and in the comment lines just above it. */
export function rulesIgnoredAt(lines: readonly string[], line: number): string[] {
  let first = line - 1
  while (ONLY_A_COMMENT.test(lines[first - 1] ?? '')) first--
  return lines.slice(first, line).flatMap((text) => COMMENT.exec(text)?.[1]?.split(/[\s,]+/) ?? [])
}

/** Each line that comments cover, by its key and the number of earlier lines with that key, with the rule ids. */
export function linesIgnoredIn(text: string): [key: string, earlier: number, rules: string[]][] {
  if (!COMMENT.test(text)) return []
  const lines = text.split('\n')
  const counts = new Map<string, number>()
  return lines.flatMap((line, index) => {
    if (ONLY_A_COMMENT.test(line)) return []
    const [key = ''] = line.split(':', 1)
    const earlier = counts.get(key) ?? 0
    counts.set(key, earlier + 1)
    const rules = rulesIgnoredAt(lines, index + 1)
    return rules.length > 0 ? [[key, earlier, rules]] : []
  })
}

export function suppressionTest({ suppress, exclude }: Config): (finding: Finding) => boolean {
  const isExcluded = pathMatcher(exclude)
  const tests = suppress.map(coveredBy)
  return (finding) => isExcluded(finding.location.file) || tests.some((covers) => covers(finding))
}

/** Tests findings against one entry of `suppress`. */
export function coveredBy(entry: Suppression): (finding: Finding) => boolean {
  const coversFile = entry.path === undefined ? () => true : pathMatcher([entry.path])
  return ({ rule, application, targetId, resource, location }) =>
    fits(entry.rule, rule) &&
    fits(entry.application, application, targetId) &&
    fits(entry.kind, resource?.kind) &&
    fits(entry.name, resource?.name) &&
    fits(entry.namespace, resource?.namespace) &&
    coversFile(location.file)
}

/** Whether one of the texts fits a glob, which fits anything if it is not given. */
export function fits(glob: string | undefined, ...texts: (string | null | undefined)[]): boolean {
  return glob === undefined || texts.some((text) => typeof text === 'string' && matchesGlob(glob, text))
}
