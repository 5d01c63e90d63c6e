import type { Location } from '../model/document.js'
import type { Fix } from '../model/report.js'
import { type Cause, assumptionsInWords, fileAndLine, fixInWords, labelledFixes, upstreamPlace } from './causes.js'
import { codeBlock, codeSpan, prose } from './markdown-text.js'

const MOST_RELATED = 8
const MOST_PROSE = 1500
const MOST_BLOCK = 4000

/** The address of a line on the code host, where there is one. */
export type Linker = (location: Location) => string

export function placeLink(location: Location, linkTo?: Linker): string {
  const text = codeSpan(fileAndLine(location))
  return linkTo ? `[${text}](${linkTo(location)})` : text
}

function cut(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most)}…` : text
}

export function sentence(text: string): string {
  return prose(cut(text, MOST_PROSE))
}

export function headline({ severity, rule, message }: Cause): string {
  return `**${severity}** ${codeSpan(rule)}: ${sentence(message)}`
}

export function folded(summary: string, body: string): string {
  return `<details><summary>${summary}</summary>\n\n${body}\n\n</details>`
}

interface CauseLayout {
  linkTo?: Linker
  /** The text stands beside the line at fault, so it need not quote that line. */
  inPlace?: boolean
  /** A fix to offer first, as the lines that replace those commented on. */
  suggestion?: { fix: Fix; text: string }
}

export function causeInMarkdown(cause: Cause, { linkTo, inPlace, suggestion }: CauseLayout): string {
  const { excerpt, upstream, trigger } = cause
  const facts = [
    ...(excerpt?.label ? [sentence(excerpt.label)] : []),
    ...(trigger ? [`brought about by the change at ${placeLink(trigger, linkTo)}`] : []),
    ...cause.details.map(sentence),
    ...cause.related.slice(0, MOST_RELATED).map((to) => `${placeLink(to.location, linkTo)}: ${sentence(to.message)}`),
    ...assumptionsInWords(cause).map(sentence),
  ]
  return [
    headline(cause),
    ...(inPlace ? [] : quotation(`At ${placeLink(cause.location, linkTo)}`, excerpt?.text)),
    ...(upstream ? quotation(`In ${prose(upstreamPlace(upstream))}`, upstream.text) : []),
    facts.map((fact) => `- ${fact}`).join('\n'),
    ...remedies(cause, suggestion),
    cause.diff ? folded('Predicted diff (&lt; live, &gt; Git)', codeBlock(cut(cause.diff, MOST_BLOCK), 'diff')) : '',
  ]
    .filter(Boolean)
    .join('\n\n')
}

function quotation(where: string, text: string | undefined): string[] {
  return text?.trim() ? [`${where}:`, codeBlock(cut(text.trim(), MOST_PROSE), 'yaml')] : [where]
}

function remedies(cause: Cause, suggestion: CauseLayout['suggestion']): string[] {
  const fixes = labelledFixes(cause)
  const best = suggestion?.fix ?? fixes[0]?.fix
  if (!best) return []
  const inWords = ({ label, fix }: (typeof fixes)[number]) => [
    `**${label.charAt(0).toUpperCase()}${label.slice(1)}:** ${sentence(fixInWords(fix))}`,
    snippet(fix),
  ]
  const rest = fixes.filter(({ fix }) => fix.description !== best.description)
  const isPart = ({ label }: (typeof fixes)[number]) =>
    label === 'and' || (label === 'fix' && cause.companionFixes.length > 0)
  const others = rest
    .filter((one) => !isPart(one))
    .flatMap(({ label, fix }) => inWords({ label: label === 'fix' ? 'or' : label, fix }))
  return [
    `**Fix:** ${sentence(fixInWords(best))}`,
    suggestion ? codeBlock(suggestion.text, 'suggestion') : snippet(best),
    ...rest.filter(isPart).flatMap(({ fix }) => inWords({ label: 'and', fix })),
    others.length > 0 ? folded('Other fixes', others.filter(Boolean).join('\n\n')) : '',
  ]
}

function snippet(fix: Fix): string {
  return fix.snippet ? codeBlock(cut(fix.snippet, MOST_BLOCK), 'yaml') : ''
}
