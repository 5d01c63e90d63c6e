// What the API server's OpenAPI documents leave out, read from the Go types of its API.
import type { Clone } from './clone.js'

/** The repositories that hold the types, and how a file's folder turns into the prefix of its OpenAPI names. */
export const TYPE_REPOSITORIES = {
  'kubernetes/api': 'io.k8s.api',
  'kubernetes/apimachinery': 'io.k8s.apimachinery',
  'kubernetes/apiextensions-apiserver': 'io.k8s.apiextensions-apiserver',
  'kubernetes/kube-aggregator': 'io.k8s.kube-aggregator',
}

export interface GoField {
  isPointer: boolean
  omitsEmpty: boolean
  /** Unlike `omitempty`, this leaves out a struct too. */
  omitsZero: boolean
}

/** The fields of each struct, by its OpenAPI name and then by their names in JSON. */
export function goStructs(clone: Clone, tag: string, prefix: string): [string, Record<string, GoField>][] {
  const bodies = new Map(
    clone.files(tag, /^(pkg\/apis\/)?\w+\/v\w+\/types\w*\.go$/).flatMap(({ file, id }) => {
      const scope = [prefix, ...file.split('/').slice(0, -1)].join('.')
      const structs = clone.read(id).matchAll(/^type (\w+) struct \{\n(.*?)^\}/gms)
      return [...structs].map(([, type, body]) => [`${scope}.${type}`, body] as const)
    }),
  )
  const fieldsOf = (name: string): [string, GoField][] => {
    const body = bodies.get(name) ?? ''
    const inlined = [...body.matchAll(/^\t(\w+)\s+`json:",inline"/gm)]
    const own = [...body.matchAll(/^\t(?:\w+\s+)?(\*?)\S+\s+`.*?json:"([^",]+)([^"]*)"/gm)]
    return [
      ...inlined.flatMap(([, type]) => fieldsOf(name.replace(/\w+$/, type))),
      ...own.map(([, star, key, options]): [string, GoField] => [
        key,
        { isPointer: star === '*', omitsEmpty: options.includes('omitempty'), omitsZero: options.includes('omitzero') },
      ]),
    ]
  }
  return [...bodies.keys()].map((name) => [name, Object.fromEntries(fieldsOf(name))])
}

/** For each beta `apiVersion/Kind`, the release that stops serving it. */
export function retirements(clone: Clone, tag: string): [string, string][] {
  return clone
    .files(tag, /^(pkg\/apis\/)?\w+\/v\dbeta\d\/zz_generated\.prerelease-lifecycle\.go$/)
    .flatMap(({ file, id }) => {
      const folder = file.split('/').slice(0, -1)
      const group = /GroupName = "(.*)"/.exec(clone.read(`${tag}:${folder.join('/')}/register.go`))?.[1]
      const removals = clone.read(id).matchAll(/\*(\w+)\) APILifecycleRemoved\(.*\n\s*return (\d+), (\d+)/g)
      return [...removals]
        .filter(([, kind]) => !kind.endsWith('List'))
        .map(([, kind, major, minor]) => [`${group}/${folder.at(-1)}/${kind}`, `${major}.${minor}.0`])
    })
}
