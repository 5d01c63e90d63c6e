import { execFile } from 'node:child_process'
import { randomUUID } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { isDeepStrictEqual, promisify } from 'node:util'
import pLimit from 'p-limit'
import { parseAllDocuments } from 'yaml'
import { differingPaths } from '../../../src/model/json.js'
import { toPointer } from '../../../src/model/path.js'
import { groupBy, uniqueBy } from '../../../src/system/collections.js'
import { ORIGIN, commit, git, write } from '../../support/repository.js'
import { definitionsOf } from './definitions.js'
import { Kubernetes, MERGE_PATCH, referenceTo, until } from './kubernetes.js'
import { admissionPolicy, edited } from './writes.js'

export function objectsIn(text) {
  const documents = parseAllDocuments(text, { version: '1.1', uniqueKeys: false })
  return documents.map((document) => document.toJS({ maxAliasCount: -1 })).filter((object) => object?.kind)
}

const OWN_OBJECTS = objectsIn(fs.readFileSync(new URL('argocd.yaml', import.meta.url), 'utf8'))
const ARGO = '/apis/argoproj.io/v1alpha1/namespaces/argocd'
const REFRESH = 'argocd.argoproj.io/refresh'
const BOOKKEEPING = /^\/metadata\/(generation|managedFields|resourceVersion)/
const PROBE = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'admission-probe' } }

const argoObject = (kind, name) => ({ group: 'argoproj.io', version: 'v1alpha1', kind, namespace: 'argocd', name })
const keyOf = ({ group, kind, namespace, name }) => [group ?? '', kind, namespace ?? '', name].join('/')
// The result of a sync gives a namespace even to an object that has none.
const isResultOf = (resource, result) => keyOf({ namespace: result.namespace, ...resource }) === keyOf(result)
const isDefinition = ({ kind }) => kind === 'CustomResourceDefinition'
const inParallel = (items, work) => pLimit(8).map(items, work)

function isOwn({ kind, namespace, name }) {
  if (kind === 'Namespace') return ['argocd', 'default', 'kube-system'].includes(name)
  return namespace === 'argocd' && OWN_OBJECTS.some((own) => own.kind === kind && own.metadata.name === name)
}

/** The running lab, from inside its network namespace. */
export class Lab {
  readonly kubernetes
  #folder
  #served = []
  #made = []
  #synced = []
  #rejected = new Map()
  #hasUnrendered = false
  #installed = new Map()
  #policies = []
  #settings = {}
  #schemaEpoch = ''

  constructor(folder = process.env.LAB) {
    if (!folder) throw new Error('this needs the lab: start it with "npm run lab -- run COMMAND"')
    this.#folder = folder
    this.kubernetes = new Kubernetes(folder)
  }

  /** Fills a new cluster with what Argo CD needs to start. */
  async prepare(release) {
    await this.#ensureNamespace('argocd')
    await this.#define(definitionsOf(`argo-cd@${release}`))
    for (const object of OWN_OBJECTS) await this.kubernetes.put(object)
  }

  /** The running release of Argo CD, such as `3.4.3`. */
  async release() {
    const { stdout } = await this.argocd('version', '--client', '--short')
    return /\d+\.\d+\.\d+/.exec(stdout)[0]
  }

  /** Gives `{ stdout, stderr, code }`. `argocd app diff` exits with 1 for a difference, so no code throws. */
  async argocd(...args) {
    const result = await promisify(execFile)('argocd', args, { maxBuffer: 1 << 28 }).catch((failure) => failure)
    return { stdout: result.stdout, stderr: result.stderr, code: result.code ?? 0 }
  }

