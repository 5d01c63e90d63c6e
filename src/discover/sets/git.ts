import { posix } from 'node:path'
import { type Place, below } from '../../model/document.js'
import { type Json, type JsonObject, isObject, listAt, objectAt, stringAt, valueAt } from '../../model/json.js'
import { classTest, pathGlob } from '../../model/glob.js'
import { isAtLeast } from '../../model/version.js'
import type { Checkout } from '../../sources/context.js'
import { GapError } from '../../system/gap.js'
import { parseDocuments } from '../../yaml/parse.js'
import { openGuessed } from './fit.js'
import { type Row, flatten, normalizeName } from './parameters.js'
import { type Generator, type Run, SetError, errorAt, refuseIfTooMany } from './run.js'
import { type Binding, splitAtTokens, tokensIn } from './unknowns.js'

interface Pattern {
  text: string
  excludes: boolean
  matches(path: string): boolean
}

// https://github.com/argoproj/argo-cd/blob/v3.5.1/applicationset/generators/git.go
export async function gitRows({ spec, place }: Generator, run: Run): Promise<Row[]> {
  const mode = ['directories', 'files'].find((key) => listAt(spec, key).length > 0)
  if (!mode) throw errorAt(place, 'a git generator needs directories or files')
  const checkout = await openGuessed(run, stringAt(spec, 'repoURL') ?? '', stringAt(spec, 'revision') ?? '')
  const patterns = listAt(spec, mode).map((item) => patternOf(item, mode === 'files', run))
  const candidates = mode === 'files' ? checkout.snapshot.files : visibleDirectories(checkout, run)
  const found = candidates.flatMap((path) => {
    const matching = patterns.filter((pattern) => pattern.matches(path))
    return matching[0] && !matching.some(({ excludes }) => excludes) ? [{ path, pattern: matching[0].text }] : []
  })
  refuseIfTooMany(found.length)
  const prefix = stringAt(spec, 'pathParamPrefix') ?? ''
  const rows = found.map(({ path, pattern }) =>
    run.attempt(() => {
      const learnt = learn(pattern, path)
      if (mode === 'directories') return [{ parameters: pathParameters(path, '', prefix, run), inputs: [], learnt }]
      const ownPath = pathParameters(posix.dirname(path), posix.basename(path), prefix, run)
      return readParameters(checkout, path, below(place, mode)).map((content) => ({
        parameters: { ...(run.templater.isGo ? content : flatten(content)), ...ownPath },
        inputs: checkout.foreign ? [] : [path],
        learnt,
      }))
    }),
  )
  return (await Promise.all(rows)).flat()
}

function patternOf(item: Json, isFile: boolean, { context: { settings } }: Run): Pattern {
  const text = stringAt(item, 'path') ?? ''
  const glob = splitAtTokens(text)
    .map((part, index) => (index % 2 === 0 ? part : '*'))
    .join('')
  const fileMatcher = settings.newGitFileGlobbing ? doublestarMatcher : pathspecMatcher
  return {
    text,
    excludes: valueAt(item, 'exclude') === true && (!isFile || isAtLeast(settings.version, 3, 1)),
    matches: isFile ? fileMatcher(glob) : directoryMatcher(glob),
  }
}

function visibleDirectories({ snapshot }: Checkout, { context: { settings } }: Run): string[] {
  const showsHidden = settings.parameters?.get('reposerver.include.hidden.directories')?.value === 'true'
  return [...snapshot.directories, ...snapshot.submodules].filter((path) => showsHidden || !/(?:^|\/)\./.test(path))
}

/** Where an unknown parameter of an enclosing matrix stands in a segment of the pattern, a match gives its value. */
function learn(pattern: string, path: string): Binding {
  if (tokensIn(pattern).length === 0) return {}
  const names = path.split('/')
  const values = pattern.split('/').flatMap((segment, index): [string, string][] => {
    const [before = '', token, after = '', ...more] = splitAtTokens(segment)
    const name = names[index] ?? ''
    const fits = token && more.length === 0 && name.startsWith(before) && name.endsWith(after)
    return fits ? [[token, name.slice(before.length, name.length - after.length)]] : []
  })
  return Object.fromEntries(values)
}

