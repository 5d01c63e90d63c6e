import fs from 'node:fs'
import path from 'node:path'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { printYaml } from '../../src/yaml/print.js'
import { cart, cartDefinition } from '../support/definitions.js'
import { lintFolder, withCache } from '../support/lint.js'
import { argocdCm, autoscaler, configMap, container, deployment, object, workload } from '../support/objects.js'
import { program, programOnPath } from '../support/platform.js'
import { ORIGIN, application, commit, createRepository, git, temporaryFolder, write } from '../support/repository.js'

const SEED = Number(process.env.DRIFTLINT_SEED ?? 20261229)
const RUNS = Number(process.env.DRIFTLINT_RUNS ?? 4)

/** Objects that give findings together, wherever each of them is deployed from. */
const OBJECTS = {
  sized: deployment('web', { replicas: 2 }),
  unsized: deployment('web'),
  autoscaler: autoscaler('web'),
  scaledObject: object('keda.sh/v1alpha1', 'ScaledObject', 'web', {
    spec: { scaleTargetRef: { name: 'web' }, triggers: [{ type: 'cron', metadata: {} }] },
  }),
  settings: configMap(),
  reloaded: workload({
    name: 'api',
    metadata: { annotations: { 'reloader.stakater.com/auto': 'true' } },
    containers: [container({ envFrom: [{ configMapRef: { name: 'settings' } }] })],
  }),
  reloader: workload({
    name: 'reloader',
    containers: [container({ image: 'ghcr.io/stakater/reloader:v1.4.0', args: ['--reload-strategy=annotations'] })],
  }),
  policy: object('kyverno.io/v1', 'ClusterPolicy', 'three', {
    spec: {
      rules: [
        {
          name: 'replicas',
          match: { any: [{ resources: { kinds: ['Deployment'] } }] },
          mutate: { patchStrategicMerge: { spec: { replicas: 3 } } },
        },
      ],
    },
  }),
  webhook: object('admissionregistration.k8s.io/v1', 'MutatingWebhookConfiguration', 'inject', {
    webhooks: [
      {
        name: 'inject.example.com',
        admissionReviewVersions: ['v1'],
        sideEffects: 'None',
        clientConfig: { service: { name: 'inject', namespace: 'inject' } },
        rules: [{ apiGroups: ['apps'], apiVersions: ['v1'], operations: ['CREATE'], resources: ['deployments'] }],
      },
    ],
  }),
  cartDefinition: cartDefinition({ size: { type: 'integer' } }),
  cart: cart({ size: 1, colour: 'red' }),
  role: object('rbac.authorization.k8s.io/v1', 'ClusterRole', 'view-all', { rules: [] }),
  secret: object('v1', 'Secret', 'login', { stringData: { password: 'a' } }),
  sealedSecret: object('bitnami.com/v1alpha1', 'SealedSecret', 'login', {
    spec: { encryptedData: { password: 'Ag' } },
  }),
  argocdCm: argocdCm({ 'resource.customizations.ignoreDifferences.apps_Deployment': 'jsonPointers: [/spec/replicas]' }),
}
const COMMON = ['sized', 'sized', 'unsized', 'autoscaler', 'autoscaler', 'settings', 'reloaded', 'secret']

const namespace = fc.constantFrom('north', 'south', 'east', 'west', 'up', 'down')
const placedObject = fc.record({
  name: fc.oneof(
    { arbitrary: fc.constantFrom(...COMMON), weight: 2 },
    { arbitrary: fc.constantFrom(...Object.keys(OBJECTS)), weight: 1 },
  ),
  namespace: fc.oneof({ arbitrary: fc.constant(undefined), weight: 4 }, { arbitrary: namespace, weight: 1 }),
})
const objects = fc.uniqueArray(placedObject, {
  minLength: 1,
  maxLength: 2,
  selector: ({ name }) => name.replace('un', ''),
})
const deployed = fc.record({
  type: fc.constantFrom('directory', 'directory', 'kustomize', 'helm'),
  namespace,
  server: fc.constantFrom(...Array(4).fill('https://kubernetes.default.svc'), 'https://edge.example.com'),
  ignores: fc.constantFrom(undefined, undefined, undefined, 'Deployment', 'StatefulSet'),
  objects,
  pin: fc.constantFrom(...Array(12).fill(undefined), 'tag', 'commit'),
  /** Only for a chart: the revision from which a second source gives its values. */
  valuesAt: fc.constantFrom(undefined, undefined, 'HEAD', 'v1'),
  /** Only for a repository of environments. */
  folder: fc.constantFrom('prod/eu', 'prod/eu', 'prod/us', 'prod/us', 'dev'),
})
const edit = fc.tuple(
  fc.nat(7),
  fc.oneof(
    { arbitrary: fc.record({ objects }), weight: 6 },
    { arbitrary: fc.record({ namespace }), weight: 1 },
    { arbitrary: fc.constant({ prefix: 'new-' }), weight: 1 },
    { arbitrary: deployed, weight: 1 },
    { arbitrary: fc.constant(null), weight: 1 },
  ),
)

