import { type Json, type Problem, type Remedy, isAtLeast, listOf, nameOf, nearMiss } from '../../src/api.js'
import {
  HOME_NAMES,
  type Home,
  type OptionList,
  type Subject,
  compareAnnotation,
  homesOf,
  meantBy,
  onlyRestatesDefault,
  optionName,
  syncAnnotation,
  syncPolicyList,
  takesEffect,
  warning,
} from './options.js'

const AUTOMATED_FIELDS = ['selfHeal', 'allowEmpty']

interface Entry {
  subject: Subject
  list: OptionList
  index: number
  /** As written. */
  text: string
}

/** Options that are misspelt, unknown, or written where Argo CD does not look for them. */
export function optionProblems(subject: Subject): Problem[] {
  const { manifest, role } = subject
  const lists = [syncAnnotation(manifest), compareAnnotation(manifest, role === 'application')]
  return [...lists, ...(role === 'application' ? [syncPolicyList(manifest)] : [])].flatMap((list) =>
    list.entries.flatMap((value, index) => problemWith({ subject, list, index, text: textOf(value) }, value) ?? []),
  )
}

function textOf(value: Json): string {
  return typeof value === 'string' ? value : JSON.stringify(value).replace(/[{}"]/g, '').replaceAll(':', ': ')
}

function problemWith(entry: Entry, value: Json): Problem | undefined {
  const { subject, list, index, text } = entry
  const { settings } = subject.target.instance
  const meant = meantBy(text)
  if (meant.length === 0) return unknownOption(entry)
  const isSpeltRight = meant.length === 1 && meant[0] === value
  const misplaced = meant.filter((option) => !onlyRestatesDefault(option, settings) && !isReadAt(option, entry))
  if (isSpeltRight && misplaced.length === 0) return undefined
  const where = `${list.label} of ${nameOf(subject.manifest)}`
  const [stray = ''] = misplaced
  const homes = homesOf(stray, settings).filter((home) => !list.homes.includes(home))
  const reason = isSpeltRight
    ? `Argo CD reads it from ${homes.map((home) => HOME_NAMES[home]).join(' or ')}`
    : `Argo CD knows it only as ${listOf(meant)}`
  const isHarmless = typeof value === 'string' && meant.every((option) => isMoot(option, entry))
  return {
    ...warning(subject, {
      message: `${isSpeltRight ? text : `"${text}"`} in ${where} does nothing: ${reason}`,
      details:
        typeof value === 'string'
          ? []
          : ['an entry that is no string also makes the API server refuse the Application'],
      cause: list.placeOf(index),
      key: `${subject.role} ${list.label} ${text}`,
      remedies: [isHarmless ? removal(entry) : correction(entry, meant, misplaced)],
    }),
    ...(isHarmless && { severity: 'note' }),
  }
}

/** An Application's own sync-options are for the parent that syncs it, and no parent syncs a generated one. */
function isReadAt(option: string, { subject: { role, target }, list }: Entry): boolean {
  const homes = homesOf(option, target.instance.settings)
  const isNeverSynced = role === 'application' && target.origin.kind === 'application-set'
  if (isNeverSynced && list.homes.includes('object-sync') && homes[0] === 'sync-policy') return false
  return homes.some((home) => list.homes.includes(home))
}

/** The list in which an option has the effect that its writer wanted, if one can be told. */
function rightList(option: string, { subject: { manifest, role, target }, list }: Entry): OptionList | undefined {
  const application = target.application?.manifest
  const isOnObject = !list.homes.includes('sync-policy')
  const lists: Record<Home, OptionList | undefined> = {
    'sync-policy': application && syncPolicyList(application),
    'application-compare': application && compareAnnotation(application, true),
    'object-sync': isOnObject ? syncAnnotation(manifest) : undefined,
    'object-compare': isOnObject ? compareAnnotation(manifest, role === 'application') : undefined,
  }
  const homes = homesOf(option, target.instance.settings)
  const home = role === 'object' && homes.includes('object-sync') ? 'object-sync' : homes[0]
  return home && lists[home]
}

/** The option is in force all the same, or asks for the default. */
function isMoot(option: string, entry: Entry): boolean {
  const isInForce = (isReadAt(option, entry) ? entry.list : rightList(option, entry))?.entries.includes(option)
  const overridesApplication = entry.subject.role === 'object' && isReadAt(option, entry)
  return (
    isInForce === true || (!overridesApplication && onlyRestatesDefault(option, entry.subject.target.instance.settings))
  )
}

function removal({ list, index, text }: Entry): Remedy {
  return { kind: 'source', description: `remove ${text} from ${list.label}`, steps: list.replace(index, []) }
}

function correction(entry: Entry, meant: string[], misplaced: string[]): Remedy {
  const { list, index, subject } = entry
  const moves = misplaced.map((option) => rightList(option, entry)?.add(option))
  const kept = list.replace(
    index,
    meant.filter((option) => !misplaced.includes(option)),
  )
  const placements = misplaced.map((option) => {
    const [home = 'sync-policy'] = rightList(option, entry)?.homes ?? homesOf(option, subject.target.instance.settings)
    return `${option} to ${HOME_NAMES[home]}`
  })
  return {
    kind: 'source',
    description: placements.length > 0 ? `move ${listOf(placements)}` : `write ${listOf(meant)}`,
    consequence: takesEffect(listOf(meant)),
    steps: moves.every((steps) => steps !== undefined) ? [...kept, ...moves.flat()] : undefined,
  }
}

function unknownOption(entry: Entry): Problem | undefined {
  const { subject, list, index, text } = entry
  const field = nearMiss(optionName(text), AUTOMATED_FIELDS)
  // A later release may know more options than the table does.
  if (!field && isAtLeast(subject.target.instance.settings.version, 3, 7)) return undefined
  return warning(subject, {
    message: `"${text}" in ${list.label} of ${nameOf(subject.manifest)} does nothing: Argo CD has no such option`,
    details: field ? [`${field} is a field of spec.syncPolicy.automated`] : [],
    cause: list.placeOf(index),
    key: `${subject.role} ${list.label} ${text}`,
    remedies: [removal(entry)],
  })
}