function pathParameters(directory: string, filename: string, prefix: string, run: Run): JsonObject {
  const basename = posix.basename(directory)
  const segments = directory.split('/')
  const names = {
    basename,
    basenameNormalized: normalizeName(basename),
    ...(filename && { filename, filenameNormalized: normalizeName(filename) }),
  }
  if (run.templater.isGo) {
    const path = { path: directory, ...names, segments }
    return prefix ? { [prefix]: { path } } : { path }
  }
  const key = prefix ? `${prefix}.path` : 'path'
  return {
    [key]: directory,
    ...flatten({ [key]: names }),
    ...Object.fromEntries(segments.map((segment, index) => [`${key}[${index}]`, segment])),
  }
}

/** A map gives one Application, and a list one for each item. */
function readParameters({ snapshot, foreign }: Checkout, file: string, patterns: Place): JsonObject[] {
  if (snapshot.resolve(file) !== undefined && !snapshot.isFile(file)) return []
  const [{ value, error } = { value: {}, error: undefined }] = parseDocuments(snapshot.text(file))
  const items = Array.isArray(value) ? value : [value]
  if (!error && items.every((item) => item === null || isObject(item))) return items.map((item) => objectAt(item))
  if (error?.overLimit) throw new GapError('limit', `${file} is refused: ${error.message}`)
  const message = error ? `${file} is not valid YAML: ${error.message}` : `${file} must hold a map or a list of maps`
  if (foreign) throw errorAt(patterns, message)
  const { line = 1, column = 1 } = error ?? {}
  const location = { file, line, column, endLine: line, endColumn: column + 1 }
  throw new SetError(message, () => Promise.resolve({ location }))
}

type Step = 'any' | ((character: string) => boolean)

/** Go's `path.Match`, for git directories: no wildcard matches a slash, and `**` is the same as `*`. */
export function directoryMatcher(pattern: string): (path: string) => boolean {
  const segments = pattern.split('/').map((segment) => wildcardMatcher(segment, '^'))
  return (path) => {
    const names = path.split('/')
    return names.length === segments.length && segments.every((matches, index) => matches(names[index] ?? ''))
  }
}

/** A pathspec of `git ls-files`, for git files: `*` crosses slashes, and a folder stands for all that is below it. */
export function pathspecMatcher(pathspec: string): (path: string) => boolean {
  const pattern = pathspec.replace(/^(?:\.(?:\/|$))+/, '')
  const folder = pattern === '' || pattern.endsWith('/') ? pattern : `${pattern}/`
  const matches = wildcardMatcher(pattern, '^!')
  return (path) => path === pattern || path.startsWith(folder) || matches(path)
}

/** For git files under `applicationsetcontroller.enable.new.git.file.globbing`. */
function doublestarMatcher(pattern: string): (path: string) => boolean {
  return pathGlob(pattern.replace(/^\.?\//, ''))
}

/** Only ever returns to the latest star, so no pattern from a pull request can stall it. */
function wildcardMatcher(pattern: string, negations: string): (text: string) => boolean {
  const steps = [...pattern.matchAll(/\\.|\[(?:\\.|[^\]\\])+\]?|./gs)].map(([token]) => stepFor(token, negations))
  return (text) => {
    let next = 0
    let retry: { next: number; at: number } | undefined
    for (let at = 0; at < text.length;) {
      const step = steps[next++]
      if (step === 'any') retry = { next, at }
      else if (step?.(text.charAt(at))) at++
      else if (retry) [next, at] = [retry.next, ++retry.at]
      else return false
    }
    return steps.slice(next).every((step) => step === 'any')
  }
}

function stepFor(token: string, negations: string): Step {
  if (token === '*') return 'any'
  if (token === '?') return () => true
  if (!token.startsWith('[')) return (character) => character === token.at(-1)
  return token.endsWith(']') ? classTest(token, negations) : () => false
}
