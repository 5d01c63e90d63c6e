import fs from 'node:fs'
import path from 'node:path'
import { check } from '../check.js'
import type { Linted } from '../lint.js'
import { tracePlace, valueOf } from '../model/document.js'
import type { Fact } from '../model/fact.js'
import { stringAt } from '../model/json.js'
import { type Target, gapsOf, statusOf } from '../model/target.js'
import { countCauses } from '../report/causes.js'
import { visible } from '../report/printable.js'
import { CONFIG_FILE } from '../repository/config/config.js'
import { relativeTo } from '../repository/open.js'
import { namedPath } from '../repository/work-tree.js'
import { openSession } from '../session.js'
import { unique } from '../system/collections.js'
import { UsageError } from '../system/errors.js'
import { countOf, listOf } from '../system/prose.js'
import { type RenderFlags, sessionOptions } from './flags.js'
import { print, withProgress } from './terminal.js'

/** Writes a first configuration. What was assumed is offered in comments, so that no guess passes for a fact. */
export async function initCommand(flags: RenderFlags & { baseline?: string }): Promise<number> {
  const written = await withProgress(async (progress) => {
    const options = sessionOptions(flags, progress)
    const session = await openSession(options)
    const { root } = session.repository
    const file = path.join(root, CONFIG_FILE)
    if (fs.lstatSync(file, { throwIfNoEntry: false })) throw new UsageError(`${CONFIG_FILE} exists already`)
    const baseline = flags.baseline && relativeTo(root, namedPath(fs.realpathSync(options.cwd), flags.baseline))
    const linted = await session.lint(await session.workingTree())
    if (linted.targets.length === 0) throw new UsageError(`there is no Application, chart or manifest in ${root}`)
    if (baseline) await check({ ...options, baseline: flags.baseline, updateBaseline: true })
    fs.writeFileSync(file, await firstConfig(linted, baseline), { flag: 'wx' })
    return [path.relative(options.cwd, file), flags.baseline ?? []].flat()
  })
  await print(`Wrote ${listOf(written)}. Settle what the comments leave open, then run driftlint.\n`)
  return 0
}

/** One line, whatever names the repository has put in it. */
const comment = (text: string) => `# ${visible(text).replace(/\s*\n\s*/g, ' ')}`
const quoted = (text: string) => (/^[a-z.][\w./-]*$/i.test(text) ? text : JSON.stringify(text))

async function firstConfig(linted: Linted, baseline: string | undefined): Promise<string> {
  const applications = linted.targets.filter(({ application }) => application)
  const checked = applications.filter((target) => statusOf(target) === 'checked')
  const sections = [
    [
      comment(
        `Found ${countOf(applications.length, 'Application')}, of which ${checked.length} could be checked in full; see "driftlint list".`,
      ),
      'version: 1',
    ],
    ['The least severity that fails the command, the hook and the Action.', 'failOn: error'].map(comment),
    baselineLines(linted, baseline),
    await assumptionLines(linted),
    ...gapLines(linted, applications),
  ]
  return `${sections.flatMap((lines) => lines.join('\n') || []).join('\n\n')}\n`
}

function baselineLines({ reported }: Linted, baseline: string | undefined): string[] {
  if (baseline)
    return [
      comment('Findings that are not reported; "driftlint --update-baseline" rewrites it.'),
      `baseline: ${JSON.stringify(baseline)}`,
    ]
  const errors = countCauses(reported.map(({ finding }) => finding).filter(({ severity }) => severity === 'error'))
  if (errors === 0) return []
  return [
    comment(`To accept today's ${countOf(errors, 'error')}, uncomment this and run "driftlint --update-baseline".`),
    comment('baseline: .driftlint-baseline.json'),
  ]
}

/** What to offer for each other key that a finding may rest on. */
const USUAL_VALUES: Record<string, string> = {
  diffStrategy: 'client-side',
  reloaderStrategy: 'env-vars',
  platform: 'kubernetes',
}

