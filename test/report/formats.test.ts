import fs from 'node:fs'
import Ajv from 'ajv-draft-04'
import addFormats from 'ajv-formats'
import { marked } from 'marked'
import { describe, expect, test } from 'vitest'
import { RULES } from '../../rules/index.js'
import { FORMATS, formatReport } from '../../src/report/formats.js'
import { sarifLog } from '../../src/report/sarif.js'
import { commandsIn } from '../support/workflow-commands.js'
import { at, finding, manyFindings, report, reportSaying, target, unchecked } from './findings.js'

const format = (name, value, options = {}) => formatReport(name, value, { colour: false, ...options })

describe('sarif', () => {
  const schema = fs.readFileSync('node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json', 'utf8')
  const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(JSON.parse(schema))
  const faultsOf = (log) => (validate(log) ? [] : validate.errors)

  test('is valid when empty, and with odd names', async () => {
    for (const value of [report(), reportSaying('a b/é#?%[x](1).yaml')]) {
      expect(faultsOf(JSON.parse(await format('sarif', value)))).toEqual([])
    }
  })

  test('describes every rule as GitHub demands', async () => {
    const log = JSON.parse(await format('sarif', report(RULES.map(({ id }) => finding({ rule: id, causeId: id })))))
    expect(faultsOf(log)).toEqual([])
    const [{ tool, results }] = log.runs
    expect(results.map(({ ruleIndex }) => tool.driver.rules[ruleIndex].id)).toEqual(RULES.map(({ id }) => id))
    for (const { shortDescription, fullDescription, help } of tool.driver.rules) {
      expect(shortDescription.text).toMatch(/^.{1,1024}$/)
      expect(fullDescription.text).toMatch(/^[^#].{1,1023}$/)
      expect(help.text).toContain('## Fix')
    }
  })

  test('gives a cause one result, which links to its related lines', () => {
    const related = [{ message: 'the [HPA] {0}', location: at('shop/hpa.yaml', 2) }]
    const findings = ['dev', 'prod'].map((application) =>
      finding({ application, related, location: at('my shop/a.yaml', 6) }),
    )
    const [run] = sarifLog(report(findings), { category: 'prod' }).runs
    expect(run.automationDetails).toEqual({ id: 'prod/' })
    expect(run.results).toMatchObject([
      {
        level: 'error',
        message: { text: 'Deployment web drifts.\naffects dev and prod\n[the \\[HPA\\] {{0}}](1)' },
        locations: [
          {
            physicalLocation: {
              artifactLocation: { uri: 'my%20shop/a.yaml' },
              region: { startLine: 6, startColumn: 3, endLine: 6, endColumn: 14 },
            },
          },
        ],
        relatedLocations: [{ id: 1 }],
      },
    ])
  })

  test('an alert outlives a moved line and a new environment', () => {
    const prints = (findings) => sarifLog(report(findings), {}).runs[0].results.map((one) => one.partialFingerprints)
    const moved = ['dev', 'shop'].map((application) => finding({ application, location: at('shop/web.yaml', 9) }))
    expect(prints(moved)).toEqual(prints([finding()]))
    expect(prints([finding(), ...moved])).toHaveLength(2)
  })

  test('stays within the number of results that GitHub takes, and says so', () => {
    const [{ results, invocations }] = sarifLog(report(manyFindings(25_002)), {}).runs
    expect(results).toHaveLength(25_000)
    expect(invocations[0].toolExecutionNotifications[0].message.text).toMatch(/^2 results were left out/)
  })

  test('a passing fault marks the run as unsuccessful', () => {
    const successful = (fields) =>
      sarifLog(report([], { applications: [unchecked('vault', fields)] }), {}).runs[0].invocations[0]
        .executionSuccessful
    expect([successful({}), successful({ transient: true })]).toEqual([true, false])
  })
})

describe('github', () => {
  test('annotates causes and gaps', async () => {
    const spanning = { ...at('a,b:c.yaml', 6), endLine: 8 }
    const findings = [finding(), finding({ severity: 'note', message: '100% sure', location: spanning })]
    const value = report(findings, { applications: [target('shop'), unchecked('vault')] })
    expect(await format('github', value)).toMatchInlineSnapshot(`
      "::error file=shop/web.yaml,line=6,endLine=6,col=3,endColumn=14,title=driftlint%3A hpa-replicas::Deployment web drifts%0Aaffects shop
      ::warning title=driftlint%3A not everything was checked::vault (not checked): chart vault 0.31.0 is not cached
      ::notice file=a%2Cb%3Ac.yaml,line=6,endLine=8,title=driftlint%3A hpa-replicas::100%25 sure%0Aaffects shop
      1 error in 1 of 2 Applications; 1 note; 1 not checked
      "
    `)
  })

  test('gives ten of a level, the last of which counts the rest', async () => {
    const commands = commandsIn(
      await format('github', report([...manyFindings(25), ...manyFindings(10, { severity: 'warning' })])),
    )
    expect(commands.map(({ name }) => name)).toEqual([...Array(10).fill('error'), ...Array(10).fill('warning')])
    expect(commands.filter(({ properties }) => !properties.file)).toMatchObject([
      { name: 'error', message: expect.stringMatching(/^16 more errors left out/) },
    ])
  })
})

test('gitlab gets an entry per cause, and no two share a fingerprint', async () => {
  const entries = JSON.parse(await format('gitlab', report(manyFindings(2))))
  expect(entries[1]).toEqual({
    description: 'Deployment web-1 drifts; affects shop',
    check_name: 'hpa-replicas',
    fingerprint: expect.not.stringMatching(entries[0].fingerprint),
    severity: 'major',
    location: { path: 'shop/web.yaml', lines: { begin: 2 } },
  })
})

describe('markdown', () => {
  test('tells what is new, fixed and not checked', async () => {
    const fixes = [
      { description: 'remove /spec/replicas', kind: 'source', proven: false },
      { description: 'ignore it', kind: 'ignore', snippet: 'ignoreDifferences: []\n', proven: false },
    ]
    const value = report([finding({ fixes }), finding({ severity: 'note', name: 'api' })], {
      applications: [target('shop'), unchecked('vault')],
      comparison: { base: 'abc', fixed: [finding({ name: 'old' })], unchanged: 0, unaffected: 0 },
    })
    expect(await format('markdown', value)).toMatchInlineSnapshot(`
      "### driftlint: 1 new error in 1 of 2 Applications; 1 note; 1 fixed; 1 not checked

      **error** \`hpa-replicas\`: Deployment web drifts

      At \`shop/web.yaml:6\`:

      \`\`\`yaml
      replicas: 3
      \`\`\`

      - affects shop

      **Fix:** remove \`/spec/replicas\`

      <details><summary>Other fixes</summary>

      **Or:** ignore it

      \`\`\`yaml
      ignoreDifferences: []
      \`\`\`

      </details>

      <details><summary>1 note</summary>

      - **note** \`hpa-replicas\`: Deployment api drifts (\`shop/web.yaml:6\`)

      </details>

      #### Fixed

      - \`hpa-replicas\`: Deployment old drifts (\`shop/web.yaml\`)

      #### Not checked

      - vault (not checked): chart vault \`0.31.0\` is not cached

      **1 new error in 1 of 2 Applications; 1 note; 1 fixed; 1 not checked**
      "
    `)
  })

  test('fits into a comment, and accounts for every cause', async () => {
    const long = (findings) => findings.map((one) => ({ ...one, details: ['é'.repeat(900)] }))
    const value = report([...long(manyFindings(2000)), ...manyFindings(2000, { severity: 'note' })], {
      applications: Array.from({ length: 900 }, (_, index) =>
        unchecked(`app-${index}`, { reason: `no chart ${index}` }),
      ),
    })
    const text = await format('markdown', value)
    expect(Buffer.byteLength(text)).toBeLessThan(60_000)
    expect(text.match(/\*\*error\*\*/g).length + Number(/^- and (\d+) more/m.exec(text)[1])).toBe(2000)
    expect(text).toContain('#### Not checked')
  })
})

test.for(FORMATS)('%s ends by saying what was left out', async (name) => {
  const partial = report([finding()], { applications: [target('shop'), unchecked('vault')] })
  const output = await formatReport(name, partial, { colour: false })
  const last = output.split('\n').filter((line) => /\w/.test(line))
  expect(last.slice(name === 'gitlab' ? -8 : -1).join('\n')).toContain('; 1 not checked')
})

test("no rule's help for code scanning has a relative link", () => {
  const { rules } = sarifLog(report(RULES.map(({ id }) => finding({ rule: id, causeId: id }))), {}).runs[0].tool.driver
  const targets = rules.flatMap(({ help }) =>
    [...marked.parse(help.markdown).matchAll(/href="([^"]*)/g)].map(([, href]) => href),
  )
  expect(rules).toHaveLength(RULES.length)
  expect(targets.filter((href) => !/^https?:/.test(href))).toEqual([])
})
