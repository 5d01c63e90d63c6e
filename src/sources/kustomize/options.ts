import { type Place, below, tracePlace } from '../../model/document.js'
import { stringAt } from '../../model/json.js'
import type { RenderFailure } from '../../model/source.js'
import { isAtLeast } from '../../model/version.js'
import type { RenderContext, SourceRequest } from '../context.js'
import type { ChartCall } from '../helm/render.js'

const PERMISSIONS = {
  helm: { flag: '--enable-helm', pattern: /(?:^| )--enable-helm(?:=true)?(?: |$)/ },
  anyFolder: {
    flag: '--load-restrictor LoadRestrictionsNone',
    pattern: /(?:^| )--load[-_]restrictor[ =](?:LoadRestrictionsNone|none)(?: |$)/,
  },
}

/** What `kustomize build` is called with. The text is only ever read: it reaches no command line. */
export interface BuildOptions {
  text: string
  /** What is assumed of options that the repository does not show. */
  assumption?: string
  /** Argo CD tells Helm the cluster's version and APIs; a plugin does not. */
  knowsCluster: boolean
  /** The files into which a plugin has had `helm template` print, by path. */
  generated?: ReadonlyMap<string, ChartCall>
}

const notSet = (key: string) => `${key} is not set in argocd-cm; assume.argocdCm settles it`

export function instanceOptions({ settings }: RenderContext, { spec }: SourceRequest): BuildOptions {
  const version = stringAt(spec, 'kustomize', 'version')
  const key = `kustomize.buildOptions${version && !isAtLeast(settings.version, 3, 2) ? `.${version}` : ''}`
  const text = settings.config.get(key)?.value
  return {
    text: text ?? '',
    assumption: text === undefined ? notSet(key) : undefined,
    knowsCluster: true,
  }
}

const normalized = ({ text }: BuildOptions) => text.trim().split(/\s+/).join(' ')

/** The only options that are passed on. They change the output and let Kustomize do nothing new. */
export function safeArguments(options: BuildOptions): string[] {
  const text = normalized(options)
  const [, order] = /(?:^| )--reorder[ =](none|legacy)(?: |$)/.exec(text) ?? []
  const label = /(?:^| )--enable-managedby-label(?: |$)/.test(text)
  return [...(order ? [`--reorder=${order}`] : []), ...(label ? ['--enable-managedby-label'] : [])]
}

/** The failure, if any, of a line that needs an option. */
export function permissionFailure(
  options: BuildOptions,
  permission: keyof typeof PERMISSIONS,
  place: Place,
  fault: string,
): RenderFailure | undefined {
  const { flag, pattern } = PERMISSIONS[permission]
  if (pattern.test(normalized(options))) return undefined
  const message = `${fault}, which Kustomize refuses without the build option ${flag}`
  return { kind: 'render', message, assumption: options.assumption, trace: () => tracePlace(place) }
}

/** `kustomize.version` must name a program that argocd-cm registers. */
export function versionFailure({ settings }: RenderContext, { spec, place }: SourceRequest): RenderFailure | undefined {
  const version = stringAt(spec, 'kustomize', 'version')
  if (!version || ['path', 'version'].some((key) => settings.config.has(`kustomize.${key}.${version}`)))
    return undefined
  return {
    kind: 'render',
    message: `Kustomize version ${version} is not registered with Argo CD`,
    assumption: notSet(`kustomize.path.${version}`),
    trace: () => tracePlace(below(place, 'kustomize', 'version')),
  }
}
