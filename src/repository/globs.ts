import { pathGlob } from '../model/glob.js'

/** Tests paths against globs from the configuration. A glob that matches a folder matches all below it. */
export function pathMatcher(globs: readonly string[]): (path: string) => boolean {
  const tests = globs
    .map((glob) => glob.replace(/^\.?\/|\/$/g, ''))
    .flatMap((glob) => [glob, `${glob}/**`])
    .map(pathGlob)
  return (path) => tests.some((matches) => matches(path))
}