async function assumptionLines({ targets, reported }: Linted): Promise<string[]> {
  const keys = unique(
    reported.flatMap(
      ({ finding }) => [...finding.assumptions, ...finding.details].join().match(/(?<=assume\.)[\w.-]*\w/g) ?? [],
    ),
  )
  const operators = keys.flatMap((key) => /^operators\.(.*)/.exec(key)?.[1] ?? [])
  const lines = [
    ...(await releaseLines(
      'argoCdVersion',
      'Argo CD',
      'argocd version',
      targets.map(({ instance }) => instance.settings.release),
    )),
    ...(await releaseLines(
      'kubernetesVersion',
      'Kubernetes',
      'kubectl version',
      targets.map(({ kubernetes }) => kubernetes),
    )),
    ...keys.flatMap((key) =>
      key in USUAL_VALUES ? `${comment(`${key}: ${USUAL_VALUES[key] ?? ''}`)} # findings rest on this` : [],
    ),
    ...(operators.length > 0 ? [comment('operators:')] : []),
    ...operators.map((id) => comment(`  ${id}: "X.Y" # findings rest on its release`)),
  ]
  return [
    comment(
      'What the repository does not show. Uncomment what you know: warnings that rest on it become errors, or go.',
    ),
    'assume:',
    ...lines.map((line) => `  ${line}`),
  ]
}

async function releaseLines(key: string, name: string, command: string, facts: Fact<string>[]): Promise<string[]> {
  const minorOf = ({ allowed }: Fact<string>) => allowed[0].split('.', 2).join('.')
  const open = facts.find(({ source, allowed }) => source.kind === 'guess' || allowed.length > 1)
  if (open) return [comment(`${key}: "${minorOf(open)}" # assumed; "${command}" tells`)]
  const place = facts.flatMap(({ source }) => (source.kind === 'repository' && source.place) || [])[0]
  const from = place ? `is read from ${(await tracePlace(place)).location.file}` : 'is known already'
  return [comment(`${name} ${listOf(unique(facts.map(minorOf)))} ${from}.`)]
}

function gapLines({ notices }: Linted, applications: readonly Target[]): string[][] {
  const plugins = unique(
    applications
      .filter((target) => gapsOf(target).some(({ code }) => code === 'plugin'))
      .flatMap(({ application }) => application?.sources ?? [])
      .flatMap((source) => stringAt(valueOf(source), 'plugin', 'name') ?? []),
  )
  const doubts = [
    ...notices.map(({ message }) => message),
    ...applications.flatMap((target) => [
      target.guess ?? '',
      ...gapsOf(target).map(({ reason }) => reason),
      ...target.sources.flatMap((source) => source.notices.map(({ message }) => message)),
    ]),
  ].join('\n')
  const sets = unique(doubts.match(/(?<=applicationSets\.)\S+(?=\.parameters)/g) ?? [])
  const aliases = unique(doubts.match(/^\S+(?= is taken to be this repository)/gm) ?? [])
  const offer = (isNeeded: boolean, ...lines: string[]) => (isNeeded ? lines.map(comment) : [])
  return [
    offer(
      plugins.length > 0,
      'These plugins were not understood. Say what each amounts to: helm, kustomize or directory.',
      'plugins:',
      ...plugins.map((name) => `  ${quoted(name)}: directory`),
    ),
    offer(
      aliases.length > 0,
      'These addresses were taken to mean this repository.',
      'repository:',
      `  aliases: ${JSON.stringify(aliases)}`,
    ),
    offer(
      applications.some(({ guess }) => /\bclusters\b/.test(guess ?? '')),
      'Clusters were guessed. Keep the output of "argocd cluster list -o json" here, without credentials.',
      'clusters: clusters.json',
    ),
    offer(
      sets.length > 0,
      'These ApplicationSets ask an outside service. Give a sample of what it answers.',
      'applicationSets:',
      ...sets.map((name) => `  ${quoted(name)}: { parameters: [] }`),
    ),
  ]
}
