import { execFileSync } from 'node:child_process'
import fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { directorySnapshot } from '../../src/repository/disk.js'
import { Sandbox } from '../../src/sources/plugin/sandbox.js'
import { Shell } from '../../src/sources/plugin/shell.js'
import { printYaml } from '../../src/yaml/print.js'
import { lintFiles, outline } from '../support/lint.js'
import { application } from '../support/repository.js'
import { configMap, deployment, folderWith, lineOf, outcome, renderSource } from '../support/sources.js'

const spec = (script, more) => ({ generate: { command: ['bash', '-c'], args: [script] }, ...more })
const plugin = (script, more, name = 'cmp') => ({
  kind: 'ConfigManagementPlugin',
  metadata: { name },
  spec: spec(script, more),
})
const init = (script) => ({ init: { command: ['sh', '-c', script] } })
const env = (variables) => Object.entries(variables).map(([name, value]) => ({ name, value }))
const through = (definition, files, block = {}, options = {}) =>
  renderSource({ ...files, 'argocd/plugin.yaml': definition }, { plugin: { name: 'cmp', ...block } }, options)

const overlay = { 'shop/kustomization.yaml': 'resources: [a.yaml]\n', 'shop/a.yaml': configMap('a') }
const chart = {
  'shop/Chart.yaml': 'apiVersion: v2\nname: shop\nversion: 1.0.0\n',
  'shop/values.yaml': 'data:\n  size: default\n',
  'shop/templates/a.yaml':
    'apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: {{ .Release.Name }}.{{ .Release.Namespace }}\ndata:\n  {{- toYaml .Values.data | nindent 2 }}\n',
}
const encrypted = 'ENC[AES256_GCM,data:aGk=,iv:aXY=,tag:dGFn,type:str]'
const sopsBlock = `sops:\n  mac: ${encrypted}\n  version: 3.9.0\n`

describe('a definition', () => {
  const build = 'kustomize build . | argocd-vault-plugin generate -'
  const legacy = printYaml([{ name: 'cmp', ...spec(build) }])
  const indented = printYaml(plugin(build)).replaceAll(/^(?=.)/gm, '    ')
  test.each([
    ['in a file', plugin(build)],
    ['in a ConfigMap', configMap('cmp', { 'plugin.yaml': JSON.stringify(plugin(build)) })],
    [
      'in the template of a ConfigMap',
      `{{- if .Values.on }}\nkind: ConfigMap\ndata:\n  plugin.yaml: |\n${indented}{{- end }}\n`,
    ],
    ['in chart values', { 'argo-cd': { configs: { cmp: { plugins: { cmp: spec(build) } } } } }],
    ["in the operator's resource", { kind: 'ArgoCD', spec: { configManagementPlugins: legacy } }],
    ['in argocd-cm', configMap('argocd-cm', { configManagementPlugins: legacy })],
  ])('%s is found', async (_, definition) => {
    const source = await through(definition, overlay)
    expect(await outcome(source)).toEqual(['ConfigMap/a'])
    expect(source.inputs).toContain('argocd/plugin.yaml')
  })

  test('is named with its version', async () => {
    expect(await outcome(await through(plugin(build, { version: 'v1' }), overlay, { name: 'cmp-v1' }))).toEqual([
      'ConfigMap/a',
    ])
  })
})

