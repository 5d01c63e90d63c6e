import { RULES } from '../../../rules/index.js'
import { suppressionTest } from '../../findings/suppression.js'
import type { Linted } from '../../lint.js'
import { startOfFile } from '../../model/document.js'
import { type Path, listAt, valueAt } from '../../model/json.js'
import type { BaselineEntry, Diagnostic } from '../../model/report.js'
import type { Config, Suppression } from '../../repository/config/config.js'
import { relativeTo } from '../../repository/open.js'
import { contains } from '../../repository/work-tree.js'
import { unique, uniqueBy } from '../../system/collections.js'
import { digest } from '../../system/digest.js'
import { countOf, listOf } from '../../system/prose.js'
import { type BaselineFile, heldBy, parseBaseline } from './baseline.js'

interface BaselineChange {
  file: BaselineFile
  entries: readonly BaselineEntry[]
  formerFile: BaselineFile | undefined
  /** Gives the entries of moved Applications their new fingerprints. */
  follow: (entries: BaselineEntry[]) => BaselineEntry[]
}

/** How a change makes driftlint report less. A pull request is linted under its own settings, so a reviewer must see it. */
export async function loosenings(
  base: Linted,
  head: Linted,
  { baseline, hasFixes }: { baseline: BaselineChange | undefined; hasFixes: boolean },
): Promise<Diagnostic[]> {
  const { config } = head.workspace
  const inConfig = await Promise.all(
    configLoosenings(base.workspace.config, config, hasFixes).map(async ([path, message]) => ({
      message,
      location: (await config.document?.trace(path))?.location,
    })),
  )
  const inBaseline = baseline ? await baselineLoosenings(base, baseline) : []
  return [...inConfig, ...inBaseline, ...newIgnoreComments(base, head)].map((each) => ({ level: 'warning', ...each }))
}

const LEVELS = ['off', 'note', 'warning', 'error']
const THRESHOLDS = ['never', 'error', 'warning', 'note']
/** Each entry of these lists has something checked. */
const CHECKED_LISTS = ['controllers', 'crds', 'applications', 'roots', 'clusters']

function configLoosenings(before: Config, after: Config, hasFixes: boolean): [Path, string][] {
  const found: [Path, string][] = []
  for (const [index, glob] of after.exclude.entries())
    if (!before.exclude.includes(glob)) found.push([['exclude', index], `${glob} is now excluded`])

  const known = new Set(before.suppress.map(scopeOf))
  for (const [index, entry] of after.suppress.entries())
    if (!known.has(scopeOf(entry)))
      found.push([['suppress', index], `findings with ${scopeOf(entry)} are now suppressed: ${entry.reason}`])

  for (const { id, severity } of RULES) {
    const [old = severity, now = severity] = [before.rules[id], after.rules[id]]
    if (LEVELS.indexOf(now) < LEVELS.indexOf(old))
      found.push([['rules', id], `the rule ${id} goes from ${old} to ${now}`])
  }
  const [old = 'error', now = 'error'] = [before.failOn, after.failOn]
  if (THRESHOLDS.indexOf(now) < THRESHOLDS.indexOf(old)) found.push([['failOn'], `failOn goes from ${old} to ${now}`])

  const [oldData, newData] = [before.document?.data, after.document?.data]
  for (const key of CHECKED_LISTS) {
    const kept = new Set(listAt(newData, key).map((entry) => digest(entry)))
    const lost = listAt(oldData, key).filter((entry) => !kept.has(digest(entry))).length
    if (lost > 0)
      found.push([
        [key],
        `${countOf(lost, 'entry', 'entries')} under ${key} ${lost > 1 ? 'are' : 'is'} changed or removed`,
      ])
  }
  for (const key of hasFixes ? ['assume', 'plugins', 'repository', 'applicationSets'] : [])
    if (digest(valueAt(oldData, key)) !== digest(valueAt(newData, key)))
      found.push([[key], `${key} changes, which may be why findings are listed as fixed`])
  return found
}

function scopeOf(entry: Suppression): string {
  const keys = ['rule', 'application', 'kind', 'name', 'namespace', 'path'] as const
  return listOf(
    keys.flatMap((key) => (entry[key] === undefined ? [] : `${key} ${entry[key]}`)),
    keys.length,
  )
}

async function baselineLoosenings(base: Linted, { file, entries, formerFile, follow }: BaselineChange) {
  const { repository, snapshot } = base.workspace
  if (!contains(repository.root, file.absolute)) return []
  const formerPath = formerFile && relativeTo(repository.root, formerFile.absolute)
  // The change may be the very one that mends a broken baseline.
  const former =
    formerPath && snapshot.isFile(formerPath)
      ? await parseBaseline(formerPath, snapshot.text(formerPath)).catch(() => [])
      : []
  const wasHeld = heldBy([...former, ...follow(former)])
  const added = entries.filter((entry) => !wasHeld(entry))
  if (added.length === 0) return []
  const named = unique(added.map(({ rule, resource, target }) => `${rule} on ${resource ?? target}`))
  const message = `the baseline gains ${countOf(added.length, 'finding')}: ${listOf(named)}`
  return [{ message, location: startOfFile(relativeTo(repository.root, file.absolute)) }]
}

function newIgnoreComments(base: Linted, head: Linted) {
  const isByConfig = suppressionTest(head.workspace.config)
  const prints = new Set(base.suppressed.map(({ finding }) => finding.fingerprint))
  const silenced = head.suppressed
    .map(({ finding }) => finding)
    .filter((finding) => !isByConfig(finding) && !prints.has(finding.fingerprint))
  return uniqueBy(silenced, ({ causeId }) => causeId).map(({ rule, location }) => ({
    message: `a driftlint-ignore comment now hides a finding of ${rule}`,
    location,
  }))
}
