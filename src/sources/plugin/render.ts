import { stringAt } from '../../model/json.js'
import type { Rendering } from '../../model/source.js'
import { unique } from '../../system/collections.js'
import { GapError } from '../../system/gap.js'
import type { RenderContext, SourceRequest } from '../context.js'
import { kustomizationIn } from '../kustomize/references.js'
import { renderKustomize } from '../kustomize/render.js'
import { type PluginDefinition, pluginsIn } from './definitions.js'

const BUILD = /^(?:exec )?(?:[\w/.-]*\/)?(?:kustomize build|kubectl kustomize)((?: [\w=./-]+)*)$/
const TAKES_A_VALUE = /^--(?:load[-_]restrictor|reorder|helm-[\w-]+)$/
const DOES_NOTHING = /^(?:|true|#.*|set [-+\w ]+|echo[^>`$|]*(?:>&2)?)$/

/** No plugin is ever run. One that only runs `kustomize build` is rendered as Kustomize, with its options. */
export async function renderPlugin(context: RenderContext, request: SourceRequest): Promise<Rendering> {
  const name = stringAt(request.spec, 'plugin', 'name')
  const isNamed = (plugin: PluginDefinition) =>
    name === plugin.name || name === `${plugin.name}-${plugin.version ?? ''}`
  const candidates = pluginsIn(context.snapshot).filter((plugin) => (name ? isNamed(plugin) : plugin.discovers))
  const [text, ...others] = unique(candidates.map(buildOptionsOf))
  const hasKustomization = kustomizationIn(request.checkout.snapshot, request.directory) !== undefined
  if (text === undefined || others.length > 0 || (!name && !hasKustomization)) {
    const plugin = name ? `the plugin ${name}` : 'a plugin'
    throw new GapError('plugin', `it is rendered by ${plugin}, which is not run; pipe its output to \`driftlint -\``)
  }
  const rendering = await renderKustomize(context, request, { text, knowsCluster: false })
  return { ...rendering, inputs: [...rendering.inputs, ...candidates.map(({ file }) => file)] }
}

/** `undefined` if the plugin does anything but build its own folder. */
function buildOptionsOf({ init, generate }: PluginDefinition): string | undefined {
  const [command = '', ...others] = commandsOf(generate)
  const words = BUILD.exec(command)?.[1]?.split(' ').slice(1)
  if (!words || others.length > 0 || commandsOf(init).length > 0) return undefined
  const isPath = (word: string, index: number) => !word.startsWith('-') && !TAKES_A_VALUE.test(words[index - 1] ?? '')
  return words.filter(isPath).every((path) => /^\.\/?$/.test(path)) ? words.join(' ') : undefined
}

function commandsOf(words: string[]): string[] {
  const isScript = /(?:^|\/)(?:ba|da|a)?sh$/.test(words[0] ?? '') && /^-(?=\w*c)\w+$/.test(words[1] ?? '')
  return (isScript ? (words[2] ?? '') : words.join(' '))
    .replaceAll('\\\n', ' ')
    .split(/\n|;|&&/)
    .map((command) => command.trim().replace(/\s+/g, ' '))
    .filter((command) => !DOES_NOTHING.test(command))
}