test.each([
  [configMap('other'), 'which this repository does not define'],
  [[plugin('kustomize build'), plugin('cat a.yaml')], 'define differently'],
  [plugin('kustomize build . | gomplate --token hunter2'), 'whose step `gomplate` is not known'],
  [plugin('kustomize build', init('make generate')), 'whose step `make generate` is not known'],
  [plugin('helm template x . --post-renderer ./x'), '`helm template` cannot be followed: the flag --post-renderer'],
  [
    plugin('kustomize build overlays/$CLUSTER'),
    '`kustomize build` cannot be followed: it needs a variable of its sidecar',
  ],
  [plugin('if [ "$MODE" = a ]; then kustomize build; fi'), 'it needs a variable of its sidecar'],
  [plugin('cat /etc/passwd'), '/etc/passwd lies outside the repository'],
  [plugin('cat a.yaml a.yaml'), 'it joins two outputs without ---'],
  [plugin('set -e; test -f Chart.yaml; kustomize build'), 'whose command fails for this folder'],
  [plugin('S=\'eval "$S"\'; eval "$S"'), 'it takes too many steps to follow'],
  [plugin(`A=aaaa; ${'A=$A$A; '.repeat(40)}`), 'a word grows too long'],
  [plugin(`cat a.yaml >/tmp/a; ${'cat /tmp/a /tmp/a >/tmp/a; '.repeat(40)}`), 'it prints too much'],
  [plugin(`cat ${'../*/'.repeat(40)}a.yaml`), 'it takes too many steps'],
  [plugin('kustomize build; echo ---; '.repeat(51)), 'it renders more than 50 times'],
  [plugin('kustomize build "'), 'its script does not parse'],
])('what cannot be followed is named, and all its files are inputs: %#', async (definition, reason) => {
  const { manifests, failures, gaps, inputs } = await through(definition, overlay)
  expect([manifests, failures]).toEqual([[], []])
  expect(gaps).toEqual([{ code: 'plugin', reason: expect.stringContaining(reason) }])
  expect(gaps[0].reason).not.toContain('hunter2')
  expect(inputs).toEqual(expect.arrayContaining(Object.keys(overlay)))
})

describe('helm template', () => {
  const command = 'helm template $ARGOCD_APP_NAME -n "$ARGOCD_APP_NAMESPACE"'
  const sizeIn = async ({ manifests: [manifest] }) =>
    `${manifest.name} ${manifest.data.data.size} ${lineOf(await manifest.trace(['data', 'size']))}${manifest.provisional ? '?' : ''}`
  const files = {
    ...chart,
    'shop/prod.yaml': 'data:\n  size: large\n',
    'shop/fill.yaml': '\ndata:\n  size: $ARGOCD_ENV_SIZE\n',
  }
  const variables = env({ ARGS: '-f prod.yaml', VALUES: 'data:\n  size: $ARGOCD_APP_NAME\n', SIZE: 'tiny' })
  test.each([
    [`${command} .`, 'shop.shop default shop/values.yaml:2'],
    [
      `${command} \${ARGOCD_ENV_ARGS} \${ARGOCD_ENV_NONE} . |\n argocd-vault-plugin generate -`,
      'shop.shop large shop/prod.yaml:2',
    ],
    [`${command} -f <(echo "$ARGOCD_ENV_VALUES") .`, 'shop.shop shop source.yaml:10'],
    [
      `echo "$ARGOCD_ENV_VALUES" > /tmp/v.yaml && ${command} -f prod.yaml --values=/tmp/v.yaml .`,
      'shop.shop shop source.yaml:10',
    ],
    [`envsubst < fill.yaml | ${command} . -f -`, 'shop.shop tiny shop/fill.yaml:3'],
    [`${command} . --set data.size=$ARGOCD_ENV_SIZE,other=1`, 'shop.shop tiny source.yaml:12'],
    [`${command} . --set data.size=$REGION`, 'shop.shop ⟪REGION⟫ source.yaml:2?'],
    ['helm template --name-template=x --namespace=y .', 'x.y default shop/values.yaml:2'],
  ])('%s', async (script, expected) => {
    const definition = plugin(script, init('helm repo add a https://charts.example.com; helm dependency build'))
    expect(await sizeIn(await through(definition, files, { env: variables }))).toBe(expected)
  })

  test('its output may go through Kustomize, and is traced through both', async () => {
    const script = `${command} . -f prod.yaml --set data.more=$ARGOCD_ENV_SIZE --kube-version $KUBE_VERSION > all.yaml && kustomize build`
    const kustomization = 'resources: [./all.yaml]\nnameSuffix: -x\ncommonAnnotations: {a: b}\n'
    const source = await through(
      plugin(script),
      { ...files, 'shop/kustomization.yaml': kustomization },
      { env: variables },
    )
    expect(await outcome(source)).toEqual(['ConfigMap/shop.shop-x'])
    expect([await sizeIn(source), source.manifests[0].data.data.more]).toEqual([
      'shop.shop-x large shop/prod.yaml:2',
      'tiny',
    ])
    expect(lineOf(await source.manifests[0].trace(['metadata', 'annotations', 'a']))).toBe('shop/kustomization.yaml:3')
  })

  test('a failure that a missing value may cause is no error', async () => {
    const picky = { ...chart, 'shop/templates/b.yaml': '{{ if ne .Values.zone "eu" }}{{ fail "zone" }}{{ end }}' }
    expect(await outcome(await through(plugin(`${command} . --set zone=$ZONE`), picky))).toEqual(['gap render-failed'])
  })
})

