import { INSTANCE_KINDS, shapesDiscovery } from '../../discover/instances/evidence.js'
import { wordsOfDiscovery } from '../../discover/search/scan.js'
import { isArgoCdChart } from '../../discover/settings/chart.js'
import { INSTALLER_KINDS, withInstalledCharts } from '../../discover/walk/annotate.js'
import { definitionsInValues, unrenderedCharts } from '../../discover/walk/from-values.js'
import { CRD_KIND, definedKind, sightingsIn } from '../../live/schemas/installed.js'
import { OPERATORS, packedWrites } from '../../live/schemas/operators.js'
import { listAt, stringAt } from '../../model/json.js'
import { type Manifest, annotationOf } from '../../model/manifest.js'
import type { RenderedSource } from '../../model/source.js'
import { memoized, once, unique } from '../../system/collections.js'
import { decodeText } from '../../system/text.js'

/** Stands in a list for names that only a render can tell. */
export const ANY = '*'

/** At most what an Application may put into a cluster: enough to tell whether another's findings can depend on it. */
export interface Footprint {
  /** Of its objects, and those that its CRDs define. */
  kinds: string[]
  /** Only those that its CRDs define. */
  defines: string[]
  /** The API groups of those kinds. */
  groups: string[]
  namespaces: string[]
  charts: string[]
  /** Ids of the operators that it installs, Reloader among them. */
  installs: string[]
  /** Argo CD then adds finalizers to the Application, which is an object of its parent. */
  hasDeleteHook: boolean
  /** Discovery needs its render: that defines Applications or settings, or fails and so leaves its files to others. */
  shapesDiscovery: boolean
  /** Discovery reads those from the values of its charts, which takes no render. */
  hasTellingValues: boolean
}

export function mayHold(names: readonly string[], name: string): boolean {
  return names.includes(name) || names.includes(ANY)
}

export const RELOADER = 'reloader'
// Its annotations, which start with `reloader.`, are in many Applications that do not install it.
const NAMES_RELOADER = /reloader(?!\w|\.(?!git\b))/i

const DELETE_HOOK = /\bp(?:re|ost)-?delete\b/i

export function isDeleteHook(manifest: Manifest): boolean {
  return ['argocd.argoproj.io/hook', 'helm.sh/hook'].some((key) => DELETE_HOOK.test(annotationOf(manifest, key) ?? ''))
}

/** By these words the shipped rows know a controller's Deployment, in whichever namespace it runs. */
const controllerWords = once(() =>
  packedWrites().flatMap(({ operator = '', flagsOf, children }) =>
    [flagsOf?.replaceAll('*', '') ?? [], children?.unlessSet ?? []].flat().map((word) => ({ operator, word })),
  ),
)

function controllersNamedIn(text: string): string[] {
  return controllerWords().flatMap(({ operator, word }) => (text.includes(word) ? operator : []))
}

/** `namespace` is that of objects which name none. */
export function footprintOf(rendered: readonly RenderedSource[], namespace: string): Footprint {
  const sources = rendered.map(withInstalledCharts)
  const manifests = sources.flatMap((source) => [...source.manifests, ...source.fragments])
  const defined = manifests.filter(({ kind }) => kind === CRD_KIND).map(({ data }) => definedKind(data))
  const types = [...manifests, ...defined]
  return {
    kinds: unique(types.map(({ kind }) => kind)),
    defines: unique(defined.map(({ kind }) => kind)),
    groups: unique(types.map(({ group }) => group)),
    namespaces: unique([
      namespace,
      ...manifests.map((manifest) => (manifest.kind === 'Namespace' ? manifest.name : manifest.namespace) || namespace),
    ]),
    charts: unique(sources.flatMap(({ charts }) => charts.map(({ name }) => name))),
    installs: installedIn(sources),
    hasDeleteHook: manifests.some(isDeleteHook),
    shapesDiscovery: rendered.some(
      (source) =>
        source.failures.length > 0 || bearsOnInstance(source.type === 'helm' ? { ...source, charts: [] } : source),
    ),
    hasTellingValues: rendered.some(hasTellingValues),
  }
}

function hasTellingValues(source: RenderedSource): boolean {
  return (
    source.charts.some(isArgoCdChart) || unrenderedCharts(source).some((chart) => definitionsInValues(chart).length > 0)
  )
}

/** Also by a Secret of Argo CD's that widens what a project permits, or by what makes one. */
export function bearsOnInstance(source: RenderedSource): boolean {
  const isArgoCdSecret = ({ kind, data }: Manifest) =>
    kind.endsWith('Secret') && JSON.stringify(data).includes('argocd.argoproj.io/secret-type')
  return shapesDiscovery(withInstalledCharts(source)) || source.manifests.some(isArgoCdSecret)
}

