import { info } from '@actions/core'
import type { Octokit } from '@octokit/rest'
import { printable } from '../report/printable.js'
import type { Checkout } from './checkout.js'
import type { Subject } from './event.js'
import type { Inputs } from './inputs.js'

export function log(text: string): void {
  info(printable(text))
}

/** Tells the user, by an annotation, of something that the Action could not do. The run goes on. */
export type Warn = (message: string) => void

/** What one step of a workflow has to work with. */
export interface Step {
  inputs: Inputs
  /** Absent outside a git clone. */
  checkout: Checkout | undefined
  subject: Subject
  /** Absent without a token. */
  client: Octokit | undefined
  warn: Warn
}
