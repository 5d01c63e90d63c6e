// Derives from an operator's Go types what encoding/json makes of its objects. It relies on gofmt's layout.
import { posix } from 'node:path'
import { minorOf } from '../../src/live/schemas/kind-facts.js'
import type { GoType } from '../../src/live/schemas/round-trip.js'
import { Table, goTypesOf } from '../../src/live/schemas/table.js'
import { matchesGlob } from '../../src/model/glob.js'
import { memoized, uniqueBy } from '../../src/system/collections.js'
import { Clone } from '../tables/clone.js'
import { type ServedKind, TableWriter } from '../tables/table-writer.js'
import type { Pack } from './pack.js'
import { releasesOf } from './schemas.js'

interface GoFile {
  /** Import paths by the name under which the file uses them. */
  imports: Map<string, string>
  /** What follows each type's name in its declaration. */
  types: Map<string, string>
  /** The types that encode themselves. */
  marshalers: Set<string>
}

/** Gives the files of a package by its import path; none if it is not at hand. */
type Packages = (importPath: string) => GoFile[]

export function parseGo(source: string): GoFile {
  const text = source
    .replace(/`[^`]*`|"(?:\\.|[^"\\\n])*"|\/\/.*|\/\*[^]*?\*\//g, (token) => (token.startsWith('/') ? '' : token))
    .replace(/^type \(\n([^]*?)^\)/gm, (_, group: string) => group.replace(/^\t/gm, '').replace(/^(?=\w)/gm, 'type '))
  const imports = [...text.matchAll(/^(?:import |\t)(?:(\w+) )?"(\S+)"[ \t]*$/gm)]
  const types = [...text.matchAll(/^type (\w+) +(?:= )?(struct \{[ \t]*\n[^]*?^\}|.*)/gm)]
  return {
    imports: new Map(imports.map(([, alias, path]) => [alias ?? posix.basename(path), path])),
    types: new Map(types.map(([, name, definition]) => [name, definition.trim()])),
    marshalers: new Set(
      [...text.matchAll(/^func \((?:\w+ )?\*?(\w+)\) Marshal(?:JSON|Text)\(/gm)].map(([, name]) => name),
    ),
  }
}

const OPAQUE: GoType = { keepsUnknown: true }

const KNOWN_TYPES: Record<string, GoType> = {
  'k8s.io/apimachinery/pkg/api/resource.Quantity': { type: 'quantity' },
  'k8s.io/apimachinery/pkg/apis/meta/v1.Duration': { duration: true },
}

function scalar(name: string): GoType | undefined {
  if (name === 'string') return { type: 'string' }
  if (name === 'bool') return { type: 'boolean' }
  return /^(u?int|float)\d*$/.test(name) ? { type: 'number' } : undefined
}

/** Resolves named types. Whatever cannot be followed, or encodes itself, is taken to keep its value. */
export class GoTypes {
  readonly #packages: Packages
  readonly #plainTypes: string[]
  readonly #resolved = new Map<string, GoType>()

  constructor(packages: Packages, plainTypes: string[] = []) {
    this.#packages = packages
    this.#plainTypes = plainTypes
  }

  named(importPath: string, name: string): GoType {
    const key = `${importPath}.${name}`
    const known = KNOWN_TYPES[key] ?? this.#resolved.get(key)
    if (known) return known
    // A type that holds itself is followed one level deep.
    this.#resolved.set(key, OPAQUE)
    const files = this.#packages(importPath)
    const file = files.find(({ types }) => types.has(name))
    const encodesItself = !this.#plainTypes.includes(name) && files.some(({ marshalers }) => marshalers.has(name))
    if (!file || encodesItself) return OPAQUE
    const type = this.#expression(file.types.get(name) ?? '', file, importPath)
    this.#resolved.set(key, type)
    return type
  }

  #expression(text: string, file: GoFile, importPath: string): GoType {
    const inner = (rest: string) => this.#expression(rest, file, importPath)
    if (text.startsWith('struct')) return this.#struct(text, inner)
    if (text.startsWith('*')) return inner(text.slice(1))
    if (text === '[]byte') return OPAQUE
    if (text.startsWith('[]')) return { type: 'array', items: inner(text.slice(2)) }
    if (text.startsWith('map[')) return { type: 'object', values: inner(text.slice(text.indexOf(']') + 1)) }
    const [, qualifier, name] = /^(?:(\w+)\.)?(\w+)$/.exec(text) ?? []
    if (!name) return OPAQUE
    return scalar(text) ?? this.named(qualifier ? (file.imports.get(qualifier) ?? '') : importPath, name)
  }

  #struct(text: string, resolve: (expression: string) => GoType): GoType {
    const [own, promoted]: Record<string, GoType>[] = [{}, {}]
    for (const [, name, expression, tags] of text.matchAll(/^\t(?:(\w+) +)?([^\s{}`]+) *(?:`(.*)`)?[ \t]*$/gm)) {
      const [key, ...options] = (/json:"([^"]*)"/.exec(tags ?? '')?.[1] ?? '').split(',')
      if (key === '-' || (name && !key)) continue
      const type = resolve(expression)
      const isPointer = expression.startsWith('*')
      if (key) own[key] = asField(type, isPointer, options)
      // An embedded type that encodes itself does so for the whole struct.
      else if (!type.fields && !expression.endsWith('TypeMeta')) return OPAQUE
      else
        for (const [inherited, { alwaysWritten, ...field }] of Object.entries(type.fields ?? {}))
          promoted[inherited] = { ...field, ...(alwaysWritten && !isPointer && { alwaysWritten }) }
    }
    return { type: 'object', fields: { ...promoted, ...own } }
  }
}

