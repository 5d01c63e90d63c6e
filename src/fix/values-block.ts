import { TRIAL_VALUES } from '../discover/chart.js'
import type { Linted, Relint } from '../lint.js'
import { type Json, type JsonObject, type Path, differingPaths, valueAt, withValue } from '../model/json.js'
import { toPointer } from '../model/path.js'
import type { Finding, LineEdit } from '../model/report.js'
import type { ValueSwitch, ValuesBlock, VaryingCall } from '../model/source.js'
import { gapsOf } from '../model/target.js'
import { groupBy, unique } from '../system/collections.js'
import { parseObject } from '../yaml/parse.js'
import { printYaml } from '../yaml/print.js'
import { proveFixes } from './prove.js'

/** Values that belong together, such as a mode and the Secret that it needs. */
interface Setting {
  kind: ValueSwitch['kind']
  values: { path: Path; value: Json }[]
  keys?: string[]
}

/** Setting a value may bring another call into play. */
const MOST_ROUNDS = 4

/**
 * The values that end as much of a vetted chart's drift as values can. The chart is linted with them, and again without
 * each, so every one is needed.
 */
export async function valuesBlock(linted: Linted, relint: Relint): Promise<ValuesBlock> {
  const lintWith = (settings: Setting[]) =>
    settings.length > 0
      ? relint(linted.workspace.snapshot.with([[TRIAL_VALUES, printYaml(merged(settings))]]))
      : Promise.resolve(linted)
  let best = { settings: [] as Setting[], linted }
  const tryOut = async (settings: Setting[], isGood: (left: number, before: number) => boolean) => {
    const trial = await lintWith(settings)
    const isBetter = doesNoHarm(trial, linted) && isGood(driftOf(trial).length, driftOf(best.linted).length)
    if (isBetter) best = { settings, linted: trial }
    return isBetter
  }
  const add = (settings: Setting[]) => tryOut([...best.settings, ...settings], (left, before) => left < before)

  for (let round = 0; round < MOST_ROUNDS && driftOf(best.linted).length > 0; round++) {
    const candidates = [...(await coveringSwitches(best.linted)), ...(await editedValues(best.linted, relint))]
    const before = best
    if (candidates.length > 0 && !(await add(candidates)) && candidates.length > 1)
      for (const candidate of candidates) await add([candidate])
    if (best === before) break
  }
  for (const setting of best.settings.toReversed()) {
    const others = best.settings.filter((other) => other !== setting)
    await tryOut(others, (left, before) => left <= before)
  }
  const ofKind = (kind: Setting['kind']) => best.settings.filter((setting) => setting.kind === kind)
  const secretOf = ({ values }: Setting) =>
    values.map(({ value }) => value).findLast((value) => typeof value === 'string')
  return {
    values: best.settings.length > 0 ? printYaml(merged(best.settings)) : '',
    secrets: [...groupBy(ofKind('existing-secret'), secretOf)].map(([name = '', settings]) => ({
      name,
      keys: unique(settings.flatMap(({ keys = [] }) => keys)).sort(),
    })),
    examples: ofKind('literal').flatMap(({ values }) =>
      values.flatMap(({ path, value }) => (typeof value === 'string' ? path.join('.') : [])),
    ),
    remaining: findingsOf(best.linted)
      .filter(isDrift)
      .map(({ fingerprint }) => fingerprint),
  }
}

function merged(settings: readonly Setting[]): JsonObject {
  const values = settings.flatMap((setting) => setting.values)
  return values.reduce<JsonObject>((all, { path, value }) => withValue(all, path, value), {})
}

const findingsOf = ({ reported }: Linted) => reported.map(({ finding }) => finding)
const isDrift = ({ visibleUnder = [] }: Finding) => visibleUnder.length > 0

/** One entry for each field that a cause makes drift. */
function driftOf(linted: Linted): string[] {
  return findingsOf(linted)
    .filter(isDrift)
    .flatMap(({ fields, fingerprint }) => (fields.length > 0 ? fields : fingerprint))
}

