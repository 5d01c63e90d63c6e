import { expect, test } from 'vitest'
import { liveForm } from '../support/live.js'
import { deployment } from '../support/objects.js'
import { application, createRepository } from '../support/repository.js'
import { recipe, shell } from './recipe.js'

const page = recipe('explain-an-incident')
const web = deployment()
const declared = { ...web, spec: { ...web.spec, minReadySeconds: 5 } }
const live = liveForm(declared, { writes: [{ by: 'tuner', path: ['spec', 'minReadySeconds'], value: 30 }] })
const programs = { argocd: 'cat "$LIVE"', kubectl: 'cat "$LIVE"' }

test('both commands name the writer, and the fix ends the drift', async () => {
  const root = createRepository({ 'argocd/shop.yaml': application('shop'), 'shop/web.yaml': declared })
  const env = { LIVE: `${createRepository({ 'live.yaml': live })}/live.yaml` }
  for (const commands of [page.line('argocd app manifests'), page.block('kubectl get')]) {
    const { status, stdout } = await shell(root, commands, { programs, env })
    expect(stdout).toContain('declares spec.minReadySeconds, but the field manager tuner changed it')
    expect(stdout).toContain('controllers:')
    expect(status).toBe(1)
  }
  expect(await shell(root, page.line('--fix'))).toMatchObject({ status: 0, stderr: expect.stringContaining('fixed') })
})
