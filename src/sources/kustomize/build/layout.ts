import { posix } from 'node:path'
import { type Json, type JsonObject, isObject, stringsAt, withValue } from '../../../model/json.js'
import { toPointer } from '../../../model/path.js'
import { groupBy } from '../../../system/collections.js'
import { digest } from '../../../system/digest.js'
import { printYaml } from '../../../yaml/print.js'
import { type TreeFile, writtenFile } from '../../helm/trace/tree.js'
import { FIELDS, SINGLE_FIELDS } from '../kustomization.js'
import { type Directive, type InputFile, type Layer, type Located, filesOf, layersOf, stepsOf } from '../layer.js'
import type { Action } from '../trace/actions.js'
import type { Plan } from '../trace/history.js'

type Files = Map<string, TreeFile>

/**
 * The scratch copy: one folder for each layer, side by side. Kustomize reads only kustomizations and plugin
 * configurations that we wrote, in which every name is one of ours, so none can lead to the network or out of the copy.
 */
export function layOut(root: Layer, plan: Plan): Files {
  const files: Files = new Map()
  for (const layer of layersOf(root)) {
    const own: Files = new Map()
    const data = kustomizationOf(layer, plan, own)
    own.set('kustomization.yaml', yamlFile(layer === root ? withOrigins(data) : data))
    for (const [name, file] of own) files.set(`${layer.scratchName}/${name}`, file)
  }
  return files
}

function yamlFile(value: Json): TreeFile {
  return { id: digest(value), read: () => Buffer.from(printYaml(value)) }
}

function copied({ checkout: { snapshot }, path }: InputFile): TreeFile {
  return { id: snapshot.contentId(path), read: () => snapshot.read(path) }
}

/** Kustomize refuses a kustomization that says nothing, and asking for origins would hide that. */
function withOrigins(data: JsonObject): JsonObject {
  const isEmpty = Object.entries(data).every(([key, value]) => value === null || key === 'apiVersion' || key === 'kind')
  return isEmpty ? data : { ...data, buildMetadata: [...stringsAt(data, 'buildMetadata'), 'originAnnotations'] }
}

function kustomizationOf(layer: Layer, plan: Plan, files: Files): JsonObject {
  const data = { ...layer.document.data }
  // What is no list stays, for Kustomize to refuse before it opens any file.
  for (const field of FIELDS) if (!SINGLE_FIELDS.includes(field) && Array.isArray(data[field])) data[field] = []
  if (isObject(data.openapi)) data.openapi = {}
  if (isObject(data.helmGlobals)) data.helmGlobals = {}
  const add = (field: string, entry: Json) => {
    const list = data[field]
    if (SINGLE_FIELDS.includes(field)) data[field] = entry
    else if (Array.isArray(list)) list.push(entry)
    else data[field] ??= [entry]
  }
  for (const [index, step] of layer.steps.entries()) {
    if (step.type === 'file') {
      files.set(step.file.scratchName, copied(step.file))
      add('resources', step.file.scratchName)
    } else if (step.type === 'base' || step.type === 'component') {
      add(step.type === 'base' ? 'resources' : 'components', `../${step.layer.scratchName}`)
    } else if (step.type === 'chart') {
      data.helmGlobals = { chartHome: '.' }
      add('helmCharts', step.built)
    } else if (step.type === 'directive') {
      const entry = directiveEntry(step, plan.reduced.get(step), files)
      if (entry === undefined) continue
      if (step.role !== step.field) files.set(`plugin-${index}`, yamlFile(entry))
      add(step.field, step.role === step.field ? entry : `plugin-${index}`)
    }
  }
  return data
}

function directiveEntry(directive: Directive, kept: Action[] | undefined, files: Files): Json | undefined {
  if (kept?.length === 0) return undefined
  for (const file of directive.files.values()) files.set(file.scratchName, kept ? writtenFile('') : copied(file))
  let entry = directive.built
  const parts = groupBy(kept?.flatMap(({ part }) => part ?? []) ?? [], ({ at }) => toPointer(at))
  for (const [pointer, documents] of parts) {
    const text = documents.map((document) => document.text).join('')
    const file = directive.files.get(pointer)
    if (file) files.set(file.scratchName, writtenFile(text))
    else entry = isObject(entry) ? withValue(entry, documents[0].at, text) : text
  }
  return entry
}

const SCRATCH_PATH = /(?:\.\.\/)?(?:driftlint-input-\d+\/)*(driftlint-input-\d+)/g

function inputsOf(root: Layer): Map<string, Located> {
  const inputs = [...layersOf(root), ...stepsOf(root).flatMap(filesOf)]
  return new Map(inputs.map((input) => [input.scratchName, input]))
}

/** The files and folders that Kustomize's text speaks of, in its order. */
export function inputsNamedIn(text: string, root: Layer): Located[] {
  const inputs = inputsOf(root)
  return [...text.matchAll(SCRATCH_PATH)].flatMap(([, name = '']) => inputs.get(name) ?? [])
}

/** Kustomize's text with each scratch name replaced by the real path, as seen from a folder. */
export function withRealNames(text: string, root: Layer, from = '.'): string {
  const inputs = inputsOf(root)
  return text.replace(SCRATCH_PATH, (whole, name: string) => {
    const input = inputs.get(name)
    return input ? posix.relative(`/${from}`, `/${input.path}`) || '.' : whole
  })
}
