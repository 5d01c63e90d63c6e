import { RULES } from '../../rules/index.js'
import { check } from '../check.js'
import { Masker } from '../findings/masking.js'
import { gapsOf } from '../model/target.js'
import { readPackaged } from '../package.js'
import { unknownRule } from '../report/filter.js'
import { formatList } from '../report/list.js'
import { printable, printableJson } from '../report/printable.js'
import { targetsNamed } from '../review/narrow.js'
import { openSession } from '../session.js'
import { UsageError } from '../system/errors.js'
import { printYaml } from '../yaml/print.js'
import { type RenderFlags, sessionOptions } from './flags.js'
import { print, tell, wantsColour, withProgress } from './terminal.js'

export async function listCommand(
  paths: string[],
  flags: RenderFlags & { app?: string[]; format: 'text' | 'json' },
): Promise<number> {
  const { report } = await withProgress((progress) =>
    check({ ...sessionOptions(flags, progress), paths, applications: flags.app }),
  )
  const colour = wantsColour()
  await print(flags.format === 'json' ? printableJson({ ...report, findings: [] }) : formatList(report, { colour }))
  return 0
}

export async function renderCommand(name: string, root: string | undefined, flags: RenderFlags): Promise<number> {
  const { targets } = await withProgress(async (progress) => {
    const session = await openSession({ ...sessionOptions(flags, progress), paths: root === undefined ? [] : [root] })
    return session.lint(await session.workingTree())
  })
  const [target, ...others] = targetsNamed(targets, [name])
  if (!target || others.length > 0) {
    throw new UsageError(
      `${name} names several Applications; give one of these ids:\n${targetsNamed(targets, [name])
        .map(({ id }) => `  ${id}`)
        .join('\n')}`,
    )
  }
  const manifests = target.sources.flatMap((source) => source.manifests)
  const gaps = gapsOf(target)
  for (const { reason } of gaps) tell(`not rendered: ${reason}`)
  if (target.sources.some(({ calls }) => calls.some(({ reaches }) => reaches.length > 0))) {
    tell('values that differ on every render are shown as fixed stand-ins')
  }
  // An Application's values are shown as far as the Applications that it makes deploy them in the open.
  const masker = new Masker(targets.filter((one) => one === target || one.origin.parent === target.id))
  await print(printable(manifests.map(({ data }) => `---\n${printYaml(masker.object(data))}`).join('')))
  return manifests.length === 0 && gaps.length > 0 ? 2 : 0
}

export async function explainCommand(id: string | undefined): Promise<number> {
  const ids = RULES.map((rule) => rule.id)
  if (id !== undefined && !ids.includes(id)) throw unknownRule(id, ids)
  const width = Math.max(...ids.map(({ length }) => length))
  const index = RULES.map((rule) => `${rule.id.padEnd(width)}  ${rule.summary}\n`).join('')
  await print(
    id === undefined
      ? index
      : readPackaged(`rules/${id}/README.md`)
          .toString()
          .replace(/^<!--.*-->\n+/gm, ''),
  )
  return 0
}
