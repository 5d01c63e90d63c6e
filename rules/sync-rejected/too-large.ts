import {
  type Json,
  LAST_APPLIED,
  type Problem,
  type Remedy,
  type Resource,
  SYNC_OPTIONS,
  annotationOptions,
  listAt,
  nameOf,
  objectAt,
  placeIn,
  printYaml,
} from '../../src/api.js'

const ANNOTATIONS_LIMIT = 256 * 1024
const CONFIG_MAP_LIMIT = 1024 * 1024
const SERVER_SIDE_APPLY = 'ServerSideApply=true'

export function tooLarge(resource: Resource): Problem[] {
  // Escaping cannot realistically double an object, so nearly all are let through without being measured.
  if (resource.bytes < ANNOTATIONS_LIMIT / 2) return []
  const { target, applyMode } = resource
  const about = { target, resource, key: 'size', cause: placeIn(resource, 'metadata', 'name') }
  const stored =
    resource.group === '' && resource.kind === 'ConfigMap'
      ? textBytes(Object.values(objectAt(resource.data, 'data')))
      : 0
  if (stored > CONFIG_MAP_LIMIT) {
    const message = `${nameOf(resource)} holds ${kibibytes(stored)}, over the limit of 1024 KiB, so the sync fails`
    return [
      { ...about, severity: 'error', message, remedies: [{ kind: 'source', description: 'split the ConfigMap' }] },
    ]
  }

  if (applyMode === 'server-side' || applyMode === 'replace') return []
  const size = annotationBytes(resource)
  if (size <= ANNOTATIONS_LIMIT) return []
  return [
    {
      ...about,
      severity: applyMode ? 'error' : 'warning',
      message: `${nameOf(resource)} is too large for client-side apply, so the sync fails${applyMode ? '' : ' under the client-side strategy'}`,
      details: [`its copy in the last-applied annotation takes ${kibibytes(size)}, and annotations may take 256 KiB`],
      remedies: [onObject(resource), ...onApplication(resource)],
    },
  ]
}

/** The least that the annotations take once kubectl has added its copy of the object. */
function annotationBytes({ data, bytes }: Resource): number {
  const { [LAST_APPLIED]: exported, ...own } = objectAt(data, 'metadata', 'annotations')
  // Go writes <, > and & as six characters each.
  const escapes = 5 * (JSON.stringify(data).match(/[<>&]/g)?.length ?? 0)
  const replaced = exported === undefined ? 0 : Buffer.byteLength(JSON.stringify(exported))
  return bytes + escapes - replaced + textBytes([LAST_APPLIED, ...Object.entries(own).flat()])
}

function textBytes(values: Json[]): number {
  return values.reduce<number>((sum, value) => sum + (typeof value === 'string' ? Buffer.byteLength(value) : 0), 0)
}

function kibibytes(bytes: number): string {
  return `${Math.ceil(bytes / 1024)} KiB`
}

function isChoice(option: Json): boolean {
  return typeof option === 'string' && option.startsWith('ServerSideApply=')
}

function onObject(resource: Resource): Remedy {
  const others = annotationOptions(resource, SYNC_OPTIONS).filter((option) => !isChoice(option))
  const value = [...others, SERVER_SIDE_APPLY].join(',')
  return {
    kind: 'strategy',
    description: `annotate ${nameOf(resource)} with ${SERVER_SIDE_APPLY}`,
    snippet: printYaml({ metadata: { annotations: { [SYNC_OPTIONS]: value } } }),
    steps: [{ action: 'set', place: placeIn(resource, 'metadata', 'annotations', SYNC_OPTIONS), value }],
  }
}

function onApplication({ target: { application } }: Resource): Remedy[] {
  if (!application || application.syncOptions.includes(SERVER_SIDE_APPLY)) return []
  const path = ['spec', 'syncPolicy', 'syncOptions']
  const index = listAt(application.manifest.data, ...path).findIndex(isChoice)
  const place = placeIn(application.manifest, ...path, ...(index < 0 ? [] : [index]))
  return [
    {
      kind: 'strategy',
      description: `set ${SERVER_SIDE_APPLY} on the Application`,
      consequence:
        'all of its objects are then applied server-side, where omitted defaults drift unless ServerSideDiff=true is set too',
      snippet: printYaml({ spec: { syncPolicy: { syncOptions: [SERVER_SIDE_APPLY] } } }),
      steps: [{ action: index < 0 ? 'append' : 'set', place, value: SERVER_SIDE_APPLY }],
    },
  ]
}
