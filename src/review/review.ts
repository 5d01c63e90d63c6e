import { type ReportParts, assembleReport, diagnosticsFor } from '../findings/assemble-report.js'
import { type Reported, countCauses } from '../findings/finding.js'
import type { Linted, Relint } from '../lint.js'
import type { Strategy } from '../model/application.js'
import type { Report, UncheckedFile } from '../model/report.js'
import { type Comparison, compare } from './compare.js'
import { type Selection, select } from './narrow.js'
import { uncheckedPaths, unreadFiles } from './unchecked.js'

/** Which part of a lint is reported. */
export interface Review {
  head: Linted
  selection: Selection
  comparison?: Comparison & { base: string }
  shown: Reported[]
  uncheckedFiles: UncheckedFile[]
}

export interface Reports {
  report: Report
  /** The whole repository, however the run was narrowed or compared. */
  whole: Report
}

export async function review(
  head: Linted,
  base: (Linted & { name: string }) | undefined,
  applications: readonly string[],
  relint: Relint,
): Promise<Review> {
  const selection = await select(head, applications)
  const comparison = base && { ...(await compare(base, head)), base: base.name }
  const shown = (comparison?.added ?? head.reported).filter(({ finding }) => selection.hasFinding(finding))
  if (base && comparison && shown.length > 0)
    await (await import('./trigger.js')).addTriggers(shown, comparison.change, base, head, relint)
  const unchecked = base && comparison ? uncheckedPaths(comparison.change, base, head) : unreadFiles(head)
  return { head, selection, comparison, shown, uncheckedFiles: unchecked.filter(({ file }) => selection.hasFile(file)) }
}

export async function reportsOn(
  { head, selection, comparison, shown, uncheckedFiles }: Review,
  assumeDiff: Strategy | undefined,
): Promise<Reports> {
  const assemble = async (parts: Omit<ReportParts, 'diagnostics'>) => {
    const diagnostics = [
      ...head.diagnostics,
      ...(await diagnosticsFor(head.notices, parts.targets, head.workspace.config)),
    ]
    return assembleReport({ ...parts, diagnostics }, head.workspace, assumeDiff)
  }
  const findingsOf = (entries: readonly Reported[]) => entries.map(({ finding }) => finding)
  const selected = (entries: readonly Reported[]) => findingsOf(entries).filter(selection.hasFinding)
  const narrowed = head.targets.filter(({ id }) => selection.hasTarget(id))
  const targets = narrowed.filter(({ id }) => comparison?.affected.has(id) ?? true)
  const findings = new Set(findingsOf(shown))
  return {
    whole: await assemble({
      targets: head.targets,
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
        base: comparison.base,
        fixed: selected(comparison.fixed),
        unchanged: countCauses(selected(head.reported).filter((finding) => !findings.has(finding))),
        unaffected: narrowed.length - targets.length,
      },
    }),
  }
}
