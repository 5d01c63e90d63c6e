import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { PROJECT } from '../support/bundle.js'
import { scaledDeployment } from '../support/objects.js'
import { createRepository, git, write } from '../support/repository.js'
import { recipe, shell } from './recipe.js'

const page = recipe('adopt')

test('takes the example from failing to passing, and a new finding fails it again', async () => {
  const root = createRepository({})
  fs.cpSync(path.join(PROJECT, 'examples/shop'), root, { recursive: true })
  fs.rmSync(path.join(root, '.driftlint.yaml'))
  git(root, 'add', '-A')
  const configure = (words) => fs.appendFileSync(path.join(root, '.driftlint.yaml'), page.block(words))
  const statusOf = async (commands) => (await shell(root, commands)).status

  expect(await statusOf(page.block('driftlint init'))).toBe(0)
  expect(await statusOf(page.block('--fix'))).toBe(0)
  expect(git(root, 'diff', '--name-only')).not.toBe('')
  write(root, { 'policy/company.yaml': page.block('failOn: warning') })
  configure('extends:')
  expect(await statusOf('driftlint')).toBe(1)

  configure('baseline:')
  expect(await statusOf(`${page.block('--update-baseline')}driftlint`)).toBe(0)
  write(root, { 'secrets/api.yaml': scaledDeployment('api') })
  expect(await statusOf('driftlint')).toBe(1)
})

test("the shared file's failOn holds", async () => {
  const root = createRepository({
    'shop/all.yaml': scaledDeployment(),
    'policy/company.yaml': page.block('failOn: warning'),
  })
  write(root, { '.driftlint.yaml': 'rules: { hpa-replicas: warning }\n' })
  expect((await shell(root, 'driftlint')).status).toBe(0)
  fs.appendFileSync(path.join(root, '.driftlint.yaml'), page.block('extends:'))
  expect((await shell(root, 'driftlint')).status).toBe(1)
})
