import { posix } from 'node:path'
import type { JsonObject } from '../../model/json.js'
import type { Snapshot } from '../../repository/snapshot.js'
import type { Workspace } from '../../repository/workspace.js'
import type { Checkout, RenderContext } from '../../sources/context.js'
import { memoized, once } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import type { Pinned } from '../walk/tree.js'
import { Identity, type Mentions, claimsIn, isPlaceholder, repositoriesIn, repositoryKey } from './identity.js'

/** What discovery learns from the repositories that a render opens. */
export interface Opened {
  /** Why a file that is missing here may yet exist for Argo CD. */
  doubt?: string
  pinned: Pinned[]
  /** A revision that it opened may give other files tomorrow, whatever the files under test are. */
  mayMove?: boolean
}

/** What discovery settles for a render, beside the API versions. */
export type RenderFacts = Pick<RenderContext, 'application' | 'standalone' | 'settings' | 'kubernetesVersion'>

/** Opens repositories for one Application or ApplicationSet. */
interface Opener extends Opened {
  open: RenderContext['openRepository']
  meaningOf: RenderContext['meaningOf']
}

const USUAL_DEFAULT_BRANCHES = ['main', 'master']

export const isCommitId = (revision: string) => /^[\da-f]{40}$/.test(revision)

export class Checkouts {
  private readonly revisions = new Map<string, Promise<Snapshot>>()
  private readonly workingRevisions: Set<string>
  private readonly identity: Identity

  constructor(
    private readonly workspace: Workspace,
    mentions: Mentions,
  ) {
    this.identity = new Identity(workspace, mentions)
    const { repository, config } = workspace
    const defaults = repository.branches.length > 0 ? repository.branches : USUAL_DEFAULT_BRANCHES
    this.workingRevisions = new Set(['', 'HEAD', ...defaults, ...config.repository.branches])
  }

  openerFor(definition: JsonObject): Opener {
    const claims = once(() => claimsIn(definition))
    const opener: Opener = {
      pinned: [],
      meaningOf: (url, revision) => `${this.identity.of(url, claims)} ${String(this.isWorkingRevision(revision))}`,
      open: async (url, revision, path) => {
        const ownership = this.identity.of(url, claims)
        if (ownership === 'other') {
          if (!isCommitId(revision)) opener.mayMove = true
          return this.download(url, revision)
        }
        if (ownership === 'likely') opener.doubt ??= `${shown(url)} is only taken to be this repository`
        const { snapshot, repository } = this.workspace
        const notices = ownership === 'likely' && url ? [{ message: takenForThis(url) }] : []
        if (this.isWorkingRevision(revision)) return { snapshot, notices }

        if (path !== undefined) opener.pinned.push({ path: posix.join('.', path, '.'), revision })
        // A commit that the clone lacks may be fetched.
        if (!isCommitId(revision) || !(await repository.snapshotAt(revision))) opener.mayMove = true
        const pinned = await this.atRevision(ownership === 'certain' ? url : undefined, revision)
        const message = `this repository is checked as it is at ${revision}; edits here are not deployed there yet`
        return { snapshot: pinned, foreign: `this repository at ${revision}`, notices: [{ message }] }
      },
    }
    return opener
  }

  /** `opened` fills as the context is used. Files that nothing deploys have an empty definition. */
  contextFor(definition: JsonObject, facts: RenderFacts, apiVersions: () => readonly string[]) {
    const { runtime, snapshot, repository, config, rendered } = this.workspace
    const opener = this.openerFor(definition)
    const context: RenderContext = {
      ...facts,
      runtime,
      snapshot,
      root: repository.root,
      config,
      rendered,
      openRepository: (url, ...rest) =>
        facts.standalone && url === '' ? Promise.resolve({ snapshot }) : opener.open(url, ...rest),
      isUnderTest: (url, revision) => {
        const isUnderTest = this.isUnderTest(url, revision)
        // A branch may mean these files only while it is checked out.
        if (isUnderTest && !['', 'HEAD'].includes(revision)) opener.mayMove = true
        return isUnderTest
      },
      meaningOf: opener.meaningOf,
      get apiVersions() {
        return apiVersions()
      },
    }
    return { context, opened: opener }
  }

  /** Whether a definition takes anything from this repository. */
  isUsedBy(definition: JsonObject): boolean {
    const claims = claimsIn(definition)
    return repositoriesIn(definition).some((url) => this.identity.of(url, () => claims) !== 'other')
  }

  isUnderTest(url: string, revision: string): boolean {
    return this.isWorkingRevision(revision) && this.identity.of(url, () => []) === 'certain'
  }

  /** A placeholder such as `$ARGOCD_APP_SOURCE_TARGET_REVISION` follows the root, and so the files under test. */
  private isWorkingRevision(revision: string): boolean {
    return /^[$<]|\{\{/.test(revision) || this.workingRevisions.has(revision.replace(/^refs\/heads\//, ''))
  }

  /** `url` is absent where it is only likely to be this repository's. */
  private atRevision(url: string | undefined, revision: string): Promise<Snapshot> {
    const { repository, runtime } = this.workspace
    const lacking = `revision ${revision} of this repository is not in the clone`
    const advice = 'fetch it, or list it under repository.branches if it means the files here'
    return memoized(this.revisions, JSON.stringify([url, revision]), async () => {
      const local = await repository.snapshotAt(revision)
      if (local) return local
      if (url === undefined) throw new GapError('other-repository', `${lacking}; ${advice}`)
      const { downloadRepository } = await import('../../fetch/git.js')
      return downloadRepository(runtime, url, revision).catch((error: unknown) => {
        if (!(error instanceof GapError)) throw error
        const { code, reason, transient } = error.gap
        throw new GapError(code, `${lacking} (${reason}); ${advice}`, transient)
      })
    })
  }

  private async download(url: string, revision: string): Promise<Checkout> {
    if (isPlaceholder(url))
      throw new GapError('unresolved-parameters', `${shown(url)} names no repository, and its path is not in this one`)
    const { downloadRepository } = await import('../../fetch/git.js')
    const snapshot = await downloadRepository(this.workspace.runtime, url, revision || 'HEAD')
    return { snapshot, foreign: `${repositoryKey(url)} at ${revision || 'HEAD'}` }
  }
}

/** Without the user and password that a URL may hold. */
function shown(url: string): string {
  return url ? url.replace(/\/\/[^/]*@/, '//') : 'an empty repoURL'
}

function takenForThis(url: string): string {
  return `${shown(url)} is taken to be this repository, because its paths exist here; repository.aliases settles it`
}
