import type { Config } from '../repository/config/config.js'
import { ARGO_CD_MANAGER, REPLACING_MANAGER } from './api-server.js'
import type { Manager } from './managed-fields.js'
import { operatorOfManager } from './schemas/operators.js'

/** A field manager, and who that is. */
export interface Writer extends Pick<Manager, 'name' | 'time'> {
  kind: 'argo-cd' | 'person' | 'controller'
  /** For messages: `KEDA`, `a person with kubectl edit`. */
  who: string
}

// The last is its one program, where that is run under its own name.
const ARGO_CD_MANAGERS = [ARGO_CD_MANAGER, REPLACING_MANAGER, 'argocd']

// A client that names no field manager gets the start of its user agent.
const BY_HAND: [RegExp, string][] = [
  [/^kubectl-client-side-apply$/, 'kubectl apply'],
  [/^kubectl-(.*)/, 'kubectl $1'],
  [/^(kubectl|oc|k9s|helm|headlamp)$/i, '$1'],
  [/^argocd-server$/, "Argo CD's web interface or command"],
  [/^(?:Mozilla|dashboard)$/, 'a web console'],
]

export function writerOf({ name, time, subresource }: Manager, config: Config): Writer {
  if (ARGO_CD_MANAGERS.includes(name)) return { name, time, kind: 'argo-cd', who: 'Argo CD' }
  const [pattern, tool] = BY_HAND.find(([one]) => one.test(name)) ?? []
  if (pattern && tool) {
    const command = name === 'kubectl' && subresource === 'scale' ? 'kubectl scale' : name.replace(pattern, tool)
    return { name, time, kind: 'person', who: `a person with ${command}` }
  }
  return {
    name,
    time,
    kind: 'controller',
    who: controllerNamed(name, subresource, config) ?? `the field manager ${name}`,
  }
}

function controllerNamed(name: string, subresource: string | undefined, { controllers }: Config): string | undefined {
  if (name === 'kube-controller-manager')
    return subresource === 'scale' ? 'a HorizontalPodAutoscaler' : "Kubernetes's own controllers"
  return controllers.find(({ managers }) => managers?.includes(name))?.controller ?? operatorOfManager(name)?.name
}

export function recordOf(writer: Writer | undefined): string {
  if (!writer) return 'no manager is on record'
  const { who, name, time } = writer
  return `written by ${who}${who.endsWith(` ${name}`) ? '' : ` (manager ${name})`}${time ? ` at ${time}` : ''}`
}
