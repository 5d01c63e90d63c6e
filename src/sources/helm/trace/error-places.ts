import { type Template, type TreeJob, templateNamed } from './tree.js'

export interface ErrorPlace extends Template {
  line?: number
  column?: number
}

/** The templates that an error of Helm names: the one being rendered first, then those that it included. */
export function placesIn(job: TreeJob, error: string): ErrorPlace[] {
  return [...error.matchAll(/([^\s("]+\/(?:templates|crds)\/[^:"\n]+):(\d+)?(?::(\d+))?/g)].flatMap(
    ([, name, line, column]) => {
      const template = templateNamed(job, name)
      return template ? [{ ...template, line: Number(line) || undefined, column: Number(column) || undefined }] : []
    },
  )
}

/** The template's text is at fault, whatever the values are. */
export function isSyntaxError(error: string): boolean {
  return /\bparse error (?:at|in) /.test(error)
}
