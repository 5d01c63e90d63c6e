// --assume: lints one state of the repository as things are today and as they would be, and gives the difference.
import type { CheckOptions } from '../check.js'
import type { Reported } from '../findings/finding.js'
import { isWorse } from '../findings/severity.js'
import { type Linted, VOCABULARY, findingsFrom } from '../lint.js'
import type { Strategy } from '../model/application.js'
import type { Assumptions, Config } from '../repository/config/config.js'
import type { Snapshot } from '../repository/snapshot.js'
import type { Workspace } from '../repository/workspace.js'
import type { Session } from '../session.js'
import { unique } from '../system/collections.js'
import { UsageError } from '../system/errors.js'
import { consequences, needlessIgnoreRules } from './assumed-effects.js'
import { parseAssumptions, releasesAhead, withAssumptions } from './assumed-keys.js'
import { type Comparison, compare } from './compare.js'
import type { Sides } from './review.js'

export async function lintAssuming(
  session: Session,
  { snapshot, config }: Workspace,
  options: CheckOptions,
): Promise<{ sides: Sides; assumeDiff?: Strategy }> {
  if (options.since !== undefined || options.staged || options.updateBaseline)
    throw new UsageError(
      '--assume compares with today, so it cannot be combined with --since, --staged or --update-baseline',
    )
  const assumed = parseAssumptions(options.assume ?? [], VOCABULARY)
  const assumeDiff = assumed.diffStrategy ?? options.assumeDiff
  const lintAs = (state: Snapshot, settings: Config) =>
    session.lint(state, withAssumptions(settings, assumed), 'head', assumeDiff)

  let [today, then] = [await session.lint(snapshot, config), await lintAs(snapshot, config)]
  const steady = steadyKubernetes(today, then, assumed)
  const todays = steady ? withAssumptions(config, steady) : config
  if (steady) [today, then] = [await session.lint(snapshot, todays), await lintAs(snapshot, todays)]

  const diagnostics = [...releasesAhead(assumed), ...(await consequences(today, then))]
  const oldNotes = new Set(today.reported.filter((entry) => !isLoud(entry)).map(({ finding }) => finding.fingerprint))
  // Notes come with every switch and harm nothing, so drift that becomes one has stopped.
  const noted = (linted: Linted) => ({
    ...linted,
    reported: linted.reported.filter((entry) => isLoud(entry) || oldNotes.has(entry.finding.fingerprint)),
    diagnostics: [...linted.diagnostics, ...diagnostics],
  })
  /** A fix is merged before the change is made, so what it would break today counts against it. */
  const relint = async (state: Snapshot) => {
    const [now, later] = [await session.lint(state, todays), await lintAs(state, todays)]
    return noted({ ...later, reported: [...later.reported, ...worseIn(now, today)] })
  }
  return { sides: { head: noted(then), relint, compare: (head) => difference(today, head) }, assumeDiff }
}

/** An unknown release of Kubernetes is guessed from Argo CD's, but an upgrade of Argo CD does not move it. */
function steadyKubernetes(today: Linted, then: Linted, assumed: Assumptions): Assumptions | undefined {
  const likeliest = ({ targets }: Linted) => unique(targets.map(({ kubernetes }) => kubernetes.allowed[0]))
  const [kubernetesVersion, other] = likeliest(today)
  const isGuessed = today.targets.every(({ kubernetes }) => kubernetes.source.kind === 'guess')
  const moves = !assumed.kubernetesVersion && likeliest(then).some((release) => release !== kubernetesVersion)
  return isGuessed && moves && other === undefined ? { kubernetesVersion } : undefined
}

const isLoud = ({ finding }: Reported) => finding.severity !== 'note'

/** The errors and warnings of one lint that the other lacks, or has as less. */
function worseIn(one: Linted, other: Linted): Reported[] {
  const known = new Map(other.reported.map(({ finding }) => [finding.fingerprint, finding.severity]))
  return one.reported.filter(({ finding }) => isWorse(finding.severity, known.get(finding.fingerprint) ?? 'note'))
}

async function difference(today: Linted, then: Linted): Promise<Comparison> {
  const { change, added, fixed } = await compare(today, then)
  const needless = await findingsFrom(await needlessIgnoreRules(today, then), then.workspace, then.targets)
  return {
    change,
    added: [...added, ...needless.reported],
    fixed: fixed.filter(isLoud),
    affected: new Set(then.targets.map(({ id }) => id)),
  }
}
