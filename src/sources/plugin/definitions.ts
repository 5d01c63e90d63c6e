import { type Json, isObject, objectAt, stringAt, stringsAt, valueAt } from '../../model/json.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { memoized } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import { parseDocuments } from '../../yaml/parse.js'

/** A config management plugin that the repository defines. */
export interface PluginDefinition {
  name: string
  version?: string
  file: string
  /** It can claim a source that does not name it. */
  discovers: boolean
  init: string[]
  generate: string[]
}

const KIND = 'ConfigManagementPlugin'
const known = new WeakMap<Snapshot, PluginDefinition[]>()

/** Definitions in files of their own, in ConfigMaps, and in the values of the argo-cd chart. */
export function pluginsIn(snapshot: Snapshot): PluginDefinition[] {
  return memoized(known, snapshot, () =>
    snapshot.files
      .filter((file) => /\.ya?ml$/.test(file) && snapshot.isFile(file))
      .flatMap((file) => {
        try {
          const text = snapshot.text(file)
          return text.includes(KIND) || /\bcmp:/.test(text) ? definedInText(text, file) : []
        } catch (error) {
          if (error instanceof GapError) return []
          throw error
        }
      }),
  )
}

function definedInText(text: string, file: string): PluginDefinition[] {
  return parseDocuments(text).flatMap(({ value }) => (typeof value === 'string' ? [] : definedIn(value, file)))
}

function definedIn(node: Json, file: string): PluginDefinition[] {
  if (typeof node === 'string') return node.includes(KIND) ? definedInText(node, file) : []
  if (typeof node !== 'object' || node === null) return []
  if (isObject(node) && node.kind === KIND)
    return [definition(stringAt(node, 'metadata', 'name') ?? '', objectAt(node, 'spec'), file)]
  return [
    ...Object.entries(objectAt(node, 'cmp', 'plugins')).map(([name, spec]) => definition(name, spec, file)),
    ...Object.values(node).flatMap((child) => definedIn(child, file)),
  ]
}

function definition(name: string, spec: Json, file: string): PluginDefinition {
  const commandOf = (stage: string) => [...stringsAt(spec, stage, 'command'), ...stringsAt(spec, stage, 'args')]
  return {
    name,
    version: stringAt(spec, 'version'),
    file,
    discovers: isObject(valueAt(spec, 'discover')),
    init: commandOf('init'),
    generate: commandOf('generate'),
  }
}
