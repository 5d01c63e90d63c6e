import { mayShapeDiscovery, shapesDiscovery } from '../../discover/discover.js'
import { CRD_KIND, definedKind, sightingsIn } from '../../live/schemas/installed.js'
import { OPERATORS } from '../../live/schemas/operators.js'
import type { Manifest } from '../../model/manifest.js'
import type { RenderedSource } from '../../model/source.js'
import { memoized, once, unique } from '../../system/collections.js'
import { decodeText } from '../../system/text.js'

/** Stands in a list for names that only a render can tell. */
export const ANY = '*'

/** At most what an Application may put into a cluster: enough to tell whether another's findings can depend on it. */
export interface Footprint {
  /** Of its objects, and those that its CRDs define. */
  kinds: string[]
  /** The API groups of those kinds. */
  groups: string[]
  namespaces: string[]
  charts: string[]
  /** Ids of the operators that it installs, Reloader among them. */
  installs: string[]
  /** It defines Applications or settings, so nothing can be discovered without it. */
  shapesDiscovery: boolean
}

export function mayHold(names: readonly string[], name: string): boolean {
  return names.includes(name) || names.includes(ANY)
}

export const RELOADER = 'reloader'
// Its annotations, which start with `reloader.`, are in many Applications that do not install it.
const NAMES_RELOADER = /reloader(?![.\w])/i

/** `namespace` is that of objects which name none. */
export function footprintOf(sources: readonly RenderedSource[], namespace: string): Footprint {
  const manifests = sources.flatMap((source) => [...source.manifests, ...source.fragments])
  const types = [
    ...manifests,
    ...manifests.filter(({ kind }) => kind === CRD_KIND).map(({ data }) => definedKind(data)),
  ]
  return {
    kinds: unique(types.map(({ kind }) => kind)),
    groups: unique(types.map(({ group }) => group)),
    namespaces: unique([
      namespace,
      ...manifests.map((manifest) => (manifest.kind === 'Namespace' ? manifest.name : manifest.namespace) || namespace),
    ]),
    charts: unique(sources.flatMap(({ charts }) => charts.map(({ name }) => name))),
    installs: installedIn(sources),
    shapesDiscovery: sources.some(bearsOnInstance),
  }
}

/** Also by a Secret of Argo CD's that widens what a project permits, or by what makes one. */
export function bearsOnInstance(source: RenderedSource): boolean {
  const isArgoCdSecret = ({ kind, data }: Manifest) =>
    kind.endsWith('Secret') && JSON.stringify(data).includes('argocd.argoproj.io/secret-type')
  return shapesDiscovery(source) || source.manifests.some(isArgoCdSecret)
}

export function installedIn(sources: readonly RenderedSource[]): string[] {
  const names = sources.flatMap(({ manifests, fragments, charts, remotes }) => [
    ...[...manifests, ...fragments].flatMap(({ kind, name, data }) =>
      kind === 'Deployment'
        ? `${name} ${
            JSON.stringify(data.spec ?? {})
              .match(/"image":"[^"]*/g)
              ?.join(' ') ?? ''
          }`
        : [],
    ),
    ...charts.map(({ name }) => name),
    ...remotes.map(({ url }) => url),
  ])
  const operators = sightingsIn(sources).map(({ operator }) => operator.id)
  return unique([...operators, ...(names.some((name) => NAMES_RELOADER.test(name)) ? [RELOADER] : [])])
}

export interface RendererFile {
  id: string
  read(): Buffer
}

/** The footprint of sources that were put off, from the text of all that their renderers would have been given. */
export function footprintInText(
  sources: readonly RenderedSource[],
  namespace: string,
  files: readonly RendererFile[],
): Footprint {
  const known = footprintOf(sources, namespace)
  const texts = [
    ...files.map((file) => memoized(wordsById, file.id, () => wordsIn(decodeText(file.read())))),
    ...sources.map(({ spec }) => wordsIn(JSON.stringify(spec))),
  ]
  const steps = new Set(texts.flatMap(({ imageSteps }) => imageSteps))
  const kinds = unique([...known.kinds, ...texts.flatMap((text) => text.kinds)])
  return {
    kinds,
    groups: unique([...known.groups, ...texts.flatMap((text) => text.groups)]),
    namespaces: unique([...known.namespaces, ...texts.flatMap((text) => text.namespaces)]),
    charts: known.charts,
    installs: unique([
      ...known.installs,
      ...(kinds.includes('Subscription') ? [ANY] : []),
      ...(texts.some(({ namesReloader }) => namesReloader) ? [RELOADER] : []),
      ...images().flatMap(({ id, image }) => (image.every((step) => steps.has(step)) ? id : [])),
    ]),
    shapesDiscovery: known.shapesDiscovery || texts.some((text) => text.shapesDiscovery),
  }
}

