import path from 'node:path'
import { type Opened, isCommitId } from '../../discover/checkouts/open.js'
import type { RenderedSource } from '../../model/source.js'
import { type Snapshot, isWithin } from '../../repository/snapshot.js'
import type { Workspace } from '../../repository/workspace.js'
import { diskStamp } from '../../system/cache-files.js'
import type { CacheEntry } from '../../system/cache.js'
import { once } from '../../system/collections.js'
import { mayPass } from '../../system/gap.js'
import type { Footprint } from './footprint.js'

export type SourceOutline = Pick<RenderedSource, 'type' | 'directory' | 'inputs' | 'gaps'>

/** What is kept of an Application's render: no object, and so no Secret value. */
interface Outline {
  sources: SourceOutline[]
  footprint: Footprint
  opened: Opened
}

type Stamped = Outline & { stamp: string }

interface Stored {
  /** What the outlines rest on besides their inputs, and its state. */
  outside: string[]
  stamp: string
  outlines: [key: string, Stamped][]
}

/**
 * Which files each Application is rendered from, and its footprint, kept in the cache from run to run. An outline holds
 * while those files have the same ids, and no file has come or gone anywhere.
 */
export class Graph {
  private readonly entry: CacheEntry
  private readonly used = new Set<string>()
  private hasChanged = false

  constructor(private readonly workspace: Pick<Workspace, 'runtime' | 'repository'>) {
    const { runtime, repository } = workspace
    const { root, remotes } = repository
    this.entry = runtime.cache.entry('graph', [root, remotes, runtime.offline === true, runtime.allowedHosts])
    runtime.cache.sieve.open(runtime.cache.entry('sieve', root))
  }

  private readonly outlines = once(() => {
    const stored = this.entry.read()?.value as Stored | undefined
    if (!stored || stored.stamp !== diskStamp(stored.outside)) return new Map<string, Stamped>()
    // Whatever takes an outline from here rests on these too.
    for (const file of stored.outside) this.workspace.runtime.cache.outside.add(file)
    return new Map(stored.outlines)
  })

  /** `key` holds all that shapes the render but the files. */
  outlineOf(key: string, snapshot: Snapshot): Outline | undefined {
    this.used.add(key)
    const outline = this.outlines().get(key)
    return outline && outline.stamp === stampOf(outline.sources, snapshot) ? outline : undefined
  }

  keep(
    key: string,
    snapshot: Snapshot,
    { sources: rendered, footprint, opened }: Omit<Outline, 'sources'> & { sources: readonly RenderedSource[] },
  ): void {
    this.used.add(key)
    if (opened.mayMove || !rendered.every((source) => this.isSettled(source))) return
    const sources = rendered.map(({ type, directory, inputs, gaps }) => ({
      type,
      directory,
      inputs,
      // A reason may quote a renderer's message.
      gaps: gaps.map(({ code }) => ({ code, reason: 'an earlier run did not finish it' })),
    }))
    const outline = { footprint, opened, sources, stamp: stampOf(sources, snapshot) }
    this.hasChanged ||= JSON.stringify(this.outlines().get(key)) !== JSON.stringify(outline)
    this.outlines().set(key, outline)
  }

  save(): void {
    const { cache, offline } = this.workspace.runtime
    cache.sieve.save()
    if (!this.hasChanged) return
    // A pinned download never changes, and an outline with any other is kept only offline.
    const matters = (file: string) => offline === true || !isWithin('downloads', path.relative(cache.directory, file))
    const outside = [...cache.outside].filter(matters)
    const outlines = [...this.outlines()].filter(([key]) => this.used.has(key))
    this.entry.write({ outside, stamp: diskStamp(outside), outlines } satisfies Stored)
  }

  /** Whether the same files will give the same objects tomorrow. */
  private isSettled({ gaps, charts, remotes }: RenderedSource): boolean {
    const isPinned = ({ repository, version = '', place }: RenderedSource['charts'][number]) =>
      !repository ||
      repository.startsWith('file:') ||
      (/^v?\d+\.\d+\.\d+/.test(version) && JSON.stringify(place.document.data).includes(`"${version}"`))
    return (
      !gaps.some(mayPass) &&
      remotes.every(({ revision = '' }) => isCommitId(revision)) &&
      (this.workspace.runtime.offline === true || charts.every(isPinned))
    )
  }
}

export type Outlines = Pick<Graph, 'outlineOf' | 'keep'>

export function readOnly(graph: Outlines): Outlines {
  return { outlineOf: (key, snapshot) => graph.outlineOf(key, snapshot), keep: () => undefined }
}

function stampOf(sources: Outline['sources'], snapshot: Snapshot): string {
  return snapshot.stampOf(sources.flatMap(({ inputs }) => inputs))
}
