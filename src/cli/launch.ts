#!/usr/bin/env node
// Starts the bundled command with V8's code from an earlier run. Compiling it anew is a large part of a short run.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import vm from 'node:vm'
import { attempt, store } from '../system/cache-files.js'
import { defaultCacheDirectory } from '../system/cache.js'
import { memoized } from '../system/collections.js'
import { tuneForLinting, untuned } from '../system/v8.js'

/** Most runs need these. */
const STORED = ['./command.js', './engine.js', './vendor/yaml.js']
const SEAL_BYTES = 20
/** These compile next to nothing, and what the first run compiled is all that is kept. */
const isBrief = process.argv.some((word) => /^(?:-h|-V|--help|--version|explain)$/.test(word))

/** V8 checks only the length of the source, and damaged code would crash it. */
function sealOf(bundle: string, code: Buffer): Buffer {
  const { size, ctimeMs } = fs.statSync(bundle)
  return createHash('sha1').update(`${bundle} ${size} ${ctimeMs}`).update(code).digest()
}

function storedCode(bundle: string, file: string): Buffer | undefined {
  const stats = fs.lstatSync(file)
  // Git checks nothing out as private, so a cache folder within the repository cannot supply code.
  if (!stats.isFile() || stats.uid !== process.getuid?.() || stats.mode & 0o077) return undefined
  const bytes = fs.readFileSync(file)
  const code = bytes.subarray(SEAL_BYTES)
  return sealOf(bundle, code).equals(bytes.subarray(0, SEAL_BYTES)) ? code : undefined
}

function compile(bundle: string): vm.Script {
  const name = `${path.basename(bundle, '.js')}-${process.version}-${process.arch}`
  const file = path.join(defaultCacheDirectory(process.env), 'code', name)
  const source = `(function (require, module, exports, __dirname) {${fs.readFileSync(bundle, 'utf8')}\n})`
  const script = new vm.Script(source, { filename: bundle, cachedData: attempt(() => storedCode(bundle, file)) })
  if (script.cachedDataRejected !== false && !isBrief && process.platform !== 'win32') {
    process.on('exit', (status) => {
      if (status > 1) return
      const code = untuned(() => script.createCachedData())
      store(file, [sealOf(bundle, code), code])
    })
  }
  return script
}

const requirePlainly = createRequire(path.join(import.meta.dirname, 'cli.js'))
const modules = new Map<string, { exports: object }>()

function load(name: string): unknown {
  if (!STORED.includes(name)) return requirePlainly(name)
  return memoized(modules, name, () => {
    const [bundle, module] = [path.join(import.meta.dirname, name), { exports: {} }]
    const start = untuned(() => compile(bundle)).runInThisContext() as (...scope: unknown[]) => void
    start(load, module, module.exports, path.dirname(bundle))
    // Not sooner, as Node's own modules load from stored code too.
    if (name === './engine.js') tuneForLinting()
    return module
  }).exports
}

load('./command.js')
