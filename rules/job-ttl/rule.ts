import {
  type Problem,
  type Remedy,
  type Resource,
  type Rule,
  type Write,
  countOf,
  isAtLeast,
  nameOf,
  numberAt,
  placeIn,
  valueAt,
} from '../../src/api.js'

const TTL = ['spec', 'ttlSecondsAfterFinished']
const SHORT_SECONDS = 10

export const jobTtl: Rule = {
  id: 'job-ttl',
  summary: 'A Job that is no hook deletes itself after it finishes, and so goes missing.',
  severity: 'error',
  predict(job) {
    const seconds = lifetimeOf(job)
    return seconds !== undefined && valueAt(job.data, 'spec', 'suspend') !== true ? [goesMissing(job, seconds)] : []
  },
  check(job) {
    const isBrief = job.role === 'hook' && (lifetimeOf(job) ?? Infinity) < SHORT_SECONDS
    // From 3.0 a finalizer keeps the hook: https://github.com/argoproj/argo-cd/issues/21055
    return isBrief && job.target.instance.settings.release.ask((release) => !isAtLeast(release, 3, 0))
      ? [hangsTheSync(job)]
      : []
  },
}

function lifetimeOf({ group, kind, data }: Resource): number | undefined {
  return kind === 'Job' && group === 'batch' ? numberAt(data, ...TTL) : undefined
}

function removal(job: Resource): Remedy {
  return {
    kind: 'source',
    description: `remove ttlSecondsAfterFinished from ${nameOf(job)}`,
    steps: [{ action: 'remove', place: placeIn(job, ...TTL) }],
  }
}

function goesMissing(job: Resource, seconds: number): Write {
  const selfHeals = job.target.application?.automated?.selfHeal
  const hook = placeIn(job, 'metadata', 'annotations', 'argocd.argoproj.io/hook')
  return {
    stage: 'controller',
    fields: [],
    message: `${nameOf(job)} is deleted ${countOf(seconds, 'second')} after it finishes, and then counts as missing`,
    details: [selfHeals ? 'self-heal is on, so it runs again and again' : 'each sync runs it again'],
    cause: placeIn(job, ...TTL),
    remedies: [
      removal(job),
      {
        kind: 'source',
        description: `make ${nameOf(job)} a Sync hook, which Argo CD does not compare`,
        consequence: 'the Job runs on every sync',
        steps: [{ action: 'set', place: hook, value: 'Sync' }],
      },
    ],
  }
}

function hangsTheSync(job: Resource): Problem {
  return {
    target: job.target,
    resource: job,
    severity: 'warning',
    fields: [TTL],
    message: `the hook ${nameOf(job)} can be deleted before Argo CD sees it finish, and the sync then waits for ever`,
    details: ['Argo CD 3.0 and later keep a hook until they have seen its result'],
    cause: placeIn(job, ...TTL),
    remedies: [removal(job)],
  }
}
