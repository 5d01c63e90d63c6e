import fs from 'node:fs'
import { type Reported, fingerprintOf } from '../../findings/finding.js'
import { isWorse } from '../../findings/severity.js'
import { type Json, listAt, stringAt, valueAt } from '../../model/json.js'
import type { BaselineEntry, Finding, Report } from '../../model/report.js'
import { countCauses } from '../../report/causes.js'
import { writeAtomically } from '../../system/atomic-write.js'
import { compareText, groupBy } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import { UsageError } from '../../system/errors.js'
import { decodeText } from '../../system/text.js'

const VERSION = 1

export interface BaselineFile {
  /** As the user wrote it. */
  name: string
  absolute: string
}

export async function readBaseline({ name, absolute }: BaselineFile): Promise<BaselineEntry[]> {
  if (!fs.statSync(absolute, { throwIfNoEntry: false })?.isFile()) {
    throw new UsageError(`the baseline ${name} does not exist; create it with --update-baseline`)
  }
  return parseBaseline(name, decodeText(fs.readFileSync(absolute)))
}

export async function parseBaseline(name: string, text: string): Promise<BaselineEntry[]> {
  let data: Json
  try {
    data = JSON.parse(text) as Json
  } catch {
    throw new UsageError(await syntaxMistake(name, text))
  }
  const version = valueAt(data, 'version')
  if (typeof version === 'number' && version > VERSION)
    throw new UsageError(`${name} has version ${version}; upgrade driftlint to read it`)
  if (version !== VERSION || !Array.isArray(valueAt(data, 'findings')))
    throw new UsageError(`${name} is not a driftlint baseline`)
  return listAt(data, 'findings').map((entry, index) => {
    const lacking = ['fingerprint', 'rule', 'severity', 'target', 'file'].find(
      (key) => stringAt(entry, key) === undefined,
    )
    if (lacking) throw new UsageError(`${name}: entry ${index + 1} has no ${lacking}`)
    return entry as unknown as BaselineEntry
  })
}

/** JSON.parse does not always say where it stopped. */
async function syntaxMistake(name: string, text: string): Promise<string> {
  const at = (offset: number) => `${name}:${text.slice(0, offset).split('\n').length}`
  const conflict = text.search(/^<{7}/m)
  if (conflict >= 0) return `${at(conflict)}: resolve this merge conflict`
  const { parse } = await import('jsonc-parser')
  const errors: { offset: number; length: number; error: number }[] = []
  parse(text, errors, { disallowComments: true })
  const offset = errors[0]?.offset ?? 0
  const before = text.slice(0, offset).trimEnd()
  return before.endsWith(',') && /^[\]}]/.test(text.slice(offset))
    ? `${at(before.length)}: this is not valid JSON; remove the comma after the last item`
    : `${at(offset)}: this is not valid JSON`
}

/**
 * An Application's id starts with the environment that its file's path suggests, and a fingerprint holds the id. So an
 * entry whose Application is gone passes to one finding that would have its fingerprint under the old id.
 */
