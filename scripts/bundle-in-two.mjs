// Bundles the command as command.js, all that a run needs when the cache has its answer, and engine.js, the rest.
// esbuild splits only ES modules, and into a file for each `import()`.
import path from 'node:path'
import { build } from 'esbuild'

/** Every run prints a report, so these stay in command.js. */
const FORMATS = /^src\/report\/(?:text|json)\.ts$/

const quoted = JSON.stringify
const fileOf = (folder, relative) =>
  path.relative('.', path.resolve(folder, relative)).replaceAll(path.sep, '/').replace(/\.js$/, '.ts')

/** Puts the code of `standIn` in the place of each file of ours that `isAbsent` says is in the other bundle. */
const replacing = (isAbsent, standIn) => ({
  name: 'in-the-other-bundle',
  setup(bundler) {
    bundler.onResolve({ filter: /^\./ }, ({ path: relative, resolveDir, kind, namespace }) => {
      if (namespace === 'absent') return { path: relative, external: true }
      const file = fileOf(resolveDir, relative)
      return isAbsent(file, kind) ? { path: file, namespace: 'absent' } : undefined
    })
    bundler.onLoad({ filter: /./, namespace: 'absent' }, async ({ path: file }) => ({ contents: await standIn(file) }))
  },
})

async function exportsOf(file) {
  const { metafile } = await build({ entryPoints: [file], format: 'esm', write: false, metafile: true })
  return Object.values(metafile.outputs)[0].exports
}

export async function buildInTwo(entry, { outdir, plugins, ...options }) {
  const buildPart = (name, lines, plugin) =>
    build({
      ...options,
      stdin: { contents: lines.join('\n'), resolveDir: '.' },
      outfile: path.join(outdir, name),
      plugins: [plugin, ...plugins],
    })
  const inputsOf = ({ metafile }) => Object.keys(metafile.inputs).sort()
  const absentFrom = (result) => inputsOf(result).flatMap((input) => /^absent:(.*)/.exec(input)?.[1] ?? [])

  const buildCommand = (lent) =>
    buildPart(
      'command.js',
      [
        `import ${quoted(`./${entry}`)}`,
        ...lent.map((file, index) => `import * as module${index} from ${quoted(`./${file}`)}`),
        `export const lent = { ${lent.map((file, index) => `${quoted(file)}: module${index}`).join()} }`,
      ],
      replacing(
        (file, kind) => kind === 'dynamic-import' && /^(?:src|rules)\//.test(file) && !FORMATS.test(file),
        (file) => `module.exports = require('./engine.js').later[${quoted(file)}]()`,
      ),
    )
  const alone = await buildCommand([])
  const inCommand = new Set(inputsOf(alone))
  // A module must not exist twice, since it may hold state or a class that errors are told by.
  const engine = await buildPart(
    'engine.js',
    [
      `export const later = { ${absentFrom(alone).map((file) => `${quoted(file)}: () => require(${quoted(`./${file}`)})`)} }`,
    ],
    replacing(
      (file) => inCommand.has(file),
      async (file) => `export const { ${await exportsOf(file)} } = require('./command.js').lent[${quoted(file)}]`,
    ),
  )
  return [await buildCommand(absentFrom(engine)), engine]
}
