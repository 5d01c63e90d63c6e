import { expect, test } from 'vitest'
import { checkRuleGlobs, filterReport } from '../../src/report/filter.js'
import { formatList } from '../../src/report/list.js'
import { formatText } from '../../src/report/text.js'
import { at, finding, manyFindings, report, target, unchecked } from './findings.js'

const text = (value, options = {}) => formatText(value, { colour: false, ...options })
const closing = (value) => text(value).trimEnd().split('\n').at(-1)

test('the Secret leads its checksum, and what it has said is not said again', () => {
  const location = at('shop/templates/_helpers.tpl', 6, 4, 16)
  const call = {
    rule: 'helm-random',
    location,
    excerpt: { text: '{{ randAlphaNum 24 }}', column: 4, endColumn: 16, label: 'included at templates/secret.yaml:7' },
    related: [{ message: 'included here', location: at('shop/templates/secret.yaml', 7) }],
  }
  const findings = [
    finding({ ...call, name: 'web', details: ['also changes Secret db'] }),
    finding({ ...call, kind: 'Secret', name: 'db', details: ['also changes Deployment web, so its pods restart'] }),
  ]
  expect(
    text(report(findings))
      .split('\n')
      .filter((line) => /^error|^ +=/.test(line)),
  ).toEqual([
    'error[helm-random]: Secret db drifts',
    '  = also changes Deployment web, so its pods restart',
    '  = affects shop',
  ])
})

test('one call that reaches three objects in twenty environments is one entry', () => {
  const names = Array.from({ length: 20 }, (_, index) => `env-${index}`)
  const call = {
    rule: 'helm-random',
    location: at('charts/shop/templates/_helpers.tpl', 6, 4, 16),
    excerpt: { text: '{{ randAlphaNum 24 }}', column: 4, endColumn: 16, label: 'through "shop.password"' },
  }
  const findings = names.flatMap((application) => {
    const fixes = [{ description: `set auth.existingSecret in ${application}.yaml`, kind: 'source', proven: false }]
    const objects = [{ kind: 'Secret', name: 'db' }, { name: 'web' }, { name: 'worker' }]
    return objects.map((object) => finding({ ...call, ...object, application, fixes }))
  })
  const applications = [...names.map((name) => target(name)), unchecked('vault')]
  expect(text(report(findings, { applications }), { seconds: 1.84 })).toMatchInlineSnapshot(`
    "error[helm-random]: Secret db drifts
      ┌─ charts/shop/templates/_helpers.tpl:6:4
    6 │ {{ randAlphaNum 24 }}
      │    ^^^^^^^^^^^^ through "shop.password"
      = also: Deployment web drifts
      = reaches Secret db, Deployment web and Deployment worker
      = affects env-0, env-1, env-2, env-3, env-4 and 15 more
      = fix: set auth.existingSecret in env-0.yaml
      = elsewhere: set auth.existingSecret in env-1.yaml
      = elsewhere: set auth.existingSecret in env-2.yaml
      = elsewhere: set auth.existingSecret in env-3.yaml

    1 not checked (offline):
      vault: chart vault 0.31.0 is not cached

    APPLICATION  ERRORS  WARNINGS  RULES
    env-0             1         0  helm-random
    env-1             1         0  helm-random
    env-10            1         0  helm-random
    env-11            1         0  helm-random
    env-12            1         0  helm-random
    env-13            1         0  helm-random
    env-14            1         0  helm-random
    env-15            1         0  helm-random
    … 12 more (see --verbose)

    Next:
      driftlint explain helm-random  # read why this happens
      driftlint --baseline .driftlint-baseline.json --update-baseline  # accept these for now

    1 error in 20 of 21 Applications; 1 not checked (1.8 s)
    "
  `)
})

