import { gzipSync } from 'node:zlib'
import fc from 'fast-check'
import { expect, test } from 'vitest'
import { unpackChart } from '../../src/fetch/archive.js'
import { LIMITS } from '../../src/system/limits.js'
import { archiveOf, gapOf, packedChart } from '../support/downloads.js'

const CHART = ['shop/Chart.yaml', 'name: shop']
const unpack = (...entries) => unpackChart(archiveOf([CHART, ...entries]), 'shop.tgz')

test('strips the top folder and keeps odd but harmless names', async () => {
  const chart = await unpack(['./shop/templates/café menu.yaml', 'a'], ['shop\\files\\..b', ''])
  expect(chart.files).toEqual(['Chart.yaml', 'files/..b', 'templates/café menu.yaml'])
  expect(chart.text('templates/café menu.yaml')).toBe('a')
})

test('leaves out links, pipes and .git', async () => {
  const chart = await unpack(
    ['shop/soft', '', { type: 'SymbolicLink', linkpath: '../outside' }],
    ['shop/hard', '', { type: 'Link', linkpath: 'shop/Chart.yaml' }],
    ['shop/pipe', '', { type: 'FIFO' }],
    ['shop/.git/home/plugin.yaml', 'a'],
  )
  expect(chart.files).toEqual(['Chart.yaml'])
})

test.each(['../a', 'shop/../../a', '/a', 'shop\\..\\..\\a', 'C:/a'])('refuses the entry %s', async (name) => {
  expect((await gapOf(unpack([name, 'a']))).code).toBe('outside-repository')
})

test('refuses too many entries', async () => {
  const entries = Array.from({ length: LIMITS.archiveEntries }, (_, index) => [`shop/${index}`])
  expect(await gapOf(unpack(...entries))).toEqual({
    code: 'limit',
    reason: 'shop.tgz has more entries than the limit of 20000',
  })
})

test('refuses an archive that unpacks past the limit', async () => {
  const mebibyte = gzipSync(Buffer.alloc(1 << 20))
  expect(await gapOf(unpackChart(Buffer.concat(Array(257).fill(mebibyte)), 'shop.tgz'))).toEqual({
    code: 'limit',
    reason: 'shop.tgz unpacks to more than the limit of 256 MiB',
  })
})

test.each([
  ['incorrect header check', Buffer.from('<html>Sign in</html>')],
  ['unexpected end of file', packedChart('shop', '1.0.0').subarray(0, 60)],
  ['it is compressed twice', gzipSync(packedChart('shop', '1.0.0'))],
  ['it holds no Chart.yaml', archiveOf([['shop/values.yaml']])],
  ['a is both a file and a folder', archiveOf([CHART, ['shop/a'], ['shop/a/b']])],
])('names the cause: %s', async (cause, archive) => {
  expect((await gapOf(unpackChart(archive, 'shop.tgz'))).reason).toBe(`shop.tgz is not a usable archive: ${cause}`)
})

test('any bytes give a gap, never a hang or a crash', async () => {
  const property = fc.asyncProperty(fc.uint8Array({ maxLength: 1500, size: 'max' }), async (bytes) => {
    expect((await gapOf(unpackChart(gzipSync(bytes), 'shop.tgz'))).code).toBe('download-failed')
  })
  await fc.assert(property, { seed: 1, examples: [[new Uint8Array()], [new Uint8Array(1024)]] })
})
