import { spawn } from 'node:child_process'
import path from 'node:path'
import { commit, git } from '../../support/repository.js'

export const PULL = 7

/** The repository as GitHub keeps it: `main`, the branch of one pull request, and their test merge. */
export class Remote {
  constructor(folder, files) {
    this.folder = path.join(folder, 'acme/gitops')
    git(folder, 'init', '-qb', 'main', this.folder)
    git(this.folder, 'config', 'uploadpack.allowAnySHA1InWant', 'true')
    git(this.folder, 'config', 'uploadpack.allowFilter', 'true')
    this.main = commit(this.folder, files)
    // An event names the base as it was when the pull request was opened.
    this.eventBase = this.main
    git(this.folder, 'branch', 'change')
  }

  pushToMain(files) {
    git(this.folder, 'checkout', '-q', 'main')
    this.main = commit(this.folder, files)
    if (this.head) this.remerge()
  }

  push(files) {
    git(this.folder, 'checkout', '-q', 'change')
    this.head = commit(this.folder, files)
    this.remerge()
  }

  remerge() {
    git(this.folder, 'checkout', '-q', '--detach', 'main')
    git(this.folder, 'merge', '-q', '--no-ff', '--no-edit', 'change')
    this.merge = git(this.folder, 'rev-parse', 'HEAD')
    git(this.folder, 'update-ref', `refs/pull/${PULL}/merge`, this.merge)
    this.files = this.changedFiles()
  }

  changedFiles() {
    const diff = git(this.folder, '-c', 'core.quotePath=false', 'diff', '--no-renames', 'main...change')
    return diff
      .split(/^diff --git /m)
      .slice(1)
      .map((part) => ({
        filename: /^a\/(.*) b\//.exec(part)[1],
        patch: part.includes('\n@@') ? part.slice(part.indexOf('\n@@') + 1).trimEnd() : undefined,
      }))
  }

  linesAt(revision, file) {
    return git(this.folder, 'ls-tree', revision, '--', file)
      ? git(this.folder, 'show', `${revision}:${file}`).split('\n')
      : []
  }

  /** Answers git's HTTP protocol through its own CGI program. */
  serve(request, body, response) {
    const { pathname, search } = new URL(request.url, 'http://127.0.0.1')
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: path.join(this.folder, '../..'),
      GIT_HTTP_EXPORT_ALL: '1',
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'],
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'],
      GIT_PROTOCOL: request.headers['git-protocol'],
    }
    const backend = spawn('git', ['http-backend'], { env })
    const chunks = []
    backend.stdout.on('data', (chunk) => chunks.push(chunk))
    // For a GET it ends without reading its input.
    backend.stdin.on('error', () => undefined).end(body)
    backend.on('close', () => {
      const output = Buffer.concat(chunks)
      const end = output.indexOf('\r\n\r\n')
      response.writeHead(200, { 'content-type': /Content-Type: (.*)/.exec(output.subarray(0, end).toString())[1] })
      response.end(output.subarray(end + 4))
    })
  }
}
