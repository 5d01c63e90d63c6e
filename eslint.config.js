import js from '@eslint/js'
import { defineConfig } from 'eslint/config'
import globals from 'globals'
import tseslint from 'typescript-eslint'

/** What lies directly in src/, and rules/. Each may import only those before it; types may come from anywhere. */
const LAYERS = (
  'system model yaml package repository fetch sources live discover diff rule findings ' +
  'rules lint session report review fix why check library cli action'
).split(' ')

const GITHUB = { group: ['@actions/*', '@octokit/*'], message: 'Only the Action talks to GitHub.' }

const restricted = (...patterns) => ({ '@typescript-eslint/no-restricted-imports': ['error', { patterns }] })

/** An import is relative, so the files at each depth below src/ reach a later layer by another number of steps. */
function oneWay(layer, index) {
  const later = LAYERS.slice(index + 1).filter((name) => name !== 'rules')
  const mayUseRules = index > LAYERS.indexOf('rules')
  return [`src/${layer}.ts`, ...[0, 1, 2].map((depth) => `src/${layer}/${'*/'.repeat(depth)}*.ts`)].map(
    (file, depth) => {
      const up = depth === 0 ? '\\./' : `(\\.\\./){${depth}}`
      const regex = `^${up}((${[...later, 'api'].join('|')})(/|\\.js$)${mayUseRules ? '' : '|\\.\\./rules/'})`
      const backwards = {
        regex,
        allowTypeImports: true,
        message: 'Imports run one way; see LAYERS in eslint.config.js.',
      }
      return { files: [file], rules: restricted(backwards, ...(layer === 'action' ? [] : [GITHUB])) }
    },
  )
}

export default defineConfig(
  { ignores: ['dist', 'coverage'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['test/**/*.ts', 'scripts/**/*.ts', '*.ts'], extends: [tseslint.configs.recommended] },
  {
    files: ['src/**/*.ts', 'rules/**/*.ts'],
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: {
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
    },
  },
  LAYERS.flatMap((layer, index) => (layer === 'rules' ? [] : oneWay(layer, index))),
  {
    files: ['rules/**/*.ts'],
    rules: restricted(
      { regex: '/src/(?!api\\.js$)', message: 'A rule imports src/api.ts and nothing else of src/.' },
      GITHUB,
    ),
  },
)
