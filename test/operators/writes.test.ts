import { describe, expect, test } from 'vitest'
import { lintFiles } from '../support/lint.js'
import { object } from '../support/objects.js'
import { STRATEGIES } from '../support/truth.js'
import { EXAMPLES, batchesOf, releasesIn, settingsOf, shopUnder, storedVerdicts } from './examples.js'

const RULES = ['controller-owned-field', 'rewritten-value', 'ca-bundle', 'tracking-label-copied']
const stored = storedVerdicts()

test('the lab has measured each example as it stands; if not, run its operators test with MEASURE=new', () => {
  expect(EXAMPLES.filter(({ name, digest }) => stored[name]?.digest !== digest).map(({ name }) => name)).toEqual([])
})

const overlap = (left, right) => `${left}/`.startsWith(`${right}/`) || `${right}/`.startsWith(`${left}/`)

/** Where the findings about an example depart from what Argo CD showed. */
function faultsOf({ name, write, objects: [written], child }, measured, report) {
  const about = report.findings.filter(
    ({ resource }) => resource?.kind === written.kind && resource.name === written.metadata.name,
  )
  const severity = write.once || write.assumption || child ? 'warning' : 'error'
  const own = about.filter((finding) => RULES.includes(finding.rule) && finding.severity !== 'note')
  const named = child ? own.map(() => 'extra') : own.flatMap(({ fields }) => fields)
  const others = about.filter((finding) => !RULES.includes(finding.rule) && finding.severity !== 'note')
  const explained = [...named, ...others.flatMap(({ fields }) => fields)]
  return [
    ...measured.filter((field) => !explained.some((one) => overlap(one, field))).map((field) => `missed ${field}`),
    ...named.filter((one) => !measured.some((field) => overlap(one, field))).map((field) => `false ${field}`),
    ...own
      .filter((finding) => finding.severity !== severity)
      .map((finding) => `${finding.severity}: ${finding.message}`),
    ...others.filter(({ rule }) => rule === 'sync-rejected').map(({ message }) => message),
  ].map((fault) => `${name}: ${fault}`)
}

describe.each(STRATEGIES)('under %s', (strategy) => {
  test.for(batchesOf(EXAMPLES).map((batch, index) => [index + 1, batch]))(
    'the findings are what Argo CD showed, part %i',
    async ([, batch]) => {
      const report = await lintFiles({
        '.driftlint.yaml': { assume: { platform: 'openshift', argoCdVersion: '3.4.3', operators: releasesIn(batch) } },
        'argocd/shop.yaml': shopUnder(strategy),
        'argocd/settings.yaml': object('v1', 'ConfigMap', 'argocd-cm', {
          metadata: { namespace: 'argocd' },
          data: settingsOf(batch),
        }),
        'shop/manifests.yaml': batch.flatMap(({ objects }) => objects),
      })
      expect(batch.flatMap((example) => faultsOf(example, stored[example.name]?.[strategy] ?? [], report))).toEqual([])
    },
  )
})
