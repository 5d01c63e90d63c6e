import fs from 'node:fs'
import path from 'node:path'
import type { Linted } from '../lint.js'
import type { Report } from '../model/report.js'
import { gapsOf } from '../model/target.js'
import type { OpenRepository } from '../repository/open.js'
import type { Workspace } from '../repository/workspace.js'
import { attempt, diskStamp } from '../system/cache-files.js'
import { unique } from '../system/collections.js'
import { mayPass } from '../system/gap.js'
import type { Runtime } from '../system/runtime.js'
import { programsOnPath } from '../system/search-path.js'
import { type Change, inputListsOf, unreadPathsOf } from './changed-files.js'
import { DATA_FILE } from './unchecked.js'

/** What a run looked at: files of its snapshot, absolute paths outside it, and other revisions of the repository. */
interface Consulted {
  asked: string[]
  outside: string[]
  revisions: string[]
}

/**
 * The answer to a question about a workspace, kept for as long as nothing changes that the run consulted. One entry lists
 * what that was. A second holds the answer, and is keyed by the state of all of it.
 */
export class Remembered<Answer> {
  private readonly key: unknown

  constructor(
    private readonly kind: string,
    question: unknown,
    private readonly workspace: Workspace,
    private readonly repository: OpenRepository,
  ) {
    const { runtime, config } = workspace
    const { root, prefix, isGit, remotes, branches } = repository
    const rest = { ...workspace, runtime: undefined, repository: undefined, snapshot: undefined }
    this.key = [question, rest, config.document?.data, [root, prefix, isGit, remotes, branches], machineOf(runtime)]
  }

  /** With a change, only if that does no more than edit files which the run did not consult. */
  async recall(change?: Change): Promise<Answer | undefined> {
    const consulted = this.listing().read()?.value as Consulted | undefined
    if (!consulted || (change && !isIdle(change, consulted.asked))) return undefined
    const stored = (await this.answerFor(consulted))?.read()
    if (!stored) return undefined
    // Whatever builds on the answer rests on these too.
    for (const file of consulted.outside) this.workspace.runtime.cache.outside.add(file)
    for (const revision of consulted.revisions) this.repository.revisionsRead.add(revision)
    return stored.value as Answer
  }

  /** The answer outlasts edits to the `editable` files. */
  async keep(answer: Answer, editable?: ReadonlySet<string>): Promise<void> {
    const { runtime, snapshot } = this.workspace
    const consulted = {
      asked: [...snapshot.asked].filter((file) => !editable?.has(file)).sort(),
      outside: [...runtime.cache.outside].sort(),
      revisions: [...this.repository.revisionsRead].sort(),
    }
    const entry = await this.answerFor(consulted)
    this.listing().write(consulted)
    entry?.write(answer)
  }

  private listing() {
    return this.workspace.runtime.cache.entry(`${this.kind}-inputs`, this.key, 'reports')
  }

  /** `undefined` if git fails on a revision, which the run itself then meets and reports. */
  private async answerFor({ asked, outside, revisions }: Consulted) {
    const { runtime, snapshot } = this.workspace
    const commits = await Promise.allSettled(revisions.map((revision) => this.repository.commitAt(revision)))
    if (commits.some(({ status }) => status === 'rejected')) return undefined
    return runtime.cache.entry(this.kind, [this.key, snapshot.stampOf(asked), diskStamp(outside), commits], 'reports')
  }
}

/** False if another run might fare better with what this one left unchecked, also in a target that it did not judge. */
export function isRepeatable({ targets, workspace }: Linted, whole: Report, { git }: OpenRepository): boolean {
  const unread = (whole.uncheckedFiles ?? []).map(({ reasonCode }) => ({ code: reasonCode }))
  const gaps = [...targets.flatMap(gapsOf), ...unread]
  return workspace.runtime.cache.isRepeatable && !git.hasLackedFiles && !gaps.some(mayPass)
}

/** Counts as consulted whatever an Application is said to depend on, read or not, and the baseline. */
export function noteInputs({ targets, workspace }: Linted, baseline: string | undefined): void {
  const { snapshot, runtime, repository, config } = workspace
  const unread = unique(targets.flatMap(({ sources }) => sources.flatMap((source) => unreadPathsOf(source, snapshot))))
  const lists = [...targets.flatMap(inputListsOf), ...unread.map((each) => [each, ...snapshot.filesUnder(each)])]
  for (const files of lists) files.forEach((file) => snapshot.asked.add(file))
  const file = baseline ?? (config.baseline && path.resolve(repository.root, config.baseline))
  if (!file) return
  runtime.cache.outside.add(file)
  snapshot.asked.add(path.relative(repository.root, file).replaceAll(path.sep, '/'))
}

function isIdle(change: Change, asked: readonly string[]): boolean {
  const consulted = new Set(asked)
  return change.onlyEdits() && [...change.paths].every((file) => !consulted.has(file) && !DATA_FILE.test(file))
}

/** What decides which programs render, and what may be fetched. */
function machineOf({ env, cache, offline, allowedHosts, helm, kustomize }: Runtime): unknown {
  const variables = Object.entries(env).filter(([name]) => name.startsWith('DRIFTLINT_'))
  const names = [helm || env.DRIFTLINT_HELM || 'helm', kustomize || env.DRIFTLINT_KUSTOMIZE || 'kustomize']
  const programs = names
    .flatMap((name) => (path.basename(name) === name ? programsOnPath(env, name) : name))
    .map((program) => attempt(() => fs.realpathSync(program)) ?? program)
  return [variables, offline, allowedHosts, diskStamp([...programs, path.join(cache.directory, 'tools')])]
}