describe('a filler', () => {
  const dataOf = async (...args) => (await through(...args)).manifests.map(({ data }) => data.data ?? data.spec)

  test('envsubst gives known variables their value and type, and others a placeholder', async () => {
    const file =
      'apiVersion: a/v1\nkind: A\nmetadata: {name: a}\nspec:\n  count: $ARGOCD_ENV_N\n  host: a.${DOMAIN}\n  own: $PARAM_A_B_0-$ARGOCD_ENV_NONE.\n'
    const block = { env: env({ N: '3' }), parameters: [{ name: 'a-b', array: ['x'] }] }
    const spec = { count: 3, host: 'a.⟪DOMAIN⟫', own: 'x-.' }
    for (const script of [
      'kustomize build | envsubst',
      'envsubst < a.yaml',
      'for f in a*.yaml; do cat "$f"; echo ---; done | envsubst',
    ])
      expect(await dataOf(plugin(script), { ...overlay, 'shop/a.yaml': file }, block)).toEqual([spec])
    expect(await dataOf(plugin("cat a.yaml | envsubst '$ARGOCD_ENV_N'"), { 'shop/a.yaml': file }, block)).toMatchObject(
      [{ count: 3, host: 'a.${DOMAIN}' }],
    )
  })

  test('argocd-vault-plugin takes bare keys only beside its annotation', async () => {
    const data = { a: 'x <path:kv/shop#a> y', b: '<b | base64encode>' }
    const annotated = (annotations) => ({ ...configMap('b', data), metadata: { name: 'b', annotations } })
    const objects = [
      configMap('a', data),
      annotated({ 'avp.kubernetes.io/path': 'kv' }),
      annotated({ 'avp.kubernetes.io/ignore': 'true' }),
    ]
    expect(await dataOf(plugin('argocd-vault-plugin generate -s vault ./'), { 'shop/in/all.yaml': objects })).toEqual([
      { a: 'x ⟪path-kv/shop-a⟫ y', b: '<b | base64encode>' },
      { a: 'x ⟪path-kv/shop-a⟫ y', b: '⟪b-base64encode⟫' },
      data,
    ])
  })

  test('a file that sops decrypts for Kustomize is traced to the encrypted one', async () => {
    const files = {
      'shop/kustomization.yaml': 'resources: [a.yaml]\n',
      'shop/a.enc': printYaml(configMap('a', { key: encrypted })) + sopsBlock,
    }
    const { manifests, gaps, inputs } = await through(plugin('kustomize build', init('sops -d a.enc > a.yaml')), files)
    expect([manifests[0].data, gaps]).toEqual([configMap('a', { key: expect.stringMatching(/^⟪sops-\w+⟫$/) }), []])
    expect(lineOf(await manifests[0].trace(['data', 'key']))).toBe('shop/a.enc:6')
    expect(inputs).toContain('shop/a.enc')
  })

  test('text that only the real value would make sound is no error', async () => {
    const files = { 'shop/a.yaml': `${printYaml(configMap('a'))}$MORE\n` }
    expect(await outcome(await through(plugin('envsubst < a.yaml'), files))).toEqual(['gap plugin'])
  })
})

