import { describe, expect, it } from 'vitest'
import { printYaml } from '../../src/yaml/print.js'
import { lintFiles, lintFolder } from '../support/lint.js'
import { application, commit, createRepository, git } from '../support/repository.js'
import { autoscaler, chart, configMap, deployment, listing, loud, parent } from './fixtures.js'

const shop = { 'argocd/shop.yaml': application(), 'shop/all.yaml': configMap('shop') }
const scaling = {
  'web/Chart.yaml': chart('web'),
  'web/templates/all.yaml': `${printYaml(deployment)}---\n{{ if .Values.scales }}\n${printYaml(autoscaler)}{{ end }}`,
  'web/ci/scaled-values.yaml': { scales: true },
  'web/ci/notes.yaml': { scales: true },
}

describe('leftovers and scaffolds', () => {
  const files = {
    ...shop,
    'old/all.yaml': [deployment, autoscaler],
    'new/all.yaml': 'kind: Service\napiVersion: v1\nmetadata:\n  <LABELS>\n  name: a\n',
  }

  it('are listed and not linted, until their path is named', async () => {
    const report = await lintFiles(files)
    expect([listing(report).standalone, report.findings]).toEqual([
      ['new not-checked scaffold', 'old not-checked leftover'],
      [],
    ])
    expect(loud(await lintFiles(files, { paths: ['old', 'new/all.yaml'] }))).toEqual([
      'warning render-failed new',
      'warning hpa-replicas old',
    ])
  })

  it.each([
    ['an example', { 'examples/shop.yaml': application('shop', { source: { path: 'elsewhere' } }) }],
    [
      'one that pulls the published chart',
      {
        'web.yaml': application('web', {
          source: { repoURL: 'https://charts.example.com', chart: 'web', path: null, targetRevision: '1.0.0' },
        }),
      },
    ],
  ])('spare a chart and its test values beside %s', async (_, definition) => {
    const report = await lintFiles({ ...scaling, ...definition })
    expect(listing(report).standalone).toEqual(['web', 'web:ci/scaled-values.yaml'])
    expect(loud(report)).toEqual(['error hpa-replicas web:ci/scaled-values.yaml'])
  })

  it('take in a chart that nothing deploys, once', async () => {
    expect(listing(await lintFiles({ ...shop, ...scaling })).standalone).toEqual(['web not-checked leftover'])
  })

  it('never hide an Application that is miscased', async () => {
    const { applications } = await lintFiles({
      ...shop,
      'argocd/cart.yaml': { ...application('cart'), kind: 'application' },
    })
    expect(applications[0]).toMatchObject({
      name: 'cart',
      status: 'not-checked',
      reason: expect.stringContaining('no kind application'),
    })
  })
})

describe('what is deployed from another revision', () => {
  const pinned = async (files, definition, edits = {}) => {
    const root = createRepository(files)
    git(root, 'tag', 'v1')
    commit(root, { 'root.yaml': definition, ...edits })
    return lintFolder(root, { offline: true })
  }
  const atTag = application('shop', { source: { targetRevision: 'v1' } })

  it('lists the Applications of that folder once', async () => {
    const root = parent('root', '', { source: { path: 'argocd', targetRevision: 'v1' } })
    const report = await pinned(shop, root, { 'argocd/shop.yaml': application('shop', { project: 'next' }) })
    expect(listing(report)).toEqual({ applications: ['default/argocd/root', 'default/argocd/shop'], standalone: [] })
  })

  it('lints the working copy only where it differs, and then as a warning', async () => {
    const files = { 'shop/all.yaml': deployment }
    expect(listing(await pinned(files, atTag)).standalone).toEqual([])
    const edited = await pinned(files, atTag, { 'shop/all.yaml': [deployment, autoscaler] })
    expect(loud(edited)).toEqual(['warning hpa-replicas shop'])
    expect(edited.findings[0].assumptions).toEqual([expect.stringContaining('targetRevision in place of v1')])
  })
})
