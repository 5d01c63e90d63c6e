import type { Located } from '../findings/locate.js'
import type { Remedy, Step } from '../model/change.js'
import { below, placeIn, tracePlace } from '../model/document.js'
import { type JsonObject, objectAt, stringAt, valueAt } from '../model/json.js'
import { toPointer } from '../model/path.js'
import type { Resource } from '../model/resource.js'
import type { Snapshot } from '../repository/snapshot.js'
import { fileDocument } from '../repository/trace-file.js'
import { kustomizationIn } from '../sources/kustomize/references.js'
import { printYaml } from '../yaml/print.js'
import { negatedCondition } from './edit/template-edits.js'
import { type PlanStep, addsIgnoreEntry, quotesValue } from './plan.js'

/** One way to carry a remedy out. */
interface Variant {
  way: 'guarded' | 'in-place' | 'scoped'
  steps: PlanStep[]
}

export const WAYS: Variant['way'][] = ['guarded', 'in-place', 'scoped']

/** Best first. Which of them leaves other Applications alone is for the proof to find out. */
export async function variantsOf({ steps }: Remedy, result: Located, snapshot: Snapshot): Promise<Variant[]> {
  if (!steps?.length) return []
  const guarded = await guardedRemoval(steps, result, snapshot)
  const { resource } = result
  const scoped =
    resource &&
    (overlayPatch(steps, resource, snapshot) ?? inlineValues(steps, resource) ?? namespacedIgnore(steps, resource))
  return [
    ...(guarded ? [{ way: 'guarded' as const, steps: guarded }] : []),
    { way: 'in-place', steps },
    ...(scoped ? [{ way: 'scoped' as const, steps: scoped }] : []),
  ]
}

/** A chart should leave `replicas` out exactly when it renders the scaler, so the scaler's own condition is reused. */
async function guardedRemoval(
  [step, ...others]: Step[],
  { resource, evidence = [] }: Located,
  snapshot: Snapshot,
): Promise<PlanStep[] | undefined> {
  const rival = evidence.find(({ source }) => source === resource?.source)
  if (step?.action !== 'remove' || others.length > 0 || !rival) return undefined
  const [field, { location, anchor, upstream }] = await Promise.all([tracePlace(step.place), rival.trace(['kind'])])
  if (field.anchor?.syntax !== 'template' || anchor?.syntax !== 'template' || upstream) return undefined
  const condition = negatedCondition(snapshot.text(location.file), location.line)
  return condition === undefined ? undefined : [{ action: 'guard', place: step.place, condition }]
}

/** Where the base is shared with other overlays, or is not ours, the Application's own kustomization patches it. */
function overlayPatch(steps: Step[], resource: Resource, snapshot: Snapshot): PlanStep[] | undefined {
  const { type, directory, spec } = resource.source
  const file = type === 'kustomize' && directory !== undefined ? kustomizationIn(snapshot, directory) : undefined
  const operations = steps.map((step) => patchOperation(step, resource)).filter((operation) => operation !== undefined)
  // A patch would leave the Secret's placeholder in Git, to be mistaken for the real value.
  if (file === undefined || resource.kind === 'Secret' || operations.length < steps.length) return undefined
  const kustomization = fileDocument(file, snapshot.text(file))
  // Patches run before this kustomization's own prefix and suffix are added.
  const affix = (key: string) => stringAt(spec, 'kustomize', key) ?? stringAt(kustomization.data, key) ?? ''
  const final = resource.stableName ?? resource.name
  const name = final.slice(
    final.startsWith(affix('namePrefix')) ? affix('namePrefix').length : 0,
    final.endsWith(affix('nameSuffix')) ? final.length - affix('nameSuffix').length : undefined,
  )
  const value = { target: { kind: resource.kind, name }, patch: printYaml(operations) }
  return [{ action: 'append', place: placeIn(kustomization, 'patches'), value }]
}

/** Where a values file serves other Applications too, this one gets the values inline. */
function inlineValues(steps: Step[], { source, target }: Resource): PlanStep[] | undefined {
  const home = source.charts[0]?.valuesHome
  if (source.type !== 'helm' || !target.application || home?.path.length !== 0) return undefined
  const inline = steps.flatMap((step) =>
    step.action === 'set' && step.place.document === home.document
      ? { ...step, place: below(source.place, 'helm', 'valuesObject', ...step.place.path) }
      : [],
  )
  return inline.length === steps.length ? inline : undefined
}

/** In a template that makes several Applications, the namespace may tell this one's object from its namesakes. */
function namespacedIgnore([first, ...others]: Step[], { namespace }: Resource): PlanStep[] | undefined {
  if (!first || !addsIgnoreEntry(first) || !namespace) return undefined
  const { jsonPointers, jqPathExpressions, ...selector } = objectAt(first.value)
  const lists = { ...(jsonPointers && { jsonPointers }), ...(jqPathExpressions && { jqPathExpressions }) }
  return [{ ...first, value: { ...selector, namespace, ...lists } }, ...others]
}

function patchOperation(step: Step, { data }: Resource): JsonObject | undefined {
  if (step.action === 'rewrite' || step.place.document.data !== data || step.place.path.length === 0) return undefined
  // The render no longer shows how the value was spelt.
  if (quotesValue(step)) return undefined
  const path = toPointer(step.place.path)
  if (step.action === 'remove') return { op: 'remove', path }
  if (step.action === 'move') return { op: 'move', from: path, path: toPointer(step.to) }
  if (step.action === 'append') return { op: 'add', path: `${path}/-`, value: step.value }
  return { op: valueAt(data, ...step.place.path) === undefined ? 'add' : 'replace', path, value: step.value }
}
