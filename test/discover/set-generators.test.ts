import { describe, expect, test } from 'vitest'
import { applicationSet, expand } from '../support/application-sets.js'
import { ORIGIN } from '../support/repository.js'

const GO = { goTemplate: true }
const list = (...elements) => ({ list: { elements } })
const git = (fields) => ({ git: { repoURL: ORIGIN, revision: 'HEAD', ...fields } })
const matrix = (...generators) => ({ matrix: { generators } })
const merge = (mergeKeys, ...generators) => ({ merge: { mergeKeys, generators } })
const touch = (...files) => ({ files: Object.fromEntries(files.map((file) => [file, ''])) })
const secret = (name, labels, server = `https://${name}.example.com`) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { name: `cluster-${name}`, labels: { 'argocd.argoproj.io/secret-type': 'cluster', ...labels } },
  data: { name: btoa(name), server: btoa(server) },
})
const outcome = async (...args) => {
  const { names, said } = await expand(...args)
  return [...names, ...said]
}

describe('list', () => {
  test('gives keys, values and elementsYaml, and leaves an unknown key as it is', async () => {
    const generator = { list: { elements: [{ a: 'x', values: { b: 'y' } }], elementsYaml: '- a: z' } }
    expect(await outcome(applicationSet(generator, '{{a}}-{{ values.b }}'))).toEqual(['x-y', 'z-{{ values.b }}'])
  })

  test('a number fails its own element only, and only without goTemplate', async () => {
    const generator = list({ a: 1 }, { a: 'b' })
    expect(await outcome(applicationSet(generator, '{{a}}'))).toEqual([
      'b',
      'set.yaml:10 ApplicationSet all fails to generate: without goTemplate, a must be a string',
    ])
    expect(await outcome(applicationSet(generator, '{{.a}}', GO))).toEqual(['1', 'b'])
  })

  test('a selector reads nested parameters as strings', async () => {
    const generator = {
      ...list({ a: 'x', on: { prod: true } }, { a: 'y' }),
      selector: { matchLabels: { 'on.prod': 'true' } },
    }
    expect(await outcome(applicationSet(generator, '{{.a}}', GO))).toEqual(['x'])
  })

  test('a repeated name keeps the first Application', async () => {
    expect(await outcome(applicationSet([list({ a: 'x' }), list({ a: 'x' })], '{{a}}'))).toEqual([
      'x',
      'set.yaml:16 ApplicationSet all generates more than one Application named x, which Argo CD refuses',
    ])
  })
})

