import { expect, test } from 'vitest'
import { TEXT, cartDefinition, list } from '../support/definitions.js'
import { object, workload } from '../support/objects.js'
import { application, createRepository, write } from '../support/repository.js'
import { recipe, shell } from './recipe.js'

const page = recipe('teach-a-controller')

const definition = cartDefinition(
  { workloads: list({ name: TEXT }) },
  { group: 'example.com', names: { kind: 'Tenant', plural: 'tenants' } },
)
const repository = (spec) =>
  createRepository({
    'argocd/shop.yaml': application('shop'),
    'shop/tenant.yaml': object('example.com/v1', 'Tenant', 'shop', { spec }),
    'shop/web.yaml': workload({ container: { resources: { limits: { memory: '1Gi' } } } }),
  })

test('an exported CRD gives a kind its schema', async () => {
  const root = repository({ worklods: [] })
  expect((await shell(root, 'driftlint list')).stdout).toContain('No schema for Tenant.example.com')
  await shell(root, page.line('kubectl get crd'), { programs: { kubectl: `echo '${JSON.stringify(definition)}'` } })
  write(root, { '.driftlint.yaml': page.block('crds:') })
  expect((await shell(root, 'driftlint list')).stdout).not.toContain('No schema')
  expect(await shell(root, 'driftlint')).toMatchObject({ status: 1, stdout: expect.stringContaining('unknown-field') })
})

test('a row makes a write known', async () => {
  const root = repository({ workloads: [{ name: 'web' }] })
  expect((await shell(root, page.line('driftlint --rule'))).status).toBe(0)
  write(root, { '.driftlint.yaml': page.block('controllers:') })
  const { status, stdout } = await shell(root, page.line('driftlint --rule'))
  expect(stdout).toContain('the tenant operator overwrites it for Tenant shop')
  expect(status).toBe(1)
})
