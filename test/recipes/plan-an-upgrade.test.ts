import fs from 'node:fs'
import { expect, test } from 'vitest'
import { TEXT, cartDefinition } from '../support/definitions.js'
import { object, workload } from '../support/objects.js'
import { application, createRepository } from '../support/repository.js'
import { recipe, shell } from './recipe.js'

const page = recipe('plan-an-upgrade')

function repository() {
  const definition = cartDefinition({ note: TEXT })
  definition.spec.preserveUnknownFields = false
  const repeated = { name: 'MODE', value: 'fast' }
  return createRepository({
    '.driftlint.yaml': page.block('assume:'),
    'argocd/shop.yaml': application(),
    'shop/definition.yaml': definition,
    'shop/web.yaml': workload({ container: { env: [repeated, { ...repeated }] } }),
    'shop/flow.yaml': object('flowcontrol.apiserver.k8s.io/v1beta3', 'FlowSchema', 'shop', {
      spec: { priorityLevelConfiguration: { name: 'workload-low' } },
    }),
  })
}

test('each question finds what starts with it, and nothing else', async () => {
  const root = repository()
  const answers = []
  for (const command of page.block('diffStrategy=').trim().split('\n')) {
    const { status, stdout } = await shell(root, `${command} --format json`)
    answers.push([status, ...JSON.parse(stdout).findings.map(({ rule, resource }) => `${rule} ${resource.kind}`)])
  }
  expect(answers).toEqual([
    [1, 'empty-value CustomResourceDefinition'],
    [1, 'sync-rejected FlowSchema'],
    [1, 'sync-rejected Deployment'],
  ])
})

test('the fix prepares for the upgrade', async () => {
  const root = repository()
  expect(await shell(root, page.line('--fix'))).toMatchObject({ status: 0 })
  expect(fs.readFileSync(`${root}/shop/definition.yaml`, 'utf8')).not.toContain('preserveUnknownFields')
  expect(await shell(root, 'driftlint')).toMatchObject({ status: 0 })
})
