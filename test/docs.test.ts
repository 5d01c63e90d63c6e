import fs from 'node:fs'
import path from 'node:path'
import { expect, test } from 'vitest'
import { generatedDocs } from '../scripts/generated-docs.js'
import { recipe } from './recipes/recipe.js'
import { PROJECT, driftlint } from './support/bundle.js'
import { lintObjects } from './support/lint.js'
import { scaledDeployment } from './support/objects.js'

const read = (file) => fs.readFileSync(path.join(PROJECT, file), 'utf8')
const pagesIn = (folder) =>
  fs
    .readdirSync(path.join(PROJECT, folder), { recursive: true })
    .filter((file) => file.endsWith('.md'))
    .map((file) => path.join(folder, file))
const PAGES = ['README.md', 'test/cases/README.md', ...pagesIn('docs'), ...pagesIn('rules')]
const RECIPES = [
  'adopt',
  'check-everything',
  'explain-an-incident',
  'gate-pull-requests',
  'plan-an-upgrade',
  'teach-a-controller',
  'vet-a-chart',
]

test.for(Object.entries(generatedDocs()))('%s is what "npm run generate" writes', ([file, text]) => {
  expect(read(file)).toBe(text)
})

test('every link leads to a file and a heading that exist', () => {
  const anchorsOf = (file) =>
    [...read(file).matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    )
  const broken = PAGES.flatMap((page) =>
    [
      ...read(page)
        .replace(/^```.*?^```/gms, '')
        .matchAll(/\]\((?!https?:)([^)#\s]*)(?:#([^)\s]+))?\)/g),
    ].flatMap(([link, target, anchor]) => {
      const file = target ? path.join(path.dirname(page), target) : page
      const isGood = fs.existsSync(path.join(PROJECT, file)) && (!anchor || anchorsOf(file).includes(anchor))
      return isGood ? [] : `${page}: ${link}`
    }),
  )
  expect(broken).toEqual([])
})

test.for(RECIPES)('the recipe %s is run by a test', (name) => {
  expect(read(`docs/${name}.md`)).toContain('```')
  expect(read(`test/recipes/${name}.test.ts`)).toContain(`recipe('${name}')`)
})

test('the README lists every page of the manual', () => {
  expect(pagesIn('docs').filter((page) => !read('README.md').includes(`(${page})`))).toEqual([])
})

test("the README's first command prints what the README shows", () => {
  const [, shown] = /^```\n(error\[.*?)^```/ms.exec(read('README.md'))
  const { status, stdout } = driftlint(PROJECT, ['examples/shop'])
  expect(status).toBe(1)
  expect(stdout).toContain(shown)
})

test("the manual's configuration is valid", async () => {
  const files = { '.driftlint.yaml': recipe('configuration').block('version: 1') }
  expect((await lintObjects(scaledDeployment(), { files })).findings).toMatchObject([{ rule: 'hpa-replicas' }])
})
