import fs from 'node:fs'
import path from 'node:path'
import { expect } from 'vitest'
import { parse } from 'yaml'
import { PROJECT } from '../support/bundle.js'
import { test } from './support/runner.js'
import { DRIFT, SHOP } from './support/shop.js'

const read = (file) => fs.readFileSync(path.join(PROJECT, file), 'utf8')

test('action.yml and the code name the same inputs and outputs', async ({ hosting }) => {
  const { inputs, outputs } = parse(read('action.yml'))
  const asked = read('src/action/inputs.ts').match(/(?<=\b(?:text|lines|choice|flag)\(')[\w-]+/g)
  expect(asked.sort()).toEqual(Object.keys(inputs).sort())
  const run = await (await hosting(SHOP)).run({ event: 'push' })
  expect(Object.keys(run.outputs)).toEqual(Object.keys(outputs))
})

test('the README shows the comment that the Action posts (UPDATE_DOCS=1 rewrites it)', async ({ hosting }) => {
  const host = await hosting(SHOP)
  host.remote.push(DRIFT)
  await host.run()
  // The hidden first line and the links' addresses belong to this one pull request.
  const [, ...lines] = host.api.inline[0].body.replace(/\[(`.+?`)\]\(.+?\)/g, '$1').split('\n')
  const quoted = lines.map((line) => `> ${line}`.trimEnd()).join('\n')
  const shown = `\n<!-- prettier-ignore-start -->\n${quoted}\n<!-- prettier-ignore-end -->\n`

  const part = /(?<=<!-- comment:start -->)[^]*(?=<!-- comment:end -->)/
  if (process.env.UPDATE_DOCS) {
    fs.writeFileSync(
      path.join(PROJECT, 'README.md'),
      read('README.md').replace(part, () => shown),
    )
  }
  expect(part.exec(read('README.md'))?.[0]).toBe(shown)
})