describe('discovery', () => {
  const files = { 'shop/in/a.yaml': configMap('a', { key: '<path:a#b>' }), 'shop/fill.conf': '' }
  const find = (script) => ({ find: { command: ['sh', '-c', script] } })
  test.each([
    [{ fileName: './*.conf' }, 'plugin'],
    [{ fileName: '**/a.yaml' }, 'plugin'],
    [{ fileName: 'a.yaml' }, 'directory'],
    [{ find: { glob: '**/a.yaml' } }, 'plugin'],
    [{ find: { command: ['find', '.', '-name', 'kustomization.yaml'] } }, 'directory'],
    [find('find . -name \'*.yaml\' | xargs -I {} grep "<path\\|avp\\.kubernetes" {} | grep .'), 'plugin'],
    [find('find . -maxdepth 1 -name a.yaml'), 'directory'],
    [find('python3 decide.py'), 'directory'],
  ])('%j', async (discover, type) => {
    const definition = plugin('argocd-vault-plugin generate .', { discover })
    const source = await renderSource({ ...files, 'argocd/plugin.yaml': definition })
    expect([source.type, await outcome(source)]).toEqual([type, type === 'plugin' ? ['ConfigMap/a'] : []])
  })

  test('takes the first plugin by name, and never a source that declares its type', async () => {
    const discover = { fileName: 'fill.conf' }
    const all = { ...files, 'plugins.yaml': [plugin('late', { discover }, 'b'), plugin('early', { discover }, 'a')] }
    expect((await renderSource(all)).gaps[0].reason).toContain('`early`')
    expect(await outcome(await renderSource(all, { directory: { recurse: true } }))).toEqual(['ConfigMap/a'])
  })

  test('a failure is certain if the source fails alike without the plugin', async () => {
    const assumed = async (script) => {
      const all = {
        'shop/kustomization.yaml': 'resources: [gone.yaml]\n',
        'shop/in/kustomization.yaml': 'resources: [lost.yaml]\n',
      }
      const { failures } = await renderSource({
        ...all,
        'plugin.yaml': plugin(script, { discover: { fileName: '*.yaml' } }),
      })
      return failures.map(({ assumption }) => assumption)
    }
    expect(await assumed('kustomize build')).toEqual([undefined])
    expect(await assumed('kustomize build in')).toEqual([expect.stringContaining('is installed')])
  })

  test('a failure rests on the word of a rule that cannot be followed', async () => {
    const all = { 'shop/a.json': '[', 'plugin.yaml': plugin('x', { discover: find('python3 decide.py') }) }
    expect((await renderSource(all)).failures[0].assumption).toBe('the plugin cmp does not claim this folder')
  })
})

test.each([
  ['helm', chart, 'ConfigMap/shop.shop'],
  ['kustomize', overlay, 'ConfigMap/a'],
  ['directory', { 'shop/in/a.yaml': configMap('$ARGOCD_APP_NAME') }, 'ConfigMap/shop'],
])('the plugins key has a plugin treated as %s', async (type, files, expected) => {
  const config = { exclude: [], plugins: { cmp: type } }
  expect(await outcome(await through(plugin('unknown'), files, {}, { config }))).toEqual([expected])
})

test('a folder that is not of the type that the plugins key gives is no error', async () => {
  const config = { exclude: [], plugins: { cmp: 'helm' } }
  expect(await outcome(await through(plugin('unknown'), overlay, {}, { config }))).toEqual(['gap plugin'])
})