describe('git', () => {
  const tree = touch(
    'apps/My_App/a.json',
    'apps/db/deep/a.json',
    'apps/old/a.json',
    'apps/.hidden/a.json',
    'apps/a.json',
  )

  test('a star stops at a slash in directories, and an exclusion wins in any position', async () => {
    const generator = git({ directories: [{ path: 'apps/old', exclude: true }, { path: 'apps/**' }] })
    expect(await outcome(applicationSet(generator, '{{path[0]}} {{path.basenameNormalized}} {{path}}'), tree)).toEqual([
      'apps my-app apps/My_App',
      'apps db apps/db',
    ])
  })

  test('a star crosses slashes in files, unless the new globbing is on', async () => {
    const set = applicationSet(git({ files: [{ path: 'apps/*/a.json' }] }), '{{path.basename}}')
    const data = { 'applicationsetcontroller.enable.new.git.file.globbing': 'true' }
    const objects = [{ kind: 'ConfigMap', metadata: { name: 'argocd-cmd-params-cm' }, data }]
    expect(await outcome(set, tree)).toEqual(['.hidden', 'My_App', 'deep', 'old'])
    expect(await outcome(set, { ...tree, objects })).toEqual(['.hidden', 'My_App', 'old'])
  })

  test('excluding files needs Argo CD 3.1', async () => {
    const set = applicationSet(git({ files: [{ path: 'apps/db' }, { path: 'apps/old/*', exclude: true }] }), '{{path}}')
    expect(await outcome(set, tree)).toEqual(['apps/db/deep'])
    expect(await outcome(set, { ...tree, config: { assume: { argoCdVersion: '3.0' } } })).toEqual([
      'apps/db/deep',
      'apps/old',
    ])
  })

  test('content is flattened, and a bad file costs only itself', async () => {
    const files = {
      'envs/a.yaml': '\uFEFF- app: {ports: [80, 1000000]}\r\n- app: {ports: [1, 2]}\r\n',
      'envs/b.yaml': 'a: 1\nb: [',
    }
    const set = applicationSet(git({ files: [{ path: 'envs/*.yaml' }] }), '{{path.filename}} {{app.ports.1}}')
    const { names, applications, said } = await expand(set, { files })
    expect(names).toEqual(['a.yaml 1e+06', 'a.yaml 2'])
    expect(applications[0].inputs).toEqual(['envs/a.yaml'])
    expect(said).toEqual([expect.stringMatching(/^envs\/b.yaml:2 .* envs\/b.yaml is not valid YAML/)])
  })

  test('pathParamPrefix and values', async () => {
    const generator = git({
      directories: [{ path: 'apps/d?' }],
      pathParamPrefix: 'p',
      values: { v: '{{.p.path.path}}' },
    })
    expect(await outcome(applicationSet(generator, '{{.values.v}}', GO), tree)).toEqual(['apps/db'])
  })

  test('a repository that cannot be had is a gap, and other generators go on', async () => {
    const generators = [git({ repoURL: 'https://example.com/x', directories: [{ path: '*' }] }), list({ path: 'a' })]
    expect(await outcome(applicationSet(generators, '{{path}}'))).toEqual([
      'a',
      'offline: https://example.com/x is not cached',
    ])
  })
})

describe('clusters', () => {
  const objects = [secret('EU_1', { env: 'prod' }), secret('lab', { env: 'test' })]
  const prod = { clusters: { selector: { matchLabels: { env: 'prod' } } } }

  test('in-cluster joins only without a selector and without a Secret for it', async () => {
    const all = applicationSet({ clusters: {} }, '{{nameNormalized}}')
    expect(await outcome(all)).toEqual(['in-cluster'])
    expect(await outcome(all, { objects })).toEqual(['eu-1', 'lab', 'in-cluster'])
    expect(await outcome(all, { objects: [secret('hub', {}, 'https://kubernetes.default.svc')] })).toEqual(['hub'])
    expect(await outcome(applicationSet(prod, '{{server}}'), { objects })).toEqual(['https://EU_1.example.com'])
  })

  test('the configuration adds clusters and overrides labels', async () => {
    const config = {
      clusters: [
        { name: 'lab', labels: { env: 'prod' } },
        { name: 'us', labels: { env: 'prod' } },
      ],
    }
    expect(await outcome(applicationSet(prod, '{{.name}}-{{.metadata.labels.env}}', GO), { objects, config })).toEqual([
      'EU_1-prod',
      'lab-prod',
      'us-prod',
    ])
  })

  test('flatList gives one row', async () => {
    const set = applicationSet({ clusters: { flatList: true } }, '{{ range .clusters }}{{ .name }};{{ end }}', GO)
    expect(await outcome(set, { objects })).toEqual(['EU_1;lab;in-cluster;'])
  })

  test('a selector that matches nothing says so', async () => {
    expect(await outcome(applicationSet(prod, '{{name}}'), { objects: objects.slice(1) })).toEqual([
      expect.stringContaining('matches no known cluster'),
    ])
  })
})

