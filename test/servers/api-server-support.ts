import { setTimeout as sleep } from 'node:timers/promises'
import { operatorOf } from '../../src/live/schemas/operators.js'
import { tableOf } from '../../src/live/schemas/table.js'
import { mergePatch } from '../../src/model/json.js'
import { splitApiVersion } from '../../src/model/manifest.js'
import { definitionsOf } from '../argocd/lab/definitions.js'

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'

/** Writes objects to an API server as Argo CD's two apply modes do. */
export class Applier {
  #definitions = 0

  constructor(readonly server) {}

  /** Only a dry run, unless `keep` is set. Client-side, the object must not exist yet. */
  async apply(object, mode, keep = false) {
    const url = await this.server.collection(object)
    if (!url) return { ok: false, body: { message: `${object.apiVersion} is not served` } }
    const query = `fieldManager=argocd-controller${keep ? '' : '&dryRun=All'}`
    if (mode === 'server-side') {
      const address = `${url}/${object.metadata.name}?force=true&${query}`
      return this.server.request('PATCH', address, object, 'application/apply-patch+yaml')
    }
    const annotations = { ...object.metadata.annotations, [LAST_APPLIED]: JSON.stringify(object) }
    return this.server.request('POST', `${url}?${query}`, { ...object, metadata: { ...object.metadata, annotations } })
  }

  /** Moves the shop's own kinds to a group that no earlier test has used. */
  inFreshGroup(objects) {
    return JSON.parse(JSON.stringify(objects).replaceAll('shop.example.com', `shop${++this.#definitions}.example.com`))
  }

  async define(definition) {
    const { ok, body } = await this.apply(definition, 'server-side', true)
    if (!ok) throw new Error(body.message)
    const { group, names, versions } = definition.spec
    const probe = { apiVersion: `${group}/${versions[0].name}`, kind: names.kind }
    while (!(await this.server.collection(probe))) await sleep(50)
  }
}

/** A CRD made from our table for that release of the object's operator, or for its newest. */
export function definitionFromTable({ apiVersion, kind }, release = undefined) {
  const { group, version } = splitApiVersion(apiVersion)
  const operator = operatorOf(group, kind)
  const [definition] = operator ? definitionsOf(`${operator.id}@${release ?? tableOf(operator.id).newest}`, [kind]) : []
  const served = definition?.spec.versions.find(({ name }) => name === version)
  return served && mergePatch(definition, { spec: { versions: [{ ...served, storage: true }] } })
}
