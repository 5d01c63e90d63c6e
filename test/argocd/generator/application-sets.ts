import { isDeepStrictEqual } from 'node:util'
import fc from 'fast-check'
import { printYaml } from '../../../src/yaml/print.js'
import { expand } from '../../support/application-sets.js'
import { ORIGIN } from '../../support/repository.js'

const oneOf = fc.constantFrom
const some = (fields) => fc.record(fields, { requiredKeys: [], noNullPrototype: true })
const often = (likely, rare) => fc.oneof({ weight: 8, arbitrary: likely }, { weight: 1, arbitrary: rare })

export const FILES = {
  'apps/One_x/settings.yaml': { key: 'k1', a: 'text', b: null, c: { x: 1000000, y: null } },
  'apps/two/settings.yaml': { key: 'k2', a: 0, b: false, c: {}, d: ['p', 'q'] },
  'apps/two/deep/settings.yaml': printYaml([
    { key: 'k3', a: '' },
    { key: 'k1', c: { x: 0.5 }, d: [] },
  ]),
  'apps/.hidden/settings.yaml': { key: 'k4' },
  'other/empty.json': '{}',
}

const cluster = (name, labels, annotations) => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: {
    name: name.toLowerCase().replace('_', '-'),
    labels: { 'argocd.argoproj.io/secret-type': 'cluster', ...labels },
    annotations,
  },
  // No Application of these sets deploys to them, so they are never dialled.
  stringData: { name, server: `https://127.0.0.1:6443/${name}`, config: '{"bearerToken":"never-kept"}' },
})
export const CLUSTERS = [cluster('k1', { env: 'prod', tier: '' }, { region: 'eu' }), cluster('West_2', { env: 'dev' })]

const text = oneOf('', 'one', 'Two words', '0')
const value = oneOf(null, '', 0, false, true, 'v', 12, [], ['i', 'j'], {}, { x: 'deep' }, { x: null, z: 0 })
const selector = oneOf(
  { matchLabels: { env: 'prod' } },
  { matchLabels: { 'argocd.argoproj.io/secret-type': 'cluster' } },
  { matchExpressions: [{ key: 'env', operator: 'NotIn', values: ['prod'] }] },
  { matchExpressions: [{ key: 'tier', operator: 'Exists' }] },
)
const rowSelector = oneOf(
  { matchLabels: { key: 'k1' } },
  { matchExpressions: [{ key: 'a', operator: 'Exists' }] },
  { matchExpressions: [{ key: 'b', operator: 'DoesNotExist' }] },
  { matchExpressions: [{ key: 'c.x', operator: 'NotIn', values: ['deep'] }] },
  { matchExpressions: [{ key: 'metadata.labels.env', operator: 'In', values: ['dev'] }] },
)

const GO = [
  ...['.key', '.a', '.b', '.c', '.c.x', '.c.y', '.d', '.name', '.nameNormalized', '.project', '.values.v'],
  ...['.path.basename', '.path.basenameNormalized', '.path.filename', '.p.path.path', '.metadata.labels.env'],
  ...['.a | default "none"', '.b | toJson', 'dig "c" "x" "none" .', 'hasKey . "b"', 'index . "a"', 'toJson .'],
  ...['.key | normalize', 'get . "c" | toYaml', 'if .a }}yes{{ else }}no{{ end', 'range .d }}{{ . }},{{ end'],
].map((action) => `{{ ${action} }}`)
const FLAT = [
  ...['key', ' a ', 'b', 'c', 'c.x', 'd.0', 'name', 'nameNormalized', 'project', 'values.v', 'path', 'path[1]'],
  ...['path.basename', 'path.filenameNormalized', 'p.path', 'metadata.labels.env', 'metadata.annotations.region'],
].map((key) => `{{${key}}}`)

function generators(isGo) {
  const action = oneOf(...(isGo ? GO : FLAT))
  const parameter = isGo ? value : often(text, value)
  const rows = (field) =>
    fc
      .array(some({ a: field, b: field, c: field, d: field }), { minLength: 1, maxLength: 3 })
      .map((elements) => elements.map((element, index) => ({ key: `k${index + 1}`, ...element })))
  const values = some({ values: fc.record({ v: fc.oneof(text, action) }) })
  const paths = (...patterns) =>
    fc.uniqueArray(oneOf(...patterns), { minLength: 1, maxLength: 2 }).map((chosen) => chosen.flat())
  const git = fc.oneof(
    fc.record({ directories: paths({ path: 'apps/*' }, { path: '*/*/*' }, { path: 'apps/t?o', exclude: true }) }),
    fc.record({
      files: paths({ path: 'apps/*/settings.yaml' }, { path: 'other/*' }, { path: '*deep*', exclude: true }),
    }),
  )
  const joined = (...parts) => fc.tuple(...parts).map((all) => Object.assign({}, ...all))
  const selected = (generator) => joined(generator, often(fc.constant({}), fc.record({ selector: rowSelector })))
  const plain = selected(
    fc.oneof(
      fc.record({ list: fc.record({ elements: rows(parameter) }) }),
      fc.record({ list: rows(value).map((elements) => ({ elements: [], elementsYaml: printYaml(elements) })) }),
      fc.record({ clusters: joined(some({ selector }), values) }),
      fc.record({
        git: joined(git, values, some({ pathParamPrefix: oneOf('p') }), oneOf({ repoURL: ORIGIN, revision: 'HEAD' })),
      }),
    ),
  )
  const templated = fc.record({ list: fc.record({ elements: fc.tuple(fc.record({ e: action, b: parameter })) }) })
  const combined = (part) =>
    selected(
      fc.oneof(
        fc.record({ matrix: fc.record({ generators: fc.tuple(part, often(part, templated)) }) }),
        fc.record({
          merge: fc.record({ mergeKeys: oneOf(['key'], ['name'], ['key', 'a']), generators: fc.tuple(part, part) }),
        }),
      ),
    )
  return { action, generator: fc.oneof(plain, combined(plain), combined(often(plain, combined(plain)))) }
}

