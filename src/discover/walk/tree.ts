import type { Application } from '../../model/application.js'
import type { Manifest } from '../../model/manifest.js'
import type { Notice, RenderedSource } from '../../model/source.js'
import type { Target } from '../../model/target.js'
import type { Gap } from '../../system/gap.js'
import type { Unit } from '../search/unit.js'

/** Something to render or expand. */
export interface Item {
  /** An Application or an ApplicationSet, with the namespace in which it lands; or files that nothing deploys. */
  subject: { manifest: Manifest; namespace: string } | Unit
  origin: Omit<Target['origin'], 'parent'>
  guess?: string
  /** The cluster that holds it, if its parent deploys to another than its own. `in-cluster` then means that one. */
  host?: string
}

/** Where a tree starts: something in the files that, as far as is known, nothing else deploys. */
export interface Seed extends Item {
  key: string
  /** The file that places it among its neighbours. */
  file: string
  /** The environment or cluster that its path or value file names. */
  environment?: string
  /** It is an instance of its own, as each environment of one root chart is. */
  isApart?: boolean
  /** `configured` roots are never taken to be deployed by another. The values of a `tried` chart may be incomplete. */
  standing?: 'configured' | 'tried'
}

/** What rendering or expanding an item gave. */
export interface Outcome {
  application?: Application
  sources: RenderedSource[]
  gaps: Gap[]
  notices: Notice[]
  children: Item[]
  /** Why a file that is missing here may yet exist for Argo CD. */
  doubt?: string
  /** The render depends on which APIs the cluster serves. */
  askedForApis?: boolean
}

export interface Node extends Outcome {
  item: Item
  seed: Seed
  parent?: Node
}

/** A seed with all that it deploys, parents first. */
export interface Tree {
  seed: Seed
  nodes: Node[]
}

export function isUnit(subject: Item['subject']): subject is Unit {
  return 'source' in subject
}

/** No instance can hold two definitions with the same identity. */
export function identityOf({ subject }: Item): string {
  if (isUnit(subject)) return subject.id
  const { manifest, namespace } = subject
  return `${manifest.kind} ${manifest.namespace || namespace}/${manifest.name}`
}
