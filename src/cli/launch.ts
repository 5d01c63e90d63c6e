#!/usr/bin/env node
// Starts the bundled command with V8's code from an earlier run. Compiling it anew is a large part of a short run.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import { createRequire } from 'node:module'
import path from 'node:path'
import vm from 'node:vm'
import { attempt, store } from '../system/cache-files.js'
import { defaultCacheDirectory } from '../system/cache.js'

const SEAL_BYTES = 20
/** These compile next to nothing, and what the first run compiled is all that is kept. */
const isBrief = process.argv.some((word) => /^(?:-h|-V|--help|--version|explain)$/.test(word))

const command = path.join(import.meta.dirname, 'command.js')
const stored = path.join(defaultCacheDirectory(process.env), 'code', `${process.version}-${process.arch}`)

/** V8 checks only the length of the source, and damaged code would crash it. */
function sealOf(code: Buffer): Buffer {
  const { size, ctimeMs } = fs.statSync(command)
  return createHash('sha1').update(`${command} ${size} ${ctimeMs}`).update(code).digest()
}

function storedCode(): Buffer | undefined {
  const stats = fs.lstatSync(stored)
  // Git checks nothing out as private, so a cache folder within the repository cannot supply code.
  if (!stats.isFile() || stats.uid !== process.getuid?.() || stats.mode & 0o077) return undefined
  const bytes = fs.readFileSync(stored)
  const code = bytes.subarray(SEAL_BYTES)
  return sealOf(code).equals(bytes.subarray(0, SEAL_BYTES)) ? code : undefined
}

const cachedData = attempt(storedCode)
const source = `(function (require, __filename, __dirname) {${fs.readFileSync(command, 'utf8')}\n})`
const script = new vm.Script(source, { filename: command, cachedData })
if (script.cachedDataRejected !== false && !isBrief && process.platform !== 'win32') {
  process.on('exit', (status) => {
    if (status > 1) return
    const code = script.createCachedData()
    store(stored, [sealOf(code), code])
  })
}
const start = script.runInThisContext() as (require: NodeJS.Require, file: string, folder: string) => void
start(createRequire(command), command, import.meta.dirname)
