import { describe, expect, vi } from 'vitest'
import { parseHunks } from '../../src/action/hunks.js'
import { anchorFor } from '../../src/action/pull-request/anchor.js'
import { atHead } from '../../src/action/relocate.js'
import { causesOf } from '../../src/report/causes.js'
import { causeInMarkdown } from '../../src/report/markdown-cause.js'
import { at, finding, report } from '../report/findings.js'
import { PULL } from './support/remote.js'
import { test } from './support/runner.js'
import { TOKEN } from './support/server.js'
import { DRIFT, SHOP } from './support/shop.js'

const FILE = 'shop/web.yaml'
const PATCH = '@@ -4,3 +4,4 @@\n four\n five\n+six\r\n seven\n@@ -20,2 +21,2 @@\n-gone\n+twenty-one\n twenty-two'
const diff = new Map([
  [FILE, parseHunks(PATCH)],
  ['values.yaml', parseHunks('@@ -0,0 +1 @@\n+one')],
])

const edit = (line, endLine, text, file = FILE) => ({ file, line, endLine, text })
const proven = (...edits) => ({ description: 'mend it', kind: 'source', proven: true, edits })
const causeOf = (...findings) => causesOf(report(findings))[0]

function placed(...findings) {
  const anchor = anchorFor(causeOf(...findings), diff, () => true)
  return anchor && [`${anchor.path}:${anchor.firstLine}-${anchor.line}`, anchor.suggestion?.text]
}

describe('a proven fix', () => {
  test.each([
    ['deletes with an empty block', [edit(6, 6, '')], [`${FILE}:6-6`, '']],
    ['replaces a range', [edit(5, 7, 'new\r\n')], [`${FILE}:5-7`, 'new\n']],
    ['inserts by repeating the line before', [edit(7, 6, 'new\n')], [`${FILE}:6-6`, 'six\nnew\n']],
    ['inserts at the top of a hunk by repeating the line after', [edit(4, 3, 'new\n')], [`${FILE}:4-4`, 'new\nfour\n']],
    [
      'joins the edits of one hunk',
      [edit(8, 7, 'b\n'), edit(5, 4, 'a\n')],
      [`${FILE}:5-7`, 'a\nfive\nsix\nseven\nb\n'],
    ],
    [
      'does not repeat a line that may hold a secret',
      [{ ...edit(7, 6, 'new\n'), unquotable: [-1] }],
      [`${FILE}:7-7`, 'new\nseven\n'],
    ],
    ['takes the comment to its own file', [edit(1, 1, 'new\n', 'values.yaml')], ['values.yaml:1-1', 'new\n']],
  ])('%s', (_, edits, expected) => {
    expect(placed(finding({ fixes: [proven(...edits)] }))).toEqual(expected)
  })

  test.each([
    ['is outside the diff', [edit(12, 12, '')]],
    ['runs out of its hunk', [edit(6, 9, '')]],
    ['lies between two secret lines', [{ ...edit(7, 6, 'new\n'), unquotable: [-1, 0] }]],
    ['spans two hunks', [edit(6, 6, ''), edit(21, 21, '')]],
    ['spans two files', [edit(6, 6, ''), edit(1, 1, '', 'values.yaml')]],
    ['holds a character that would not be shown', [edit(6, 6, 'a\u202eb\n')]],
  ])('is no suggestion where it %s, and a lesser fix does not take its place', (_, edits) => {
    expect(placed(finding({ fixes: [proven(...edits), proven(edit(6, 6, ''))] }))).toEqual([`${FILE}:6-6`, undefined])
  })

  test('is suggested once for all the Applications that share it', () => {
    const findings = ['dev', 'prod'].map((application) =>
      finding({ application, fixes: [proven(edit(6, 6, 'new\n'))] }),
    )
    expect(placed(...findings)).toEqual([`${FILE}:6-6`, 'new\n'])
  })

  test('gets a fence that its text cannot close, and its warning', () => {
    const cause = causeOf(finding({ fixes: [{ ...proven(edit(6, 6, '```\n')), consequence: 'pods restart' }] }))
    const { suggestion } = anchorFor(cause, diff, () => true)
    expect(causeInMarkdown(cause, { inPlace: true, suggestion })).toContain(
      '**Fix:** mend it (caution: pods restart)\n\n````suggestion\n```\n````',
    )
  })

  test('moves with its lines from the test merge to the head, or is dropped', async () => {
    // The base branch added lines 1, 2 and 12.
    const checkout = {
      obtain: async (commit) => commit,
      filesDifferingFrom: async () => [FILE],
      patchTo: async () => '@@ -1,2 +0,0 @@\n-a\n-b\n@@ -12 +9,0 @@\n-c',
    }
    const fixes = [proven(edit(8, 8, '')), proven(edit(8, 8, ''), edit(11, 13, ''))]
    const findings = [finding({ location: at(FILE, 8), fixes }), finding({ location: at(FILE, 12) })]
    const { report: moved, isAtHead } = await atHead(report(findings), checkout, 'head')
    expect(moved.findings[0].fixes.map(({ edits }) => edits)).toEqual([[edit(6, 6, '')], undefined])
    expect(moved.findings.map(({ location }) => [location.line, isAtHead(location)])).toEqual([
      [6, true],
      [12, false],
    ])
  })
})

test('without a fix, a comment goes on the line at fault, else the trigger, else a related line', () => {
  const outside = { location: at(FILE, 12), related: [{ message: 'the HPA', location: at(FILE, 22) }] }
  expect([
    placed(finding({ trigger: at('values.yaml', 1) })),
    placed(finding({ ...outside, trigger: at('values.yaml', 1) })),
    placed(finding(outside)),
    placed(finding({ location: at(FILE, 12) })),
  ]).toEqual([[`${FILE}:6-6`, undefined], ['values.yaml:1-1', undefined], [`${FILE}:22-22`, undefined], undefined])
})

test('GitHub takes a suggestion over several lines, and a rerun leaves it alone', async ({ hosting }) => {
  const { remote, server, api } = await hosting(SHOP)
  remote.push(DRIFT)
  // The toolkit reads these when it is loaded.
  vi.stubEnv('GITHUB_API_URL', `${server.url}/api/v3`)
  vi.stubEnv('GITHUB_REPOSITORY', 'acme/gitops')
  const { createClient } = await import('../../src/action/client.js')
  const { reviewPullRequest } = await import('../../src/action/pull-request/review.js')

  const found = report([finding({ fixes: [proven(edit(5, 6, 'spec:\n'))] })])
  const pullRequest = { number: PULL, head: remote.head }
  const job = {
    client: createClient(TOKEN),
    pullRequest,
    report: found,
    whole: found,
    scope: 'a',
    isAtHead: () => true,
  }
  await reviewPullRequest(job)
  expect(api.inline).toMatchObject([
    { path: FILE, start_line: 5, line: 6, body: expect.stringContaining('```suggestion\nspec:\n```') },
  ])
  server.calls = []
  expect(await reviewPullRequest(job)).toEqual(new Set([found.findings[0].fingerprint]))
  expect(server.calls.filter((call) => !call.startsWith('GET'))).toEqual([])
})
