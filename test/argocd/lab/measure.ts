import fs from 'node:fs'
import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import pLimit from 'p-limit'
import { groupBy, unique } from '../../../src/system/collections.js'
import { filesOf, readCase, underStrategy } from '../../support/truth.js'
import { definitionsOf } from './definitions.js'
import { objectsIn } from './lab.js'

/** The lab cannot give this case's verdict, for a reason that lies in the case. */
export class Unmeasurable extends Error {}

/** Argo CD's verdict on a case under one strategy, with each object's `states`. The lab is left as it then stands. */
export async function measure(lab, folder, strategy) {
  const { cluster = {}, applications } = readCase(folder)
  if (cluster.unmeasurable) throw new Unmeasurable(cluster.unmeasurable)
  if (cluster.argo && cluster.argo !== (await lab.release())) throw new Unmeasurable(`it needs ARGO=${cluster.argo}`)
  const files = filesOf(folder, strategy)
  const declared = Object.keys(files).flatMap((file) =>
    /^argocd\/[^/]+\.ya?ml$/.test(file) ? objectsIn(files[file]) : [],
  )
  const repository = JSON.stringify(applications ?? declared.filter(isLocalApplication))
  const roots = JSON.parse(underStrategy(repository, strategy))
  if (unique(roots.map(({ spec }) => spec.destination?.name ?? spec.destination?.server).filter(Boolean)).length > 1)
    throw new Unmeasurable('the lab has one cluster')

  await lab.clear()
  const definitions = (cluster.crds ?? []).flatMap((name) => definitionsFor(folder, name, files))
  await lab.uninstall(definitions)
  await lab.install(definitions)
  await lab.configure(cluster.settings ?? declared.find(({ metadata }) => metadata.name === 'argocd-cm')?.data)
  await lab.admit([cluster.admission ?? []].flat().map(({ path: set, ...edit }) => ({ set, ...edit })))
  lab.serve(files)
  await lab.apply(roots.map(inLab))
  const names = (await lab.applications()).map(({ metadata }) => metadata.name)

  const readsClock = Object.keys(files).some((file) => file.endsWith('Chart.yaml'))
  const round = async (chosen, writes) => {
    for (const name of chosen) await lab.sync(name)
    await replay(lab, writes)
    if (cluster.resync) for (const name of chosen) await lab.sync(name)
    await sleep(Math.max(cluster.settleMs ?? 0, readsClock ? 1000 - (Date.now() % 1000) : 0))
    const verdicts = []
    for (const name of chosen) verdicts.push(await lab.verdict(name))
    return verdicts
  }
  const first = await round(names, cluster.writes ?? [])
  if (!cluster.secondRound) return joined(first)
  const second = await round(cluster.secondRound, cluster.writes ?? [])
  return joined([
    ...first,
    ...second.map((one) => ({ ...one, states: one.states.map((state) => ({ ...state, round: 2 })) })),
  ])
}

/** An Application with a remote source only tells the linter what is installed. */
export function isLocalApplication(object) {
  const isRemote = /"repoURL":"(?!https:\/\/git\.example\.com\/platform\/gitops\.git|\{\{)/.test(JSON.stringify(object))
  return /^Application(Set)?$/.test(object.kind) && !isRemote
}

export function inLab(root) {
  const spec = root.kind === 'ApplicationSet' ? root.spec.template.spec : root.spec
  spec.destination = { server: 'https://kubernetes.default.svc', namespace: spec.destination.namespace }
  spec.project = 'default'
  const metadata = { ...root.metadata, namespace: 'argocd' }
  return { apiVersion: 'argoproj.io/v1alpha1', kind: 'Application', ...root, metadata }
}

/** Of an operator's kinds, only those that the repository mentions: a large CRD slows every sync. */
function definitionsFor(folder, name, files) {
  if (name.startsWith('argo-cd@')) return []
  if (!name.includes('@')) {
    const objects = objectsIn(fs.readFileSync(path.resolve(folder, name), 'utf8'))
    return objects.filter(({ kind }) => kind === 'CustomResourceDefinition')
  }
  const kinds = Object.values(files).flatMap((text) => [...String(text).matchAll(/kind"?: *["']?(\w+)/g)])
  return definitionsOf(
    name,
    kinds.map(([, kind]) => kind),
  )
}

async function replay(lab, writes) {
  await pLimit(8).map(groupBy(writes, ({ to }) => to).values(), async (inOrder) => {
    for (const write of inOrder) await lab.write(write)
  })
}

/** An object that drifts in either round drifts, in all the fields that either shows. */
function joined(verdicts) {
  const all = (key) => verdicts.flatMap((verdict) => verdict[key])
  const merged = (key) => [...groupBy(all(key), (one) => `${one.application}/${one.kind}/${one.name}`).values()]
  const drift = merged('drift').map((same) => ({ ...same[0], fields: unique(same.flatMap(({ fields }) => fields)) }))
  const [rejected, comparisonErrors] = ['rejected', 'comparisonErrors'].map((key) => merged(key).map(([one]) => one))
  return {
    verdict: {
      drift,
      ...(rejected.length > 0 && { rejected }),
      ...(comparisonErrors.length > 0 && { comparisonErrors }),
    },
    states: all('states'),
  }
}

/** A verdict in a form that two measurements can be compared by: a line for each object. */
export function outlineOf({ drift, rejected = [], comparisonErrors = [] }) {
  const detail = ({ missing, extra, fields }) => (missing ? 'missing' : extra ? 'extra' : fields.toSorted().join(' '))
  const failing = comparisonErrors.map(({ application = 'shop' }) => application)
  const isCompared = ({ application = 'shop' }) => !failing.includes(application)
  return [
    ...unique(failing).map((name) => `the comparison of ${name} fails`),
    ...drift.filter(isCompared).map((object) => `${object.kind}/${object.name} ${detail(object)}`),
    ...rejected.filter(isCompared).map(({ kind, name }) => `${kind}/${name} refused`),
  ].sort()
}

export function storeVerdict(folder, strategy, verdict) {
  const spec = readCase(folder)
  const text = JSON.stringify({ ...spec, verdict: { ...spec.verdict, [strategy]: verdict } }, null, 1)
  fs.writeFileSync(path.join(folder, 'case.json'), `${text}\n`)
}
