import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { driftlint } from '../support/bundle.js'
import { lintFolder } from '../support/lint.js'
import { configMap, scaledDeployment } from '../support/objects.js'
import { application, createRepository, temporaryFolder, write } from '../support/repository.js'

const configIn = (root) => fs.readFileSync(path.join(root, '.driftlint.yaml'), 'utf8')
const repository = () =>
  createRepository({
    'argocd/all.yaml': [
      application(),
      application('vault', { source: { plugin: { name: 'in-house\nfailOn: never' } } }),
    ],
    'shop/all.yaml': scaledDeployment(),
    'vault/all.yaml': configMap(),
  })

test('offers what was assumed without making it a fact, and each offer can be uncommented', async () => {
  const root = repository()
  const before = await lintFolder(root, { offline: true })
  expect(driftlint(path.join(root, 'shop'), ['init'])).toMatchObject({ status: 0, stderr: '' })
  const config = configIn(root)
  expect(config).toContain('Found 2 Applications, of which 1 could be checked')
  expect(config).toMatch(/^ {2}# argoCdVersion: "3\.\d+" # assumed/m)
  expect(await lintFolder(root, { offline: true })).toEqual(before)

  write(root, { '.driftlint.yaml': config.replace(/^( *)# (?=[a-z ])/gm, '$1') })
  const after = await lintFolder(root, { offline: true, updateBaseline: true })
  expect(after).toMatchObject({
    findings: [],
    diagnostics: [],
    applications: [{ status: 'checked' }, { status: 'checked' }],
  })
})

test('never overwrites, and writes nothing where there is nothing to lint', () => {
  const [root, empty] = [repository(), temporaryFolder()]
  write(root, { '.driftlint.yaml': '# mine\n' })
  expect(driftlint(root, ['init'])).toMatchObject({ status: 2, stderr: 'driftlint: .driftlint.yaml exists already\n' })
  expect(configIn(root)).toBe('# mine\n')
  expect([driftlint(empty, ['init']).status, fs.readdirSync(empty)]).toEqual([2, []])
})
