import type { ArgoSettings } from '../model/application.js'
import { type JsonObject, isEmpty, isObject } from '../model/json.js'
import { compareText } from '../system/collections.js'
import type { SourceRequest } from './context.js'

const TYPES = ['helm', 'kustomize', 'directory', 'plugin'] as const
export type SourceType = (typeof TYPES)[number]

export const KUSTOMIZATION_NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization']

export function isEnabled({ config }: ArgoSettings, tool: 'helm' | 'kustomize' | 'jsonnet'): boolean {
  return ['', 'true'].includes(config.get(`${tool}.enable`)?.value ?? '')
}

/** Argo CD's controller erases a block that holds only zero values, except `plugin: {}`, which asks for discovery. */
export function declaredTypes(spec: JsonObject): SourceType[] {
  return TYPES.filter((type) => isObject(spec[type]) && (type === 'plugin' || !isZero(spec[type])))
}

function isZero(block: JsonObject): boolean {
  return Object.entries(block).every(([key, value]) =>
    key === 'jsonnet' && isObject(value) ? isZero(value) : value === false || isEmpty(value),
  )
}

/** `GetAppSourceType` in Argo CD's reposerver/repository/repository.go. */
export function sourceType(settings: ArgoSettings, { spec, checkout, directory }: SourceRequest): SourceType {
  const [declared] = declaredTypes(spec)
  if (declared === 'helm' || declared === 'kustomize') return isEnabled(settings, declared) ? declared : 'directory'
  if (declared) return declared
  const found = checkout.snapshot
    .list(directory)
    .toSorted(compareText)
    .flatMap((name) => (name.endsWith('Chart.yaml') ? 'helm' : KUSTOMIZATION_NAMES.includes(name) ? 'kustomize' : []))
  return found.findLast((type) => isEnabled(settings, type)) ?? 'directory'
}
