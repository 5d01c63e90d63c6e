import { describe, expect, test } from 'vitest'
import { GoTypes, parseGo } from '../../scripts/packs/go-types.js'
import { readPacks } from '../../scripts/packs/pack.js'
import { operatorOf } from '../../src/live/schemas/operators.js'
import { roundTrip } from '../../src/live/schemas/round-trip.js'
import { goTypesOf, tableOf } from '../../src/live/schemas/table.js'
import { toPointer } from '../../src/model/path.js'

const PACKS = readPacks()
const kindsOf = (id) => Object.keys(tableOf(id).catalogue.kinds).map((key) => key.split('/'))

test.each(PACKS.filter(({ upstream }) => upstream))('the table of $id is that of its pack', (pack) => {
  const { id, charts = [], upstream } = pack
  const { catalogue } = tableOf(id)
  expect(catalogue.releases[0]).toBe(upstream.since ?? Object.keys(upstream.refs)[0])
  expect(kindsOf(id).filter(([group, kind]) => operatorOf(group, kind)?.id !== id)).toEqual([])
  expect(Object.keys(catalogue.charts)).toEqual(charts.filter(({ tagged }) => tagged).map(({ name }) => name))
})

test('a pack has what its keys need, and leaves the verdict to the simulation', () => {
  const isFaulty = ({ groups, upstream, writes = [] }) =>
    !groups !== !upstream ||
    writes.some(
      ({ action, releases, children, example, visibleUnder }) =>
        visibleUnder ||
        (releases && !upstream) ||
        (action === 'round-trips' && !upstream?.types) ||
        (action === 'copies-labels' ? !children || !example.child : !example.patch),
    )
  expect(PACKS.filter(isFaulty).map(({ id }) => id)).toEqual([])
})

/** The fields to which a Go type and the CRD that was generated from it give different types. */
function clashes(go, crd, at) {
  if (go.keepsUnknown || crd.keepsUnknown || !crd.type) return []
  const type = go.duration ? 'string' : go.type
  if (type !== crd.type.replace('integer', 'number')) return `${at}: ${type}, not ${crd.type}`
  const children = [...Object.keys(go.fields ?? {}).map((key) => [key, go.fields[key], crd.fields?.[key]])]
  children.push(['*', go.items ?? go.values, crd.items ?? crd.values])
  return children.flatMap(([key, own, other]) => (own && other ? clashes(own, other, `${at}/${key}`) : []))
}

test.each(PACKS.filter(({ upstream }) => upstream?.types))('the Go types of $id agree with its CRDs', ({ id }) => {
  const [types, crds] = [tableOf(goTypesOf(id)), tableOf(id)]
  const pairs = kindsOf(goTypesOf(id)).flatMap(([group, kind]) =>
    types.servedVersions(group, kind, types.newest).map((version) => ({
      kind,
      roots: [types, crds].map((table) => table.schema(group, kind, version, types.newest)),
    })),
  )
  expect(pairs).not.toEqual([])
  expect(pairs.flatMap(({ kind, roots }) => clashes(...roots, kind))).toEqual([])
})

describe('a round trip through Go types', () => {
  const source = `package v1

import (
	"k8s.io/apimachinery/pkg/api/resource"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
)

type (
	Tier string
	// Limits are per cart.
	Limits struct {
		CPU resource.Quantity 'json:"cpu,omitempty"'
	}
)

type Common struct {
	Note string 'json:"note,omitempty"' // as in https://example.com
}

type Secret struct {
	Value string 'json:"value,omitempty"'
}

func (s Secret) MarshalJSON() ([]byte, error) { return nil, nil }

type Cart struct {
	Common  'json:",inline"'
	Tier    Tier              'json:"tier,omitempty"'
	Open    *bool             'json:"open,omitempty"'
	Count   int32             'json:"count"'
	Expiry  *meta.Duration    'json:"expiry,omitempty"'
	Limits  Limits            'json:"limits,omitempty"'
	Spare   Limits            'json:"spare,omitzero"'
	Items   []Common          'json:"items,omitempty"'
	Labels  map[string]string 'json:"labels,omitempty"'
	Secret  Secret            'json:"secret,omitempty"'
	Parent  *Cart             'json:"parent,omitempty"'
	Ignored string            'json:"-"'
}
`.replaceAll("'", '`')
  const cart = new GoTypes((path) => (path === 'shop' ? [parseGo(source)] : [])).named('shop', 'Cart')
  const whole = { count: 1, limits: { cpu: '1' } }

  test.for([
    [{}, { '/count': 0, '/limits': { cpu: '0' } }],
    [
      { ...whole, note: '', tier: '', labels: {} },
      { '/note': undefined, '/tier': undefined, '/labels': undefined },
    ],
    [{ ...whole, items: [{ note: '' }, { note: 'a' }] }, { '/items/0/note': undefined }],
    [
      { count: 0, limits: { cpu: 0.5 }, expiry: '90m' },
      { '/limits/cpu': '500m', '/expiry': '1h30m0s' },
    ],
    [{ ...whole, open: false, labels: { a: '' }, secret: { value: '' }, unknown: 0, tier: null }, {}],
  ])('%j', ([value, expected]) => {
    const changes = roundTrip(value, cart, []).map(({ path, live }) => [toPointer(path), live])
    expect(Object.fromEntries(changes)).toStrictEqual(expected)
  })
})