/** Rows must differ in name, so a Go template hashes its row, and a flat one names all that can tell rows apart. */
const NAME = {
  true: '{{ toJson . | sha1sum | trunc 10 }}',
  false: '{{key}}-{{nameNormalized}}-{{path.basenameNormalized}}-{{p.path.basenameNormalized}}',
}

const sets = fc.boolean().chain((isGo) => {
  const { action, generator } = generators(isGo)
  const patch = fc
    .tuple(action, oneOf('', '  project: other\n', '  ignoreDifferences: null\n', '  info: []\n', '  unknown: 1\n'))
    .map(
      ([inner, more]) =>
        `metadata:\n  annotations:\n    patched: |-\n      ${inner}!\nspec:\n  revisionHistoryLimit: 1\n${more}`,
    )
  return fc.record({
    generator,
    actions: fc.array(action, { minLength: 4, maxLength: 4 }),
    options: some({ goTemplateOptions: oneOf(['missingkey=error'], ['missingkey=zero']), templatePatch: patch }),
    isGo: fc.constant(isGo),
  })
})

function setOf({ generator, actions: [first, second, third, pruned], options, isGo }, index) {
  const name = `set-${index}`
  return JSON.parse(
    JSON.stringify({
      apiVersion: 'argoproj.io/v1alpha1',
      kind: 'ApplicationSet',
      metadata: { name, namespace: 'argocd' },
      spec: {
        goTemplate: isGo,
        generators: [generator],
        ...options,
        template: {
          metadata: { name: `${name}-${NAME[isGo]}`, annotations: { first: `<${first}>` }, description: pruned },
          spec: {
            project: 'default',
            destination: { name: 'nowhere', unknown: pruned },
            source: { repoURL: 'none', path: 'none', helm: { valuesObject: { second: `<${second}>`, unset: null } } },
            ignoreDifferences: [{ kind: 'ConfigMap' }],
            info: [{ name: 'third', value: `<${third}>` }],
          },
        },
      },
    }),
  )
}

const essence = ({ metadata: { name, annotations }, spec }) => ({
  name,
  annotations,
  project: spec.project,
  values: spec.source.helm.valuesObject,
  info: spec.info?.length ? spec.info : undefined,
  ignoreDifferences: spec.ignoreDifferences,
  revisionHistoryLimit: spec.revisionHistoryLimit,
})
const inOrder = (applications) => applications.map(essence).sort((left, right) => left.name.localeCompare(right.name))

export function sampleSets(seed, count) {
  return fc.sample(sets, { seed, numRuns: count }).map(setOf)
}

/** What `argocd appset generate` asks for: the controller's generators and templates run, and nothing is stored. */
export async function generatedByArgoCd(set, url) {
  const response = await fetch('http://127.0.0.1:8080/api/v1/applicationsets/generate', {
    method: 'POST',
    headers: { 'content-type': 'application/json' },
    body: JSON.stringify({ applicationSet: set }).replaceAll(ORIGIN, url),
  })
  const { applications = [], message } = await response.json()
  return { applications, refusal: message }
}

/** `undefined` where both refuse the set, or both give the same Applications. Repeated names are left out of both. */
export async function disagreement(set, { applications, refusal }, options) {
  const ours = await expand(set, { files: FILES, ...options })
  const names = applications.map(({ metadata }) => metadata.name)
  const isSingle = ({ metadata: { name } }) => names.indexOf(name) === names.lastIndexOf(name)
  const isRefused = ours.said.some((line) => / fails to generate: |^render-failed: /.test(line))
  const real = refusal ?? inOrder(applications.filter(isSingle))
  const found = isRefused ? ours.said : inOrder(ours.applications.map(({ manifest }) => manifest.data).filter(isSingle))
  return (refusal && isRefused) || isDeepStrictEqual(real, found) ? undefined : { spec: set.spec, real, found }
}
