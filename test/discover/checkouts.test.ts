import fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import { repositoryKey } from '../../src/discover/checkouts/identity.js'
import { lintFiles, lintFolder } from '../support/lint.js'
import { application, commit, createRepository, git, temporaryFolder, write } from '../support/repository.js'
import { autoscaler, configMap, deployment, listing, loud, messages } from './fixtures.js'

const from = (name, repoURL, source = {}) => ({
  [`argocd/${name}.yaml`]: application(name, { source: { repoURL, ...source } }),
  [`${name}/all.yaml`]: configMap(name),
})
const anchor = { 'argocd/cart.yaml': application('cart'), 'cart/all.yaml': configMap('cart') }
const statuses = ({ applications }) =>
  Object.fromEntries(applications.map(({ name, reasonCode }) => [name, reasonCode ?? 'checked']))

describe('which repoURL means this repository', () => {
  it('knows each spelling of a remote, a mirror in the cluster, an alias and a placeholder', async () => {
    const urls = [
      'https://git.example.com/platform/gitops',
      'https://user@Git.Example.com/Platform/GitOps.git/',
      'git@git.example.com:platform/gitops.git',
      'git@git.example.com/platform/gitops',
      'ssh://git@git.example.com:2222/platform/gitops.git',
      'http://gitea-http.gitea:3000/ops/gitops',
      'http://gitea.gitea.svc.cluster.local/ops/gitops.git',
      'https://old.example.com/ops/deploy.git',
      '$ARGOCD_APP_SOURCE_REPO_URL',
      '<YOUR_REPO_URL>',
      'REPLACE_ME',
    ]
    const report = await lintFiles({
      '.driftlint.yaml': { repository: { aliases: ['git@old.example.com:ops/deploy'] } },
      ...Object.assign({}, ...urls.map((url, index) => from(`app-${index}`, url))),
    })
    expect(Object.values(statuses(report))).toEqual(urls.map(() => 'checked'))
  })

  it.each([
    'https://git.example.com/vendor/gitops.git',
    'https://git.example.com/platform/gitops-2',
    'http://gitea:3000/vendor/shop',
  ])('never resolves a path of %s here', async (url) => {
    expect(listing(await lintFiles({ ...anchor, ...from('shop', url) }))).toEqual({
      applications: ['default/argocd/cart', 'default/argocd/shop not-checked offline'],
      standalone: ['shop not-checked leftover'],
    })
  })

  it('goes by the paths that exist where there is no git, and holds no missing one against it', async () => {
    const [ours, theirs] = ['https://example.com/me/mine', 'https://example.com/vendor/theirs']
    const root = temporaryFolder()
    write(root, {
      ...from('shop', ours),
      ...from('cart', ours),
      ...from('vendor', theirs),
      'argocd/gone.yaml': application('gone', { source: { repoURL: ours } }),
    })
    const report = await lintFolder(root, { offline: true })
    expect(statuses(report)).toEqual({ shop: 'checked', cart: 'checked', vendor: 'offline', gone: 'other-repository' })
    expect(messages(report)).toContain(`${ours} is taken to be this repository`)
    expect(loud(report)).toEqual([])
  })

  it('gives one key to every spelling of an address', () => {
    const word = fc.stringMatching(/^[a-z]{1,8}$/)
    const spelling = fc.constantFrom(
      'https://H/P',
      'http://u:p@H:8443/P.git',
      'git@H:P.git',
      'git@H/P',
      'ssh://git@H:22/P/',
    )
    const agrees = (host, owner, name, form) =>
      repositoryKey(form.replace('H', `x${host}.org`).replace('P', `x${owner}/${name}`)) ===
      `x${host}.org/x${owner}/${name}`
    expect(fc.check(fc.property(word, word, word, spelling, agrees), { seed: 1 }).counterexample).toBeNull()
  })
})

describe('which revision means the working tree', () => {
  it('checks a tag as it stands, and says that edits are not deployed', async () => {
    const root = createRepository({ 'shop/all.yaml': [deployment, autoscaler] })
    git(root, 'tag', 'v1')
    commit(root, {
      'argocd/shop.yaml': application('shop', { source: { targetRevision: 'v1' } }),
      'shop/all.yaml': autoscaler,
    })
    const report = await lintFolder(root, { offline: true })
    expect(loud(report)).toEqual(['error hpa-replicas default/argocd/shop'])
    expect(report.findings[0].location.file).toBe('argocd/shop.yaml')
    expect(messages(report)).toContain('edits here are not deployed there yet')
  })

  it('leaves an Application unchecked if its revision cannot be had', async () => {
    const at = (name, targetRevision) => application(name, { source: { targetRevision } })
    const report = await lintFiles({
      '.driftlint.yaml': { repository: { branches: ['live'] } },
      'argocd/all.yaml': [at('shop', 'v9'), at('gone', 'v9'), at('typo', 'live'), at('cart', 'refs/heads/main')],
      'shop/all.yaml': configMap('shop'),
      'cart/all.yaml': configMap('cart'),
    })
    expect(statuses(report)).toEqual({
      shop: 'offline',
      cart: 'checked',
      gone: 'offline',
      typo: 'render-failed',
    })
    expect(loud(report)).toEqual(['error application-invalid default/argocd/typo'])
    expect(report.applications.find(({ name }) => name === 'shop').reason).toMatch(/revision v9 .*repository.branches/)
  })
})
