import { CRD_KIND, type Problem, type Resource, nameOf, objectAt, placeIn } from '../../src/api.js'

const LONGEST_LABEL = 63

/** Argo CD marks all that it deploys but CRDs: https://github.com/argoproj/argo-cd/blob/v3.5.1/util/argo/resource_tracking.go */
export function unmarkable(resource: Resource): Problem[] {
  return resource.kind === CRD_KIND || !resource.target.application
    ? []
    : [...longName(resource), ...nullMarks(resource)]
}

function longName(resource: Resource): Problem[] {
  const { application, instance } = resource.target
  if (!application || application.name.length <= LONGEST_LABEL || instance.settings.trackingMethod !== 'label')
    return []
  return [
    {
      target: resource.target,
      resource,
      severity: 'error',
      message: `the Application's name is too long for the tracking label of ${nameOf(resource)}, so the sync fails`,
      cause: placeIn(application.manifest, 'metadata', 'name'),
      key: 'tracking label',
      remedies: [
        {
          kind: 'source',
          description: `shorten the name to ${LONGEST_LABEL} characters, or track objects by annotation`,
        },
      ],
    },
  ]
}

/** To add its mark, Argo CD reads the map as strings: https://github.com/argoproj/argo-cd/blob/v3.5.1/util/kube/kube.go */
function nullMarks(resource: Resource): Problem[] {
  const { trackingMethod } = resource.target.instance.settings
  return ['label', 'annotation']
    .filter((mark) => trackingMethod.includes(mark))
    .flatMap((mark) =>
      Object.entries(objectAt(resource.data, 'metadata', `${mark}s`))
        .filter(([, value]) => value === null)
        .map(([key]): Problem => {
          const cause = placeIn(resource, 'metadata', `${mark}s`, key)
          return {
            target: resource.target,
            resource,
            severity: 'error',
            fields: [cause.path],
            message: `the ${mark} ${key} of ${nameOf(resource)} is null, so Argo CD cannot add its tracking mark and fails to generate the manifests`,
            cause,
            remedies: [{ kind: 'source', description: `delete ${key}`, steps: [{ action: 'remove', place: cause }] }],
          }
        }),
    )
}
