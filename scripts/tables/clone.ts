import { execFileSync } from 'node:child_process'
import fs from 'node:fs'
import path from 'node:path'

interface TreeFile {
  file: string
  /** Git's id of the content. */
  id: string
}

/** A clone of a GitHub repository at FOLDER/OWNER/NAME. Only its refs are read, so it may be bare. */
export class Clone {
  readonly #directory: string

  constructor(folder: string, repository: string) {
    this.#directory = path.join(folder, repository)
    if (!fs.existsSync(this.#directory))
      throw new Error(`Run: git clone --bare https://github.com/${repository} ${this.#directory}`)
  }

  tags(): { tag: string; date: Date }[] {
    const lines = this.#git(['for-each-ref', '--format=%(refname:lstrip=2) %(creatordate:unix)', 'refs/tags'])
    return lines
      .toString()
      .trim()
      .split('\n')
      .map((line) => line.split(' '))
      .map(([tag, seconds]) => ({ tag, date: new Date(Number(seconds) * 1000) }))
  }

  dateOf(ref: string): Date {
    return new Date(this.#git(['log', '-1', '--format=%cI', ref, '--']).toString().trim())
  }

  /** The files at a ref whose path matches. Naming the folders to look in spares listing a large tree. */
  files(ref: string, pattern: RegExp, folders: string[] = []): TreeFile[] {
    const entries = this.#git(['ls-tree', '-r', '-z', ref, '--', ...folders]).toString()
    return entries
      .split('\0')
      .map((entry) => /^100\d+ blob (\w+)\t(.*)$/.exec(entry))
      .flatMap((match) => (match && pattern.test(match[2]) ? [{ id: match[1], file: match[2] }] : []))
  }

  /** Takes the id of a content, or `REF:PATH`. */
  read(object: string): string {
    const [text] = this.readAll([object])
    if (text === undefined) throw new Error(`${this.#directory} has no ${object}`)
    return text
  }

  /** As `read`, in one process. What the clone lacks is `undefined`. */
  readAll(objects: string[]): (string | undefined)[] {
    if (objects.length === 0) return []
    const output = this.#git(['cat-file', '--batch'], `${objects.join('\n')}\n`)
    let at = 0
    return objects.map(() => {
      const start = output.indexOf('\n', at) + 1
      const size = /^\w+ \w+ (\d+)\n$/.exec(output.toString('utf8', at, start))?.[1]
      at = size === undefined ? start : start + Number(size) + 1
      return size === undefined ? undefined : output.toString('utf8', start, at - 1)
    })
  }

  #git(args: string[], input?: string): Buffer {
    return execFileSync('git', ['-C', this.#directory, ...args], { input, maxBuffer: 1 << 30 })
  }
}
