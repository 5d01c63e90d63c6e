import { type Json, isObject, objectAt, stringAt, stringsAt, valueAt } from '../../model/json.js'
import { pathMatcher } from '../../repository/globs.js'
import type { Snapshot } from '../../repository/snapshot.js'
import { memoized } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import type { Sieve } from '../../system/sieve.js'
import { parseDocuments } from '../../yaml/parse.js'
import type { RenderContext } from '../context.js'

/** A config management plugin that the repository defines. */
export interface PluginDefinition {
  name: string
  version?: string
  file: string
  /** It stands in argocd-cm, as before Argo CD 2.8, and not in a sidecar. */
  isLegacy: boolean
  /** How it claims a source that does not name it. */
  discover?: { fileName?: string; glob?: string; command: string[] }
  init: string[]
  generate: string[]
}

const KIND = /kind["']?: *["']?ConfigManagementPlugin\b/
const LEGACY_KEY = 'configManagementPlugins'
const MAY_DEFINE = /kind\\?["']?: *\\?["']?ConfigManagementPlugin\b|configManagementPlugins["']?(?:: *[|>"']|=)|\bcmp:/

const known = new WeakMap<Snapshot, PluginDefinition[]>()

export function pluginsFor({ runtime, snapshot, config }: RenderContext): PluginDefinition[] {
  const definitions = memoized(known, snapshot, () => pluginsIn(snapshot, runtime.cache.sieve))
  if (definitions.length === 0) return definitions
  const isExcluded = pathMatcher(config?.exclude ?? [])
  return definitions.filter(({ file }) => !isExcluded(file))
}

/** Whether a plugin could take a source that declares no type. */
export function mayBeClaimed(context: RenderContext): boolean {
  return !context.standalone && pluginsFor(context).some(({ discover }) => discover)
}

/** Definitions in files of their own, in ConfigMaps, in the argo-cd chart's values, in argocd-cm and in an ArgoCD. */
function pluginsIn(snapshot: Snapshot, sieve: Sieve): PluginDefinition[] {
  return snapshot.files
    .filter((file) => /\.ya?ml$/.test(file) && snapshot.isFile(file))
    .flatMap((file) => {
      const find = () => {
        const text = snapshot.text(file)
        return MAY_DEFINE.test(text) ? definedInText(text, file) : undefined
      }
      try {
        return sieve.search('plugins', snapshot.contentId(file), find) ?? []
      } catch (error) {
        // Discovery meets the same refusal, and reports it.
        if (error instanceof GapError) return []
        throw error
      }
    })
}

function definedInText(text: string, file: string): PluginDefinition[] {
  return parseDocuments(text).flatMap((document) => {
    const values = document.error ? blocksIn(document.text).flatMap(parseDocuments) : [document]
    return values.flatMap(({ value }) => (typeof value === 'string' ? [] : definedIn(value, file)))
  })
}

/** A chart's template is no YAML, but the literal block that holds a plugin usually is. */
function blocksIn(template: string): string[] {
  const blocks = [...template.matchAll(/: \|[-+]?\r?\n(( +)\S.*\r?\n(?:\2.*\r?\n|\r?\n)*)/g)]
  return blocks
    .map(([, block = '', indent = '']) => block.replaceAll(new RegExp(`^${indent}`, 'gm'), ''))
    .filter((block) => KIND.test(block))
}

function definedIn(node: Json, file: string): PluginDefinition[] {
  if (typeof node === 'string') {
    // A literal of Kustomize's configMapGenerator.
    if (node.startsWith(`${LEGACY_KEY}=`)) return legacyDefinitions(node.slice(LEGACY_KEY.length + 1), file)
    return MAY_DEFINE.test(node) ? definedInText(node, file) : []
  }
  if (typeof node !== 'object' || node === null) return []
  if (isObject(node) && node.kind === 'ConfigManagementPlugin')
    return [definition(stringAt(node, 'metadata', 'name') ?? '', objectAt(node, 'spec'), file)]
  const inValues = valueAt(node, 'cmp', 'create') === false ? {} : objectAt(node, 'cmp', 'plugins')
  return [
    ...Object.entries(inValues).map(([name, spec]) => definition(name, spec, file)),
    ...legacyDefinitions(stringAt(node, LEGACY_KEY) ?? '', file),
    ...Object.values(node).flatMap((child) => definedIn(child, file)),
  ]
}

function legacyDefinitions(text: string, file: string): PluginDefinition[] {
  const list = text ? parseDocuments(text)[0]?.value : undefined
  return (Array.isArray(list) ? list : []).map((spec) => ({
    ...definition(stringAt(spec, 'name') ?? '', spec, file),
    isLegacy: true,
    discover: undefined,
  }))
}

function definition(name: string, spec: Json, file: string): PluginDefinition {
  const commandAt = (...path: string[]) => ['command', 'args'].flatMap((key) => stringsAt(spec, ...path, key))
  const discover = {
    fileName: stringAt(spec, 'discover', 'fileName'),
    glob: stringAt(spec, 'discover', 'find', 'glob'),
    command: commandAt('discover', 'find'),
  }
  return {
    name,
    version: stringAt(spec, 'version'),
    file,
    isLegacy: false,
    discover: discover.fileName || discover.glob || discover.command.length > 0 ? discover : undefined,
    init: commandAt('init'),
    generate: commandAt('generate'),
  }
}
