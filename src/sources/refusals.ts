import type { ArgoSettings } from '../model/application.js'
import { type Place, below, placeIn, tracePlace, valueOf } from '../model/document.js'
import { objectAt, stringAt } from '../model/json.js'
import { type Manifest, nameOf } from '../model/manifest.js'
import type { RenderFailure } from '../model/source.js'

export function failureAt(kind: RenderFailure['kind'], place: Place, message: string): RenderFailure {
  return { kind, message, trace: () => tracePlace(place) }
}

/** `GetRefSources` in Argo CD's util/argo/argo.go. */
export function refFailures(source: Place, siblings: Place[]): RenderFailure[] {
  const refOf = (place: Place) => stringAt(valueOf(place), 'ref')
  const ref = refOf(source)
  if (!ref) return []
  const refuse = (fault: string) => [failureAt('render', below(source, 'ref'), `the ref ${ref} ${fault}`)]
  if (!/^[\w-]+$/.test(ref)) return refuse('may hold only letters, digits, _ and -')
  return siblings.find((other) => refOf(other) === ref) === source ? [] : refuse('is taken by an earlier source')
}

/** Argo CD reads the map that gets its tracking mark as strings, and fails the whole source if it cannot. */
export function trackingFailures(manifests: Manifest[], { trackingMethod }: ArgoSettings): RenderFailure[] {
  const marks = trackingMethod.split('+')
  return manifests
    .filter(({ kind, provisional }) => kind !== 'CustomResourceDefinition' && !provisional)
    .flatMap((manifest) =>
      marks.flatMap((mark) =>
        Object.entries(objectAt(manifest.data, 'metadata', `${mark}s`))
          .filter(([, value]) => value !== null && typeof value !== 'string')
          .map(([key]) => {
            const message = `the ${mark} ${key} of ${nameOf(manifest)} is not a string, so Argo CD cannot add its tracking ${mark}; put the value in quotes`
            return failureAt('render', placeIn(manifest, 'metadata', `${mark}s`, key), message)
          }),
      ),
    )
}