test('an entry shows all that is known of it', () => {
  const full = finding({
    severity: 'warning',
    details: ['self-heal is on'],
    upstream: {
      package: 'chart redis 20.1.0',
      file: 'templates/a.yaml',
      line: 112,
      column: 2,
      endColumn: 5,
      text: '\tabc: 1',
    },
    related: [{ message: 'the HPA', location: at('shop/hpa.yaml', 2) }],
    trigger: at('values.yaml', 9),
    assumptions: ['the HPA runs'],
    diff: '<   replicas: 5\n---\n>   replicas: 3\n',
    fixes: [
      { description: 'remove replicas', kind: 'source', consequence: 'it drops to one pod', proven: false },
      {
        description: 'ignore it',
        kind: 'ignore',
        snippet: 'ignoreDifferences:\n  - kind: Deployment\n',
        proven: false,
      },
    ],
  })
  const stale = [{ rule: 'job-ttl', target: 'shop', resource: 'Job/migrate', file: 'shop/job.yaml' }]
  const fields = {
    comparison: { base: 'abc', fixed: [finding({ name: 'old' })], unchanged: 4, unaffected: 9 },
    baseline: { file: 'baseline.json', matched: 2, stale },
    diagnostics: [{ level: 'info', message: 'Argo CD 3.5 is assumed' }],
    suppressed: 1,
  }
  expect(text(report([full], fields))).toMatchInlineSnapshot(`
    "warning[hpa-replicas]: Deployment web drifts
        ┌─ shop/web.yaml:6:3
      6 │   replicas: 3
        │   ^^^^^^^^^^^
        ┌─ chart redis 20.1.0, templates/a.yaml:112
    112 │  abc: 1
        │  ^^^
        = brought about by the change at values.yaml:9
        = self-heal is on
        = affects shop
        = shop/hpa.yaml:2: the HPA
        = assumes: the HPA runs
        = predicted diff (< live, > Git):
            <   replicas: 5
            ---
            >   replicas: 3
        = fix: remove replicas (caution: it drops to one pod)
        = or: ignore it
            ignoreDifferences:
              - kind: Deployment

    fixed by this change:
      error[hpa-replicas]: Deployment old drifts (shop/web.yaml)

    stale in baseline.json, which --update-baseline rewrites:
      job-ttl on Job/migrate in shop (shop/job.yaml)

    info: Argo CD 3.5 is assumed

    Next:
      driftlint explain hpa-replicas  # read why this happens

    1 new warning in 1 Application; 1 fixed; 4 from before the change; 2 in the baseline; 1 suppressed
    "
  `)
})

test('a note is folded, unless nothing is louder or the run is verbose', () => {
  const note = finding({ severity: 'note', name: 'api' })
  const frames = (...args) => text(...args).match(/┌─/g).length
  expect(text(report([finding(), note]))).toContain('\nnote[hpa-replicas]: Deployment api drifts (shop/web.yaml:6)\n')
  expect(frames(report([finding(), note]))).toBe(1)
  expect(frames(report([finding(), note]), { verbose: true })).toBe(2)
  expect(frames(report([note]))).toBe(1)
})

