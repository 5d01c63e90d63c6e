import fs from 'node:fs'
import path from 'node:path'
import { context } from '@actions/github'
import { valueAt } from '../model/json.js'
import { attempt } from '../system/cache-files.js'
import { defaultCacheDirectory } from '../system/cache.js'
import { digest } from '../system/digest.js'
import { messageOf } from '../system/errors.js'
import { log } from './step.js'

/** `all` keeps downloads even where forks can read them. */
export type CacheMode = 'true' | 'false' | 'all'

/**
 * GitHub confines what a pull request saves to that pull request. Other events, such as pull_request_target and
 * workflow_run, may hold a stranger's files while they write to the default branch's cache, so they only read.
 */
const SAVING_EVENTS = ['push', 'pull_request', 'schedule', 'workflow_dispatch']

/**
 * Restores the cache from GitHub's cache service, and gives the function that saves it. Neither fails: the cache only
 * saves time. `scope` tells this job from others that lint other things.
 */
export async function restoreCache(mode: CacheMode, scope: string): Promise<() => Promise<void>> {
  const directory = defaultCacheDirectory(process.env)
  const unkept = () => Promise.resolve()
  if (mode === 'false' || !process.env.ACTIONS_RUNTIME_TOKEN) return unkept
  // A self-hosted runner's cache may hold the charts of other repositories.
  if (namesIn(directory).length > 0) {
    log(`${directory} is not uploaded, since the runner or an earlier step keeps it.`)
    return unkept
  }
  const service = await import('@actions/cache')
  if (!service.isFeatureAvailable()) return unkept

  // Results are encrypted with their inputs, but a download may be a private chart. Programs are never taken from here.
  const names = mode === 'all' || !canBeForked() ? ['results', 'downloads'] : ['results']
  const folders = names.map((name) => path.join(directory, name))
  // Results die with their build, and each month starts afresh, so that what is no longer used drops out.
  const month = new Date().toISOString().slice(0, 7)
  const prefix = `driftlint-${process.env.DRIFTLINT_BUILD ?? ''}-${month}-${scope}-`
  const keyNow = () => prefix + digest(folders.map(namesIn))
  const giveUp = (error: unknown) => log(`The cache is not kept between runs: ${messageOf(error)}`)

  await service.restoreCache(folders, prefix, [prefix]).catch(giveUp)
  const restored = keyNow()
  return async () => {
    const key = keyNow()
    if (key !== restored && SAVING_EVENTS.includes(context.eventName))
      await service.saveCache(folders, key).catch(giveUp)
  }
}

function namesIn(folder: string): string[] {
  return attempt(() => fs.readdirSync(folder).sort()) ?? []
}

/** A fork's workflow gets no secrets, but it can read the cache of the branch that its pull request goes into. */
function canBeForked(): boolean {
  const setting = (name: string) => valueAt(context.payload, 'repository', name)
  return setting('private') !== true || setting('allow_forking') !== false
}
