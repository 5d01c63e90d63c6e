import path from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { gzipSync } from 'node:zlib'
import { setOutput } from '@actions/core'
import { context } from '@actions/github'
import type { Octokit } from '@octokit/rest'
import type { Log } from 'sarif'
import type { Report } from '../model/report.js'
import { passingFaults } from '../report/coverage.js'
import { printableJson } from '../report/printable.js'
import { sarifLog } from '../report/sarif.js'
import { messageOf } from '../system/errors.js'
import { listOf } from '../system/prose.js'
import { NO_RETRY, httpStatus, isDenied } from './client.js'
import type { Subject } from './event.js'
import { workspace } from './inputs.js'
import { temporaryFile, writeOutputFile } from './outputs.js'
import { type Step, log } from './step.js'

/** Code scanning closes each alert that a log lacks, so a log covers the whole repository or is not made. */
export async function deliverSarif(whole: Report, { inputs, subject, client, warn }: Step): Promise<void> {
  const { sarifFile, category } = inputs
  const faults = passingFaults(whole).map(({ name }) => name)
  if (faults.length > 0) {
    const isAskedFor = sarifFile !== undefined || inputs.uploadSarif
    const tell = isAskedFor ? warn : log
    tell(`No SARIF was made: a fault left ${listOf(faults)} unchecked, and an upload would close open alerts.`)
    return
  }

  const file = sarifFile ? path.resolve(workspace(), sarifFile) : temporaryFile('driftlint.sarif')
  writeOutputFile(file, printableJson(sarifLog(whole, { category })))
  setOutput('sarif-file', file)

  if (!inputs.uploadSarif) return
  if (!client) {
    warn('The SARIF was not uploaded, because there is no token.')
    return
  }
  const sarif = sarifLog(whole, { category: category ?? 'driftlint', direct: true })
  await uploadSarif(client, sarif, subject).catch((error: unknown) => {
    warn(`The SARIF upload failed: ${messageOf(error)}`)
  })
}

const MOST_COMPRESSED_BYTES = 10_000_000
const POLL_SECONDS = [1, 2, 4, 8, 16, 32]

/** Uploads a log and waits for GitHub's verdict on it. It throws with the reason if that is not a good one. */
async function uploadSarif(client: Octokit, sarif: Log, subject: Subject): Promise<void> {
  const compressed = gzipSync(JSON.stringify(sarif))
  if (compressed.length > MOST_COMPRESSED_BYTES) throw new Error('it is over the 10 MB that GitHub takes')
  const upload = { ...context.repo, ...analysed(subject), sarif: compressed.toString('base64'), ...NO_RETRY }
  const { data: receipt } = await client.rest.codeScanning.uploadSarif(upload).catch((error: unknown) => {
    if (!isDenied(error)) throw error
    throw new Error('it needs the permission security-events: write, and code scanning turned on')
  })

  for (const seconds of POLL_SECONDS) {
    await sleep(seconds * 1000)
    const status = await statusOf(client, receipt.id ?? '')
    if (status?.processing_status === 'failed') throw new Error(status.errors?.join('; ') ?? 'processing failed')
    if (status?.processing_status === 'complete') {
      log('Code scanning has processed the SARIF upload.')
      return
    }
  }
  log('Code scanning took the SARIF upload, and is still processing it.')
}

/** GitHub wants the ref that goes with the commit: a pull request has one for its head and one for its test merge. */
function analysed({ commit, pullRequest }: Subject): { commit_sha: string; ref: string } {
  if (commit && pullRequest) {
    return {
      commit_sha: commit,
      ref: `refs/pull/${pullRequest.number}/${commit === pullRequest.head ? 'head' : 'merge'}`,
    }
  }
  if (commit === context.sha) return { commit_sha: commit, ref: context.ref }
  throw new Error('the checkout is not the commit that started the workflow, so its ref is unknown')
}

async function statusOf(client: Octokit, id: string) {
  try {
    return (await client.rest.codeScanning.getSarif({ ...context.repo, sarif_id: id })).data
  } catch (error) {
    // An upload is unknown for a moment after it is taken.
    if (httpStatus(error) === 404) return undefined
    throw error
  }
}
