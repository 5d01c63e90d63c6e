import { type JsonObject, stringAt } from '../model/json.js'
import type { RenderContext } from './context.js'

// The real commit would change every cache key on every commit, and the base of a change would never equal its head.
const REVISION = 'abcdef0123456789abcdef0123456789abcdef01'

export function applicationVariables({ application }: RenderContext, spec: JsonObject): Record<string, string> {
  return {
    ARGOCD_APP_NAME: application.qualifiedName,
    ARGOCD_APP_NAMESPACE: application.destinationNamespace,
    ARGOCD_APP_PROJECT_NAME: application.project,
    ARGOCD_APP_REVISION: REVISION,
    ARGOCD_APP_REVISION_SHORT: REVISION.slice(0, 7),
    ARGOCD_APP_REVISION_SHORT_8: REVISION.slice(0, 8),
    ARGOCD_APP_SOURCE_REPO_URL: stringAt(spec, 'repoURL') ?? '',
    ARGOCD_APP_SOURCE_PATH: stringAt(spec, 'path') ?? '',
    ARGOCD_APP_SOURCE_TARGET_REVISION: stringAt(spec, 'targetRevision') ?? '',
  }
}

/** Go's `os.Expand` as Argo CD calls it: `$$` gives `$`, and any unknown name, `$1` included, gives nothing. */
export function substitute(text: string, variables: Readonly<Record<string, string>>): string {
  return text.replace(/\$(?:\{([^}]*)\}|\{|([*#$@!?\d-]|\w+))/g, (_, braced?: string, bare?: string) => {
    const name = braced ?? bare ?? ''
    if (name === '$') return '$'
    return Object.hasOwn(variables, name) ? (variables[name] ?? '') : ''
  })
}
