import { once } from 'node:events'
import fs from 'node:fs'
import https from 'node:https'
import path from 'node:path'
import readline from 'node:readline'
import { text } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'
import { splitApiVersion } from '../../../src/model/manifest.js'

export const MERGE_PATCH = 'application/merge-patch+json'
const WATCH_PATIENCE_MS = 240_000

/** For what sends no event: asks until there is an answer. */
export async function until(what, probe) {
  // Counted in tries, since one may take long on a busy machine.
  for (let tries = 0; tries < 30; tries++) {
    const answer = await probe()
    if (answer) return answer
    await sleep(Math.min(20 * 2 ** tries, 700))
  }
  throw new Error(`gave up waiting for ${what}`)
}

/** An object as Argo CD's status names it: `{ group, version, kind, namespace, name }`. */
export function referenceTo(object) {
  if (!object.apiVersion) return object
  const { name, namespace = 'argocd' } = object.metadata
  return { ...splitApiVersion(object.apiVersion), kind: object.kind, namespace, name }
}

/** The lab's kube-apiserver. */
export class Kubernetes {
  #agent
  #resources = new Map()

  constructor(folder) {
    const ca = fs.readFileSync(path.join(folder, 'certs/apiserver.crt'))
    this.#agent = new https.Agent({ ca, keepAlive: true })
  }

  /** Gives `{ ok, status, body }`, and never throws for a refusal. */
  async request(method, url, body = undefined, contentType = 'application/json') {
    const response = await this.#send(method, url, body, contentType)
    const answer = await text(response)
    const isJson = response.headers['content-type']?.includes('json')
    const status = response.statusCode
    return { ok: status < 300, status, body: isJson ? JSON.parse(answer) : { message: answer } }
  }

  /** Gives the answer's body, and throws for a refusal. */
  async demand(method, url, body = undefined, contentType = undefined) {
    const answer = await this.request(method, url, body, contentType)
    if (!answer.ok) throw new Error(`${method} ${url}: ${answer.body.message}`)
    return answer.body
  }

  /** `undefined` for a kind that is not served. */
  async collectionOf(object) {
    const { group, version, kind, namespace } = referenceTo(object)
    const base = group ? `/apis/${group}/${version}` : `/api/${version}`
    const find = () => this.#resources.get(base)?.find((one) => one.kind === kind && !one.name.includes('/'))
    if (!find()) this.#resources.set(base, (await this.request('GET', base)).body.resources)
    const resource = find()
    return resource && `${base}${resource.namespaced ? `/namespaces/${namespace}` : ''}/${resource.name}`
  }

  async urlOf(object) {
    const collection = await this.collectionOf(object)
    return collection && `${collection}/${encodeURIComponent(referenceTo(object).name)}`
  }

  forgetKinds() {
    this.#resources.clear()
  }

  async get(object) {
    const url = await this.urlOf(object)
    const answer = url && (await this.request('GET', url))
    return answer?.ok ? answer.body : undefined
  }

  /** Creates the object, or replaces the one that is there. Unknown fields are dropped. */
  async put(object) {
    const collection = await this.collectionOf(object)
    if (!collection) throw new Error(`${object.apiVersion} ${object.kind} is not served`)
    let answer = await this.request('POST', `${collection}?fieldManager=lab`, object)
    while (answer.status === 409) {
      const { metadata, status } = await this.get(object)
      const next = { status, ...object, metadata: { ...object.metadata, resourceVersion: metadata.resourceVersion } }
      answer = await this.request('PUT', `${await this.urlOf(object)}?fieldManager=lab`, next)
    }
    if (!answer.ok) throw new Error(`${object.kind}/${object.metadata.name}: ${answer.body.message}`)
    return answer.body
  }

  /** No controller here honours a finalizer, so they are taken off. */
  async remove(object) {
    const url = await this.urlOf(object)
    if (!url) return
    const release = () => this.request('PATCH', url, { metadata: { finalizers: null } }, MERGE_PATCH)
    // Argo CD would act on these, and delete what the Application deployed.
    if (referenceTo(object).group === 'argoproj.io') await release()
    const { body } = await this.request('DELETE', url, { propagationPolicy: 'Background', gracePeriodSeconds: 0 })
    if (!body.metadata?.deletionTimestamp) return
    if (body.kind === 'Namespace') await this.request('PUT', `${url}/finalize`, { ...body, spec: { finalizers: [] } })
    await until(`${url} to go`, async () => (await release()).status === 404)
  }

  /** Watches an object until it passes the test, and gives it. `nudge` is called every ten seconds until then. */
  async watch(object, what, test, nudge = undefined) {
    const { kind, name } = referenceTo(object)
    const url = `${await this.collectionOf(object)}?watch=1&fieldSelector=metadata.name=${name}`
    for (const end = Date.now() + WATCH_PATIENCE_MS; Date.now() < end;) {
      const response = await this.#send('GET', `${url}&timeoutSeconds=10`)
      try {
        for await (const line of readline.createInterface({ input: response })) {
          const event = JSON.parse(line)
          if (event.kind === 'Status') throw new Error(`${kind}/${name}: ${event.message}`)
          if (['ADDED', 'MODIFIED'].includes(event.type) && test(event.object)) return event.object
        }
      } finally {
        response.on('error', () => {}).destroy()
      }
      if (!(await this.get(object))) throw new Error(`${kind}/${name} does not exist`)
      await nudge?.()
    }
    throw new Error(`gave up waiting for ${what} of ${kind}/${name}`)
  }

  async #send(method, url, body = undefined, contentType = 'application/json') {
    const bytes = Buffer.from(body === undefined ? '' : JSON.stringify(body))
    const headers = { authorization: 'Bearer lab', 'content-type': contentType, 'content-length': bytes.length }
    const request = https.request(`https://127.0.0.1:6443${url}`, { method, headers, agent: this.#agent })
    const [response] = await once(request.end(bytes), 'response')
    return response
  }
}
