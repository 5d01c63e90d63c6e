import { posix } from 'node:path'
import { type Json, type Path, listAt, stringAt, stringsAt, valueAt } from '../../model/json.js'
import { expandPattern } from '../../model/path.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { unique } from '../../system/collections.js'
import { FIELDS, SINGLE_FIELDS, kustomizationsIn } from './kustomization.js'

const GENERATOR_FILES = [['files', '*'], ['envs', '*'], ['env']]

/** Every place from which Kustomize loads a file, by the field of a kustomization or the kind of a built-in plugin. */
const FILE_PATTERNS = new Map<string, Path[]>([
  ['openapi', [['path']]],
  ['configurations', [[]]],
  ['crds', [[]]],
  ['configMapGenerator', GENERATOR_FILES],
  ['secretGenerator', GENERATOR_FILES],
  ['patchesStrategicMerge', [[]]],
  ['patches', [['path']]],
  ['patchesJson6902', [['path']]],
  ['replacements', [['path']]],
  ['ConfigMapGenerator', GENERATOR_FILES],
  ['SecretGenerator', GENERATOR_FILES],
  ['PatchTransformer', [['path']]],
  ['PatchJson6902Transformer', [['path']]],
  ['PatchStrategicMergeTransformer', [['paths', '*']]],
  ['ReplacementTransformer', [['replacements', '*', 'path']]],
  ['ValueAddTransformer', [['targetFilePath']]],
])

interface FileReference {
  /** Within the entry. */
  at: Path
  /** A path or a URL. */
  target: string
  /** For a generator's file, the key that its content gets. */
  key?: string
}

/** YAML written in place of a file name. What Go could take for a URL never counts. */
export function isInline(text: string): boolean {
  return /^\s*\{|\n/.test(text) && !isFileUrl(text)
}

export function fileReferences(role: string, entry: Json): FileReference[] {
  return (FILE_PATTERNS.get(role) ?? [])
    .flatMap((pattern) => expandPattern(entry, pattern))
    .flatMap((at) => {
      const text = stringAt(entry, ...at)
      if (!text || (/StrategicMerge/.test(role) && isInline(text))) return []
      if (at[0] !== 'files') return [{ at, target: text }]
      const equals = text.indexOf('=')
      return [{ at, target: text.slice(equals + 1), key: equals < 0 ? posix.basename(text) : text.slice(0, equals) }]
    })
}

/** Where Kustomize looks for a chart before it pulls one, from the folder of the kustomization. */
export function localChartPath(chartHome: string | undefined, chart: Json): string {
  const [name = '', version, repository] = ['name', 'version', 'repo'].map((key) => stringAt(chart, key))
  return posix.join(chartHome || 'charts', version && repository ? `${name}-${version}` : '', name)
}

export function kustomizationIn(snapshot: Snapshot, directory: string): string | undefined {
  return kustomizationsIn(snapshot, directory)[0]
}

/** What a kustomization names that may be a path from its folder. */
export function localTargets(kustomization: Json): string[] {
  return namedBy(kustomization).filter((target) => !isFileUrl(target) && !parseRemoteBase(target) && !isInline(target))
}

/** Those of the targets that are files or folders of the snapshot. */
export function existingPaths(snapshot: Snapshot, directory: string, targets: readonly string[]): string[] {
  const paths = unique(targets.flatMap((target) => snapshot.resolve(`${directory}/${target}`) ?? []))
  return paths.filter((path) => snapshot.isFile(path) || snapshot.isDirectory(path))
}

function namedBy(data: Json): string[] {
  const chartHome = stringAt(data, 'helmGlobals', 'chartHome')
  return FIELDS.flatMap((field) =>
    (SINGLE_FIELDS.includes(field) ? [valueAt(data, field) ?? null] : listAt(data, field)).flatMap((entry) => {
      if (FILE_PATTERNS.has(field)) return fileReferences(field, entry).map(({ target }) => target)
      if (field !== 'helmCharts') return typeof entry === 'string' && !SINGLE_FIELDS.includes(field) ? [entry] : []
      const valuesFile = stringAt(entry, 'valuesFile') ?? []
      return [localChartPath(chartHome, entry), valuesFile, stringsAt(entry, 'additionalValuesFiles')].flat()
    }),
  )
}

/** A folder of a git repository, as Kustomize spells it in `resources` and `components`. */
export interface RemoteBase {
  url: string
  revision: string
  directory: string
  /** The spelling leaves no doubt. Otherwise the URL may be that of a plain file. */
  isExplicit: boolean
}

const HOST = /^(?:(?:ssh|https?):\/\/[^/]+\/|file:\/\/|[a-z][a-z\d-]*@[^/:]+[/:]|github\.com[/:])/i

export function isFileUrl(text: string): boolean {
  return /^https?:/i.test(text)
}

/** Follows `NewRepoSpecFromURL` in Kustomize's api/internal/git/repospec.go. */
export function parseRemoteBase(text: string): RemoteBase | undefined {
  const [address = '', ...query] = text.replace(/^git::/i, '').split('?')
  const [host] = HOST.exec(address) ?? []
  if (host === undefined) return undefined
  const path = address.slice(host.length)
  const marked =
    /^(.*?_git\/[^/]*)(.*)$/s.exec(path) ?? /^(.*?)\/\/(.*)$/s.exec(path) ?? /^(.*?\.git)(\/.*|)$/s.exec(path)
  const [, repository, directory = ''] = marked ?? /^([^/]+\/[^/]+)(.*)$/s.exec(path) ?? []
  if (!repository) return undefined
  const parameters = new URLSearchParams(query.join('?'))
  const revision = parameters.get('ref') || parameters.get('version') || ''
  return {
    url: cloneHost(host) + repository,
    revision,
    directory: directory.replace(/^\/+|\/$/g, '') || '.',
    isExplicit: marked !== null || revision !== '' || !isFileUrl(host),
  }
}

function cloneHost(host: string): string {
  if (/^github\.com/i.test(host)) return 'https://github.com/'
  return host.replace(/^(?:ssh:\/\/)?([a-z][a-z\d-]*@github\.com)\/$/i, '$1:')
}
