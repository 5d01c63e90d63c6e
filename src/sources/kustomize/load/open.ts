import type { Document, Place } from '../../../model/document.js'
import { isObject } from '../../../model/json.js'
import { isSecret } from '../../../model/manifest.js'
import { GapError } from '../../../system/gap.js'
import { type YamlError, parseDocuments } from '../../../yaml/parse.js'
import { tracedFrom } from '../../foreign.js'
import { faultTracer } from '../../manifest-file.js'
import { tracerFor } from '../../trace-file.js'
import { kustomizationsIn, readKustomization } from '../kustomization.js'
import type { Located } from '../layer.js'
import { type Loading, Refusal } from './loading.js'

/** The kustomization of a folder that `place` names. */
export function openKustomization(loading: Loading, folder: Located, place: Place): Document {
  const { checkout, path, pullsIn } = folder
  const [file, other] = kustomizationsIn(checkout.snapshot, path)
  if (file === undefined)
    throw Refusal.at(place, `unable to find one of kustomization.yaml, kustomization.yml or Kustomization in ${path}`)
  if (other !== undefined) throw Refusal.at(place, `found multiple kustomization files under ${path}`)
  const real = checkout.snapshot.resolve(file) ?? file
  loading.dependOn(folder, file, real)
  const { data, trace, error } = readKustomization(checkout.snapshot, file)
  if (error) throw yamlFault({ ...folder, path: real }, error)
  return { data, trace: tracedFrom(checkout, pullsIn, trace, !('secretGenerator' in data)) }
}

export function yamlFault({ checkout, path, pullsIn }: Located, error: YamlError): Error {
  if (error.overLimit) return new GapError('limit', `${path} was not read: ${error.message}`)
  const trace = tracedFrom(checkout, pullsIn, faultTracer(path, error), false)
  return new Refusal(`${path} is not valid YAML: ${error.message}`, () => trace([]))
}

/** The documents of a file, each of any shape. Nothing in them is masked. */
export function documentsIn({ checkout, path, pullsIn }: Located) {
  return parseDocuments(checkout.snapshot.text(path)).map((document) => {
    const { value, error, text } = document
    const quote = isObject(value) && !isSecret(value) && value.kind !== 'SecretGenerator'
    return { value, error, text, trace: tracedFrom(checkout, pullsIn, tracerFor(path, document), quote) }
  })
}
