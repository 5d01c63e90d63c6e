import type { Report, TargetSummary } from '../model/report.js'
import { groupBy } from '../system/collections.js'
import type { ReasonCode } from '../system/gap.js'
import { countOf, listOf } from '../system/prose.js'

export function targetsOf(report: Report): TargetSummary[] {
  return [...report.applications, ...report.standalone]
}

/** Templates, and folders that nothing deploys. They are known not to matter, so they are no unchecked work. */
const SET_ASIDE: { code: string; noun: string; reason: string }[] = [
  { code: 'scaffold', noun: 'scaffold', reason: 'templates with placeholders; name a path to lint it' },
  { code: 'leftover', noun: 'leftover folder', reason: 'no Application deploys them; name a path to lint it' },
]

export function isSetAside({ reasonCode }: TargetSummary): boolean {
  return SET_ASIDE.some(({ code }) => code === reasonCode)
}

/** Those with an input that was not read, or that was guessed. */
export function incompleteTargets(report: Report): TargetSummary[] {
  return targetsOf(report).filter(
    (target) => !isSetAside(target) && (target.status !== 'checked' || target.guess !== undefined),
  )
}

/** `2 scaffolds`, with their paths and why they are not checked. */
export function setAside(report: Report): { what: string; names: string[]; reason: string }[] {
  return SET_ASIDE.flatMap(({ code, noun, reason }) => {
    const names = targetsOf(report).flatMap(({ name, reasonCode }) => (reasonCode === code ? name : []))
    return names.length > 0 ? { what: countOf(names.length, noun), names, reason } : []
  })
}

export function setAsideInWords(report: Report, mostNames: number): string[] {
  return setAside(report).map(({ what, names, reason }) => `${what} skipped (${reason}): ${listOf(names, mostNames)}`)
}

export function isComplete(report: Report): boolean {
  return incompleteTargets(report).length === 0 && report.uncheckedFiles === undefined
}

/** Targets that a fault of the moment, or one of ours, left unchecked. Their findings are missing, not gone. */
export function passingFaults(report: Report): TargetSummary[] {
  return targetsOf(report).filter(({ transient, reasonCode }) => transient === true || reasonCode === 'internal')
}

/** Gives a target's name, or its id where several targets share the name. */
export function targetNamer(report: Report): (id: string) => string | undefined {
  const names = new Map<string, string>()
  for (const namesakes of groupBy(targetsOf(report), ({ name }) => name).values()) {
    for (const { id, name } of namesakes) names.set(id, namesakes.length > 1 ? id : name)
  }
  return (id) => names.get(id)
}

/** Targets that share a status and a kind of reason. */
interface GapGroup {
  /** `not checked` or `partly checked`. */
  status: string
  code: ReasonCode | undefined
  count: number
  reasons: { reason: string; names: string[] }[]
}

export function statusInWords({ status, guess }: TargetSummary): string {
  return status === 'checked' && guess !== undefined ? 'checked on a guess' : status.replace('-', ' ')
}

export function gapGroups(report: Report): GapGroup[] {
  const nameOf = targetNamer(report)
  const groups = groupBy(incompleteTargets(report), ({ status, reasonCode }) => `${status} ${reasonCode ?? ''}`)
  const files = [...groupBy(report.uncheckedFiles ?? [], ({ reasonCode }) => reasonCode)].map(([code, alike]) => ({
    status: `${alike.length > 1 ? 'files' : 'file'} not checked`,
    code,
    count: alike.length,
    reasons: [...groupBy(alike, ({ reason }) => reason)].map(([reason, sharing]) => ({
      reason,
      names: sharing.map(({ file }) => file),
    })),
  }))
  const ofTargets = [...groups.values()]
    .map((targets) => ({
      status: statusInWords(targets[0]),
      code: targets[0].reasonCode,
      count: targets.length,
      reasons: [...groupBy(targets, ({ reason, guess }) => reason ?? guess ?? 'no reason is known')].map(
        ([reason, sharing]) => ({
          reason,
          names: sharing.map(({ id, name }) => nameOf(id) ?? name),
        }),
      ),
    }))
    .sort((left, right) => right.count - left.count)
  return [...ofTargets, ...files]
}

/** A line per reason: `shop and vault (not checked): chart vault 0.31.0 is not cached`. */
export function gapsInWords(report: Report, mostNames: number): string[] {
  return gapGroups(report).flatMap(({ status, reasons }) =>
    reasons.map(({ names, reason }) => `${listOf(names, mostNames)} (${status}): ${reason}`),
  )
}
