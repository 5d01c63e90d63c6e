import type { Document, Place } from '../../model/document.js'
import type { Json, JsonObject } from '../../model/json.js'
import type { Checkout } from '../context.js'
import type { Assembly, TreeFile } from '../helm/trace/tree.js'
import type { Field } from './kustomization.js'

/** A file or folder, in this repository or in a download. */
export interface Located {
  checkout: Checkout
  /** With links resolved. */
  path: string
  /** Where traces point if the checkout is foreign. */
  pullsIn: Place
}

/** Kustomize sees each file and folder only under a `scratchName` of our making. */
export interface InputFile extends Located {
  scratchName: string
}

/** One use of a kustomization. A base that two overlays share is two layers. */
export interface Layer extends Located {
  scratchName: string
  document: Document
  /** In the order in which Kustomize takes them. */
  steps: Step[]
}

/** An entry of a kustomization, or the configuration of a built-in plugin, that makes or changes objects. */
export interface Directive {
  type: 'directive'
  field: Field
  /** The field, or the plugin's kind. */
  role: string
  place: Place
  /** The entry, with scratch names in place of its files. */
  built: Json
  /** By the pointer at which the entry names each. */
  files: Map<string, InputFile>
}

/** An entry of `helmCharts`, with the chart at hand. */
export interface ChartStep {
  type: 'chart'
  place: Place
  /** The entry, with scratch names in place of its chart and files. */
  built: JsonObject
  assembly: Assembly
  /** The chart's files and its value files, by their paths in the scratch folder. */
  files: Map<string, TreeFile>
  /** The value file that has the last word. It is empty until a trial of other values replaces it. */
  trialValues: string
}

/** A part that could not be had. */
export interface Hole {
  type: 'hole'
  /** Names the part, if it could change the objects that came before it. */
  couldChange?: string
}

export type Step =
  { type: 'file'; file: InputFile } | { type: 'base' | 'component'; layer: Layer } | Directive | ChartStep | Hole

export function layersOf(layer: Layer): Layer[] {
  return [layer, ...layer.steps.flatMap((step) => ('layer' in step ? layersOf(step.layer) : []))]
}

export function stepsOf(root: Layer): Step[] {
  return layersOf(root).flatMap(({ steps }) => steps)
}

export function filesOf(step: Step): InputFile[] {
  return step.type === 'file' ? [step.file] : step.type === 'directive' ? [...step.files.values()] : []
}
