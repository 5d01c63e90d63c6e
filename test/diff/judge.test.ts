import { describe, expect, test } from 'vitest'
import { lintFiles, lintObjects } from '../support/lint.js'
import { argocdCm, autoscaler, deployment, scaledDeployment } from '../support/objects.js'

const severities = ({ findings }) => findings.map(({ severity, rule }) => `${severity} ${rule}`)
const annotated = (object, annotations) => ({ ...object, metadata: { ...object.metadata, annotations } })

describe('strategies', () => {
  // A null count drifts client-side only.
  const nullReplicas = () => {
    const web = deployment()
    return [{ ...web, spec: { ...web.spec, replicas: null } }, autoscaler()]
  }

  test('an object can choose server-side apply for itself', async () => {
    const [web, hpa] = nullReplicas()
    expect(severities(await lintObjects([web, hpa]))).toEqual(['error hpa-replicas'])
    const optedIn = annotated(web, { 'argocd.argoproj.io/sync-options': 'Validate=false, ServerSideApply=true' })
    expect(severities(await lintObjects([optedIn, hpa]))).toEqual(['note hpa-replicas'])
  })

  test('--assume-diff outranks the Application, and the configuration does not', async () => {
    const spec = { syncPolicy: { syncOptions: ['ServerSideApply=true'] } }
    const forced = await lintObjects(nullReplicas(), { spec, assumeDiff: 'client-side' })
    expect(severities(forced)).toEqual(['error hpa-replicas'])
    expect(forced.applications[0].strategy).toBe('client-side')
    const files = { '.driftlint.yaml': { assume: { diffStrategy: 'client-side' } } }
    expect(severities(await lintObjects(nullReplicas(), { spec, files }))).toEqual(['note hpa-replicas'])
  })

  test('without an Application, drift under some strategies is a warning that names them', async () => {
    const report = await lintFiles({ 'shop/all.yaml': nullReplicas() })
    expect(severities(report)).toEqual(['warning hpa-replicas'])
    expect(report.findings[0].details[0]).toContain('only under the client-side diff')
    expect(severities(await lintFiles({ 'shop/all.yaml': scaledDeployment() }))).toEqual(['error hpa-replicas'])
  })

  test('files that nothing deploys get no error where other files are deployed', async () => {
    const files = { 'drafts/all.yaml': scaledDeployment() }
    const report = await lintObjects(deployment(), { files, paths: ['drafts'] })
    expect(severities(report)).toEqual(['warning hpa-replicas'])
    expect(report.findings[0].application).toBeNull()
  })
})

describe('what is compared', () => {
  test.for([
    [{ 'argocd.argoproj.io/hook': 'PostSync' }, []],
    [{ 'argocd.argoproj.io/hook': 'Skip' }, []],
    [{ 'helm.sh/hook': 'test' }, []],
    [{ 'helm.sh/hook': 'crd-install' }, ['error hpa-replicas']],
  ])('a Deployment with %j', async ([annotations, expected]) => {
    const [web, hpa] = scaledDeployment()
    expect(severities(await lintObjects([annotated(web, annotations), hpa]))).toEqual(expected)
  })

  test('an excluded kind is not compared', async () => {
    const files = {
      'argocd/cm.yaml': argocdCm({ 'resource.exclusions': '- apiGroups: ["app*"]\n  kinds: [Deployment]\n' }),
    }
    expect(severities(await lintObjects(scaledDeployment(), { files }))).toEqual([])
  })

  test('of two objects with one identity, the last counts', async () => {
    expect(severities(await lintObjects([...scaledDeployment(), deployment()]))).toEqual([])
  })
})

describe('ignore rules', () => {
  test.for([
    [{ group: 'a{pps,b}', kind: 'Deploy*', jsonPointers: ['/spec/replicas'] }, true],
    [{ jsonPointers: ['/spec'] }, true],
    [{ jsonPointers: ['text/spec/replicas'] }, true],
    [{ namespace: 'shop', jsonPointers: ['/spec/replicas'] }, true],
    [{ namespace: 'other', jsonPointers: ['/spec/replicas'] }, false],
    [{ jqPathExpressions: ['select(.metadata.namespace == "shop") | .spec.replicas'] }, true],
    [{ jqPathExpressions: ['.spec.paused) | del(.spec.replicas'] }, true],
    [{ jqPathExpressions: ['.spec.replicas | select(. == 2)'] }, true],
    [{ jqPathExpressions: ['.spec.replicas | select(. == 4)'] }, false],
    [{ jqPathExpressions: ['.spec.absent[], .spec.replicas'] }, false],
    [{ managedFieldsManagers: ['kube-controller-manager'] }, true],
    [{ managedFieldsManagers: ['Kube-Controller-Manager'] }, false],
  ])('%j hides the count: %s', async ([rule, isHidden]) => {
    const ignoreDifferences = [{ group: 'apps', kind: 'Deployment', ...rule }]
    const report = await lintObjects(scaledDeployment(), { spec: { ignoreDifferences } })
    expect(severities(report).includes('error hpa-replicas')).toBe(!isHidden)
  })
})

test('a certain write that differs only on top of a guessed one is no error', async () => {
  const ingress = {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name: 'web' },
    spec: { ingressClassName: null, defaultBackend: { service: { name: 'web', port: { number: 80 } } } },
  }
  const row = { controller: 'tuner', group: 'networking.k8s.io', kind: 'Ingress', fields: ['/spec/ingressClassName'] }
  const lint = (write) =>
    lintObjects([ingress], { files: { '.driftlint.yaml': { controllers: [{ ...row, ...write }] } } })
  expect(severities(await lint({ action: 'removes' }))).toEqual(['warning controller-owned-field'])
  expect(severities(await lint({ action: 'sets', value: 'edge' }))).toEqual(['error controller-owned-field'])
})
