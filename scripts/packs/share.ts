// Measures how many custom resources of some checkouts have a schema: npx tsx scripts/packs/share.ts CHECKOUT...
// It prints the commonest kinds that have none. --write chosen or --write others keeps the figures for the docs.
import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { parseArgs } from 'node:util'
import { operatorOf } from '../../src/live/schemas/operators.js'
import { KUBERNETES, tableOf } from '../../src/live/schemas/table.js'
import { groupBy } from '../../src/system/collections.js'
import { splitDocuments } from '../../src/yaml/parse.js'
import { SHARE_FILE } from './page.js'

/** These look like custom resources, but are read by a tool and never reach an API server. */
const TOOL_GROUPS =
  /(^|\.)(config\.k8s\.io|kubeadm\.k8s\.io|backstage\.io|(chainsaw|cli)\.kyverno\.io|kind\.x-k8s\.io|k3d\.io)$/

const builtInGroups = new Set(Object.keys(tableOf(KUBERNETES).catalogue.kinds).map((key) => key.split('/')[0]))

/** Read as text, so that the documents of Helm templates count too. */
function customResourcesIn(checkout: string) {
  const listed = execFileSync('git', ['-C', checkout, 'ls-files', '-z', '*.yaml', '*.yml'], { maxBuffer: 1 << 28 })
  return listed
    .toString()
    .split('\0')
    .map((file) => path.join(checkout, file))
    .filter((file) => fs.lstatSync(file, { throwIfNoEntry: false })?.isFile())
    .flatMap((file) => splitDocuments(fs.readFileSync(file, 'utf8')))
    .flatMap(({ text }) => {
      const [, group, version] = /^apiVersion: *["']?([\w-]+\.[\w.-]+)\/(\w+)/m.exec(text) ?? []
      const kind = /^kind: *["']?(\w+)/m.exec(text)?.[1]
      return group && kind && !builtInGroups.has(group) && !TOOL_GROUPS.test(group) ? { group, version, kind } : []
    })
}

function hasSchema({ group, version, kind }): boolean {
  const operator = operatorOf(group, kind)
  const history = operator && tableOf(operator.id).kind(group, kind)?.history
  return history?.some(({ versions }) => version in versions) ?? false
}

const { values, positionals: checkouts } = parseArgs({
  allowPositionals: true,
  options: { write: { type: 'string' } },
})
const resources = checkouts.flatMap(customResourcesIn)
const unknown = resources.filter((resource) => !hasSchema(resource))
const byKind = [...groupBy(unknown, ({ group, version, kind }) => `${group}/${version} ${kind}`)]
for (const [kind, { length }] of byKind.sort(([, left], [, right]) => right.length - left.length).slice(0, 40))
  console.log(String(length).padStart(5), kind)

const share = {
  repositories: checkouts.length,
  resources: resources.length,
  ofArgoCd: resources.filter(({ group, kind }) => operatorOf(group, kind)?.id === 'argo-cd').length,
  withSchema: resources.length - unknown.length,
}
console.log(share)
if (values.write) {
  const shares = { ...JSON.parse(fs.readFileSync(SHARE_FILE, 'utf8')), [values.write]: share }
  fs.writeFileSync(SHARE_FILE, `${JSON.stringify(shares, null, 2)}\n`)
}
