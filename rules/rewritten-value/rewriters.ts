import type { Path } from '../../src/api.js'

/** An operator that writes its resources back through their Go types, and so respells values. */
export interface Rewriter {
  /** An id from src/cluster/operators.ts. */
  operator: string
  group: string
  kinds: string[]
  durations?: Path[]
  /** Every field that its schema marks as a quantity. */
  quantities?: true
  /** A webhook respells each write. A controller that does so `once` is undone by the next sync. */
  how: 'webhook' | 'controller' | 'once'
  /** The releases that do it. */
  releases?: string
  assumption: string
}

export const REWRITERS: readonly Rewriter[] = [
  // Its mutating webhook took every kind until 1.14 left it only CertificateRequests:
  // https://github.com/cert-manager/cert-manager/blob/v1.13.6/deploy/charts/cert-manager/templates/webhook-mutating-webhook.yaml
  {
    operator: 'cert-manager',
    group: 'cert-manager.io',
    kinds: ['Certificate'],
    durations: [
      ['spec', 'duration'],
      ['spec', 'renewBefore'],
    ],
    how: 'controller',
    releases: '<1.14.0',
    assumption: 'cert-manager is older than 1.14 and writes Certificates back',
  },
  // https://github.com/cloudnative-pg/cloudnative-pg/blob/v1.30.0/internal/webhook/v1/cluster_webhook.go
  {
    operator: 'cloudnative-pg',
    group: 'postgresql.cnpg.io',
    kinds: ['Cluster'],
    quantities: true,
    how: 'webhook',
    assumption: "CloudNativePG's mutating webhook is installed",
  },
  // https://github.com/argoproj/argo-cd/blob/v3.5.1/docs/user-guide/diffing.md
  {
    operator: 'argo-rollouts',
    group: 'argoproj.io',
    kinds: ['Rollout'],
    quantities: true,
    how: 'controller',
    assumption: 'Argo Rollouts writes the whole Rollout back',
  },
  // These releases add their finalizer by updating the whole object:
  // https://github.com/external-secrets/external-secrets/blob/v1.1.0/pkg/controllers/externalsecret/externalsecret_controller.go
  {
    operator: 'external-secrets',
    group: 'external-secrets.io',
    kinds: ['ExternalSecret'],
    durations: [['spec', 'refreshInterval']],
    how: 'once',
    releases: '0.20.0 - 1.1.0',
    assumption: 'the ExternalSecret is new',
  },
]
