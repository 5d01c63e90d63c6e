import { oncePer } from '../system/collections.js'

const HELM_SOURCE = /^# Source: ([^\s/]+)\/(?:\S+\/)?(?:templates|crds)\/\S+\s*$/
const KEEP_OUT =
  /^\s*#.*(?:@generated\b|\b(?:auto-?)?generated\b.*\bdo not (?:edit|modify)|\bdo not (?:edit|modify)\b.*\bgenerated\b|\bDO NOT EDIT\b)/i
const HEAD_LINES = 10

/** Why an edit to a file would be lost when it is next made, if its own comments say that a program wrote it. */
export const whyGenerated = oncePer((lines: readonly string[]): string | undefined => {
  const chart = HELM_SOURCE.exec(lines.find((line) => HELM_SOURCE.test(line)) ?? '')?.[1]
  if (chart)
    return `this file is the output of helm template, so change the chart ${chart} or its values, and render again`
  const isMarked = lines.slice(0, HEAD_LINES).some((line) => KEEP_OUT.test(line))
  return isMarked
    ? 'this file says that it is generated, so change what it is made from, and generate it again'
    : undefined
})
