import fs from 'node:fs'
import path from 'node:path'
import { UsageError } from '../system/errors.js'
import { LIMITS, mebibytes } from '../system/limits.js'
import type { Config } from './config/config.js'
import { directorySnapshot } from './disk.js'
import { existingPath, relativeTo } from './open.js'
import type { Snapshot } from './snapshot.js'
import { contains } from './work-tree.js'
import type { Workspace } from './workspace.js'

/** Paths are relative to `cwd`. Git may ignore them, and they may lie outside the repository. */
export interface NamedInputOptions {
  cwd: string
  values?: string[]
  set?: string[]
  /** `APP=FILE`. */
  rendered?: string[]
  clusters?: string
  /** Files or folders of Applications that live in another repository. */
  applicationFiles?: string[]
}

/** Whether a snapshot is the one under test, or the one that it is compared with. */
export type Side = 'head' | 'base'

type Given = Pick<Workspace, 'snapshot' | 'config' | 'chartOverrides' | 'rendered' | 'clusterList'>

/** A file or folder that the user named, under the path that a snapshot knows it by. */
interface Named {
  path: string
  files: (readonly [string, Buffer])[]
}

/** A file that a flag names, or the pipe of a shell's `<(…)`. */
export function readNamedFile(cwd: string, name: string): Buffer {
  const file = existingPath(cwd, name)
  const stats = fs.statSync(file)
  if (stats.isDirectory()) throw new UsageError(`${name} is a folder; name a file`)
  if (stats.size > LIMITS.renderOutputBytes)
    throw new UsageError(`${name} is larger than the limit of ${mebibytes(LIMITS.renderOutputBytes)}`)
  return fs.readFileSync(file)
}

/** Reads the files that flags name, once, so that every snapshot of a run is linted with the same ones. */
export function namedInputs(options: NamedInputOptions, root: string) {
  const { cwd, set = [] } = options
  const read = (name: string, pathIfOutside: string): Named => {
    const absolute = existingPath(cwd, name)
    const known = contains(root, absolute) ? relativeTo(root, absolute) || '.' : pathIfOutside
    if (!fs.statSync(absolute).isDirectory()) return { path: known, files: [[known, readNamedFile(cwd, name)]] }
    const folder = directorySnapshot(absolute)
    return {
      path: known,
      files: folder.filesUnder('.').map((file) => [path.posix.join(known, file), folder.read(file)]),
    }
  }
  const outside = (flag: string, index: number, name: string) =>
    `.driftlint-${flag}/${index + 1}/${path.basename(name)}`

  const values = (options.values ?? []).map((name, index) => read(name, `.driftlint-values/${index + 1}`))
  const applications = (options.applicationFiles ?? []).map((name, index) =>
    read(name, outside('applications', index, name)),
  )
  const renders = (options.rendered ?? []).map((pair, index) => {
    const [, application, name] = /^([^=]+)=(.+)$/.exec(pair) ?? []
    if (!application || !name) throw new UsageError(`--rendered ${pair}: write APP=FILE`)
    return { application, ...read(name, outside('rendered', index, name)) }
  })
  const clusterList =
    options.clusters === undefined ? undefined : { name: options.clusters, bytes: readNamedFile(cwd, options.clusters) }

  return {
    addedTo(snapshot: Snapshot, config: Config, side: Side): Given {
      const isHeld = ({ path }: Named) => snapshot.isFile(path) || snapshot.isDirectory(path)
      // What shows the head stays off the base, where it would make every finding in it an old one.
      const rendered = side === 'head' ? renders : renders.filter(isHeld)
      const shared = [...values, ...applications]
      const absent = (side === 'head' ? [...shared, ...renders] : shared.filter((named) => !isHeld(named)))
        .flatMap(({ files }) => files)
        .filter(([file]) => !snapshot.isFile(file))
      const { clustersFile: name } = config
      return {
        snapshot: absent.length > 0 ? snapshot.with(absent) : snapshot,
        config: { ...config, applications: [...config.applications, ...applications.map(({ path }) => path)] },
        chartOverrides: { valueFiles: values.map(({ path }) => path), set },
        rendered: rendered.map(({ application, path }) => ({ application, path })),
        clusterList: clusterList ?? (name && snapshot.isFile(name) ? { name, bytes: snapshot.read(name) } : undefined),
      }
    },
  }
}
