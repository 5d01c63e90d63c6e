import { type Problem, type ReasonCode, type Revised, type Rule, gapsOf, statusOf } from '../../src/api.js'

/** Where one of these appears with a change, the change is its cause, not the machine that we run on. */
const CAUSED_BY_FILES: ReasonCode[] = ['download-failed', 'no-source', 'outside-repository', 'render-failed', 'limit']

export const renderFailed: Rule = {
  id: 'render-failed',
  summary: 'Argo CD cannot render the source, so it can neither compare nor sync the Application.',
  severity: 'error',
  inspect: ({ targets }) =>
    targets.flatMap((target) =>
      target.sources.flatMap(({ failures }, index) =>
        failures
          .filter(({ kind }) => kind === 'render')
          .map((failure): Problem => ({
            target,
            severity: 'error',
            message: `the render fails: ${failure.message}`,
            details: ['Argo CD reports a ComparisonError and syncs nothing of the Application until this is mended'],
            cause: () => failure.trace(),
            key: `source ${index}`,
            assumptions: failure.assumption === undefined ? [] : [failure.assumption],
            remedies: [{ kind: 'source', description: 'correct what the message names' }],
          })),
      ),
    ),
  compare: noLongerRenders,
}

function noLongerRenders({ before, after: { target } }: Revised): Problem[] {
  const gaps = gapsOf(target)
  const [gap] = gaps
  const isReported = target.sources.some(({ failures }) => failures.length > 0)
  if (!gap || isReported || statusOf(before.target) !== 'checked') return []
  const isCertain = gaps.some(({ code, transient }) => CAUSED_BY_FILES.includes(code) && !transient)
  const source = target.sources.find((candidate) => candidate.gaps.length > 0)
  return [
    {
      target,
      severity: isCertain ? 'error' : 'warning',
      message: `${target.name} rendered before this change and no longer does in full: ${gap.reason}`,
      cause: source?.place ?? target.place,
      key: 'no longer renders',
    },
  ]
}
