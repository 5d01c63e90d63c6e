import { printYaml } from '../../src/yaml/print.js'
import { ORIGIN, application } from '../support/repository.js'

export const configMap = (name) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name }, data: { key: 'value' } })

export const deployment = {
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'web' },
  spec: {
    replicas: 2,
    selector: { matchLabels: { app: 'web' } },
    template: { metadata: { labels: { app: 'web' } }, spec: { containers: [{ name: 'web', image: 'web:1' }] } },
  },
}

export const autoscaler = {
  apiVersion: 'autoscaling/v2',
  kind: 'HorizontalPodAutoscaler',
  metadata: { name: 'web' },
  spec: { scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' }, minReplicas: 3, maxReplicas: 9 },
}

export const IGNORE_REPLICAS = {
  'resource.customizations.ignoreDifferences.apps_Deployment': 'jsonPointers: [/spec/replicas]',
}

export const argocdCm = (data) => ({ ...configMap('argocd-cm'), data })

export const chart = (name, fields = {}) => ({ apiVersion: 'v2', name, version: '1.0.0', ...fields })

/** An Application whose folder holds further Applications. */
export const parent = (name, path, spec = {}) =>
  application(name, { source: { path }, destination: { namespace: 'argocd' }, ...spec })

export const applicationSet = (name, generators, template = application('{{name}}')) => ({
  apiVersion: 'argoproj.io/v1alpha1',
  kind: 'ApplicationSet',
  metadata: { name, namespace: 'argocd' },
  spec: { generators, template: { metadata: { name: template.metadata.name }, spec: template.spec } },
})

export const gitDirectories = (path) => ({ git: { repoURL: ORIGIN, revision: 'HEAD', directories: [{ path }] } })

/** A chart in `folder` that emits one Application for each name in `.Values.applications`. */
export const rootChart = (folder, values = { applications: [] }) => ({
  [`${folder}/Chart.yaml`]: chart('root'),
  [`${folder}/values.yaml`]: values,
  [`${folder}/templates/applications.yaml`]: `{{- range .Values.applications }}\n---\n${printYaml(application('NAME')).replaceAll('NAME', '{{ . }}')}{{- end }}\n`,
})

/** One line per target: its id, and the reason if it is not fully checked. */
export function listing({ applications, standalone }) {
  const lines = (targets) =>
    targets.map(({ id, status, reasonCode }) => (status === 'checked' ? id : `${id} ${status} ${reasonCode}`)).sort()
  return { applications: lines(applications), standalone: lines(standalone) }
}

/** The errors and warnings, as `severity rule target`. */
export function loud({ findings }) {
  return findings
    .filter(({ severity }) => severity !== 'note')
    .map(({ severity, rule, targetId }) => `${severity} ${rule} ${targetId}`)
}

export const messages = ({ diagnostics }) => diagnostics.map(({ message }) => message).join('\n')
