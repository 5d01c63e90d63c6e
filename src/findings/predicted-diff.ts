import type { Verdict } from '../diff/verdicts.js'
import { comparedPath } from '../live/simulate.js'
import { unknownValue } from '../model/change.js'
import { type Json, type Path, valueAt } from '../model/json.js'
import { itemIdentity } from '../model/path.js'
import { printYaml } from '../yaml/print.js'
import { maskerOf } from './masking.js'

const MOST_FIELDS = 8
const MOST_LINES_PER_VALUE = 8
const LONGEST_LINE = 100

/** The changed fields under their parents, as `argocd app diff` shows them: `<` is live and `>` is Git. */
export function predictedDiff({ resource, write, remaining: fields }: Verdict): string | undefined {
  if (fields.length === 0) return undefined
  const { group, kind, namespace, name, stableName, data } = resource
  const lines = [`===== ${group}/${kind} ${namespace}/${stableName ?? name} ======`]
  let shown: Path = []
  for (const field of fields.slice(0, MOST_FIELDS)) {
    const path = comparedPath(resource, field.path)
    const parents = path.slice(0, -1)
    const firstNew = parents.findIndex((step, depth) => step !== shown[depth])
    for (let depth = firstNew; depth >= 0 && depth < parents.length; depth++) {
      lines.push(`  ${'  '.repeat(depth)}${headingOf(data, parents.slice(0, depth + 1))}`)
    }
    shown = parents
    const hide = (value: Json | undefined) =>
      value === undefined ? value : maskerOf(resource.target).field(data, field.path, value)
    const desired = write.stage === 'render' ? unknownValue('new on each render') : hide(valueAt(data, ...field.path))
    const [left, right] = [linesOf('<', path, hide(field.live)), linesOf('>', path, desired)]
    lines.push(...left, ...(left.length > 0 && right.length > 0 ? ['---'] : []), ...right)
  }
  if (fields.length > MOST_FIELDS) lines.push(`  … and ${fields.length - MOST_FIELDS} more`)
  return lines.join('\n')
}

function headingOf(data: Json, path: Path): string {
  const step = path.at(-1)
  if (typeof step === 'string') return `${step}:`
  const identity = itemIdentity(valueAt(data, ...path))
  return identity ? `- ${identity.field}: ${identity.value}` : `- # item ${step ?? 0}`
}

function linesOf(side: '<' | '>', path: Path, value: Json | undefined): string[] {
  const step = path.at(-1)
  if (value === undefined || step === undefined) return []
  const all = printYaml(typeof step === 'number' ? [value] : { [step]: value })
    .trimEnd()
    .split('\n')
  const lines = all.length > MOST_LINES_PER_VALUE ? [...all.slice(0, MOST_LINES_PER_VALUE - 1), '  …'] : all
  return lines.map((line) => {
    const short = line.length > LONGEST_LINE ? `${line.slice(0, LONGEST_LINE)}…` : line
    return `${side} ${'  '.repeat(path.length - 1)}${short}`
  })
}
