// Writes the repositories that the benchmark lints.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { parse, parseAllDocuments, stringify } from 'yaml'

const URL = 'https://git.example.com/platform/gitops.git'
const CRD_BYTES = 5_000_000

const application = (name, folder) => `apiVersion: argoproj.io/v1alpha1
kind: Application
metadata:
  name: ${name}
  namespace: argocd
spec:
  project: default
  source:
    repoURL: ${URL}
    targetRevision: HEAD
    path: ${folder}
  destination:
    server: https://kubernetes.default.svc
    namespace: ${name}
  syncPolicy:
    syncOptions:
      - ServerSideApply=true
`

const deployment = (name, image, annotation) => `apiVersion: apps/v1
kind: Deployment
metadata:
  name: ${name}
spec:
  replicas: 2
  selector:
    matchLabels:
      app: ${name}
  template:
    metadata:
      labels:
        app: ${name}
      annotations:
        ${annotation}
    spec:
      containers:
        - name: main
          image: ${image}
          ports:
            - containerPort: 8080
          envFrom:
            - configMapRef:
                name: ${name}
          resources:
            requests:
              cpu: 100m
              memory: 128Mi
`

const service = (name) => `apiVersion: v1
kind: Service
metadata:
  name: ${name}
spec:
  selector:
    app: ${name}
  ports:
    - port: 80
      targetPort: 8080
`

function chart(name, isRandom) {
  const release = '{{ include "app.name" . }}'
  const password = isRandom ? 'randAlphaNum 24' : '.Values.password'
  const checksum = 'checksum/secret: {{ include (print $.Template.BasePath "/secret.yaml") . | sha256sum }}'
  return {
    'Chart.yaml': `apiVersion: v2\nname: ${name}\nversion: 1.0.0\n`,
    'values.yaml': `image: registry.example.com/${name}:1\npassword: example\nsettings:\n  mode: prod\n`,
    'templates/_helpers.tpl': '{{- define "app.name" -}}\n{{ .Release.Name | trunc 63 }}\n{{- end -}}\n',
    'templates/deployment.yaml': deployment(release, '{{ .Values.image }}', checksum),
    'templates/service.yaml': service(release),
    'templates/configmap.yaml': `apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: ${release}\ndata:\n  {{- toYaml .Values.settings | nindent 2 }}\n`,
    'templates/secret.yaml': `apiVersion: v1\nkind: Secret\nmetadata:\n  name: ${release}\ndata:\n  password: {{ ${password} | b64enc | quote }}\n`,
  }
}

function overlay(name) {
  return {
    'base/kustomization.yaml': 'resources:\n  - deployment.yaml\n  - service.yaml\n',
    'base/deployment.yaml': deployment(name, 'app', 'team: shop'),
    'base/service.yaml': service(name),
    'prod/kustomization.yaml': `resources:\n  - ../base\nimages:\n  - name: app\n    newName: registry.example.com/${name}\nconfigMapGenerator:\n  - name: ${name}\n    literals:\n      - mode=prod\npatches:\n  - path: replicas.yaml\n`,
    'prod/replicas.yaml': `apiVersion: apps/v1\nkind: Deployment\nmetadata:\n  name: ${name}\nspec:\n  replicas: 3\n`,
  }
}

function crds() {
  const description = 'One of the many settings that an operator documents at length in its schema. '.repeat(3).trim()
  const field = (index) =>
    `                field${index}:\n                  description: ${description}\n                  type: string\n`
  const fields = Array.from({ length: 800 }, (_, index) => field(index)).join('')
  const crd = (index) => `apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: kind${index}s.example.com
spec:
  group: example.com
  names:
    kind: Kind${index}
    plural: kind${index}s
  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties:
${fields}`
  const count = Math.ceil(CRD_BYTES / fields.length)
  return Object.fromEntries(Array.from({ length: count }, (_, index) => [`crds/kind${index}.yaml`, crd(index)]))
}

export function git(cwd, ...args) {
  const settings = ['user.name=bench', 'user.email=bench@example.com', 'gc.auto=0'].flatMap((each) => ['-c', each])
  return execFileSync('git', [...settings, ...args], { cwd, encoding: 'utf8' }).trim()
}

function commit(root, files) {
  for (const [file, text] of files) {
    fs.mkdirSync(path.dirname(path.join(root, file)), { recursive: true })
    fs.writeFileSync(path.join(root, file), text)
  }
  git(root, 'init', '-qb', 'main')
  git(root, 'remote', 'add', 'origin', URL)
  git(root, 'add', '-A')
  git(root, 'commit', '-qm', 'Generate')
}

/**
 * Half Helm and half Kustomize, each Application with files of its own, and a random value in every sixth. Gives the
 * commands of the floor, and what the rows edit.
 */
export function writeRepository(root, count, { withCrds = false } = {}) {
  const files = [['README.md', '# Platform\n']]
  const commands = Array.from({ length: count }, (_, index) => {
    const name = `app-${index}`
    const isHelm = index % 2 === 0
    const own = isHelm ? { ...chart(name, index % 6 === 2), ...(withCrds && index === 0 && crds()) } : overlay(name)
    const folder = isHelm ? `apps/${name}` : `apps/${name}/prod`
    files.push(
      [`argocd/${name}.yaml`, application(name, folder)],
      ...Object.entries(own).map(([file, text]) => [`apps/${name}/${file}`, text]),
    )
    return isHelm
      ? ['helm', 'template', name, folder, '--namespace', name, '--include-crds']
      : ['kustomize', 'build', folder]
  })
  commit(root, files)
  const edit = { file: 'apps/app-4/values.yaml', line: (round) => `  edit${round}: "yes"\n` }
  return { root, floorRoot: root, commands, edit, application: 'app-4', applications: count }
}

