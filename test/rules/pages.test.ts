import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, test } from 'vitest'
import { RULES } from '../../rules/index.js'
import { PROJECT } from '../support/bundle.js'
import { lintFolder } from '../support/lint.js'
import { why } from '../support/live.js'
import { application, createRepository, write } from '../support/repository.js'

const folder = path.join(PROJECT, 'rules')
const pageOf = (id) => fs.readFileSync(path.join(folder, id, 'README.md'), 'utf8')

function filesUnder(page, heading) {
  const [, section = ''] = new RegExp(`^### ${heading}\\n(.*?)^##+ [A-Z]`, 'ms').exec(page) ?? []
  return Object.fromEntries(
    [...section.matchAll(/^```\w+ file=(\S+)\n(.*?)^```$/gms)].map(([, file, text]) => [file, text]),
  )
}

/** What an example leaves out to stay short. */
function scaffolding(page, files) {
  const syncOptions = page.includes('<!-- strategy: server-side-apply -->') ? ['ServerSideApply=true'] : []
  const hasApplication = Object.entries(files).some(
    ([file, text]) =>
      !file.startsWith('shop/') &&
      /^kind: Application(Set)?$/m.test(text) &&
      /path: shop\b|kind: ApplicationSet/.test(text),
  )
  const isChart = Object.keys(files).some((file) => file.startsWith('shop/templates/'))
  return {
    ...(!hasApplication && { 'argocd/shop.yaml': application('shop', { syncPolicy: { syncOptions } }) }),
    ...(isChart && { 'shop/Chart.yaml': { apiVersion: 'v2', name: 'shop', version: '1.0.0' } }),
  }
}

test('every rule folder is registered', () => {
  const folders = fs.readdirSync(folder).filter((name) => fs.existsSync(path.join(folder, name, 'rule.ts')))
  expect(RULES.map(({ id }) => id).sort()).toEqual(folders.sort())
})

describe.each(RULES.map(({ id }) => id))('%s', (id) => {
  test('has a page with every section, and tests', () => {
    const headings = pageOf(id)
      .replace(/^```.*?^```$/gms, '')
      .match(/^##? .*/gm)
    expect(headings).toEqual(expect.arrayContaining([`# ${id}`, '## Strategies', '## Example', '## Fix', '## Limits']))
    expect(fs.existsSync(path.join(PROJECT, 'test/rules', `${id}.test.ts`))).toBe(true)
  })

  test('reports the failing example and not the fixed one', async () => {
    const page = pageOf(id)
    const [before, failing, fixed] = ['Before', 'Failing', 'Fixed'].map((heading) => filesUnder(page, heading))
    const isTwoSided = Object.keys(before).length > 0
    const root = createRepository({
      ...scaffolding(page, { ...before, ...failing }),
      ...(isTwoSided ? before : failing),
    })
    const lint = () =>
      'live.yaml' in failing
        ? why(root, 'shop', fs.readFileSync(path.join(root, 'live.yaml'), 'utf8'))
        : lintFolder(root, { offline: true, since: isTwoSided ? 'HEAD' : undefined })

    write(root, failing)
    expect((await lint()).findings.map(({ rule }) => rule)).toContain(id)
    write(root, fixed)
    const { findings, applications } = await lint()
    expect(findings.filter(({ rule }) => [id, 'render-failed', 'application-invalid'].includes(rule))).toEqual([])
    expect(applications.filter(({ reasonCode }) => reasonCode && reasonCode !== 'offline')).toEqual([])
  })
})
