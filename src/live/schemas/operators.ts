import { readPackaged } from '../../package.js'
import type { ControllerRow } from '../../repository/config/controller-row.js'
import { once } from '../../system/collections.js'

export const PACKS_FOLDER = 'rules/operators'

interface OperatorChart {
  name: string
  /** The address of its makers' repository holds one of these. Other people publish charts of the same name. */
  publishers: string[]
  /** The chart's version is the operator's release. */
  sameVersion?: boolean
}

/** What it takes to recognise an operator. scripts/packs/pack.ts describes each key. */
export interface Operator {
  /** The key under `assume.operators`, so it is never renamed. */
  id: string
  name: string
  groups: string[]
  kinds?: string[]
  charts?: OperatorChart[]
  images?: string[]
  remotes?: string[]
  subscriptions?: string[]
  managers?: string[]
  servesRetiredWith?: string[]
  doubt?: string
  hasGoTypes?: true
}

const readGenerated = (name: string): unknown => JSON.parse(readPackaged(`${PACKS_FOLDER}/${name}.json`).toString())

export const OPERATORS = readGenerated('index') as readonly Operator[]

export const OPERATOR_IDS = OPERATORS.map(({ id }) => id)

/** The writes of all packs. */
export const packedWrites = once(() => readGenerated('writes') as readonly ControllerRow[])

/** Finds the operators that list a word under one key of their packs. */
export function operatorsBy(wordsOf: (operator: Operator) => string[] | undefined): (word: string) => Operator[] {
  const index = once(() => {
    const byWord = new Map<string, Operator[]>()
    for (const operator of OPERATORS)
      for (const word of wordsOf(operator) ?? []) byWord.set(word, [...(byWord.get(word) ?? []), operator])
    return byWord
  })
  return (word) => index().get(word) ?? []
}

const withId = operatorsBy(({ id }) => [id])
const withGroup = operatorsBy(({ groups }) => groups)

const withManager = operatorsBy(({ managers }) => managers)

/** By the packs' field managers, or else by an operator's id among the words of the name. */
export function operatorOfManager(name: string): Operator | undefined {
  const words = `-${name.toLowerCase().replaceAll(/[^a-z0-9]+/g, '-')}-`
  return withManager(name)[0] ?? OPERATORS.find(({ id }) => words.includes(`-${id}-`))
}

export function operatorWithId(id: string): Operator | undefined {
  return withId(id)[0]
}

export function operatorOf(group: string, kind: string): Operator | undefined {
  return withGroup(group).find(({ kinds }) => kinds?.includes(kind) ?? true)
}
