// Bundles the command, the Action and the library into dist/, or into the top-level folder named as the argument.
import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { build } from 'esbuild'
import ts from 'typescript'
import { buildInTwo } from './bundle-in-two.mjs'

const outdir = process.argv[2] ?? 'dist'

/** Each gets a file of its own in vendor/, which is read only when a run reaches code that needs it. */
const LARGE_LIBRARIES = {
  jq: 'jq-wasm/inline',
  undici: 'undici',
  yaml: 'yaml',
  zod: 'zod/mini',
  tar: 'tar/parse',
  'actions-cache': '@actions/cache',
}

/** Cached renders are keyed by this, so a new build never reads what an older one computed. */
function sourceDigest() {
  const hash = createHash('sha256')
  const sources = ['src', 'rules'].flatMap((top) =>
    fs.readdirSync(top, { recursive: true }).map((f) => path.join(top, f)),
  )
  for (const file of [...sources.filter((f) => /\.(?:ts|json|br)$/.test(f)).sort(), 'package-lock.json'])
    hash.update(fs.readFileSync(file))
  return hash.digest('hex').slice(0, 16)
}

function thirdPartyLicences(inputs) {
  const folders = inputs.flatMap((input) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input) ?? [])
  const notices = [...new Set(folders)].sort().map((folder) => {
    const { name, version, license } = JSON.parse(fs.readFileSync(path.join(folder, 'package.json'), 'utf8'))
    const file = fs.readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry))
    const text = file ? fs.readFileSync(path.join(folder, file), 'utf8').replaceAll('\r', '').trim() : ''
    return `${name} ${version} (${license})\n\n${text}\n`
  })
  return notices.join('\n\n')
}

const largeLibrariesIn = (folder) => ({
  name: 'large-libraries-apart',
  setup(bundler) {
    for (const [file, library] of Object.entries(LARGE_LIBRARIES)) {
      bundler.onResolve({ filter: new RegExp(`^${library}$`) }, ({ kind }) =>
        kind === 'entry-point' ? undefined : { path: `${folder}/${file}.js`, external: true },
      )
    }
  },
})

/**
 * In Node 20, each `{ ...old, added }` gets a hidden class of its own, which makes it and all code that reads it some
 * twenty times slower; js-yaml's state is made so. Naming the prototype first, which changes nothing, takes V8 down
 * another path.
 */
const quickSpreads = {
  name: 'quick-spreads',
  setup(bundler) {
    bundler.onLoad({ filter: /\.ts$|js-yaml\.mjs$/ }, ({ path: file }) => {
      const text = fs.readFileSync(file, 'utf8')
      const cuts = [0]
      const visit = (node) => {
        const [first, second] = ts.isObjectLiteralExpression(node) ? node.properties : []
        if (second && ts.isSpreadAssignment(first)) cuts.push(first.pos)
        ts.forEachChild(node, visit)
      }
      visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest))
      const pieces = cuts.map((cut, index) => text.slice(cut, cuts[index + 1]))
      return { contents: pieces.join('__proto__: Object.prototype,'), loader: 'default' }
    })
  },
}

/** undici and zod keep state in globals, through which they would change, and be changed by, the library's host. */
const withoutSharedState = (text) =>
  text
    .replace('Symbol.for("undici.globalDispatcher.1")', 'Symbol("dispatcher")')
    .replaceAll('.__zod_global', '.__driftlint_zod_global')

// CommonJS in few files, because Node's ES module loader would take a third of a small run.
const shared = {
  outdir,
  bundle: true,
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  // A package's UMD build hides its imports from the bundler.
  alias: { 'jsonc-parser': 'jsonc-parser/lib/esm/main.js' },
  supported: { 'dynamic-import': false },
  minifySyntax: true,
  minifyWhitespace: true,
  lineLimit: 400,
  legalComments: 'none',
  metafile: true,
  write: false,
}
// Our own names are kept, for stack traces.
const own = {
  ...shared,
  plugins: [largeLibrariesIn('./vendor'), quickSpreads],
  define: {
    'process.env.DRIFTLINT_BUILD': JSON.stringify(process.env.DRIFTLINT_BUILD ?? sourceDigest()),
    'import.meta.dirname': '__dirname',
  },
}
const results = await Promise.all([
  build({
    ...own,
    entryPoints: { cli: 'src/cli/launch.ts', action: 'src/action/main.ts', index: 'src/library/lint.ts' },
  }),
  ...(await buildInTwo('src/cli/main.ts', own)),
  build({
    ...shared,
    outdir: path.join(outdir, 'vendor'),
    entryPoints: LARGE_LIBRARIES,
    plugins: [largeLibrariesIn('.')],
    minifyIdentifiers: true,
    // Azure's client reads nothing from beside itself, but wants an address that is a path on every system.
    define: { 'import.meta.url': '"file:///C:/bundled.js"' },
  }),
])

fs.rmSync(outdir, { recursive: true, force: true })
fs.mkdirSync(path.join(outdir, 'vendor'), { recursive: true })
for (const { path: file, text } of results.flatMap(({ outputFiles }) => outputFiles)) {
  fs.writeFileSync(file, withoutSharedState(text), { mode: text.startsWith('#!') ? 0o755 : 0o644 })
}
fs.copyFileSync('src/library/index.d.ts', path.join(outdir, 'index.d.ts'))
fs.writeFileSync(path.join(outdir, 'package.json'), '{ "type": "commonjs" }\n')
fs.writeFileSync(
  path.join(outdir, 'licenses.txt'),
  thirdPartyLicences(results.flatMap(({ metafile }) => Object.keys(metafile.inputs))),
)