export function followMoves(
  entries: readonly BaselineEntry[],
  reported: readonly Reported[],
  { applications }: Report,
): BaselineEntry[] {
  const present = new Set(applications.map(({ id }) => id))
  const orphans = new Map(entries.flatMap((entry) => (present.has(entry.target) ? [] : [[entry.fingerprint, entry]])))
  const withoutScope = (id: string) => id.replace(/#\d+$/, '').split('/').slice(-2).join('/')
  const formerIds = groupBy(new Set([...orphans.values()].map(({ target }) => target)), withoutScope)
  const recorded = new Set(entries.map(({ fingerprint }) => fingerprint))
  const twins = new Map<string, number>()
  const claims = reported.flatMap(({ finding, result }) => {
    const ids =
      finding.applicationId && !recorded.has(finding.fingerprint) ? formerIds.get(withoutScope(finding.targetId)) : []
    return (ids ?? []).flatMap((id) => {
      // Findings that nothing stable tells apart are numbered.
      const first = fingerprintOf(result, id)
      const earlier = twins.get(first + finding.targetId) ?? 0
      twins.set(first + finding.targetId, earlier + 1)
      const entry = orphans.get(earlier ? digest(first, earlier) : first)
      return entry ? { entry, finding } : []
    })
  })

  const moved = new Map<BaselineEntry, BaselineEntry>()
  const isAtSameFile = ({ entry, finding }: (typeof claims)[number]) => entry.file.endsWith(finding.location.file)
  for (const { entry, finding } of [...claims.filter(isAtSameFile), ...claims]) {
    if (moved.has(entry) || recorded.has(finding.fingerprint)) continue
    moved.set(entry, { ...entry, fingerprint: finding.fingerprint, target: finding.targetId })
    recorded.add(finding.fingerprint)
  }
  return entries.map((entry) => moved.get(entry) ?? entry)
}

/** Entries whose target this run could not check are kept: their findings were not looked for. */
export function updateBaseline(file: BaselineFile, previous: readonly BaselineEntry[], whole: Report): BaselineEntry[] {
  const current = new Set(whole.findings.map(({ fingerprint }) => fingerprint))
  const wasChecked = checkedTest(whole)
  const kept = previous.filter((entry) => !current.has(entry.fingerprint) && !wasChecked(entry))
  const order = ({ target, rule, resource, fingerprint }: BaselineEntry) =>
    [target, rule, resource, fingerprint].join('\0')
  const findings = [...kept, ...whole.findings.map(toEntry)].sort((left, right) =>
    compareText(order(left), order(right)),
  )
  writeAtomically(file.absolute, `${JSON.stringify({ version: VERSION, findings }, null, 2)}\n`)
  return findings
}

function toEntry({ fingerprint, rule, severity, targetId, resource, location }: Finding): BaselineEntry {
  const object = resource ? [resource.kind, resource.namespace, resource.name].filter(Boolean).join('/') : undefined
  return { fingerprint, rule, severity, target: targetId, resource: object, file: location.file }
}

/** A target that is not listed at all has been removed, unless something unchecked may be what emits it. */
function checkedTest({ applications, standalone }: Report) {
  const statuses = new Map([...applications, ...standalone].map(({ id, status }) => [id, status]))
  const mayBeHidden = applications.some(
    ({ reasonCode, transient }) => transient ?? (reasonCode === 'tool-missing' || reasonCode === 'render-failed'),
  )
  return ({ target }: BaselineEntry) => (statuses.has(target) ? statuses.get(target) === 'checked' : !mayBeHidden)
}

/** Entries whose findings were looked for, and are gone. */
export function staleEntries(entries: readonly BaselineEntry[], whole: Report): BaselineEntry[] {
  const current = new Set(whole.findings.map(({ fingerprint }) => fingerprint))
  const wasChecked = checkedTest(whole)
  return entries.filter((entry) => !current.has(entry.fingerprint) && wasChecked(entry))
}

/** Tests whether a baseline holds a finding. One that has become more severe since is not held. */
export function heldBy(
  entries: readonly BaselineEntry[],
): (finding: Pick<Finding, 'fingerprint' | 'severity'>) => boolean {
  const recorded = new Map(entries.map(({ fingerprint, severity }) => [fingerprint, severity]))
  return ({ fingerprint, severity }) => {
    const known = recorded.get(fingerprint)
    return known !== undefined && !isWorse(severity, known)
  }
}

/** Leaves out the recorded findings. */
export function lessBaseline(
  report: Report,
  entries: readonly BaselineEntry[],
  about: { file: string; stale: BaselineEntry[] },
): Report {
  const isHeld = heldBy(entries)
  return {
    ...report,
    findings: report.findings.filter((finding) => !isHeld(finding)),
    baseline: { file: about.file, matched: countCauses(report.findings.filter(isHeld)), stale: about.stale },
  }
}