/** The chart still renders as fully, and has no new error. */
function doesNoHarm(trial: Linted, original: Linted): boolean {
  const gapsIn = ({ targets }: Linted) => targets.flatMap(gapsOf).length
  const known = new Set(findingsOf(original).map(({ rule }) => rule))
  const isNewError = ({ rule, severity }: Finding) => severity === 'error' && !known.has(rule)
  return gapsIn(trial) <= gapsIn(original) && !findingsOf(trial).some(isNewError)
}

/** Few switches that together settle all that any can. A value that would put a secret into Git comes last. */
async function coveringSwitches({ targets }: Linted): Promise<Setting[]> {
  const calls = targets.flatMap(({ sources }) => sources.flatMap((source) => source.calls))
  const confirmed = async (call: VaryingCall, index: number) =>
    (await call.confirmSwitches()).map(({ kind, values, keys, settles }) => ({
      setting: { kind, keys, values: values.map(({ path, value }) => ({ path, value })) },
      fields: settles.flatMap(({ manifest, paths }) =>
        paths.map((path) => `${index} ${manifest.kind} ${manifest.name} ${toPointer(path)}`),
      ),
    }))
  const all = (await Promise.all(calls.map(confirmed))).flat()
  const offers = [
    ...groupBy(all, ({ setting }) => setting.values.map(({ path }) => toPointer(path)).join()).values(),
  ].map((alike) => ({
    setting: { ...alike[0].setting, keys: alike.flatMap(({ setting }) => setting.keys ?? []) },
    fields: alike.flatMap(({ fields }) => fields),
  }))
  const settled = new Set<string>()
  const gain = ({ fields, setting }: (typeof offers)[number]) =>
    fields.filter((field) => !settled.has(field)).length / setting.values.length
  const isLiteral = ({ setting }: (typeof offers)[number]) => Number(setting.kind === 'literal')
  const chosen: Setting[] = []
  for (;;) {
    const [next] = offers
      .filter(gain)
      .sort((left, right) => isLiteral(left) - isLiteral(right) || gain(right) - gain(left))
    if (!next) return chosen
    chosen.push(next.setting)
    for (const field of next.fields) settled.add(field)
  }
}

/** A fix that edits nothing but the chart's own values.yaml says what to set from outside. */
async function editedValues(linted: Linted, relint: Relint): Promise<Setting[]> {
  const file = `${linted.targets[0]?.id ?? ''}/values.yaml`
  const entries = linted.reported
    .filter(({ finding }) => isDrift(finding) && !finding.rule.startsWith('helm-'))
    .map((entry) => ({ ...entry, finding: { ...entry.finding } }))
  if (entries.length === 0 || !linted.workspace.snapshot.isFile(file)) return []
  await proveFixes(entries, linted, relint)
  const text = linted.workspace.snapshot.text(file)
  const before = parseObject(text).data
  return entries.flatMap(({ finding }) => {
    const edits = finding.fixes.find((fix) => fix.edits?.every((edit) => edit.file === file))?.edits
    if (!edits) return []
    const after = parseObject(withEdits(text, edits)).data
    // Helm replaces a list whole, and takes null for removing a key.
    const paths = differingPaths(before, after).map((path) => {
      const index = path.findIndex((step) => typeof step === 'number')
      return index < 0 ? path : path.slice(0, index)
    })
    return [
      { kind: 'toggle' as const, values: paths.map((path) => ({ path, value: valueAt(after, ...path) ?? null })) },
    ]
  })
}

function withEdits(text: string, edits: readonly LineEdit[]): string {
  const lines = text.split(/(?<=\n)/)
  for (const { line, endLine, text: replacement } of edits.toSorted((left, right) => right.line - left.line))
    lines.splice(line - 1, endLine - line + 1, replacement)
  return lines.join('')
}