describe('matrix and merge', () => {
  test('the second generator is templated with each row of the first', async () => {
    const second = git({
      directories: [{ path: '{{.env}}/*' }],
      values: { outer: '{{.env}}', own: '{{.path.basename}}' },
    })
    const set = applicationSet(
      matrix(list({ env: 'dev' }, { env: 'prod' }), second),
      '{{.values.outer}}-{{.values.own}}',
      {
        ...GO,
        goTemplateOptions: ['missingkey=error'],
      },
    )
    expect(await outcome(set, touch('dev/a/x', 'dev/b/x', 'prod/a/x'))).toEqual(['dev-a', 'dev-b', 'prod-a'])
  })

  test('elementsYaml unfolds a list from a file', async () => {
    const generator = matrix(git({ files: [{ path: 'apps.yaml' }] }), {
      list: { elementsYaml: '{{ .apps | toJson }}' },
    })
    const files = { 'apps.yaml': { apps: [{ name: 'a' }, { name: 'b' }] } }
    expect(await outcome(applicationSet(generator, '{{.name}}', GO), { files })).toEqual(['a', 'b'])
  })

  test('on a clash the first wins with goTemplate, and without it the set fails', async () => {
    const generator = matrix(list({ a: 'x' }), list({ a: 'y' }))
    expect(await outcome(applicationSet(generator, '{{.a}}', GO))).toEqual(['x'])
    expect(await outcome(applicationSet(generator, '{{a}}'))).toEqual([
      expect.stringMatching(/^set.yaml:8 .*values for a$/),
    ])
  })

  test('a merge overrides matching rows and drops the others', async () => {
    const generator = merge(
      ['k'],
      list({ k: 'a', v: { x: 1, y: 1 } }, { k: 'b', v: { x: 1, y: 1 } }),
      list({ k: 'b', v: { y: 2 } }, { k: 'c' }),
    )
    expect(await outcome(applicationSet(generator, '{{.k}}{{.v.x}}{{.v.y}}', GO))).toEqual(['a11', 'b12'])
  })

  test('before 3.0, selectors two levels down need applyNestedSelectors', async () => {
    const inner = matrix({ ...list({ a: 'x' }, { a: 'y' }), selector: { matchLabels: { a: 'x' } } }, list({ b: '1' }))
    const set = (spec) => applicationSet(matrix(inner, list({ c: '1' })), '{{a}}', spec)
    const old = { config: { assume: { argoCdVersion: '2.14' } } }
    expect(await outcome(set())).toEqual(['x'])
    expect(await outcome(set(), old)).toEqual(['x', 'y'])
    expect(await outcome(set({ applyNestedSelectors: true }), old)).toEqual(['x'])
  })

  test.each([
    ['fixed', 'b'],
    ['templated', '{{a}}'],
  ])('a %s matrix past the limit is refused', async (_, value) => {
    const rows = (row) => list(...Array.from({ length: 1000 }, (_, index) => row(index)))
    const generator = matrix(
      rows((index) => ({ a: `${index}` })),
      rows(() => ({ b: value })),
    )
    expect(await outcome(applicationSet(generator, '{{a}}'))).toEqual([
      'limit: it generates more than the limit of 5000 Applications',
    ])
  })

  test.each([
    [matrix(list({})), 'a matrix needs exactly two generators'],
    [merge([], list({}), list({})), 'a merge needs mergeKeys'],
    [merge(['k'], list({ k: 'a' }, { k: 'a' }), list()), 'two rows with the same k'],
    [git({}), 'needs directories or files'],
    [{ cluster: {} }, 'there is no generator cluster (did you mean clusters?)'],
    [{ clusters: null }, 'must be a map'],
    ['text', 'one of its generators is empty'],
    [list(), 'generates no Application'],
  ])('%j is explained', async (generator, message) => {
    expect(await outcome(applicationSet(generator, 'a'))).toEqual([expect.stringContaining(message)])
  })
})