/** `omitempty` has no effect on a struct. A nil pointer, slice or map is written as null, which the API server prunes. */
function asField(type: GoType, isPointer: boolean, options: string[]): GoType {
  if (isPointer || type.keepsUnknown || options.includes('omitzero') || options.includes('string')) return type
  const isStruct = type.fields !== undefined || type.duration === true || type.type === 'quantity'
  if (options.includes('omitempty') && !isStruct) return { ...type, dropsZero: true }
  return (type.items ?? type.values) ? type : { ...type, alwaysWritten: true }
}

const filesByContent = new Map<string, GoFile>()

function filesIn(clone: Clone, ref: string, folder: string): GoFile[] {
  const files = clone
    .files(ref, /(?<!_test|\.pb|deepcopy|swagger_doc_generated|openapi_generated)\.go$/, [`${folder}/`])
    .filter(({ file }) => posix.dirname(file) === folder)
  const unseen = files.filter(({ id }) => !filesByContent.has(id))
  for (const [index, text] of clone.readAll(unseen.map(({ id }) => id)).entries())
    filesByContent.set(unseen[index].id, parseGo(text ?? ''))
  return files.flatMap(({ id }) => filesByContent.get(id) ?? [])
}

const kubernetesPackages = new Map<string, GoFile[]>()

/** The module's own packages, Kubernetes's at the release that go.mod names, and any that are vendored. */
function packagesAt(clone: Clone, ref: string, clones: string): { module: string; packages: Packages } {
  const goMod = clone.read(`${ref}:go.mod`)
  const module = /^module (\S+)/m.exec(goMod)?.[1] ?? ''
  const read = new Map<string, GoFile[]>()
  const find = (importPath: string) => {
    if (importPath.startsWith(`${module}/`)) return filesIn(clone, ref, importPath.slice(module.length + 1))
    const [, name, folder] = /^k8s\.io\/(api|apimachinery)\/(.*)/.exec(importPath) ?? []
    if (!name) return filesIn(clone, ref, `vendor/${importPath}`)
    // The last mention is the replacement, if there is one.
    const minor = [...goMod.matchAll(new RegExp(`k8s\\.io/${name} (v0\\.\\d+)\\.`, 'g'))].at(-1)?.[1] ?? ''
    return memoized(kubernetesPackages, `${importPath}@${minor}`, () =>
      filesIn(new Clone(clones, `kubernetes/${name}`), `${minor}.0`, folder),
    )
  }
  return { module, packages: (importPath) => memoized(read, importPath, () => find(importPath)) }
}

/** For the kinds that the pack's round trips name, at the first release of each minor. */
export function writeGoTypes({ id, upstream, writes = [] }: Pack, clones: string): void {
  if (!upstream?.types) return
  const clone = new Clone(clones, upstream.repository)
  const crds = new Table(id)
  const rows = writes.filter(({ action }) => action === 'round-trips')
  const wanted = Object.keys(crds.catalogue.kinds)
    .map((key) => key.split('/'))
    .filter(([group, kind]) => rows.some((row) => matchesGlob(row.group ?? '', group) && matchesGlob(row.kind, kind)))
  const writer = new TableWriter()
  const minors = uniqueBy(releasesOf(upstream, clone), ({ version }) => minorOf(version))
  for (const { ref, version: release } of minors) {
    const { module, packages } = packagesAt(clone, ref, clones)
    const types = new GoTypes(packages, upstream.plainTypes)
    const kinds = wanted.map(([group, kind]): ServedKind => {
      const versions = crds.servedVersions(group, kind, release).flatMap((version) => {
        const folder = upstream.types?.[`${group}/${version}`]
        const type = folder && types.named(`${module}/${folder}`, kind)
        if (type && !type.fields) console.warn(`${id}: ${folder} has no struct ${kind} at ${release}`)
        return type && type.fields ? [[version, writer.store(type)]] : []
      })
      return { group, kind, clusterScoped: false, versions: Object.fromEntries(versions) }
    })
    writer.addRelease(release, kinds)
  }
  writer.write(goTypesOf(id), { recent: [], charts: {} })
}
