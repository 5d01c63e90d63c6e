import { execFile } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'
import { marked } from 'marked'
import { CLI, PROJECT } from '../support/bundle.js'
import { temporaryFolder } from '../support/repository.js'

/** The code blocks of docs/NAME.md, so that a test runs what the reader would copy. */
export function recipe(name) {
  const blocks = []
  marked.walkTokens(marked.lexer(fs.readFileSync(path.join(PROJECT, `docs/${name}.md`), 'utf8')), (token) => {
    if (token.type === 'code') blocks.push(`${token.text}\n`)
  })
  const only = (texts, words) => {
    const found = texts.filter((text) => text.includes(words))
    if (found.length !== 1) throw new Error(`docs/${name}.md has "${words}" ${found.length} times, not once`)
    return found[0]
  }
  return {
    /** The one block that holds these words. */
    block: (words) => only(blocks, words),
    /** The one line of a block that holds these words. */
    line: (words) => only(blocks.join('').split('\n'), words),
  }
}

/**
 * Runs commands in bash, until one fails. `driftlint` is the bundled command with `flags` in front, and `programs` are
 * shell scripts, by name, that stand in for others.
 */
export function shell(cwd, commands, { flags = ['--offline'], programs = {}, env = {} } = {}) {
  const bin = temporaryFolder()
  const driftlint = `exec ${[process.execPath, CLI, ...flags].map((word) => `'${word}'`).join(' ')} "$@"`
  for (const [name, script] of Object.entries({ driftlint, ...programs })) {
    fs.writeFileSync(path.join(bin, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  }
  const options = { cwd, env: { ...process.env, ...env, PATH: bin + path.delimiter + process.env.PATH } }
  return new Promise((resolve) => {
    execFile('bash', ['-e', '-o', 'pipefail', '-c', commands], options, (error, stdout, stderr) =>
      resolve({ status: error?.code ?? 0, stdout, stderr }),
    ).stdin.end()
  })
}
