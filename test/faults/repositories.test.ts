import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { lintFolder } from '../support/lint.js'
import { commit, createRepository } from '../support/repository.js'

const FOLDER = path.join(import.meta.dirname, 'repositories')

/** For each repository, what it shows, every target, and every error and warning. A guessed target ends in `?`. */
const EXPECTED = {
  'assumed-kubernetes-version': [
    'an old Argo CD allows the Kubernetes of its time',
    ['default/argocd/argocd not-checked offline', 'default/argocd/jobs'],
  ],
  'bootstrap-linted-twice': ['a root does not repeat what its Applications deploy', ['default/argocd/web', 'apps']],
  'cluster-secret-hides-listed-clusters': [
    "one environment's cluster Secret does not hide the clusters that another lists",
    [
      ...['default/argocd/root', 'default/argocd/web-laptop', 'production/argocd/root'],
      ...['production/argocd/web-east?', 'production/argocd/web-guessed?', 'production/argocd/web-west?'],
    ],
  ],
  'cluster-secret-of-other-environment': [
    'a cluster Secret stays in the tree that deploys it',
    [
      ...['default/argocd/root', 'default/argocd/web-laptop', 'production/argocd/root'],
      ...['production/argocd/web-east?', 'production/argocd/web-west?'],
    ],
  ],
  'guessed-template-keyword': ['only what a generator can give is guessed', ['default/argocd/web-1?']],
  'ignored-manager-tracking-mark': ['an ignored manager may copy the tracking mark', ['default/argocd/shop']],
  'jq-wall-clock': ['a jq expression covers the defaults', ['default/argocd/shop']],
  'lookup-in-comment': ['a lookup in a comment changes nothing', ['default/argocd/shop']],
  'multi-source-empty-block': ['an empty helm block in spec.sources chooses Helm', ['default/argocd/shop']],
  'namesakes-share-an-instance': [
    'namesakes in two namespaces are two environments',
    ['default/argocd-blue/root', 'default/argocd-blue/web', 'default/argocd-green/root', 'default/argocd-green/web'],
  ],
  'never-synced-rivals': [
    'Applications that cannot sync do not fight',
    ['default/argocd/one', 'default/argocd/two'],
    ['error application-invalid default/argocd/one', 'error application-invalid default/argocd/two'],
  ],
  'old-kustomize': [
    'an old Argo CD is not failed by a new Kustomize',
    ['default/argocd/argocd not-checked offline', 'default/argocd/shop'],
  ],
  'operator-behind-plugin': ['an operator behind a plugin is known', ['default/argocd/certs', 'default/argocd/shop']],
  'plugin-by-discovery': [
    'a plugin claims a folder by its files',
    ['default/argocd/plugins', 'default/argocd/shop not-checked plugin'],
  ],
  'relative-scheme-url': ["cnoe:// is relative to the Application's file", ['default/argocd/shop']],
  'scaffold-placeholders': [
    'templates are listed and not linted',
    [
      'default/argocd/shop not-checked unresolved-parameters',
      'portal/skeleton not-checked scaffold',
      'starter/web not-checked scaffold',
    ],
  ],
  'set-null-parameter': ['a matrix keeps a null parameter', ['default/argocd/web-one']],
  'set-pruned-field': ['a pruned field is never templated', ['default/argocd/web']],
}

test('every repository has an expectation', () => {
  expect(Object.keys(EXPECTED)).toEqual(fs.readdirSync(FOLDER).sort())
})

test.each(Object.entries(EXPECTED).map(([name, [shows, targets, loud = []]]) => [name, shows, { targets, loud }]))(
  '%s: %s',
  async (name, _, expected) => {
    const root = createRepository({})
    fs.cpSync(path.join(FOLDER, name), root, { recursive: true })
    commit(root)
    const { applications, standalone, findings } = await lintFolder(root, { offline: true })
    expect({
      targets: [...applications, ...standalone].map(
        ({ id, guess, status, reasonCode }) =>
          `${id}${guess ? '?' : ''}${status === 'checked' ? '' : ` ${status} ${reasonCode}`}`,
      ),
      loud: findings
        .filter(({ severity }) => severity !== 'note')
        .map(({ severity, rule, targetId }) => `${severity} ${rule} ${targetId}`),
    }).toEqual(expected)
  },
)
