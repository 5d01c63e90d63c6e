import fs from 'node:fs'
import os from 'node:os'
import path from 'node:path'
import { isObject } from '../model/json.js'
import { attempt } from '../system/cache-files.js'
import { memoized } from '../system/collections.js'
import type { Runtime } from '../system/runtime.js'
import { parseDocuments } from '../yaml/parse.js'

/** An entry that `helm repo add` wrote, with every value as text. */
export type HelmRepository = Partial<
  Record<
    'name' | 'url' | 'username' | 'password' | 'caFile' | 'certFile' | 'keyFile' | 'insecure_skip_tls_verify',
    string
  >
>

const byRun = new WeakMap<Runtime, HelmRepository[]>()

export function helmRepositories(runtime: Runtime): HelmRepository[] {
  return memoized(byRun, runtime, () => {
    const file = runtime.env.HELM_REPOSITORY_CONFIG || path.join(configHome(runtime.env), 'repositories.yaml')
    const config = parseDocuments(attempt(() => fs.readFileSync(file, 'utf8')) ?? '')[0]?.value
    const entries = isObject(config) && Array.isArray(config.repositories) ? config.repositories.filter(isObject) : []
    return entries.map((entry) =>
      Object.fromEntries(
        Object.entries(entry).flatMap(([key, value]) => (typeof value === 'object' ? [] : [[key, String(value)]])),
      ),
    )
  })
}

// https://helm.sh/docs/helm/helm/
function configHome(env: NodeJS.ProcessEnv): string {
  const home = env.HOME || os.homedir()
  const usual = process.platform === 'darwin' ? path.join(home, 'Library/Preferences') : path.join(home, '.config')
  return env.HELM_CONFIG_HOME || path.join(env.XDG_CONFIG_HOME || env.APPDATA || usual, 'helm')
}