/** An edit that adds and removes no file, and whether the tag then moves to it. */
const tweak = fc.tuple(
  fc.nat(6),
  fc.constantFrom('resize', 'relabel', 'north', 'south', 'rename'),
  fc.constantFrom(false, false, true),
)

function tweaked({ objects, ...rest }, how) {
  if (how === 'rename') return { ...rest, objects, prefix: rest.prefix ? '' : 'new-' }
  const change = (placed) => {
    if (how === 'relabel') return { ...placed, label: `${placed.label ?? ''}x` }
    if (how !== 'resize') return { ...placed, namespace: how }
    return { ...placed, name: { sized: 'unsized', unsized: 'sized' }[placed.name] ?? placed.name }
  }
  return { ...rest, objects: objects.map(change) }
}

function sourcesOf(name, { type, pin, valuesAt }, firstCommit) {
  const source = { repoURL: ORIGIN, path: name, targetRevision: { tag: 'v1', commit: firstCommit }[pin] ?? 'HEAD' }
  if (type !== 'helm' || !valuesAt) return { source }
  const helm = { valueFiles: [`$values/values/${name}.yaml`] }
  return {
    source: null,
    sources: [
      { ...source, helm },
      { repoURL: ORIGIN, targetRevision: valuesAt, ref: 'values' },
    ],
  }
}

function filesOf(name, deployed, layout, firstCommit) {
  const { type, namespace, server, ignores, objects, folder, prefix, valuesAt } = deployed
  const isTemplate = type === 'helm'
  const documents = objects.map((placed, index) => {
    const { metadata, ...rest } = OBJECTS[placed.name]
    const home = isTemplate ? `{{ .Values.home${index} }}` : placed.namespace
    const labels = placed.label && { ...metadata.labels, edit: placed.label }
    return {
      ...rest,
      metadata: { ...metadata, ...(placed.namespace && { namespace: home }), ...(labels && { labels }) },
    }
  })
  const ignoreDifferences = ignores && [{ group: 'apps', kind: ignores, jsonPointers: ['/spec/replicas'] }]
  return {
    [`${layout === 'environments' ? `envs/${folder}` : 'argocd'}/${name}.yaml`]: application(name, {
      ...sourcesOf(name, deployed, firstCommit),
      destination: { server, namespace },
      ...(ignores && { ignoreDifferences }),
    }),
    [`${name}/${{ helm: 'templates/', kustomize: 'base/' }[type] ?? ''}all.yaml`]: documents
      .map(printYaml)
      .join('---\n'),
    ...(type === 'kustomize' && {
      [`${name}/kustomization.yaml`]: { resources: ['base'], namePrefix: prefix ?? '' },
      [`${name}/base/kustomization.yaml`]: { resources: ['all.yaml'] },
    }),
    ...(isTemplate && {
      [`${name}/Chart.yaml`]: { apiVersion: 'v2', name, version: '1.0.0' },
      [valuesAt ? `values/${name}.yaml` : `${name}/values.yaml`]: Object.fromEntries(
        objects.map((placed, at) => [`home${at}`, placed.namespace ?? '']),
      ),
    }),
  }
}

const layout = fc.constantFrom('flat', 'parent', 'bootstrap', 'environments')
const applications = fc.array(deployed, { minLength: 7, maxLength: 7 })

function rootOf(applications, layout) {
  if (layout === 'parent')
    return { 'root.yaml': application('root', { source: { path: 'argocd' }, destination: { namespace: 'argocd' } }) }
  if (layout !== 'bootstrap') return {}
  const listed = applications.flatMap((each, index) => (each ? `app-${index}.yaml` : []))
  const overlay = applications.findIndex((each) => each?.type === 'kustomize')
  return { 'argocd/kustomization.yaml': { resources: overlay < 0 ? listed : [...listed, `../app-${overlay}/base`] } }
}

const repositoryOf = (applications, layout, firstCommit) =>
  Object.assign(
    rootOf(applications, layout),
    ...applications.map((each, index) => each && filesOf(`app-${index}`, each, layout, firstCommit)),
  )

