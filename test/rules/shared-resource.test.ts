import { expect, test } from 'vitest'
import { lintFiles } from '../support/lint.js'
import { object } from '../support/objects.js'
import { application } from '../support/repository.js'

const MARK = '/metadata/annotations/argocd.argoproj.io~1tracking-id'
const namespace = (labels = undefined) => object('v1', 'Namespace', 'common', labels && { metadata: { labels } })
const definition = (shortNames) =>
  object('apiextensions.k8s.io/v1', 'CustomResourceDefinition', 'carts.example.com', {
    spec: {
      group: 'example.com',
      scope: 'Namespaced',
      versions: [{ name: 'v1', served: true, storage: true, schema: { openAPIV3Schema: { type: 'object' } } }],
      names: { kind: 'Cart', plural: 'carts', shortNames },
    },
  })

async function lintPair(left, right, { files = {}, billing = {} } = {}) {
  const { findings } = await lintFiles({
    'argocd/apps.yaml': [application('shop'), application('billing', billing)],
    'shop/all.yaml': left,
    'billing/all.yaml': right,
    ...files,
  })
  return findings.map(({ severity, rule, application, fields }) => [severity, rule, application, ...fields].join(' '))
}
const both = (severity, ...fields) =>
  ['billing', 'shop'].map((name) => [severity, 'shared-resource', name, ...fields].join(' '))
const release = (argoCdVersion) => ({ files: { '.driftlint.yaml': { assume: { argoCdVersion } } } })

test('a cluster-scoped object is shared across destination namespaces', async () => {
  expect(await lintPair(namespace(), namespace())).toEqual(both('error', MARK))
})

test('under label tracking the label differs', async () => {
  const label = '/metadata/labels/app.kubernetes.io~1instance'
  expect(await lintPair(namespace(), namespace(), release('2.14.11'))).toEqual(both('error', label))
})

test('before 3.4.6 an instance label masks the wrong annotation', async () => {
  const labelled = namespace({ 'app.kubernetes.io/instance': 'common' })
  expect(await lintPair(labelled, labelled, release('3.4.5'))).toEqual(both('warning'))
  expect(await lintPair(labelled, labelled, release('3.4.6'))).toEqual(both('error', MARK))
})

test('CRDs fight only over their content', async () => {
  expect(await lintPair(definition(['ct']), definition(['ct']))).toEqual([])
  expect(await lintPair(definition(['ct']), definition(['cart']))).toEqual(both('error', '/spec/names/shortNames/0'))
})

test('another cluster, a hook and an undeployed folder share nothing', async () => {
  const billing = { destination: { server: 'https://other.example.com' } }
  expect(await lintPair(namespace(), namespace(), { billing, files: { 'spare/all.yaml': namespace() } })).toEqual([])
  const hook = object('v1', 'Namespace', 'common', {
    metadata: { annotations: { 'argocd.argoproj.io/hook': 'PreSync' } },
  })
  expect(await lintPair(namespace(), hook)).toEqual([])
})

test('each of many owners gets one finding, and no ignore rule is offered', async () => {
  const names = ['a', 'b', 'c', 'd']
  const { findings } = await lintFiles({
    'argocd/apps.yaml': names.map((name) => application(name, { source: { path: 'common' } })),
    'common/all.yaml': namespace(),
  })
  expect(findings.map(({ application }) => application)).toEqual(names)
  expect(findings[1].message).toContain('by Application a and 2 others')
  expect(findings.flatMap(({ fixes }) => fixes.map(({ kind }) => kind))).not.toContain('ignore')
})
