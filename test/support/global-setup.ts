import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { findTool } from '../../src/fetch/tools/find.js'
import { createRuntime } from '../../src/system/runtime.js'

/** Gets helm and kustomize as the product does, puts them on PATH, and gives the tests a cache of their own. */
export default async function setup() {
  const runtime = createRuntime({ progress: { announce: console.log, advance() {} } })
  const tools = [await findTool(runtime, 'helm', 4), await findTool(runtime, 'kustomize')]
  const cache = fs.mkdtempSync(path.join(os.tmpdir(), 'test-cache-'))
  process.env.PATH = [...tools.map((tool) => path.dirname(tool.path)), process.env.PATH].join(path.delimiter)
  process.env.DRIFTLINT_CACHE_DIR = cache
  // The project's own CI must not look like a pull request of the repositories that the tests make.
  for (const name of ['GITHUB_BASE_REF', 'CI_DEFAULT_BRANCH', 'CI_MERGE_REQUEST_TARGET_BRANCH_NAME'])
    delete process.env[name]
  return () => fs.rmSync(cache, { recursive: true, force: true })
}