test('a long report shows a few of each rule in full, names the others, and ends with a count by rule', () => {
  const long = report(manyFindings(300, { diff: '< 1\n' }))
  expect(text(long)).not.toContain('predicted diff (')
  expect([/┌─/g, /^error\[/gm].map((mark) => text(long).match(mark).length)).toEqual([5, 300])
  expect(text(long)).toContain('\nhpa-replicas  300 errors in 1 file\n')
  expect(text(long, { verbose: true }).match(/predicted diff \(/g)).toHaveLength(300)
})

test('a long line is shown around its span', () => {
  const excerpt = { text: `${'a'.repeat(500)}HERE${'b'.repeat(500)}`, column: 501, endColumn: 505 }
  const [, , source, carets] = text(report([finding({ excerpt })])).split('\n')
  expect(source.length).toBeLessThan(130)
  expect(carets.indexOf('^^^^')).toBe(source.indexOf('HERE'))
})

test('the closing line never counts what was not checked as clean', () => {
  const comparison = { base: 'abc', fixed: [], unchanged: 0, unaffected: 3 }
  expect([
    closing(report([], { applications: [target('shop'), unchecked('vault')], standalone: [target('charts/a')] })),
    closing(report([], { applications: [unchecked('vault')] })),
    closing(report([], { applications: [] })),
    closing(report([], { applications: [], comparison })),
    closing(report([], { comparison })),
  ]).toEqual([
    'No findings in 1 Application and 1 standalone source; 1 not checked',
    'Nothing could be checked; 1 not checked',
    'Found nothing to check',
    'The change affects no Application',
    'No new findings in 1 Application',
  ])
})

test('the last line says what was left out, and counts Applications, not stray folders', () => {
  const aside = (code, count) =>
    Array.from({ length: count }, (_, index) => unchecked(`${code}/${index}`, { reasonCode: code }))
  const partial = report([], {
    applications: [target('shop'), target('edge', { guess: 'its cluster is guessed' }), unchecked('vault')],
    standalone: [...aside('scaffold', 2), ...aside('leftover', 40)],
    uncheckedFiles: [{ file: 'm/vendor', reasonCode: 'unsupported', reason: 'it is a submodule' }],
  })
  expect(text(partial)).toMatchInlineSnapshot(`
    "1 checked on a guess:
      edge: its cluster is guessed
    1 not checked (offline):
      vault: chart vault 0.31.0 is not cached
    1 file not checked (unsupported):
      m/vendor: it is a submodule
    2 scaffolds skipped (templates with placeholders; name a path to lint it): scaffold/0 and scaffold/1
    40 leftover folders skipped (no Application deploys them; name a path to lint it): leftover/0, leftover/1, leftover/2 and 37 more

    No findings in 2 Applications; 1 checked on a guess; 1 not checked; 1 file not checked; 2 scaffolds and 40 leftover folders skipped
    "
  `)
})

test('a cause on many lines is one entry, and the report ends with who has most to do and what to run', () => {
  const fixes = [{ description: 'spell it out', kind: 'source', automatic: true, proven: false }]
  const defaults = manyFindings(36, { rule: 'crd-defaults', severity: 'warning', causeId: 'schema', fixes })
  const findings = [finding({ application: 'blog' }), ...defaults]
  expect(text(report(findings, { applications: [target('shop'), target('blog'), target('wiki')] })))
    .toMatchInlineSnapshot(`
    "error[hpa-replicas]: Deployment web drifts
      ┌─ shop/web.yaml:6:3
    6 │   replicas: 3
      │   ^^^^^^^^^^^
      = affects blog

    warning[crd-defaults]: Deployment web-0 drifts
      ┌─ shop/web.yaml:1:3
    1 │   replicas: 3
      │   ^^^^^^^^^^^
      = reaches Deployment web-0, Deployment web-1, Deployment web-2, Deployment web-3, Deployment web-4 and 31 more
      = the same at shop/web.yaml:2, shop/web.yaml:3, shop/web.yaml:4 and 32 more
      = affects shop
      = fix: spell it out

    APPLICATION  ERRORS  WARNINGS  RULES
    blog              1         0  hpa-replicas
    shop              0         1  crd-defaults

    Next:
      driftlint --fix                 # apply the safe fixes that a second lint proves
      driftlint explain hpa-replicas  # read why this happens
      driftlint --baseline .driftlint-baseline.json --update-baseline  # accept these for now

    1 error and 1 warning in 2 of 3 Applications
    "
  `)
})

test('quiet gives a line for each entry, and nothing for a run that is clean and complete', () => {
  const quiet = (value) => text(value, { quiet: true })
  expect(quiet(report([finding()]))).toBe(
    'error[hpa-replicas]: Deployment web drifts (shop/web.yaml:6)\n1 error in 1 Application\n',
  )
  expect(quiet(report())).toBe('')
  expect(quiet(report([], { applications: [target('shop'), unchecked('vault')] }))).toContain('1 not checked')
})

test('what a filter leaves out is said', () => {
  const mixed = report([finding({ severity: 'warning' }), finding({ rule: 'job-ttl', severity: 'note' })])
  expect(closing(filterReport(mixed, { minSeverity: 'error' }))).toBe(
    'No errors in 1 Application; 1 warning and 1 note hidden',
  )
  expect(closing(filterReport(mixed, { rules: ['job-*'] }))).toBe('1 note in 1 Application; only job-*')
  expect(() => checkRuleGlobs(['job-tll'], ['job-ttl'])).toThrow('did you mean job-ttl?')
})

test('colour comes only when asked for', () => {
  expect(text(report([finding()]))).not.toContain('\x1b')
  expect(text(report([finding()]), { colour: true })).toContain('\x1b[31merror[hpa-replicas]')
})

test('the list shows origin, strategy and status, and tells namesakes apart', () => {
  const generated = { origin: { kind: 'application-set', from: 'apps' }, guess: 'its cluster is guessed' }
  const applications = [target('shop'), target('shop', { id: 'edge/argocd/shop', ...generated }), unchecked('vault')]
  const listed = report([], { applications, standalone: [target('charts/unused', { strategy: undefined })] })
  expect(formatList(listed, { colour: false })).toMatchInlineSnapshot(`
    "APPLICATION       FROM                 DIFF STRATEGY  OBJECTS  STATUS
    main/argocd/shop  argocd/shop.yaml     client-side    2        checked
    edge/argocd/shop  ApplicationSet apps  client-side    2        checked on a guess (its cluster is guessed)
    vault             argocd/vault.yaml    client-side    0        not checked: chart vault 0.31.0 is not cached

    DEPLOYED BY NO APPLICATION  OBJECTS  STATUS
    charts/unused               2        checked

    3 Applications and 1 standalone source: 2 checked, 1 checked on a guess, 1 not checked
    "
  `)
})