/** A clone of a checkout of lsst-sqre/phalanx, and a copy for the floor, which like an offline run has no remote charts. */
export function clonePhalanx(checkout, root, floorRoot) {
  git(root, 'clone', '-q', '--shared', checkout, '.')
  git(root, 'checkout', '-qB', 'main')
  git(root, 'remote', 'set-url', 'origin', 'https://github.com/lsst-sqre/phalanx.git')
  git(floorRoot, 'clone', '-q', '--shared', checkout, '.')
  for (const name of fs.readdirSync(path.join(floorRoot, 'applications')))
    keepLocalDependencies(path.join(floorRoot, 'applications', name))

  const environments = fs.readdirSync(path.join(root, 'environments')).filter((name) => /^values-.*\.yaml$/.test(name))
  const commands = environments.flatMap((values) => {
    const args = ['template', 'environments', '--values', `environments/${values}`]
    const objects = parseAllDocuments(execFileSync('helm', args, { cwd: root, encoding: 'utf8' }))
    const applications = objects.map((document) => document.toJS()).filter((each) => each?.kind === 'Application')
    return [['helm', ...args], ...applications.map(helmCommandOf)]
  })
  const edit = { file: 'applications/mobu/values-idfdev.yaml', line: (round) => `nodeSelector: {edit: "${round}"}\n` }
  return { root, floorRoot, commands, edit, application: 'idfdev/argocd/mobu' }
}

function keepLocalDependencies(folder) {
  const file = path.join(folder, 'Chart.yaml')
  if (!fs.existsSync(file)) return
  const chart = parse(fs.readFileSync(file, 'utf8'))
  const dependencies = (chart.dependencies ?? []).filter(({ repository = '' }) => !/^(?:https?|oci):/.test(repository))
  for (const { name, repository } of dependencies.filter((each) => each.repository?.startsWith('file://')))
    fs.cpSync(path.join(folder, repository.slice('file://'.length)), path.join(folder, 'charts', name), {
      recursive: true,
    })
  fs.writeFileSync(file, stringify({ ...chart, dependencies }))
}

function helmCommandOf({ metadata, spec: { source, destination } }) {
  const { valueFiles = [], parameters = [] } = source.helm ?? {}
  return [
    ...['helm', 'template', metadata.name, source.path, '--namespace', destination.namespace, '--include-crds'],
    ...valueFiles.map((file) => `--values=${source.path}/${file}`),
    ...parameters.map(({ name, value }) => `--set=${name}=${value ?? ''}`),
  ]
}

const plainFiles = (manifests) => [
  ['argocd/web.yaml', application('web', 'web')],
  ['web/all.yaml', manifests.join('---\n')],
]
const web = (name) => deployment(name, 'registry.example.com/web:1', 'team: shop')

export function writePlainRepository(root) {
  commit(root, plainFiles([web('web'), service('web')]))
}

const autoscaler = (name) => `apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata:
  name: ${name}
spec:
  scaleTargetRef:
    apiVersion: apps/v1
    kind: Deployment
    name: ${name}
  minReplicas: 4
  maxReplicas: 10
`

const namesUpTo = (count) => Array.from({ length: count }, (_, index) => `web-${index}`)

/** One file with this many findings. */
export function writeFindings(root, count) {
  commit(root, plainFiles(namesUpTo(count).flatMap((name) => [web(name), autoscaler(name)])))
}

/** The Application `web` with this many objects. Gives them as a cluster would, every tenth scaled by hand. */
export function writeDeployed(root, count) {
  const manifests = namesUpTo(count).map(web)
  commit(root, plainFiles(manifests))
  const fieldsOf = (value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).map(([key, inner]) => [`f:${key}`, fieldsOf(inner)]))
      : {}
  const entry = (manager, operation, fields) => ({
    manager,
    operation,
    apiVersion: 'apps/v1',
    time: '2026-01-01T00:00:00Z',
    fieldsType: 'FieldsV1',
    fieldsV1: fieldsOf(fields),
  })
  const items = manifests.map((text, index) => {
    const { metadata, spec, ...type } = parse(text)
    const { replicas, ...rest } = spec
    const isScaled = index % 10 === 0
    const annotations = { 'argocd.argoproj.io/tracking-id': `web:apps/Deployment:web/${metadata.name}` }
    const managedFields = [
      entry('argocd-controller', 'Apply', { metadata: { annotations }, spec: isScaled ? rest : spec }),
      ...(isScaled ? [entry('kubectl-edit', 'Update', { spec: { replicas } })] : []),
    ]
    return {
      ...type,
      metadata: { ...metadata, namespace: 'web', uid: `uid-${index}`, annotations, managedFields },
      spec: { ...spec, replicas: isScaled ? 5 : replicas },
    }
  })
  return items.map((item) => stringify(item)).join('---\n')
}