/** A chart may keep the registry and each step of an image's name in a value of its own. */
const images = once(() =>
  OPERATORS.flatMap(({ id, images = [] }) => images.map((image) => ({ id, image: image.split('/') }))),
)
const imageStep = once(() => {
  const steps = unique(images().flatMap(({ image }) => image)).map((step) => step.replace(/\W/g, '\\$&'))
  return new RegExp(`(?<![\\w-])(?:${steps.join('|')})(?![\\w-])`, 'g')
})

// A quote may be escaped, in JSON within JSON.
const KEY = /(?<![\w.-])(kind|namespace)\\?["']?[ \t]*:\s*(?=(.{0,200}))/g
const LITERAL = /^\\?["']?([\w.-]*)\\?["']?[ \t]*(?:$|[,}#]|\\n)/
const NO_SCALAR = /^(?:["']?[\w-]+["']?:(?:\s|$)|\{\s*(?:\}|"\w+":|$))/
const OWN_NAMESPACE = /^["']?\{\{-?\s*\$?\.Release\.Namespace\s*(?:\|\s*s?quote\s*)?-?\}\}["']?\s*(?:$|[,}#])/
const GROUP = /(?<![\w.-])[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,6}(?=\/(?:v\d|%|\{))|(?<=\bgroup: ["']?)[a-z\d.-]+/g
const NAMESPACE_OBJECT = /kind: *["']?Namespace\b["']?(?:\s+metadata:\s+name: *(.{0,200}))?/g

/** Ways to set either key without writing it as a key: a template's `dict`, a patch, a replacement, a parameter. */
const SET_OTHERWISE = {
  kind: /["'`]kind["'`](?!\s*:)|path["']?: *["']?\/kind\b|[\]\w]\.kind"|^ *- *kind *$/m,
  namespace:
    /["'`]namespace["'`](?!\s*:)|\/metadata(?:\/namespace)?["']?\s*(?:$|,)|(?<!fieldPath: *["']?)metadata\.namespace/m,
}
/** Whole objects that are decoded while rendering, and archives. */
const HIDDEN = /^ *\{\{[^:\n]*\bb(?:32|64)dec\b|\0/m

const wordsById = new Map<string, ReturnType<typeof wordsIn>>()

function wordsIn(text: string) {
  const found = { kind: new Set<string>(), namespace: new Set<string>() }
  const add = (key: keyof typeof found, value: string) => {
    const literal = LITERAL.exec(value)?.[1]
    if (literal !== undefined) found[key].add(literal)
    else if (!NO_SCALAR.test(value) && !(key === 'namespace' && OWN_NAMESPACE.test(value))) found[key].add(ANY)
  }
  for (const [, key, value = ''] of text.matchAll(KEY)) add(key === 'kind' ? key : 'namespace', value)
  if (found.kind.has('Namespace')) {
    const names = [...text.matchAll(NAMESPACE_OBJECT)].map(([, name = ANY]) => name)
    for (const name of names.length > 0 ? names : [ANY]) add('namespace', name)
  }
  const isHidden = HIDDEN.test(text)
  for (const key of ['kind', 'namespace'] as const) if (isHidden || SET_OTHERWISE[key].test(text)) found[key].add(ANY)
  return {
    kinds: [...found.kind],
    groups: isHidden ? [ANY] : unique(text.match(GROUP) ?? []),
    namespaces: [...found.namespace],
    imageSteps: unique(text.match(imageStep()) ?? []),
    namesReloader: NAMES_RELOADER.test(text),
    shapesDiscovery: mayShapeDiscovery(text),
  }
}
