import type { Report } from '../model/report.js'

export const FORMATS = ['text', 'json', 'sarif', 'github', 'markdown', 'gitlab'] as const
export type Format = (typeof FORMATS)[number]

type Formatter = (report: Report, options: FormatOptions) => string

const FORMATTERS: Record<Format, () => Promise<Formatter>> = {
  text: async () => (await import('./text.js')).formatText,
  json: async () => (await import('./json.js')).formatJson,
  sarif: async () => (await import('./sarif.js')).formatSarif,
  github: async () => (await import('./github.js')).formatGithub,
  markdown: async () => (await import('./markdown.js')).formatMarkdown,
  gitlab: async () => (await import('./gitlab.js')).formatGitlab,
}

/** The result ends in a line end, and is safe to print on a terminal or in a workflow log. */
export async function formatReport(format: Format, report: Report, options: FormatOptions): Promise<string> {
  return (await FORMATTERS[format]())(report, options)
}

export interface FormatOptions {
  colour: boolean
  /** How long the run took. Only the text format shows it. */
  seconds?: number
  /** Fold and cut nothing. */
  verbose?: boolean
  /** A line for each entry and the closing line; nothing at all for a clean and complete run. Text only. */
  quiet?: boolean
}
