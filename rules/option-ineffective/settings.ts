import { type Problem, type Target, isObject, nearMiss, valueOf } from '../../src/api.js'
import { warning } from './options.js'

const CONFIG = 'argocd-cm'
const PARAMETERS = 'argocd-cmd-params-cm'

/** The keys that bear on rendering and comparing, with the ConfigMap that each is read from. */
const KEYS = new Map([
  ['controller.diff.server.side', PARAMETERS],
  ['application.instanceLabelKey', CONFIG],
  ['application.resourceTrackingMethod', CONFIG],
  ['kustomize.buildOptions', CONFIG],
  ['resource.compareoptions', CONFIG],
  ['resource.customizations', CONFIG],
  ['resource.exclusions', CONFIG],
  ['resource.inclusions', CONFIG],
])

/** Settings of the instance that are misspelt, nested, or in the other ConfigMap. */
export function settingsProblems(target: Target): Problem[] {
  const { id, settings } = target.instance
  const maps = [
    { name: CONFIG, keys: [...settings.config] },
    { name: PARAMETERS, keys: [...(settings.parameters ?? [])] },
  ]
  return maps.flatMap(({ name, keys }) =>
    keys.flatMap(([key, { place }]) => {
      const advice = adviceFor(key, name, isObject(valueOf(place)))
      if (!advice) return []
      return warning(
        { target },
        {
          message: `${key} in ${name} does nothing: ${advice.reason}`,
          cause: place,
          key: `${name} ${key}`,
          sharedBy: id,
          remedies: [
            {
              kind: 'source',
              description: advice.description,
              consequence: 'the setting takes effect for every Application of this Argo CD',
              steps: advice.rename
                ? [{ action: 'move', place, to: [...place.path.slice(0, -1), advice.rename] }]
                : undefined,
            },
          ],
        },
      )
    }),
  )
}

function adviceFor(
  key: string,
  map: string,
  isNested: boolean,
): { reason: string; description: string; rename?: string } | undefined {
  const known = [...KEYS.keys()]
  if (isNested && known.some((each) => each.startsWith(`${key}.`)))
    return {
      reason: 'keys are flat, and a nested map is not read',
      description: 'write each setting as one key with dots',
    }
  // Releases add keys of their own below these.
  const parent = known.find((each) => key.startsWith(`${each}.`))
  const meant = parent ? key : nearMiss(key, known)
  const home = KEYS.get(parent ?? meant ?? '')
  if (!meant || !home || (meant === key && home === map)) return undefined
  return home === map
    ? { reason: `Argo CD reads ${meant}`, description: `rename it to ${meant}`, rename: meant }
    : { reason: `Argo CD reads ${meant} from ${home}`, description: `set ${meant} in ${home}` }
}
