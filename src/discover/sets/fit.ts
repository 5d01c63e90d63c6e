import { posix } from 'node:path'
import {
  type Json,
  type JsonObject,
  type Path,
  listAt,
  stringAt,
  stringsAt,
  valueAt,
  withValue,
} from '../../model/json.js'
import type { Checkout } from '../../sources/context.js'
import { unique } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import { type Run, refuseIfTooMany } from './run.js'
import { type Binding, bind, splitAtTokens, tokensIn } from './unknowns.js'

/** For a repository that has no remote to name it by. */
const OWN_URL = 'https://git.invalid/this-repository.git'

/** With more unknowns than this, a path says little about them and is slow to match. */
const MOST_TOKENS = 3

/** A path with unknowns in it, and the paths that exist. */
interface Clue {
  pattern: string
  candidates: readonly string[]
  /** Whether the path must exist. A value file that is not found leaves its unknowns open. */
  role: 'folder' | 'file' | 'optional-file'
}

const isUnknown = (text: string | undefined) => tokensIn(text ?? '').length > 0

/** An unknown repository is taken to be this one, and an unknown revision to be HEAD. */
export function openGuessed({ context }: Run, url: string, revision: string): Promise<Checkout> {
  if (isUnknown(url)) return Promise.resolve({ snapshot: context.workspace.snapshot })
  return context.openRepository(url, isUnknown(revision) ? 'HEAD' : revision, undefined)
}

/** The same guesses, written into an Application whose first draft shows where the unknowns went. */
export function withGuessedRepositories(application: JsonObject, draft: JsonObject, { context }: Run): JsonObject {
  const url = context.workspace.repository.remotes[0] ?? OWN_URL
  return sourcePaths(draft).reduce((data, path) => {
    const lacks = (field: string) => isUnknown(stringAt(draft, ...path, field))
    const located = lacks('repoURL') ? withValue(data, [...path, 'repoURL'], url) : data
    return lacks('targetRevision') ? withValue(located, [...path, 'targetRevision'], 'HEAD') : located
  }, application)
}

/** Every way to fill a draft's unknowns so that its paths exist. `reason` says why there are unknowns. */
export async function fitToRepository(draft: JsonObject, run: Run, reason: string): Promise<Binding[]> {
  const sources = sourcePaths(draft).map((path) => valueAt(draft, ...path) ?? null)
  const unresolved = (what: string, text: string) => {
    const names = unique(tokensIn(text)).map((token) => run.templater.unknowns.keyOf(token))
    return new GapError(
      'unresolved-parameters',
      `${what}${names.length > 0 ? ` (${names.join(', ')})` : ''}; ${reason}`,
    )
  }
  for (const source of sources.filter((each) => stringAt(each, 'chart'))) {
    const address = ['repoURL', 'chart', 'targetRevision'].map((field) => stringAt(source, field) ?? '').join(' ')
    if (isUnknown(address)) throw unresolved('its chart depends on unknown parameters', address)
  }
  const clues = (await Promise.all(sources.map((source) => cluesIn(source, sources, run)))).flat()
  let bindings: Binding[] = [{}]
  for (const clue of ['folder', 'file', 'optional-file'].flatMap((role) =>
    clues.filter((each) => each.role === role),
  )) {
    bindings = bindings.flatMap((binding) => extend(binding, clue, run))
    refuseIfTooMany(bindings.length)
    if (bindings.length === 0) throw unresolved('no folder can be told from its path', clue.pattern)
  }
  return bindings
}

/** Whether a source names a folder that is not in its repository, where that is the one under test. */
export function lacksFolder(application: JsonObject, { context }: Run): boolean {
  const { snapshot } = context.workspace
  return sourcePaths(application).some((at) => {
    const text = (field: string) => stringAt(application, ...at, field) ?? ''
    const path = text('path')
    return (
      path !== '' &&
      context.isUnderTest(text('repoURL'), text('targetRevision')) &&
      !snapshot.isDirectory(posix.join('.', path, '.'))
    )
  })
}

function sourcePaths(application: JsonObject): Path[] {
  const several = listAt(application, 'spec', 'sources').map((_, index) => ['spec', 'sources', index])
  return [['spec', 'source'], ['spec', 'sourceHydrator', 'drySource'], ...several]
}

async function cluesIn(source: Json, sources: Json[], run: Run): Promise<Clue[]> {
  const open = async (block: Json | undefined) =>
    (await openGuessed(run, stringAt(block, 'repoURL') ?? '', stringAt(block, 'targetRevision') ?? '')).snapshot
  const path = stringAt(source, 'path')
  const clues: Clue[] = []
  if (path !== undefined && (isUnknown(path) || isUnknown(stringAt(source, 'repoURL')))) {
    const candidates = ['.', ...(await open(source)).directories]
    clues.push({ pattern: posix.join('.', path, '.'), candidates, role: 'folder' })
  }
  const role = valueAt(source, 'helm', 'ignoreMissingValueFiles') === true ? 'optional-file' : 'file'
  for (const file of stringsAt(source, 'helm', 'valueFiles').filter(isUnknown)) {
    const [, ref, rest = ''] = /^\$([\w-]+)\/(.*)/.exec(file) ?? []
    const owner = ref
      ? sources.find((other) => stringAt(other, 'ref') === ref)
      : path === undefined
        ? undefined
        : source
    const pattern = ref ? posix.join('.', rest) : posix.join(file.startsWith('/') ? '.' : (path ?? '.'), file)
    if (owner) clues.push({ pattern, candidates: (await open(owner)).files, role })
  }
  return clues
}

function extend(binding: Binding, { pattern, candidates, role }: Clue, run: Run): Binding[] {
  const fits = fitsOf(bind(pattern, binding), candidates)
  if (role === 'folder') return fits.map((fit) => ({ ...binding, ...fit }))
  if (role === 'file') return (fits.length > 0 ? fits : [{}]).map((fit) => ({ ...binding, ...fit }))
  // One cluster may have a file of its own, which says nothing about the names of the others.
  const general = Object.entries(fits[0] ?? {}).filter(([token]) => run.templater.unknowns.keyOf(token) !== 'name')
  return [{ ...binding, ...Object.fromEntries(general) }]
}

/** An unknown stands for part of one name, but at the very start it may be a prefix of any depth, or none. */
function fitsOf(pattern: string, candidates: readonly string[]): Binding[] {
  const parts = splitAtTokens(pattern)
  const literal = parts.filter((_, index) => index % 2 === 0).join('')
  if (parts.length === 1) return candidates.includes(pattern) ? [{}] : []
  if (!/[^/]/.test(literal) || tokensIn(pattern).length > MOST_TOKENS) return []
  const pieces = parts.map((part, index) => {
    if (index % 2 === 0) return part.replace(/[^\w/]/g, '\\$&')
    if (parts.indexOf(part) < index) return `\\k<${part}>`
    const isPrefix = index === 1 && parts[0] === '' && /^(?:\w|$)/.test(parts[2] ?? '')
    return `(?<${part}>${isPrefix ? '(?:.*/)?' : '[^/]+'})`
  })
  const expression = new RegExp(`^${pieces.join('')}$`)
  return candidates.flatMap<Binding>((candidate) => expression.exec(candidate)?.groups ?? [])
}
