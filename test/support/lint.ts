import { check } from '../../src/check.js'
import { application, createRepository, temporaryFolder } from './repository.js'

/** Lints a folder through the entry point that the command and the Action share. */
export async function lintFolder(cwd, options = {}) {
  return (await check({ cwd, ...options })).report
}

/** Options for offline runs that share an empty cache of their own. */
export function withCache() {
  return { offline: true, env: { ...process.env, DRIFTLINT_CACHE_DIR: temporaryFolder() } }
}

/** Lints a new repository with these files. Nothing is fetched for it unless `allowedHosts` names loopback. */
export function lintFiles(files, options = {}) {
  return lintFolder(createRepository(files), { offline: !options.allowedHosts, ...options })
}

/** Lints objects that the Application `shop` deploys from `shop/manifests.yaml`. */
export function lintObjects(objects, { spec = {}, files = {}, ...options } = {}) {
  return lintFiles({ 'argocd/shop.yaml': application('shop', spec), 'shop/manifests.yaml': objects, ...files }, options)
}

/** One line per finding, to assert a whole result: `error hpa-replicas Deployment/web /spec/replicas shop/all.yaml:6`. */
export function outline({ findings }) {
  return findings.map(({ severity, rule, resource, fields, location }) =>
    [severity, rule, resource && `${resource.kind}/${resource.name}`, ...fields, `${location.file}:${location.line}`]
      .filter(Boolean)
      .join(' '),
  )
}