test('drift behind a plugin is found, traced and fixed', async () => {
  const scaler = {
    apiVersion: 'autoscaling/v2',
    kind: 'HorizontalPodAutoscaler',
    metadata: { name: 'web' },
    spec: {
      scaleTargetRef: { apiVersion: 'apps/v1', kind: 'Deployment', name: 'web' },
      minReplicas: 4,
      maxReplicas: 9,
    },
  }
  const web = deployment()
    .replace('plain', '<path:kv/shop#mode>')
    .replace('  template:\n', '  selector: {matchLabels: {a: b}}\n  template:\n    metadata: {labels: {a: b}}\n')
  const files = {
    'argocd/shop.yaml': application('shop', { source: { plugin: { name: 'cmp' } } }),
    'argocd/plugin.yaml': { apiVersion: 'argoproj.io/v1alpha1', ...plugin('argocd-vault-plugin generate .') },
    'shop/web.yaml': web,
    'shop/scaler.yaml': scaler,
  }
  expect(outline(await lintFiles(files))).toEqual(['error hpa-replicas Deployment/web /spec/replicas shop/web.yaml:6'])
  const { patch } = await lintFiles(files, { fix: 'unsafe', dryRun: true })
  expect(patch).toContain('-  replicas: 2\n')
})

test('a script prints what bash prints', () => {
  const root = folderWith({ 'a.yaml': 'one\ntwo x\n', 'b.yml': 'three\n', '.c.yaml': '', 'in/d.yaml': 'two\n' })
  const word = fc.constantFrom(
    ...['a', '"a b"', "'$A'", '$A', '"$A"', '${A}x', '$ARGOCD_ENV_NO', '"$ARGOCD_ENV_NO"', '${ARGOCD_ENV_NO:-d e}'],
    ...[
      '"${A:+set}"',
      '${B#*/}',
      '${B##*/}',
      '${B%.*}',
      '*.yaml',
      '*.none',
      '*/*.y*ml',
      '"*"',
      '$(cat b.yml)',
      'a\\ b',
    ],
  )
  const words = fc.array(word, { maxLength: 3 }).map((all) => all.join(' '))
  const { script } = fc.letrec((tie) => ({
    script: fc.oneof(
      { maxDepth: 2 },
      words.map((all) => `printf '[%s]' ${all}`),
      fc.constantFrom(
        ...[
          'false',
          'A="x  y"',
          'echo $A',
          '[ -f a.yaml ]',
          '[ ! -d in ]',
          'test -z "$A"',
          '[[ $B == */*.yaml ]]',
          'exit 1',
        ],
        ...[
          'grep -rl two . | sort',
          "grep -q 'x\\|y' a.yaml",
          'find . -type f ! -name "*.yml" | sort',
          'ls in',
          'echo a >&2',
        ],
        ...["find . -name '[ab].*' -o -path './in/*' | sort | xargs cat", 'find in -name d.yaml -exec cat {} \\;'],
      ),
      fc.tuple(tie('script'), fc.constantFrom('; ', ' && ', ' || '), tie('script')).map((parts) => parts.join('')),
      fc
        .tuple(tie('script'), tie('script'))
        .map(([clause, body]) => `if { ${clause}; } >/dev/null; then ${body}; else echo no; fi`),
      fc.tuple(words, tie('script')).map(([all, body]) => `for A in ${all}; do ${body}; done`),
      tie('script').map((body) => `( ${body} )`),
    ),
  }))
  const scripts = fc.sample(script, { seed: Number(process.env.SEED ?? 1), numRuns: Number(process.env.RUNS ?? 200) })
  const variables = { A: 'p q', B: 'x/y/z.yaml' }
  const batch = scripts.map((each) => `( ${each} ); printf '%s\\0' " $(($? == 0))"`).join('\n')
  const options = {
    cwd: root,
    input: batch,
    env: { ...variables, PATH: process.env.PATH },
    encoding: 'utf8',
    stdio: 'pipe',
  }
  const real = execFileSync('bash', options).split('\0')
  const snapshot = directorySnapshot(root)
  for (const [index, each] of scripts.entries()) {
    const sandbox = new Sandbox(snapshot, '.', new Map(Object.entries(variables)))
    const { ok, output } = new Shell(sandbox).call(['bash', '-c', each])
    expect(`${sandbox.textOf(output)} ${Number(ok)}`, each).toBe(real[index])
  }
})
