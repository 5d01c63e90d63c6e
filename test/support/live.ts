import { check } from '../../src/check.js'
import { ApiServer } from '../../src/live/api-server.js'
import { STEP } from '../../src/live/managed-fields.js'
import { builtInSchema } from '../../src/live/schemas/built-with.js'
import { withObjectFields } from '../../src/live/survey.js'
import { withValue } from '../../src/model/json.js'
import { LAST_APPLIED_PATH, splitApiVersion } from '../../src/model/manifest.js'
import { readLiveObjects } from '../../src/why/live-input.js'
import { explainer } from '../../src/why/why.js'

export const WRITTEN_AT = '2026-03-02T09:14:00Z'

function fieldsV1(fields) {
  const root = {}
  for (const field of fields)
    field
      .split(STEP)
      .slice(1)
      .reduce((node, step) => (node[step] ??= {}), root)['.'] = {}
  return root
}

/**
 * An object as kubectl prints it after a sync and these writes. It comes from the simulation, so it serves tests of
 * what `why` says; test/argocd/why.test.ts holds the comparison itself to real objects.
 */
export function liveForm(object, { writes = [], mode = 'client-side', application = 'shop', schema = undefined } = {}) {
  const { group, version } = splitApiVersion(object.apiVersion)
  const { kind, metadata } = object
  const builtIn = builtInSchema({ group, version, kind }, '1.34.0')
  const server = new ApiServer({
    schema: withObjectFields(builtIn ?? schema),
    isBuiltIn: Boolean(builtIn),
    hasStatusEndpoint: true,
  })
  const annotations = {
    ...metadata.annotations,
    'argocd.argoproj.io/tracking-id': `${application}:${group}/${kind}:shop/${metadata.name}`,
  }
  const {
    object: stored,
    managers,
    lastApplied,
  } = writes.reduce(
    (live, { by, path, value }) => server.update(live, [{ path, live: value }], by),
    server.sync({ ...object, metadata: { ...metadata, namespace: 'shop', annotations } }, mode),
  )
  const managedFields = managers.map(({ name, operation, fields }) => ({
    manager: name,
    operation,
    time: WRITTEN_AT,
    fieldsV1: fieldsV1(fields),
  }))
  const recorded = withValue(stored, LAST_APPLIED_PATH, lastApplied && JSON.stringify(lastApplied))
  return { ...recorded, metadata: { ...recorded.metadata, uid: 'd1f7', resourceVersion: '7', managedFields } }
}

/** What `driftlint why` reports of an Application, given the text of its live objects. */
export async function why(cwd, application, text, options = {}) {
  const objects = readLiveObjects('live.yaml', text, application)
  const examine = explainer(application, objects)
  return (await check({ cwd, offline: true, applications: [application], examine, ...options })).report
}
