import { posix } from 'node:path'
import { type JsonObject, objectAt } from '../../../model/json.js'
import type { CallSite } from './sites.js'
import { LAYOUT_TEMPLATE, STAND_INS, TIME_LAYOUT } from './stand-ins.js'
import type { TreeJob } from './tree.js'

// Named templates hold no state, but `.Release` is one mutable map that all subcharts share. Stand-ins note there that
// they ran, and the template that Helm runs last prints the notes as an object.

export const LEDGER_KIND = 'DriftlintLedger'
export const LEDGER_KEY = 'driftlintLedger'
const UNRECORDED = 'driftlint could not record site'

// A copy of the context would take notes that nobody reads. The seal is a pointer, which no copy keeps.
const OPEN = `{{- $_ := set .Release "${LEDGER_KEY}" (dict "seal" (semver "1.0.0") "executed" dict) -}}`

// Kustomize refuses two objects of one name, and may inflate a chart twice.
const CLOSE = `apiVersion: driftlint.invalid/v1
kind: ${LEDGER_KIND}
metadata:
  name: ledger-{{ uuidv4 }}
executed: {{ toJson .Release.${LEDGER_KEY}.executed }}
`

// Prints something if it finds the ledger in the call's context or one level down, where helpers are given it.
const RECORD = `{{- define "driftlint.record" }}
{{- $context := index . 1 }}{{ $candidates := list $context }}
{{- if or (kindIs "map" $context) (kindIs "slice" $context) }}
  {{- range $context }}{{ $candidates = append $candidates . }}{{ end }}
{{- end }}
{{- range $candidate := $candidates }}
  {{- if and (kindIs "map" $candidate) (kindIs "map" $candidate.Release) }}
    {{- with $candidate.Release.${LEDGER_KEY} }}{{ if eq (toString .seal) "1.0.0" }}
      {{- $template := "" }}{{ if kindIs "map" $candidate.Template }}{{ $template = $candidate.Template.Name }}{{ end }}
      {{- $_ := set .executed (print (first $) " " $template) true }}recorded
    {{- end }}{{ end }}
  {{- end }}
{{- end }}
{{- end }}
{{- define "${LAYOUT_TEMPLATE}" }}${TIME_LAYOUT}{{ end }}
`

/** Helm runs the deepest template first, and of the shallowest the first in the alphabet last. */
export function ledgerFiles({ charts, files }: TreeJob): [string, string][] {
  const depth = (path: string) => path.split('/').length
  const deepest = [...files.keys()].reduce((most, path) => Math.max(most, depth(path)), 0)
  return charts.flatMap(({ folder }): [string, string][] => [
    [`${folder}/templates/${'z/'.repeat(Math.max(deepest - depth(folder), 1))}driftlint.yaml`, OPEN],
    [`${folder}/templates/!driftlint.yaml`, CLOSE],
  ])
}

export interface Pinning {
  /** The variant of each site that is not on its first. */
  variants?: ReadonlyMap<number, number>
  /** Sites that stop the render if they cannot reach the ledger. */
  armed?: ReadonlySet<number>
}

/** The one file in each top chart that defines all stand-ins. */
export function standInFiles({ charts }: TreeJob, sites: readonly CallSite[], pinning: Pinning): [string, string][] {
  const text = RECORD + sites.map((site) => defineStandIn(site, pinning)).join('\n')
  return charts.map(({ folder }) => [`${folder}/templates/_driftlint.tpl`, text])
}

// Go itself checks the argument's type, so a call that would fail for Argo CD fails here too.
const TYPE_CHECKS: Record<string, (argument: string) => string> = {
  s: (argument) => `{{ $_ := trim ${argument} }}`,
  i: (argument) => `{{ $_ := untilStep ${argument} 0 0 }}`,
}

function defineStandIn(site: CallSite, { variants, armed }: Pinning): string {
  const standIn = STAND_INS.get(site.function)
  if (!standIn) return ''
  const { family, signature, when = 'true' } = standIn
  const checks = (signature ?? '').split('').map((type, index) => TYPE_CHECKS[type]?.(`(index . ${index})`) ?? '')
  const arity = signature === undefined ? '' : `{{ if ne (len .) ${signature.length} }}{{ fail "arity" }}{{ end }}`
  const otherwise = armed?.has(site.id) ? `{{ fail "${UNRECORDED} ${site.id}" }}` : ''
  const record = family ? `{{ if and (${when}) (not (include "driftlint.record" $)) }}${otherwise}{{ end }}` : ''
  // The seed holds no site id, so that a new call elsewhere changes no other value.
  const seed = `${posix.basename(site.file).replace(/\W/g, '')}-${site.function}-${site.ordinal}`
  const body = standIn.body(variants?.get(site.id) ?? 0, seed)
  return `{{- define "${site.id}" }}{{ range list (slice . 2) }}${arity}${checks.join('')}${record}${body}{{ end }}{{ end }}`
}

/** The site that stopped a render to say that it runs. */
export function unrecordedSite(error: string): number | undefined {
  const [, id] = new RegExp(`${UNRECORDED} (\\d+)`).exec(error) ?? []
  return id === undefined ? undefined : Number(id)
}

/** Each site that ran, with the name of the template that was being rendered; that is empty where it is unknown. */
export function readLedger(ledger: JsonObject): { id: number; template: string }[] {
  return Object.keys(objectAt(ledger, 'executed')).map((entry) => ({
    id: parseInt(entry),
    template: entry.slice(entry.indexOf(' ') + 1),
  }))
}
