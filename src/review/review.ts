import { type ReportParts, assembleReport, diagnosticsFor } from '../findings/assemble-report.js'
import type { Reported } from '../findings/finding.js'
import type { Linted, Relint } from '../lint.js'
import type { Strategy } from '../model/application.js'
import type { Report, UncheckedFile } from '../model/report.js'
import { countCauses } from '../report/causes.js'
import type { Snapshot } from '../repository/snapshot.js'
import type { Gap } from '../system/gap.js'
import { type Comparison, compare } from './compare.js'
import { type Selection, select } from './narrow.js'
import { uncheckedPaths, unreadFiles } from './unchecked.js'

/** The head, linted, and in a comparison the base too. */
export interface Sides {
  head: Linted
  base?: Linted
  /** Ids of the targets that were judged, if not all were. The others have no findings, and may lack their objects. */
  judged?: ReadonlySet<string>
  /** Without a base in git: what the head is compared with instead. */
  compare?: (head: Linted) => Promise<Comparison>
  /** Lints another state as these were linted. */
  relint: Relint
}

/** Which part of a lint is reported. */
export interface Review extends Sides {
  selection: Selection
  comparison?: Comparison
  shown: Reported[]
  uncheckedFiles: UncheckedFile[]
}

export interface Reports {
  report: Report
  /** Every target of the repository. One that a narrowed run left out is listed as not checked. */
  whole: Report
}

const NOT_REACHED: Gap = { code: 'unsupported', reason: 'it is not among what this run reports on' }

export async function review(sides: Sides, applications: readonly string[]): Promise<Review> {
  const { head, base, judged, relint } = sides
  const selection = await select(head.targets, head.workspace.paths, applications)
  const comparison = await (base ? compare(base, head, judged) : sides.compare?.(head))
  const shown = (comparison?.added ?? head.reported).filter(({ finding }) => selection.hasFinding(finding))
  if (base && comparison && shown.length > 0) {
    const addedIn = async (snapshot: Snapshot) => (await compare(base, await relint(snapshot), judged)).added
    await (await import('./trigger.js')).addTriggers(shown, comparison.change, head, addedIn)
  }
  const unchecked = base && comparison ? uncheckedPaths(comparison.change, base, head) : unreadFiles(head)
  const uncheckedFiles = unchecked.filter(({ file }) => selection.hasFile(file))
  return { ...sides, selection, comparison, shown, uncheckedFiles }
}

export async function reportsOn(
  { head, judged, selection, comparison, shown, uncheckedFiles }: Review,
  assumeDiff: Strategy | undefined,
): Promise<Reports> {
  const assemble = async (parts: Omit<ReportParts, 'diagnostics'>) => {
    const diagnostics = [
      ...head.diagnostics,
      ...(await diagnosticsFor(head.notices, parts.targets, head.workspace.config)),
    ]
    return assembleReport({ ...parts, diagnostics, clusters: head.clusters }, head.workspace, assumeDiff)
  }
  const findingsOf = (entries: readonly Reported[]) => entries.map(({ finding }) => finding)
  const selected = (entries: readonly Reported[]) => findingsOf(entries).filter(selection.hasFinding)
  const narrowed = head.targets.filter(({ id }) => selection.hasTarget(id))
  const targets = narrowed.filter(({ id }) => comparison?.affected.has(id) ?? true)
  const findings = new Set(findingsOf(shown))
  return {
    whole: await assemble({
      targets: head.targets.map((target) =>
        (judged?.has(target.id) ?? true) ? target : { ...target, sources: [], gaps: [NOT_REACHED] },
      ),
      uncheckedFiles: unreadFiles(head),
      findings: findingsOf(head.reported),
      suppressed: countCauses(findingsOf(head.suppressed)),
    }),
    report: await assemble({
      targets,
      uncheckedFiles,
      findings: [...findings],
      suppressed: countCauses(selected(head.suppressed)),
      comparison: comparison && {
        base: '',
        fixed: selected(comparison.fixed),
        unchanged: countCauses(selected(head.reported).filter((finding) => !findings.has(finding))),
        unaffected: narrowed.length - targets.length,
      },
    }),
  }
}