export function installedIn(sources: readonly RenderedSource[]): string[] {
  const deployments = sources
    .flatMap(({ manifests, fragments }) => [...manifests, ...fragments])
    .filter(({ kind }) => kind === 'Deployment')
  const containers = deployments.flatMap(({ data }) => listAt(data, 'spec', 'template', 'spec', 'containers'))
  const names = [
    ...deployments.map(({ name }) => name),
    ...containers.flatMap((container) => stringAt(container, 'image') ?? []),
    ...sources.flatMap(({ charts, remotes }) => [...charts.map(({ name }) => name), ...remotes.map(({ url }) => url)]),
  ]
  return unique([
    ...sightingsIn(sources).map(({ operator }) => operator.id),
    ...controllersNamedIn(JSON.stringify(containers)),
    ...(names.some((name) => NAMES_RELOADER.test(name)) ? [RELOADER] : []),
  ])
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
  const pieces = unique(texts.flatMap(({ imagePieces }) => imagePieces))
  const kinds = unique([...known.kinds, ...texts.flatMap((text) => text.kinds)])
  // The charts of a Helm source are known before it is rendered.
  const mayInstallChart =
    sources.some(({ type }) => type !== 'helm' && type !== 'ref') ||
    INSTALLER_KINDS.some((kind) => mayHold(kinds, kind))
  const mayHoldSettings = INSTANCE_KINDS.some((kind) => mayHold(kinds, kind))
  return {
    ...known,
    kinds,
    defines: unique([...known.defines, ...texts.flatMap((text) => definedAmong(text.kinds))]),
    groups: unique([...known.groups, ...texts.flatMap((text) => text.groups)]),
    namespaces: unique([...known.namespaces, ...texts.flatMap((text) => text.namespaces)]),
    installs: unique([
      ...known.installs,
      ...(kinds.includes('Subscription') ? [ANY] : []),
      ...(texts.some(({ namesReloader }) => namesReloader) ? [RELOADER] : []),
      ...texts.flatMap(({ controllers }) => controllers),
      ...images().flatMap(({ id, image }) => (canSpell(image, pieces) ? id : [])),
    ]),
    hasDeleteHook: known.hasDeleteHook || texts.some(({ hasDeleteHook }) => hasDeleteHook),
    shapesDiscovery:
      known.shapesDiscovery ||
      texts.some(
        (text) =>
          text.shapesDiscovery || (text.namesSettings && mayHoldSettings) || (text.namesArgoCd && mayInstallChart),
      ),
  }
}

/** A file with a CRD names the kind that it defines, unless that comes from elsewhere. */
function definedAmong(kinds: readonly string[]): string[] {
  const others = kinds.filter((kind) => kind !== CRD_KIND)
  return !mayHold(kinds, CRD_KIND) ? [] : others.length > 0 ? others : [ANY]
}

const images = once(() => OPERATORS.flatMap(({ id, images = [] }) => images.map((image) => ({ id, image }))))
/** A name, alone or with the steps of a path before it, that ends in a step of some operator's image. */
const imagePiece = once(() => {
  const steps = unique(images().flatMap(({ image }) => image.split('/'))).map((step) => step.replace(/\W/g, '\\$&'))
  return new RegExp(
    `(?<![\\w.-])(?:${steps.join('|')})(?![\\w-]|[./][\\w-])(?<=((?:[\\w.-]{1,99}/){0,3}[\\w.-]{1,99}))`,
    'g',
  )
})

/** A chart may keep the registry and each step of an image's name in a value of its own. */
function canSpell(image: string, pieces: readonly string[]): boolean {
  return pieces.some(
    (piece) =>
      `/${piece}`.endsWith(`/${image}`) ||
      (image.endsWith(`/${piece}`) && canSpell(image.slice(0, -piece.length - 1), pieces)),
  )
}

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
    /["'`]namespace["'`](?!\s*:)|\/metadata(?:\/namespace)?(?![\w/.-])|(?<!fieldPath: *["']?)metadata\.namespace/m,
}
/** Kustomize tells such a chart nothing of the destination, so its release is in `default` unless it names another. */
const INFLATES_CHART = /helmChart/i
/** Whole objects that are decoded while rendering. */
const HIDDEN = /^ *\{\{[^:\n]*\bb(?:32|64)dec\b/m
const GZIP_START = '\u001F'

const wordsById = new Map<string, ReturnType<typeof wordsIn>>()

/** Nothing comes of such a line but a comment, or a line of some longer text. */
const COMMENT = /^ *#(?!.*(?:\{\{|\}\})).*/gm

function wordsIn(written: string) {
  const text = written.replace(COMMENT, '')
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
  if (INFLATES_CHART.test(text)) found.namespace.add('default')
  const isHidden = HIDDEN.test(text) || written.startsWith(GZIP_START)
  for (const key of ['kind', 'namespace'] as const) if (isHidden || SET_OTHERWISE[key].test(text)) found[key].add(ANY)
  return {
    kinds: [...found.kind],
    groups: isHidden ? [ANY] : unique(text.match(GROUP) ?? []),
    namespaces: [...found.namespace],
    imagePieces: unique(Array.from(text.matchAll(imagePiece()), ([, piece = '']) => piece)),
    namesReloader: NAMES_RELOADER.test(text),
    controllers: controllersNamedIn(text),
    hasDeleteHook: isHidden || DELETE_HOOK.test(text),
    ...wordsOfDiscovery(text),
  }
}