  /**
   * Serves files, as `write` takes them, as the git repository that `origin` names from now on: in these files, and
   * in the objects given to `apply`.
   */
  serve(files, origin = ORIGIN) {
    const folder = fs.mkdtempSync(path.join(this.#folder, 'tmp/repository-'))
    this.#served.unshift({ origin, folder })
    git(folder, 'init', '-qb', 'main')
    const commitFiles = (changed) => {
      write(folder, changed)
      for (const file of Object.keys(changed).filter((name) => changed[name] !== null)) {
        const text = fs.readFileSync(path.join(folder, file), 'latin1')
        fs.writeFileSync(path.join(folder, file), this.#withLocalUrls(text), 'latin1')
      }
      git(folder, 'add', '--all', '--force')
      return commit(folder)
    }
    commitFiles(files)
    return { url: `file://${folder}`, folder, commit: commitFiles }
  }

  /** Creates or replaces objects, by default in the namespace `argocd`. */
  async apply(...objects) {
    for (const object of JSON.parse(this.#withLocalUrls(JSON.stringify(objects.flat())))) {
      if (object.metadata.namespace) await this.#ensureNamespace(object.metadata.namespace)
      this.#made.push(referenceTo(object))
      await this.kubernetes.put(object)
    }
  }

  /** Installs CRDs, which outlast `clear`. `definitionsOf` makes those of an operator. */
  async install(definitions) {
    const fresh = definitions.filter((one) => !isDeepStrictEqual(this.#installed.get(one.metadata.name), one))
    if (fresh.length === 0) return
    await inParallel(fresh, (definition) => this.kubernetes.remove(definition))
    await this.#define(fresh.map((one) => ({ ...one, spec: { ...one.spec, conversion: undefined } })))
    for (const definition of fresh) this.#installed.set(definition.metadata.name, definition)
    await this.#reloadSchemas(fresh)
  }

  async uninstall(keep = []) {
    const kept = keep.map(({ metadata }) => metadata.name)
    const unwanted = [...this.#installed.values()].filter(({ metadata }) => !kept.includes(metadata.name))
    await inParallel(unwanted, (definition) => this.kubernetes.remove(definition))
    for (const { metadata } of unwanted) this.#installed.delete(metadata.name)
    this.kubernetes.forgetKinds()
  }

  /** Sets the `data` of argocd-cm. */
  async configure(settings = {}) {
    this.#settings = settings
    const [own] = OWN_OBJECTS
    const data = { ...own.data, ...settings }
    data['resource.customizations'] =
      `${own.data['resource.customizations']}${settings['resource.customizations'] ?? ''}`
    // Any change to the customizations makes Argo CD drop what it knows of the cluster.
    if (this.#schemaEpoch) data['resource.customizations.health.lab_Epoch'] = `-- ${this.#schemaEpoch}`
    await this.kubernetes.put({ ...own, data })
  }

  /** Makes edits on admission, as a mutating webhook does: `{ resource: 'deployments', name?, ...edit }`. */
  async admit(edits) {
    if (edits.length === 0) return
    const token = randomUUID()
    const probe = { resource: 'configmaps', name: PROBE.metadata.name, set: '/data/token', value: token }
    const groups = groupBy([...edits, probe], ({ resource, name }) => `${resource}/${name}`)
    for (const group of groups.values()) {
      const objects = admissionPolicy(`webhook-${this.#policies.length}`, group[0].resource, group)
      for (const object of objects) await this.kubernetes.put(object)
      this.#policies.push(objects)
    }
    // Policies come into force in the order in which they were made.
    await until('the admission policies', async () => (await this.#admittedToken()) === token)
  }

  /** The Applications, once the controller has acted on every ApplicationSet. */
  async applications() {
    for (const { metadata } of (await this.kubernetes.demand('GET', `${ARGO}/applicationsets`)).items) {
      const set = argoObject('ApplicationSet', metadata.name)
      await this.kubernetes.watch(set, 'the expansion', ({ status }) => status?.conditions)
    }
    return (await this.kubernetes.demand('GET', `${ARGO}/applications`)).items
  }

  /** Renders and compares anew, and gives the Application. */
  async refresh(name) {
    const patch = { metadata: { annotations: { [REFRESH]: 'hard' } } }
    await this.kubernetes.demand('PATCH', `${ARGO}/applications/${name}`, patch, MERGE_PATCH)
    return this.#watch(name, 'a refresh', ({ metadata, status }) => !metadata.annotations?.[REFRESH] && status)
  }

  /** Syncs, and gives the objects that were refused as `{ kind, name, error }`. They do not hold up the rest. */
  async sync(name, { prune = false } = {}) {
    const { spec, status } = this.#rejected.has(name)
      ? await this.refresh(name)
      : await this.#watch(name, 'the first comparison', (application) => application.status?.sync?.status)
    const resources = (status.resources ?? []).filter(({ hook }) => !hook)
    const namespaces = [spec.destination.namespace, ...resources.map(({ namespace }) => namespace)]
    for (const namespace of new Set(namespaces.filter(Boolean))) await this.#ensureNamespace(namespace)

    const isUnrendered = status.sync.status === 'Unknown' && resources.length === 0
    const rejected = isUnrendered
      ? []
      : await this.#syncAround(name, { prune, syncOptions: spec.syncPolicy?.syncOptions }, resources)
    this.#rejected.set(name, rejected)
    this.#hasUnrendered ||= isUnrendered
    const definitions = resources.filter((one) => isDefinition(one) && !this.#installed.has(one.name))
    if (definitions.length > 0) await this.#reloadSchemas(definitions)
    return rejected.map(toRejection)
  }

  /**
   * Replays a controller's write to a synced object: `{ to: 'Kind/name', by: manager }` with an edit, or with
   * `patch`, `strategic?` and `subresource?`. Gives the object, or `undefined` where it never came to exist.
   */
  async write({ to, by, patch, strategic, subresource, ...edit }) {
    const named = [...this.#synced, ...this.#made].filter(({ kind, name }) => `${kind}/${name}` === to)
    if (named.length === 0 && this.#hasUnrendered) return undefined
    if (named.length === 0) throw new Error(`${to} was never synced`)
    const url = `${await this.kubernetes.urlOf(named[0])}${subresource ? `/${subresource}` : ''}?fieldManager=${by}`
    for (let live; (live = await this.kubernetes.get(named[0]));) {
      const type = Array.isArray(patch) ? 'json-patch' : strategic ? 'strategic-merge-patch' : 'merge-patch'
      const { ok, status, body } = await (patch
        ? this.kubernetes.request('PATCH', url, patch, `application/${type}+json`)
        : this.kubernetes.request('PUT', url, edited(live, edit)))
      if (ok) return body
      if (status !== 409) throw new Error(`the write to ${to}: ${body.message}`)
    }
  }

  /** The Application's objects as the cluster holds them, with their `managedFields`. */
  async live(name) {
    return [...(await this.#liveByKey(name)).values()]
  }

  /**
   * What Argo CD makes of the cluster as it is now. `drift`, `rejected` and `comparisonErrors` are as in a case's
   * verdict, and `states` has each object's `{ kind, name, status, live, target, normalizedLive, predictedLive }`.
   */
  async verdict(name) {
    const { application, live, items } = await until(`Argo CD to catch up with ${name}`, () => this.#compare(name))
    const rejected = this.#rejected.get(name) ?? []
    const [drift, states] = [[], []]
    for (const resource of application.status.resources ?? []) {
      const item = items.get(keyOf(resource))
      const [target, normalizedLive, predictedLive] = ['targetState', 'normalizedLiveState', 'predictedLiveState'].map(
        (state) => JSON.parse(item?.[state] ?? 'null'),
      )
      const id = { application: name, kind: resource.kind, name: resource.name }
      const { status } = resource
      states.push({ ...id, status, live: live.get(keyOf(resource)), target, normalizedLive, predictedLive })
      if (status !== 'OutOfSync' || rejected.some((result) => isResultOf(resource, result))) continue
      if (resource.requiresPruning) drift.push({ ...id, fields: [], extra: true })
      else if (!normalizedLive) drift.push({ ...id, fields: [], missing: true })
      else {
        const fields = differingPaths(normalizedLive, predictedLive).map(toPointer)
        drift.push({ ...id, fields: fields.filter((field) => !BOOKKEEPING.test(field)) })
      }
    }
    const comparisonErrors = failuresOf(application).map(({ message }) => ({
      application: name,
      error: brief(message),
    }))
    return {
      drift,
      rejected: rejected.map((one) => ({ application: name, ...toRejection(one) })),
      comparisonErrors,
      states,
    }
  }

  /** Removes every Application with all that it deployed, and all that was applied, served, configured or admitted. */
  async clear() {
    // First, as a policy may put back a finalizer.
    if (this.#policies.length > 0) {
      for (const object of this.#policies.splice(0).flat()) await this.kubernetes.remove(object)
      await until('the admission policies to go', async () => (await this.#admittedToken()) === undefined)
    }
    const deployed = [...this.#synced, ...this.#made]
    for (const kind of ['ApplicationSet', 'Application']) {
      const { items } = await this.kubernetes.demand('GET', `${ARGO}/${kind.toLowerCase()}s`)
      if (kind === 'Application') deployed.push(...items.flatMap(({ status }) => status?.resources ?? []))
      await inParallel(items, (item) => this.kubernetes.remove(item))
    }
    const doomed = uniqueBy(deployed, keyOf).filter((one) => !isOwn(one))
    const isContainer = (one) => one.kind === 'Namespace' || isDefinition(one)
    const containers = doomed.filter((one) => isContainer(one) && !this.#installed.has(one.name))
    for (const batch of [doomed.filter((one) => !isContainer(one)), containers])
      await inParallel(batch, (one) => this.kubernetes.remove(one))
    this.kubernetes.forgetKinds()

    for (const { folder } of this.#served) fs.rmSync(folder, { recursive: true })
    await this.configure()
    this.#served = []
    this.#made = []
    this.#synced = []
    this.#rejected.clear()
    this.#hasUnrendered = false
  }

  /** Clears away what an earlier user left behind, too. */
  async reset() {
    const policies = '/apis/admissionregistration.k8s.io/v1beta1/mutatingadmissionpolic'
    for (const rest of ['ybindings', 'ies']) await this.kubernetes.request('DELETE', `${policies}${rest}`)
    await this.clear()
  }

  #withLocalUrls(text) {
    return this.#served.reduce((result, { origin, folder }) => result.replaceAll(origin, `file://${folder}`), text)
  }

  #ensureNamespace(name) {
    return this.kubernetes.request('POST', '/api/v1/namespaces', { metadata: { name } })
  }

  /** The controller misses an edit that crosses one of its own, until another comes. Nothing reads `observedAt`. */
  #watch(name, what, test) {
    const nudge = () => {
      const patch = { status: { observedAt: new Date().toISOString() } }
      return this.kubernetes.request('PATCH', `${ARGO}/applications/${name}`, patch, MERGE_PATCH)
    }
    return this.kubernetes.watch(argoObject('Application', name), what, test, nudge)
  }

  /** An object that fails the dry run stops the whole sync, so what has no result yet is synced again without it. */
  async #syncAround(name, options, resources) {
    const rejected = []
    let left
    await until(`the sync of ${name}`, async () => {
      const { phase, message, syncResult } = await this.#operate(name, { ...options, resources: left })
      const results = syncResult?.resources ?? []
      this.#synced.push(...results)
      // Admission policies learn of a new kind some seconds after it is served.
      const settled = results.filter((result) => !result.message?.includes('There can be a delay'))
      const failed = settled.filter((result) => result.status === 'SyncFailed')
      const isBlameless = phase !== 'Succeeded' && failed.length === 0 && settled.length === results.length
      rejected.push(...(isBlameless ? [{ kind: 'Application', name, message }] : failed))
      left = (left ?? resources).filter((resource) => !settled.some((result) => isResultOf(resource, result)))
      return phase === 'Succeeded' || isBlameless || left.length === 0
    })
    return rejected
  }

  async #operate(name, { resources, ...sync }) {
    const chosen = resources?.map(({ group, kind, namespace, name }) => ({ group, kind, namespace, name }))
    const operation = { initiatedBy: { username: 'lab' }, sync: { ...sync, resources: chosen } }
    // Argo CD reads from the last operation whether this one is manual. With none on record, the sync window blocks it.
    const last = {
      operation: { initiatedBy: operation.initiatedBy },
      phase: 'Succeeded',
      startedAt: '2000-01-01T00:00:00Z',
      finishedAt: null,
    }
    const patch = { operation, status: { operationState: { ...last, message: null, syncResult: null } } }
    await this.kubernetes.demand('PATCH', `${ARGO}/applications/${name}`, patch, MERGE_PATCH)
    const done = await this.#watch(name, 'the sync', (now) => !now.operation && now.status.operationState?.finishedAt)
    return done.status.operationState
  }

  async #define(definitions) {
    await inParallel(definitions, async (definition) => {
      await this.kubernetes.put(definition)
      const { group, names, versions } = definition.spec
      const probe = { group, version: versions.find(({ served }) => served).name, kind: names.kind }
      await until(`${names.kind} to be served`, () => this.kubernetes.collectionOf(probe))
    })
  }

  /** Argo CD reads the cluster's schemas the moment that a CRD appears, which may be before they are published. */
  async #reloadSchemas(definitions) {
    const stored = (await inParallel(definitions, (one) => this.kubernetes.get(one))).filter(Boolean)
    const paths = stored.flatMap(({ spec: { group, versions, names } }) =>
      versions.filter(({ served }) => served).map(({ name }) => `/apis/${group}/${name}/${names.plural}`),
    )
    await until('the schemas to be published', async () => {
      const published = await this.kubernetes.demand('GET', '/openapi/v2')
      return paths.every((one) => one in published.paths)
    })
    this.#schemaEpoch = randomUUID()
    await this.configure(this.#settings)
  }

  async #admittedToken() {
    const url = `${await this.kubernetes.collectionOf(PROBE)}?dryRun=All`
    return (await this.kubernetes.demand('POST', url, PROBE)).data?.token
  }

  async #liveByKey(name) {
    const { status } = await this.kubernetes.demand('GET', `${ARGO}/applications/${name}`)
    const live = new Map()
    for (const resources of groupBy(status?.resources ?? [], (one) => keyOf({ ...one, name: '' })).values()) {
      const collection = await this.kubernetes.collectionOf(resources[0])
      const { apiVersion, items = [] } = collection ? (await this.kubernetes.request('GET', collection)).body : {}
      for (const resource of resources) {
        const item = items.find(({ metadata }) => metadata.name === resource.name)
        if (item) live.set(keyOf(resource), { apiVersion, kind: resource.kind, ...item })
      }
    }
    return live
  }

  /** `undefined` while Argo CD's cache lags behind the API server, when a comparison would wrongly read Synced. */
  async #compare(name) {
    const live = await this.#liveByKey(name)
    const application = await this.refresh(name)
    const answer = await fetch(`http://127.0.0.1:8080/api/v1/applications/${name}/managed-resources`)
    const items = new Map(((await answer.json()).items ?? []).map((item) => [keyOf(item), item]))
    const isSeen = (resource) => {
      const seen = JSON.parse(items.get(keyOf(resource))?.liveState ?? 'null')?.metadata.resourceVersion
      const stored = live.get(keyOf(resource))?.metadata.resourceVersion
      return resource.hook || seen === stored || Number(seen) > Number(stored)
    }
    const statuses = ({ status }) => status.resources?.map((resource) => resource.status)
    const latest = await this.kubernetes.demand('GET', `${ARGO}/applications/${name}`)
    const isCurrent = isDeepStrictEqual(statuses(application), statuses(latest))
    const isComplete = failuresOf(application).length > 0 || (application.status.resources ?? []).every(isSeen)
    return isCurrent && isComplete ? { application, live, items } : undefined
  }
}

const brief = (message = '') => message.slice(-300)
const toRejection = ({ kind, name, message }) => ({ kind, name, error: brief(message) })

function failuresOf({ status }) {
  return (status.conditions ?? []).filter(({ type }) => ['ComparisonError', 'InvalidSpecError'].includes(type))
}