/** The offer of one ignore rule for several Applications counts those that were judged. */
const withoutSharedOffer = ({ fixes, ...finding }) => ({
  ...finding,
  fixes: fixes.filter(({ description }) => !description.startsWith('ignore it once in argocd-cm')),
})

/** Removes the entries whose paths in the cache start with one of these. */
function forget(cache, ...starts) {
  for (const file of fs.readdirSync(cache, { recursive: true }).map((name) => name.replaceAll(path.sep, '/')))
    if (starts.some((start) => file.startsWith(start))) fs.rmSync(path.join(cache, file))
}

function setUpComparison(applications, layout) {
  const [root, cached] = [createRepository(repositoryOf(applications, layout)), withCache()]
  const firstCommit = git(root, 'rev-parse', 'HEAD')
  git(root, 'tag', 'v1')
  commit(root, repositoryOf(applications, layout, firstCommit))
  // Only its render tells whether a folder that a pinned Application awaits counts as a target.
  let hasPins = applications.some(({ pin }) => pin)
  return {
    root,
    stage(now) {
      hasPins ||= now.some((each) => each?.pin)
      git(root, 'rm', '-qrf', '.')
      write(root, repositoryOf(now, layout, firstCommit))
      git(root, 'add', '-A')
    },
    cache: cached.env.DRIFTLINT_CACHE_DIR,
    async outcomeOf(options) {
      const { findings, applications, standalone, comparison } = await lintFolder(root, { ...cached, ...options })
      const [found, fixed] = [findings, comparison?.fixed].map((each) => each?.map(withoutSharedOffer))
      return { found, applications, standalone, fixed, unaffected: hasPins ? undefined : comparison?.unaffected }
    },
  }
}

test('a narrowed run gives the findings of the full one', { timeout: 120_000 * RUNS }, async () => {
  const edits = fc.array(edit, { minLength: 1, maxLength: 2 })
  const property = fc.asyncProperty(applications, edits, layout, async (before, changes, layout) => {
    const after = [...before]
    for (const [index, fields] of changes) after[index] = fields && { ...(after[index] ?? before[0]), ...fields }
    const { cache, stage, outcomeOf } = setUpComparison(before, layout)
    stage(after)

    const name = `app-${after.findLastIndex(Boolean)}`
    const narrowings = [{ staged: true }, { applications: [name] }, { paths: [name] }]
    const cold = []
    for (const narrowing of narrowings) {
      // The renders may stay, since they tell a run nothing that it does not ask for.
      forget(cache, 'results/graph-', 'reports/')
      cold.push(await outcomeOf(narrowing))
    }
    for (const [index, narrowing] of narrowings.entries()) {
      const full = await outcomeOf({ ...narrowing, needsWhole: true })
      expect(cold[index]).toEqual(full)
      for (const forgotten of [['reports/report-', 'reports/idle-'], ['reports/']]) {
        forget(cache, ...forgotten)
        expect(await outcomeOf(narrowing)).toEqual(full)
      }
    }
  })
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true })
})

test('so does each commit of a series, from what earlier runs left', { timeout: 120_000 * RUNS }, async () => {
  const tweaks = fc.array(tweak, { minLength: 4, maxLength: 4 })
  const property = fc.asyncProperty(
    applications,
    tweaks,
    layout,
    fc.boolean(),
    async (first, series, layout, isFull) => {
      const current = [...first]
      const { root, stage, outcomeOf } = setUpComparison(current, layout)
      const apart = withCache()
      await outcomeOf(isFull ? {} : { applications: ['app-0'] })
      for (const [index, how, isReleased] of series) {
        current[index] = tweaked(current[index], how)
        stage(current)
        for (const narrowing of [{ staged: true }, { applications: [`app-${6 - index}`] }])
          expect(await outcomeOf(narrowing)).toEqual(await outcomeOf({ ...narrowing, ...apart, needsWhole: true }))
        commit(root)
        if (isReleased) git(root, 'tag', '-f', 'v1')
      }
    },
  )
  await fc.assert(property, { seed: SEED, numRuns: RUNS, endOnFailure: true })
})

