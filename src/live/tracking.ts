import type { WrittenField } from '../model/change.js'
import { type JsonObject, type Path, withValue } from '../model/json.js'
import type { Resource } from '../model/resource.js'
import { CRD_GROUP, CRD_KIND } from './schemas/installed.js'

export const TRACKING_ANNOTATION: Path = ['metadata', 'annotations', 'argocd.argoproj.io/tracking-id']

/** What Argo CD adds to an object to know it again. A CRD gets nothing. */
export function trackingMarks({ group, kind, namespace, name, target }: Resource): WrittenField[] {
  if (group === CRD_GROUP && kind === CRD_KIND) return []
  const { tracking, instanceLabelKey } = target.instance.settings
  const [trackingMethod] = tracking.allowed
  const id = `${target.name}:${group}/${kind}:${namespace || (target.application?.destination.namespace ?? '')}/${name}`
  return [
    ...(trackingMethod === 'label' ? [] : [{ path: TRACKING_ANNOTATION, live: id }]),
    ...(trackingMethod === 'annotation' ? [] : [{ path: ['metadata', 'labels', instanceLabelKey], live: target.name }]),
  ]
}

export function withTrackingMark(object: JsonObject, resource: Resource): JsonObject {
  return trackingMarks(resource).reduce((marked, { path, live }) => withValue(marked, path, live), object)
}
