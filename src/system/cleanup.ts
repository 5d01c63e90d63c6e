import { spawn } from 'node:child_process'
import fs from 'node:fs'
import os from 'node:os'
import type { Writable } from 'node:stream'
import { once } from './collections.js'

/** What must not outlast the run: a process with all that it started, or a folder. */
type Leftover = { group: number } | { folder: string }

export const IS_POSIX = process.platform !== 'win32'

/**
 * Node runs a signal's handler only between tasks, and one task can take minutes. So signals keep their default, which
 * ends the process at once, and this script cleans up when the pipe from that process closes. It is told
 * `+ NUMBER LEFTOVER` and `- NUMBER`, and goes from the latest to the first, so a renderer dies before its folder goes.
 */
const JANITOR = `
last=0
while IFS=' ' read -r sign number leftover; do
  if [ "$sign" = + ]; then eval "left$number=\\$leftover"; last=$number; else unset "left$number"; fi
done
while [ "$last" -gt 0 ]; do
  eval "leftover=\\\${left$last-}"
  case $leftover in /*) command -p rm -rf "$leftover" ;; ?*) kill -s KILL -- "-$leftover" ;; esac
  last=$((last - 1))
done 2>/dev/null`

const pending = new Map<number, Leftover>()
let count = 0
let janitor: (() => Writable) | undefined

export function remove(leftover: Leftover): void {
  try {
    if ('folder' in leftover) fs.rmSync(leftover.folder, { recursive: true, force: true, maxRetries: 3 })
    else process.kill(IS_POSIX ? -leftover.group : leftover.group, 'SIGKILL')
  } catch {
    // It has ended already, or cannot be removed by anyone.
  }
}

function removePending(): void {
  for (const [number, leftover] of [...pending].reverse()) {
    remove(leftover)
    janitor?.().write(`- ${number}\n`)
  }
}

/** Removes something when the process ends, unless the returned function cancels that first. */
export function removeOnExit(leftover: Leftover): () => void {
  const number = ++count
  const name = 'folder' in leftover ? leftover.folder : String(leftover.group)
  if (pending.size === 0) process.on('exit', removePending)
  pending.set(number, leftover)
  // The script reads lines, and would take part of such a name for another folder.
  if (!/\n|\s$/.test(name)) janitor?.().write(`+ ${number} ${name}\n`)
  return () => {
    pending.delete(number)
    janitor?.().write(`- ${number}\n`)
    if (pending.size === 0) process.off('exit', removePending)
  }
}

/** For the command and the Action: a signal ends the run at once, and leaves nothing behind. */
export function exitOnSignals(): void {
  // The system withholds from a container's first process every signal that it does not handle.
  const keepsDefaults = IS_POSIX && process.pid !== 1
  if (keepsDefaults) janitor = once(startJanitor)
  // The default for SIGQUIT would also dump the memory, Secret values included.
  for (const signal of keepsDefaults ? (['SIGQUIT'] as const) : (['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const))
    process.on(signal, () => process.exit(128 + os.constants.signals[signal]))
}

/** It shares standard error, so whoever reads that to its end finds the cleaning done. */
function startJanitor(): Writable {
  const child = spawn('/bin/sh', ['-c', JANITOR], { cwd: '/', env: {}, detached: true, stdio: ['pipe', 'ignore', 2] })
  child.on('error', () => undefined).unref()
  return (child.stdin as Writable).on('error', () => undefined)
}