describe('the work of a run', () => {
  const chart = (name, template, spec) => ({
    [`argocd/${name}.yaml`]: application(name, spec),
    [`${name}/Chart.yaml`]: { apiVersion: 'v2', name, version: '1.0.0' },
    [`${name}/values.yaml`]: 'replicas: 2\n',
    [`${name}/templates/all.yaml`]: template,
  })
  const sized = printYaml(deployment('web', { replicas: 0 })).replace('replicas: 0', 'replicas: {{ .Values.replicas }}')
  const scalerIn = (namespace) => ({ ...autoscaler(), metadata: { name: 'web', namespace } })

  function setUp(files = {}) {
    const root = createRepository({
      'README.md': 'a',
      ...chart('shop', sized),
      ...chart('billing', sized),
      ...chart('scaler', scalerIn('shop')),
      ...files,
    })
    const log = path.join(temporaryFolder(), 'log')
    const helm = program('helm', `echo "$@" >> ${log}\nexec ${programOnPath('helm')} "$@"`)
    const cached = withCache()
    return {
      root,
      cache: cached.env.DRIFTLINT_CACHE_DIR,
      /** With the releases that helm was run for. */
      async run(options) {
        fs.writeFileSync(log, '')
        const report = await lintFolder(root, { ...cached, helm, ...options })
        const rendered = [...new Set(fs.readFileSync(log, 'utf8').match(/(?<=--name-template=)\S+/g))].sort()
        return { report, rendered, found: report.findings.map(({ rule, application }) => `${rule} ${application}`) }
      },
    }
  }

  test.for([[{ applications: ['shop'] }], [{ paths: ['shop'] }]])(
    'for %j is that Application and its neighbours',
    async ([options]) => {
      expect(await setUp().run(options)).toMatchObject({ rendered: ['scaler', 'shop'], found: ['hpa-replicas shop'] })
    },
  )

  test('for a change is what it reaches, in whichever Application the finding lies', async () => {
    const { root, run } = setUp()
    write(root, { 'scaler/templates/all.yaml': scalerIn('billing') })
    const { report, found, rendered } = await run({ since: 'HEAD' })
    expect([found, report.comparison.fixed.length, rendered]).toEqual([
      ['hpa-replicas billing'],
      1,
      ['billing', 'scaler', 'shop'],
    ])
  })

  test('for a change to one values file is one render for each side', async () => {
    const { root, run } = setUp()
    write(root, { 'billing/values.yaml': 'replicas: 3\n' })
    expect((await run({ since: 'HEAD' })).rendered).toEqual(['billing'])
  })

  test.for([
    ['a template', 'namespace: {{ printf "%s%s" "sh" "op" }}'],
    ['a dictionary', '{{ toYaml (dict "namespace" "shop") }}'],
  ])('takes in a neighbour whose namespace comes from %s', async ([, line]) => {
    const template = printYaml(scalerIn('here')).replace('namespace: here', line)
    const { found } = await setUp(chart('scaler', template)).run({ applications: ['shop'] })
    expect(found).toEqual(['hpa-replicas shop'])
  })

  test('is not spared once a file that it read has changed', async () => {
    const template = printYaml(scalerIn('here')).replace('here', '{{ .Files.Get "README.md" }}')
    const { root, run } = setUp({ 'scaler/README.md': 'shop', ...chart('scaler', template) })
    const { report } = await run()
    expect(await run()).toEqual({ report, rendered: [], found: ['hpa-replicas shop'] })

    write(root, { 'README.md': 'b' })
    expect((await run({ since: 'HEAD' })).report).toMatchObject({
      applications: [],
      comparison: { base: 'HEAD', unaffected: 3 },
    })
    write(root, { 'scaler/README.md': 'billing' })
    expect((await run({ since: 'HEAD' })).found).toEqual(['hpa-replicas billing'])
    expect((await run()).found).toEqual(['hpa-replicas billing'])
  })

  test('is spared while a pinned revision stays where it was', async () => {
    const { root, cache, run } = setUp(chart('scaler', scalerIn('shop'), { source: { targetRevision: 'v1' } }))
    git(root, 'tag', 'v1')
    const { report } = await run()
    fs.rmSync(path.join(cache, 'results'), { recursive: true })
    expect(await run()).toEqual({ report, rendered: [], found: ['hpa-replicas shop'] })

    write(root, { 'scaler/templates/all.yaml': scalerIn('billing') })
    git(root, 'commit', '-qam', 'Scale billing')
    expect((await run()).found).toEqual(['hpa-replicas shop'])
    git(root, 'tag', '-f', 'v1')
    expect((await run()).found).toEqual(['hpa-replicas billing'])
  })

  const wrapper = (name, dependency, values) => ({
    ...chart(name, ''),
    [`${name}/Chart.yaml`]: {
      ...{ apiVersion: 'v2', name, version: '1.0.0' },
      dependencies: [{ name: dependency, version: '2.0.0', repository: 'https://argoproj.github.io/argo-helm' }],
    },
    [`${name}/values.yaml`]: { [dependency]: values },
  })
  const ignoresReplicas = {
    'resource.customizations.ignoreDifferences.apps_Deployment': 'jsonPointers: [/spec/replicas]',
  }
  const elsewhere = { 'argocd/shop.yaml': '' }

  test.for(
    Object.entries({
      'the values of a chart that cannot be had': {
        ...elsewhere,
        ...wrapper('apps', 'argocd-apps', { applications: { shop: application('shop').spec } }),
      },
      "the values of Argo CD's chart": wrapper('argo', 'argo-cd', { configs: { cm: ignoresReplicas } }),
      'a HelmRelease': chart(
        'argo',
        object('helm.toolkit.fluxcd.io/v2', 'HelmRelease', 'argo', {
          spec: { chart: { spec: { chart: 'argo-cd' } }, values: { configs: { cm: ignoresReplicas } } },
        }),
      ),
      'a root chart that another renders without its values': {
        ...elsewhere,
        'bootstrap/Chart.yaml': { apiVersion: 'v2', name: 'bootstrap', version: '1.0.0' },
        'bootstrap/templates/apps.yaml': application('apps'),
        'apps/Chart.yaml': { apiVersion: 'v2', name: 'apps', version: '1.0.0' },
        'apps/values-prod.yaml': { stage: 'prod' },
        'apps/templates/all.yaml': `# {{ required "no stage" .Values.stage }}\n${printYaml(application('shop'))}`,
      },
    }),
  )('takes in what discovery learns from %s, whatever the cache holds', async ([, files]) => {
    const [warm, outlined, cold] = [setUp(files), setUp(files), setUp(files)]
    for (const { run } of [warm, outlined]) await run()
    forget(outlined.cache, 'reports/')
    const outcomeOf = async ({ root, run }, options) => {
      const { findings } = (await run({ applications: ['shop'], ...options })).report
      write(root, { 'shop/values.yaml': 'replicas: 3\n' })
      const { applications, comparison } = (await run({ since: 'HEAD', ...options })).report
      write(root, { 'shop/values.yaml': 'replicas: 2\n' })
      return { findings: findings.map(withoutSharedOffer), applications, comparison }
    }
    const narrowed = [await outcomeOf(warm), await outcomeOf(outlined), await outcomeOf(cold)]
    const full = await outcomeOf(cold, { needsWhole: true })
    expect(full.applications).toMatchObject([{ name: 'shop' }])
    expect(narrowed).toEqual([full, full, full])
  })

  test.for([
    ['whole', 'image: ghcr.io/kedacore/keda:2.17.1', true],
    ['in steps', 'registry: ghcr.io/kedacore\nname: keda', true],
    ["as another's", 'image: ghcr.io/kedacore/tools\nname: keda', false],
    ['in a comment', '# image: ghcr.io/kedacore/keda:2.17.1', false],
  ])("with an operator's image spelt %s", async ([, values, isRendered]) => {
    const { rendered } = await setUp({ 'billing/values.yaml': `replicas: 2\n${values}\n` }).run({
      applications: ['shop'],
    })
    expect(rendered.includes('billing')).toBe(isRendered)
  })

  test('for a root that takes in the folders of its Applications leaves their objects to them', async () => {
    const overlay = (name) => ({
      [`all/${name}/kustomization.yaml`]: { resources: ['map.yaml'] },
      [`all/${name}/map.yaml`]: configMap(name),
      [`all/${name}.yaml`]: application(name, { source: { path: `all/${name}` } }),
    })
    const resources = ['one', 'two', 'one.yaml', 'two.yaml']
    const { root, run } = setUp({ ...overlay('one'), ...overlay('two'), 'all/kustomization.yaml': { resources } })
    await run()
    write(root, { 'all/one/map.yaml': configMap('other') })
    const { standalone } = (await run({ since: 'HEAD' })).report
    expect(standalone).toMatchObject([{ id: 'all', objects: 0 }])
  })

  test.for([[{}], [{ needsWhole: true }]])(
    'for a change with %j keeps in view the files that a pinned Application awaits',
    async ([options]) => {
      const pinned = chart('next', sized, { source: { targetRevision: 'v1' } })
      const { root, run } = setUp({
        ...pinned,
        'next/templates/scaler.yaml': autoscaler(),
        'argocd/kustomization.yaml': { resources: ['shop.yaml', 'billing.yaml', 'scaler.yaml', 'next.yaml'] },
      })
      await run()
      write(root, { 'billing/values.yaml': 'replicas: 3\n' })
      expect((await run({ since: 'HEAD', ...options })).report).toMatchObject({ findings: [], standalone: [] })
      write(root, { 'next/values.yaml': 'replicas: 3\n' })
      const { standalone } = (await run({ since: 'HEAD', ...options })).report
      expect(standalone).toMatchObject([{ id: 'next', status: 'checked' }])
    },
  )

  test('is not spared where a render that discovery needs was killed', async () => {
    const flag = path.join(temporaryFolder(), 'flag')
    const script = `case "$*" in *=root*) [ -e ${flag} ] || kill -9 $$ ;; esac\nexec ${programOnPath('helm')} "$@"`
    const helm = program('helm', script)
    const { root, run } = setUp({ 'argocd/scaler.yaml': '', ...chart('root', application('scaler')) })
    write(root, { 'billing/values.yaml': 'replicas: 3\n' })
    await run({ since: 'HEAD', helm })
    fs.writeFileSync(flag, '')
    git(root, 'commit', '-qam', 'Scale')
    write(root, { 'README.md': 'b' })
    expect((await run({ since: 'HEAD', helm })).report.comparison.unaffected).toBe(4)
    expect((await run({ applications: ['shop'], helm })).found).toEqual(['hpa-replicas shop'])
  })

  describe('after a run that has discovered the repository', () => {
    const asking = `# {{ .Capabilities.APIVersions.Has "example.com/v1" }}\n${sized}`

    /** The Applications come from a chart, so `rendered` lists `root` if discovery runs. */
    async function discovered(files = {}, spec = {}) {
      const names = ['shop', 'billing', 'scaler']
      const { root, cache, run } = setUp({
        ...Object.fromEntries(names.map((name) => [`argocd/${name}.yaml`, ''])),
        ...chart('root', names.map((name) => printYaml(application(name, spec))).join('---\n')),
        ...files,
      })
      await run()
      return async (edits) => {
        write(root, edits)
        forget(cache, 'results/helm-')
        const outcome = await run({ since: 'HEAD' })
        commit(root)
        return outcome
      }
    }

    test('leaves discovery out, commit after commit', async () => {
      const afterEdit = await discovered()
      expect((await afterEdit({ 'billing/values.yaml': 'replicas: 3\n' })).rendered).toEqual(['billing'])
      const moved = await afterEdit({ 'scaler/templates/all.yaml': scalerIn('billing') })
      expect(moved).toMatchObject({ rendered: ['billing', 'scaler', 'shop'], found: ['hpa-replicas billing'] })
    })

    test('does so too for a chart that asks which APIs there are', async () => {
      const afterEdit = await discovered({ 'billing/templates/all.yaml': asking })
      expect((await afterEdit({ 'billing/values.yaml': 'replicas: 3\n' })).rendered).toEqual(['billing'])
    })

    test.for(
      Object.entries({
        'adds a file': { 'billing/templates/map.yaml': configMap() },
        'renames a workload': { 'billing/templates/all.yaml': deployment('api') },
        'makes a chart ask which APIs there are': { 'billing/templates/all.yaml': asking },
        'makes a chart fail': { 'billing/values.yaml': 'replicas: "["\n' },
        'edits what defines the Applications': { 'root/values.yaml': 'replicas: 3\n' },
      }),
    )('discovers again for a change that %s', async ([, edits]) => {
      expect((await (await discovered())(edits)).rendered).toContain('root')
    })

    test("finds a finding's line in an Application's file without it", async () => {
      const mistyped = { syncPolicy: { syncOptions: ['ServerSideAply=true'] } }
      const afterEdit = await discovered(chart('mail', sized, mistyped))
      const { report, rendered } = await afterEdit({ 'mail/values.yaml': 'replicas: 3\n' })
      expect([rendered, report.comparison.unchanged]).toEqual([['mail'], 1])
    })

    test("discovers again to find a finding's line in a rendered Application", async () => {
      const afterEdit = await discovered({}, { syncPolicy: { syncOptions: ['ServerSideAply=true'] } })
      const { report, rendered } = await afterEdit({ 'billing/values.yaml': 'replicas: 3\n' })
      expect(rendered).toContain('root')
      expect(report).toMatchObject({ findings: [], comparison: { unchanged: 1 } })
    })
  })

  describe('where the folders of an environment share a cluster unless two deploy one workload', () => {
    const placed = (folder, name, template, namespace, server = 'https://kubernetes.default.svc') => ({
      ...chart(name, template),
      [`argocd/${name}.yaml`]: '',
      [`envs/${folder}/${name}.yaml`]: application(name, { destination: { server, namespace } }),
    })
    const regions = (workloadInUs) => ({
      ...placed('prod/eu', 'shop', sized, 'shop'),
      ...placed('prod/us', 'scaler', scalerIn('shop'), 'shop'),
      ...placed('dev', 'billing', sized, 'billing'),
      ...placed('prod/eu', 'mail-eu', deployment('mail'), 'mail'),
      ...placed('prod/us', 'mail-us', deployment(workloadInUs), 'mail', 'https://edge.example.com'),
    })
    const severitiesIn = ({ report }) =>
      report.findings.filter(({ rule }) => rule === 'hpa-replicas').map(({ severity }) => severity)

    test.for([
      ['mail', 'warning'],
      ['post', 'error'],
    ])('takes in those that may: mail beside %s gives the severity %s', async ([name, severity]) => {
      expect(severitiesIn(await setUp(regions(name)).run({ applications: ['shop'] }))).toEqual([severity])
    })

    test('takes them in after a run that saw only their outlines', async () => {
      const { root, run } = setUp(regions('mail'))
      await run()
      commit(root, { 'envs/dev/billing.yaml': `# Billing\n${printYaml(application('billing'))}` })
      await run({ applications: ['billing'] })
      expect(severitiesIn(await run({ applications: ['shop'] }))).toEqual(['warning'])
    })

    test('tells so even where all the others are rendered as neighbours', async () => {
      const withMail = (template) => `${template}---\n${printYaml(deployment('mail'))}`
      const { run } = setUp({
        ...placed('prod/eu', 'shop', withMail(sized), 'shop'),
        ...placed('prod/us', 'scaler', withMail(printYaml(autoscaler())), 'shop'),
        ...placed('dev', 'billing', sized, 'billing'),
      })
      expect(severitiesIn(await run({ applications: ['shop'] }))).toEqual(['warning'])
    })

    test('takes in the others once an edit ends the doubt', async () => {
      const { root, run } = setUp(regions('mail'))
      write(root, { 'mail-us/templates/all.yaml': deployment('post') })
      expect(severitiesIn(await run({ since: 'HEAD' }))).toEqual(['error'])
    })

    test('leaves them out for an Application that meets no other folder', async () => {
      const { rendered } = await setUp({ ...regions('post'), ...placed('prod/eu', 'lone', sized, 'lone') }).run({
        applications: ['lone'],
      })
      expect(rendered).toEqual(['lone'])
    })
  })

  test.for([[true], [false]])('discovers again if an edit makes a file fit a root chart; warm: %s', async (isWarm) => {
    const scaler = application('scaler', { destination: { namespace: 'HERE' } })
    const shop = application('shop', { source: { helm: { valueFiles: ['../values/prod.yaml'] } } })
    const { root, run } = setUp({
      'argocd/shop.yaml': '',
      'argocd/scaler.yaml': '',
      'scaler/templates/all.yaml': autoscaler(),
      'root/Chart.yaml': { apiVersion: 'v2', name: 'root', version: '1.0.0' },
      'root/values.yaml': { home: 'other' },
      'root/templates/all.yaml': [shop, scaler].map(printYaml).join('---\n').replace('HERE', '{{ .Values.home }}'),
      'values/prod.yaml': { home: 'shop', extra: 1 },
    })
    if (isWarm) expect((await run()).found).toEqual([])
    write(root, { 'values/prod.yaml': { home: 'shop' } })
    expect((await run({ since: 'HEAD' })).found).toEqual(['hpa-replicas shop'])
  })

  test('brings back an overlay that rendered as its pinned revision does, once its base is edited', async () => {
    const overlay = (name, resources, targetRevision) => ({
      [`argocd/${name}.yaml`]: application(name, { source: { path: `overlays/${name}`, targetRevision } }),
      [`overlays/${name}/kustomization.yaml`]: { resources: ['../../base', ...resources] },
    })
    const { root, run } = setUp({
      'base/kustomization.yaml': { resources: ['web.yaml'] },
      'base/web.yaml': deployment('web'),
      ...overlay('next', [], 'HEAD'),
      ...overlay('live', ['scaler.yaml'], 'v1'),
      'overlays/live/scaler.yaml': autoscaler(),
    })
    git(root, 'tag', 'v1')
    await run()
    write(root, { 'base/web.yaml': deployment('web', { replicas: 2 }) })
    expect((await run({ since: 'HEAD' })).report.findings).toMatchObject([
      { rule: 'hpa-replicas', targetId: 'overlays/live' },
    ])
  })

  const withValuesAt = (name, targetRevision, valuesRevision) => ({
    source: null,
    sources: [
      { repoURL: ORIGIN, path: name, targetRevision, helm: { valueFiles: [`$values/values/${name}.yaml`] } },
      { repoURL: ORIGIN, targetRevision: valuesRevision, ref: 'values' },
    ],
  })

  describe.for([['warm'], ['cold']])("where a standalone source turns on an Application's objects, %s", ([state]) => {
    test('takes in a root that is left the objects which an edit renames', async () => {
      const { root, run } = setUp({
        'base/kustomization.yaml': { resources: ['map.yaml'] },
        'base/map.yaml': configMap(),
        'overlay/kustomization.yaml': { resources: ['../base'] },
        'all/overlay.yaml': application('overlay'),
        'all/kustomization.yaml': { resources: ['overlay.yaml', '../base'] },
      })
      if (state === 'warm') await run()
      write(root, { 'overlay/kustomization.yaml': { resources: ['../base'], namePrefix: 'new-' } })
      expect((await run({ applications: ['all'] })).report.standalone).toMatchObject([{ id: 'all', objects: 2 }])
    })

    test('takes in a chart that no longer renders as its pinned revision does', async () => {
      const { root, run } = setUp({
        ...chart('next', sized, withValuesAt('next', 'v1', 'HEAD')),
        'next/templates/scaler.yaml': autoscaler(),
        'values/next.yaml': 'replicas: 2\n',
      })
      git(root, 'tag', 'v1')
      if (state === 'warm') await run()
      write(root, { 'values/next.yaml': 'replicas: 5\n' })
      expect((await run({ since: 'HEAD' })).report.findings).toMatchObject([{ rule: 'hpa-replicas', targetId: 'next' }])
    })
  })

  describe("forgets a neighbour's outline", () => {
    const foundFor = async (run) => (await run({ applications: ['shop'] })).found

    test('when the branch of its values moves', async () => {
      const template = printYaml(scalerIn('here')).replace('here', '{{ .Values.home }}')
      const { root, run } = setUp({
        ...chart('scaler', template, withValuesAt('scaler', 'HEAD', 'release')),
        'values/scaler.yaml': { home: 'other' },
      })
      git(root, 'branch', 'release')
      expect((await run()).found).toEqual([])
      git(root, 'checkout', '-q', 'release')
      commit(root, { 'values/scaler.yaml': { home: 'shop' } })
      git(root, 'checkout', '-q', 'main')
      expect(await foundFor(run)).toEqual(['hpa-replicas shop'])
    })

    test('when its commit is fetched', async () => {
      const other = createRepository(chart('scaler', scalerIn('shop')))
      const targetRevision = git(other, 'rev-parse', 'HEAD')
      const { root, run } = setUp(chart('scaler', scalerIn('other'), { source: { targetRevision } }))
      expect((await run()).found).toEqual([])
      git(root, 'fetch', '-q', other, 'main:next')
      expect(await foundFor(run)).toEqual(['hpa-replicas shop'])
    })

    test('when its branch is no longer the one under test', async () => {
      const { root, run } = setUp(chart('scaler', scalerIn('other'), { source: { targetRevision: 'dev' } }))
      git(root, 'remote', 'remove', 'origin')
      git(root, 'checkout', '-qb', 'dev')
      expect((await run()).found).toEqual([])
      commit(root, { 'scaler/templates/all.yaml': scalerIn('shop') })
      git(root, 'checkout', '-q', 'main')
      expect(await foundFor(run)).toEqual(['hpa-replicas shop'])
    })
  })

  test('discovers the base too if a generator reads the edited file', async () => {
    const { spec } = application('shop')
    const generator = { git: { repoURL: spec.source.repoURL, revision: 'HEAD', files: [{ path: 'shop/values.yaml' }] } }
    const set = object('argoproj.io/v1alpha1', 'ApplicationSet', 'copies', {
      spec: {
        generators: [{ ...generator, selector: { matchLabels: { replicas: '2' } } }],
        template: {
          metadata: { name: 'copy' },
          spec: application('billing', { destination: { namespace: 'shop' } }).spec,
        },
      },
    })
    const { root, run } = setUp({ 'argocd/copies.yaml': set })
    write(root, { 'shop/values.yaml': 'replicas: 3\n' })
    const { fixed } = (await run({ since: 'HEAD' })).report.comparison
    expect(fixed.map(({ application }) => application)).toContain('copy')
  })
})