describe('guessing', () => {
  const source = (fields) => ({ source: { repoURL: ORIGIN, targetRevision: 'HEAD', ...fields } })

  test('a selector lists the clusters', async () => {
    const selector = { matchExpressions: [{ key: 'env', operator: 'In', values: ['dev', 'prod'] }] }
    const { names, applications } = await expand(
      applicationSet({ clusters: { selector } }, '{{name}} {{metadata.labels.env}}'),
    )
    expect(names).toEqual(['guessed-dev dev?', 'guessed-prod prod?'])
    expect(applications[0].guess).toContain('clusters in .driftlint.yaml')
  })

  test.each([
    ['{{name}}', 'envs/{{name}}/shop', {}, ['dev?', 'prod?']],
    ['{{name}}', 'envs/{{metadata.labels.env}}/shop', {}, ['guessed-dev?', 'guessed-prod?']],
    [
      '{{.nameNormalized}}',
      'envs/{{ index .metadata.labels "a/b" | lower }}/shop',
      GO,
      ['guessed-dev?', 'guessed-prod?'],
    ],
  ])('folders that fit %s and %s', async (name, path, spec, expected) => {
    const { names, specs } = await expand(
      applicationSet({ clusters: {} }, name, spec, source({ path })),
      touch('envs/dev/shop/a', 'envs/prod/shop/a', 'envs/lab/other/a'),
    )
    expect(names).toEqual(expected)
    expect(specs.map((each) => each.source.path)).toEqual(['envs/dev/shop', 'envs/prod/shop'])
  })

  test('value files fit too', async () => {
    const helm = { valueFiles: ['values-{{metadata.labels.env}}.yaml'] }
    const set = applicationSet({ clusters: {} }, '{{metadata.labels.env}}', {}, source({ path: 'shop', helm }))
    expect(await outcome(set, touch('shop/values.yaml', 'shop/values-a.yaml', 'shop/values-b.yaml'))).toEqual([
      'a?',
      'b?',
    ])
  })

  test('an unknown repository, revision and path prefix', async () => {
    const at = (key) => `{{metadata.annotations.${key}}}`
    const fields = { repoURL: at('url'), targetRevision: at('revision'), path: `${at('base')}addons/shop` }
    const { specs } = await expand(applicationSet({ clusters: {} }, 'a', {}, source(fields)), touch('addons/shop/a'))
    expect(specs).toEqual([source({ path: 'addons/shop' })])
  })

  test('the later generators of a merge each add a cluster', async () => {
    const generator = merge(
      ['server'],
      { clusters: { values: { size: 's' } } },
      { clusters: { selector: { matchLabels: { env: 'prod' } }, values: { size: 'l' } } },
      list({ server: 'https://edge', 'values.size': 'xs' }),
    )
    expect(await outcome(applicationSet(generator, '{{name}} {{values.size}}'))).toEqual([
      'guessed s?',
      'guessed-prod l?',
      'guessed-edge xs?',
    ])
  })

  test('a git generator below an unknown cluster tells its name', async () => {
    const clusters = { clusters: { selector: { matchLabels: { a: 'b' } } } }
    const set = applicationSet(
      matrix(clusters, git({ directories: [{ path: 'clusters/{{name}}/*' }] })),
      '{{name}}-{{path.basename}}',
    )
    expect(await outcome(set, touch('clusters/eu/shop/a', 'clusters/us/shop/a'))).toEqual(['eu-shop?', 'us-shop?'])
  })

  test('a pull request is guessed, or taken from samples', async () => {
    const strict = { ...GO, goTemplateOptions: ['missingkey=error'] }
    const set = applicationSet(
      { pullRequest: {} },
      'pr-{{.number}}',
      strict,
      source({ path: 'shop', targetRevision: '{{.head_sha}}' }),
    )
    const sampled = (...parameters) => ({ config: { applicationSets: { all: { parameters } } } })
    const { names, specs, applications } = await expand(set)
    expect([names, specs]).toEqual([['pr-1?'], [source({ path: 'shop' })]])
    expect(applications[0].guess).toContain('applicationSets.all.parameters')
    expect(await outcome(set, sampled({ number: 7, head_sha: 'HEAD' }, { number: 8 }))).toEqual(['pr-7', 'pr-8?'])
  })

  test.each([
    [{ scmProvider: {} }, { repoURL: '{{url}}', path: 'k8s' }, 'knows its repositories'],
    [{ plugin: {} }, { path: '{{folder}}' }, 'no folder can be told from its path (folder)'],
    [
      { plugin: {} },
      { chart: 'redis', targetRevision: '{{version}}' },
      'its chart depends on unknown parameters (version)',
    ],
  ])('%j with %j is a gap', async (generator, fields, reason) => {
    const said = await outcome(applicationSet(generator, 'a', {}, source(fields)), touch('k8s/a'))
    expect(said).toEqual([expect.stringMatching(/^unresolved-parameters: /)])
    expect(said[0]).toContain(reason)
  })
})
