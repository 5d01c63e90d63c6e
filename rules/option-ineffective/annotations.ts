import {
  COMPARE_OPTIONS,
  type Path,
  type Problem,
  SYNC_OPTIONS,
  type Verdict,
  annotationOf,
  annotationOptions,
  nameOf,
  nearMiss,
  objectAt,
  placeIn,
  uniqueBy,
} from '../../src/api.js'
import { type Subject, annotationList, takesEffect, warning } from './options.js'

const PREFIX = 'argocd.argoproj.io/'
const HOOK = `${PREFIX}hook`
const DELETE_POLICY = `${PREFIX}hook-delete-policy`
const KEYS = [SYNC_OPTIONS, COMPARE_OPTIONS, HOOK, DELETE_POLICY, `${PREFIX}sync-wave`]

const WORDS = [
  {
    key: HOOK,
    noun: 'hook type',
    known: ['PreSync', 'Sync', 'PostSync', 'SyncFail', 'Skip', 'PreDelete', 'PostDelete'],
  },
  { key: DELETE_POLICY, noun: 'hook delete policy', known: ['HookSucceeded', 'HookFailed', 'BeforeHookCreation'] },
]

export function hookProblems(subject: Subject): Problem[] {
  const { manifest, resource } = subject
  return WORDS.flatMap(({ key, noun, known }) => {
    const list = annotationList(manifest, key)
    return annotationOptions(manifest, key).flatMap((word, index) => {
      if (known.includes(word)) return []
      const likely = nearMiss(word.replace(/[-_ ]/g, ''), known)
      const isDropped = key === HOOK && resource?.role === 'excluded' && !list.entries.includes('Skip')
      return warning(subject, {
        message: `"${word}" is no ${noun}, so Argo CD ${isDropped ? 'neither applies nor compares' : 'passes over it on'} ${nameOf(manifest)}`,
        cause: list.placeOf(index),
        key: `${key} ${word}`,
        remedies: [
          likely
            ? {
                kind: 'source',
                description: `write ${likely}`,
                consequence: takesEffect(likely),
                steps: list.replace(index, [likely]),
              }
            : { kind: 'source', description: `use one of ${known.join(', ')}` },
        ],
      })
    })
  })
}

/** Annotations whose name is slightly off, or that are on a pod template and not on the object. */
export function keyProblems(subject: Subject): Problem[] {
  const { manifest, role } = subject
  const own = ['metadata', 'annotations']
  const problem = (path: Path, key: string, fault: string) =>
    warning(subject, {
      message: `the annotation ${String(path.at(-1))} of ${nameOf(manifest)} does nothing: ${fault}`,
      cause: placeIn(manifest, ...path),
      remedies: [
        {
          kind: 'source',
          description: `write it as ${key} under metadata.annotations`,
          consequence: takesEffect('the annotation'),
          steps: [{ action: 'move', place: placeIn(manifest, ...path), to: [...own, key] }],
        },
      ],
    })
  const isAbsent = (key: string | undefined): key is string =>
    key !== undefined && annotationOf(manifest, key) === undefined
  const misspelt = Object.keys(objectAt(manifest.data, ...own)).flatMap((written) => {
    const key = intendedKey(written)
    return key !== written && isAbsent(key) ? problem([...own, written], key, `Argo CD reads ${key}`) : []
  })
  const hasPods = role === 'object' && (manifest.group === 'apps' || manifest.group === 'batch')
  const onPods = hasPods ? objectAt(manifest.data, 'spec', 'template', ...own) : {}
  const tooDeep = KEYS.filter((key) => key in onPods && isAbsent(key)).map((key) =>
    problem(['spec', 'template', ...own, key], key, 'it is on the pod template, which Argo CD does not read'),
  )
  return [...misspelt, ...tooDeep]
}

function intendedKey(written: string): string | undefined {
  if (!written.includes('argo')) return undefined
  const [prefix = '', name = ''] = written.split('/')
  const isArgoCd = ['argoproj.io', 'argocd.io'].includes(prefix) || nearMiss(`${prefix}/`, [PREFIX]) !== undefined
  const likely = nearMiss(
    name,
    KEYS.map((key) => key.slice(PREFIX.length)),
  )
  return isArgoCd && likely ? PREFIX + likely : undefined
}

/** The option is often set in the hope that it hides a difference in a field. */
export function extraneousProblems(verdicts: readonly Verdict[]): Problem[] {
  const drifting = verdicts
    .filter(({ outcome, remaining }) => (outcome === 'drift' || outcome === 'possible') && remaining.length > 0)
    .filter(({ resource }) => annotationOptions(resource, COMPARE_OPTIONS).includes('IgnoreExtraneous'))
  return uniqueBy(drifting, ({ resource }) => resource).map(({ rule, resource }) =>
    warning(
      { target: resource.target, resource },
      {
        message: `IgnoreExtraneous does not hide the drift of ${nameOf(resource)}: it only covers an object that has left Git`,
        cause: placeIn(resource, 'metadata', 'annotations', COMPARE_OPTIONS),
        key: 'IgnoreExtraneous',
        remedies: [{ kind: 'source', description: `take a fix of the ${rule} finding on this object` }],
      },
    ),
  )
}
