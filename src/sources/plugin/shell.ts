import { posix } from 'node:path'
import {
  type Assignment,
  type Command,
  type ParameterExpansionPart,
  type ParsedScript,
  type Redirection,
  type Statement,
  type TestExpression,
  type Word,
  type WordPart,
  parse,
} from 'unbash'
import { matchesGlob } from '../../model/glob.js'
import { holdsPlaceholder, placeholder } from '../../model/placeholder.js'
import { isSetByArgoCd } from './fillers.js'
import { PROGRAMS } from './programs.js'
import { FAILED, type Output, type Result, type Sandbox, UnknownStep, succeeded } from './sandbox.js'

const MOST_PARTS = 20_000
const STEP_COST = 10
const DEEPEST = 64
const LONGEST_WORD = 1 << 20

type Compound = Statement['command'] | Statement | Extract<Statement['command'], { type: 'If' }>['then']

/** Ends a script with its last result. */
class Exit extends Error {
  constructor(readonly result: Result) {
    super()
  }
}

/** A piece of a word. The shell splits what an unquoted expansion gives, and matches what is unquoted against files. */
interface Piece {
  text: string
  splits?: boolean
  globs?: boolean
}

/** Works out what a command would print, without running it. Whatever it cannot follow throws an UnknownStep. */
export class Shell {
  private depth = 0
  /** Of the script that is being read. */
  private script = { text: '', stopsOnFailure: false, conditions: 0 }

  constructor(private readonly sandbox: Sandbox) {}

  /** A program with its arguments, as a plugin's `command` and `args` give them. */
  call(words: string[], input: Output = []): Result {
    const [program = '', ...args] = words
    const name = posix.isAbsolute(program) ? posix.basename(program) : program
    try {
      const result = this.nested(() => this.dispatch(name, args, input))
      return { ...result, output: bounded(result.output) }
    } catch (error) {
      if (error instanceof UnknownStep) error.step ??= stepName(words)
      throw error
    }
  }

  private dispatch(name: string, args: string[], input: Output): Result {
    const { sandbox } = this
    const known = PROGRAMS.get(name)
    if (known) return known({ sandbox, args, input, call: (words) => this.call(words) })
    if (name === 'exec' || name === 'command') return this.call(args, input)
    if (name === 'eval') return this.run(args.join(' '), input)
    if (name === 'exit') throw new Exit({ ok: (args[0] ?? '0') === '0', output: [] })
    if (name === 'set') this.script.stopsOnFailure ||= args.some((word) => /^(?:-\w*e\w*|errexit)$/.test(word))
    else if (name === 'unset') for (const each of args) sandbox.variables.set(each, '')
    else if (/^(?:ba|da|a)?sh$/.test(name)) return this.interpreter(args, input)
    else if (name.includes('/') && sandbox.typeOf(name) === 'file') return this.interpreter([name, ...args], input)
    else throw new UnknownStep()
    return succeeded()
  }

  /** `sh -c SCRIPT`, or a shell script of the repository. */
  private interpreter(args: string[], input: Output): Result {
    const at = args.findIndex((word, index) => !word.startsWith('-') && !/^-\w*o$/.test(args[index - 1] ?? ''))
    const [options, [operand = '', ...rest]] = [args.slice(0, at), args.slice(at)]
    const isInline = options.some((word) => /^-\w*c/.test(word))
    const content = isInline ? [operand] : this.sandbox.contentOf(operand)
    const text = content && this.sandbox.textOf(content)
    if (at < 0 || text === undefined || /^#!(?!.*\b(?:ba|da|a)?sh\b)/.test(text)) throw new UnknownStep()
    return this.subshell(() => {
      const positional = isInline ? rest : [operand, ...rest]
      for (let index = 0; index < 10; index++) this.sandbox.variables.set(String(index), positional[index] ?? '')
      this.script.stopsOnFailure = false
      this.dispatch('set', options, [])
      return this.run(text, input)
    })
  }

  private run(text: string, input: Output): Result {
    this.sandbox.spend(text.length / 64)
    const outer = this.script.text
    this.script.text = text
    const result = this.statements(parse(text), input)
    this.script.text = outer
    return result
  }

  private subshell(work: () => Result): Result {
    const { sandbox, script } = this
    const { directory, variables } = sandbox
    sandbox.variables = new Map(variables)
    this.script = { ...script, conditions: 0 }
    try {
      return work()
    } catch (error) {
      if (error instanceof Exit) return error.result
      throw error
    } finally {
      Object.assign(sandbox, { directory, variables })
      this.script = script
    }
  }

  private nested<Value>(work: () => Value): Value {
    this.sandbox.spend(STEP_COST)
    if (this.depth >= DEEPEST) throw new UnknownStep('it takes too many steps to follow')
    this.depth++
    try {
      return work()
    } finally {
      this.depth--
    }
  }

  private statements(script: ParsedScript | undefined, input: Output): Result {
    if (!script || script.errors?.length) throw new UnknownStep('its script does not parse')
    return inTurn(script.commands, (statement) => this.evaluate(statement, input))
  }

  private evaluate(node: Compound, input: Output): Result {
    try {
      return this.nested(() => this.evaluateNode(node, input))
    } catch (error) {
      if (error instanceof UnknownStep) error.step ??= stepName(this.script.text.slice(node.pos, node.end).split(/\s+/))
      throw error
    }
  }

  private evaluateNode(node: Compound, input: Output): Result {
    const evaluate = (child: Compound) => this.evaluate(child, input)
    switch (node.type) {
      case 'Statement': {
        if (node.background) throw new UnknownStep()
        const result = evaluate(node.command)
        const isPlain = node.command.type === 'Command' || node.command.type === 'Pipeline'
        if (!result.ok && isPlain && this.script.stopsOnFailure && this.script.conditions === 0) throw new Exit(result)
        return result
      }
      case 'CompoundList':
        return inTurn(node.commands, evaluate)
      case 'BraceGroup':
        return evaluate(node.body)
      case 'Subshell':
        return this.subshell(() => evaluate(node.body))
      case 'AndOr':
        return inTurn([...node.commands.entries()], ([index, command], ok) =>
          index === 0 || ok === (node.operators[index - 1] === '&&') ? evaluate(command) : { ok, output: [] },
        )
      case 'Pipeline': {
        const pipe = ({ output }: Result, command: Compound) => this.subshell(() => this.evaluate(command, output))
        const { ok, output } = node.commands.reduce(pipe, succeeded(...input))
        return { ok: ok !== node.prefixes.some(({ type }) => type === 'Negation'), output }
      }
      case 'If': {
        const branch = [node, ...node.elif].find(({ clause }) => this.holds(clause))
        const body = branch?.then ?? node.else
        return body ? evaluate(body) : succeeded()
      }
      case 'For':
        return inTurn(this.known((node.wordlist ?? []).flatMap((word) => this.fields(word))), (item) => {
          this.sandbox.variables.set(node.name.value, item)
          return evaluate(node.body)
        })
      case 'Case': {
        const item = node.items.find(({ pattern }) => pattern.some((each) => this.matches(node.word, each)))
        return item ? evaluate(item.body) : succeeded()
      }
      case 'TestCommand':
        return this.test(node.expression) ? succeeded() : FAILED
      case 'Redirected':
        return this.redirected(node.redirects, input, (given) => this.evaluate(node.command, given))
      case 'Command':
        return this.redirected(node.redirects, input, (given) => this.command(node, given))
      default:
        throw new UnknownStep()
    }
  }

  private holds(clause: Compound): boolean {
    this.script.conditions++
    const { ok } = this.evaluate(clause, [])
    this.script.conditions--
    return ok
  }

  private test(node: TestExpression): boolean {
    switch (node.type) {
      case 'TestGroup':
        return this.test(node.expression)
      case 'TestNot':
        return this.test(node.operand) === (node.negations.length % 2 === 0)
      case 'TestLogical':
        return node.operands[node.operator === '&&' ? 'every' : 'some']((operand) => this.test(operand))
      case 'TestUnary':
        return this.call(['test', node.operator, this.text(node.operand)]).ok
      case 'TestBinary':
        if (!['=', '==', '!='].includes(node.operator)) throw new UnknownStep()
        return this.matches(node.left, node.right) !== (node.operator === '!=')
    }
  }

  private matches(subject: Word, pattern: Word): boolean {
    const [text = '', glob = ''] = this.known([this.text(subject), patternOf(this.pieces(pattern))])
    return matchesGlob(glob, text)
  }

  private known(words: string[]): string[] {
    if (holdsPlaceholder(words)) throw new UnknownStep('it needs a variable of its sidecar')
    return words
  }

  private command({ name, prefix, args }: Command, input: Output): Result {
    const assign = (items: readonly (Assignment | Word | Redirection)[]) => {
      for (const item of items) {
        if (item.type !== 'Assignment') continue
        if (item.value.type !== 'Word' || item.index) throw new UnknownStep('it uses an array')
        this.sandbox.variables.set(item.name, (item.append ? this.variable(item.name) : '') + this.text(item.value))
      }
      return succeeded()
    }
    if (!name) return assign(prefix)
    if (/^(?:export|local|readonly|declare)$/.test(name.value)) return assign(args)
    const words = [name, ...args].flatMap((word) => (word.type === 'Word' ? this.fields(word) : word.text))
    if (!prefix.some(({ type }) => type === 'Assignment')) return this.call(words, input)
    return this.subshell(() => {
      assign(prefix)
      return this.call(words, input)
    })
  }

  private redirected(redirects: readonly Redirection[], piped: Output, work: (input: Output) => Result): Result {
    const { sandbox } = this
    let input = piped
    let keep = (output: Output) => output
    for (const redirect of redirects) {
      if (redirect.type === 'HereDoc') {
        const { parts, text } = redirect.body
        input = [parts && !redirect.delimiter?.quoted ? joined(parts.flatMap((part) => this.expand(part))) : text]
        continue
      }
      const target = redirect.target ? this.text(redirect.target) : ''
      const { operator, descriptor } = redirect
      if (descriptor && (descriptor.type !== 'FileDescriptor' || descriptor.value > 1)) continue
      if (operator === '<<<') input = [`${target}\n`]
      else if (operator === '<') {
        const content = sandbox.contentOf(target)
        if (!content) throw new UnknownStep(`${target} does not exist`)
        input = content
      } else if (operator === '>&' || /^\/dev\/(?:null|stderr)$/.test(target)) keep = () => []
      else {
        keep = (output) => {
          const path = sandbox.pathOf(target)
          const isThere = sandbox.written.has(path) || sandbox.snapshot.isFile(path)
          const before = operator.endsWith('>>') && isThere ? sandbox.contentOf(target) : undefined
          sandbox.written.set(path, [...(before ?? []), ...output])
          return []
        }
      }
    }
    const { ok, output } = work(input)
    return { ok, output: keep(output) }
  }

  private text(word: Word): string {
    return joined(this.pieces(word))
  }

  /** The arguments that a word gives. */
  private fields(word: Word): string[] {
    const fields: Piece[][] = [[]]
    for (const piece of this.pieces(word)) {
      for (const [index, text] of (piece.splits ? piece.text.split(/\s+/) : [piece.text]).entries()) {
        if (index > 0) fields.push([])
        if (text || !piece.splits) fields.at(-1)?.push({ text, globs: piece.globs ?? piece.splits })
      }
    }
    return fields
      .filter(({ length }) => length > 0)
      .flatMap((pieces) => {
        const isPattern = pieces.some(({ text, globs }) => globs && /[*?]|\[.*\]/.test(text))
        const text = joined(pieces)
        const matches = isPattern && !/^[-/]|=/.test(text) ? this.sandbox.glob(text) : []
        return matches.length > 0 ? matches : text
      })
  }

  private pieces({ parts, value }: Word): Piece[] {
    const pieces = parts ? parts.flatMap((part) => this.expand(part)) : [{ text: value }]
    for (const { text } of pieces) this.sandbox.spend(text.length / 64)
    return pieces
  }

  private expand(part: WordPart): Piece[] {
    switch (part.type) {
      case 'Literal':
      case 'SingleQuoted':
      case 'AnsiCQuoted':
        return [{ text: part.value }]
      case 'Glob':
        return [{ text: part.text, globs: true }]
      case 'DoubleQuoted':
        return [{ text: joined(part.parts.flatMap((child) => this.expand(child))) }]
      case 'SimpleExpansion':
        return [{ text: this.variable(part.text.slice(1)), splits: true }]
      case 'ParameterExpansion':
        return this.parameter(part)
      case 'CommandExpansion': {
        const { output } = this.subshell(() => this.statements(part.script, []))
        return [{ text: this.sandbox.textOf(output).replace(/(?<!\n)\n+$/, ''), splits: true }]
      }
      case 'ProcessSubstitution': {
        const { output } = this.subshell(() => this.statements(part.script, []))
        const path = `/dev/fd/${this.sandbox.written.size}`
        this.sandbox.written.set(path, output)
        return [{ text: path }]
      }
      default:
        throw new UnknownStep(`${part.text} is not expanded`)
    }
  }

  private variable(name: string): string {
    if (name === 'PWD') return this.sandbox.workingDirectory
    if (!/^\w+$/.test(name)) throw new UnknownStep(`$${name} is not expanded`)
    return this.sandbox.variables.get(name) ?? (isSetByArgoCd(name) ? '' : placeholder(name))
  }

  private parameter({ parameter, operation, prefix, index, text }: ParameterExpansionPart): Piece[] {
    const value = this.variable(parameter)
    if (!operation && !prefix && !index) return [{ text: value, splits: true }]
    if (holdsPlaceholder(value) && !prefix) return [{ text: value }]
    if (operation?.type === 'Remove' && !prefix && !index) {
      const pattern = patternOf(this.pieces(operation.operand))
      return [{ text: withoutAffix(value, pattern, operation.operator), splits: true }]
    }
    if (operation?.type !== 'Default' || prefix || index) throw new UnknownStep(`${text} is not expanded`)
    const { operator, operand } = operation
    const isSet = operator.startsWith(':') ? value !== '' : this.sandbox.variables.has(parameter)
    if (isSet !== operator.endsWith('+')) return [{ text: value, splits: true }]
    if (operator.endsWith('?')) throw new Exit(FAILED)
    if (operator.endsWith('=')) this.sandbox.variables.set(parameter, this.text(operand))
    if (!operand.parts) return [{ text: operand.value, splits: true }]
    return operand.parts.flatMap((part) =>
      part.type === 'Literal' ? [{ text: part.value, splits: true }] : this.expand(part),
    )
  }
}

/** Joins the output of steps that follow one another. An exit keeps what was printed before it. */
function inTurn<Item>(items: readonly Item[], run: (item: Item, ok: boolean) => Result): Result {
  const total = succeeded()
  for (const item of items) {
    try {
      const { ok, output } = run(item, total.ok)
      total.ok = ok
      total.output = bounded(total.output.concat(output))
    } catch (error) {
      if (!(error instanceof Exit)) throw error
      throw new Exit({ ok: error.result.ok, output: [...total.output, ...error.result.output] })
    }
  }
  return total
}

function bounded(output: Output): Output {
  if (output.length > MOST_PARTS) throw new UnknownStep('it prints too much to follow')
  return output
}

function joined(pieces: readonly Piece[]): string {
  if (pieces.reduce((length, { text }) => length + text.length, 0) > LONGEST_WORD)
    throw new UnknownStep('a word grows too long to follow')
  return pieces.map(({ text }) => text).join('')
}

function patternOf(pieces: readonly Piece[]): string {
  return pieces.map(({ text, globs, splits }) => (globs || splits ? text : text.replace(/[\\*?[{]/g, '\\$&'))).join('')
}

const LONGEST_TRIMMED = 1024

/** `${name#pattern}` and its kin. */
function withoutAffix(value: string, pattern: string, operator: string): string {
  if (value.length > LONGEST_TRIMMED) throw new UnknownStep('a word grows too long to follow')
  const isPrefix = operator.startsWith('#')
  const cuts = Array.from({ length: value.length + 1 }, (_, at) => at)
  const matches = (at: number) => matchesGlob(pattern, isPrefix ? value.slice(0, at) : value.slice(at))
  const at = isPrefix === (operator.length === 1) ? cuts.find(matches) : cuts.findLast(matches)
  return at === undefined ? value : isPrefix ? value.slice(at) : value.slice(0, at)
}

/** The program and its subcommand. Further arguments may hold what the Application passes to the plugin. */
function stepName([program = '', next = '']: readonly string[]): string {
  const hasSubcommand = /^[a-z][a-z-]{1,15}$/.test(next) || /^(?:ba)?sh$/.test(program)
  return (hasSubcommand && !next.startsWith('-') ? `${program} ${next}` : program).replace(/=.*/s, '=').slice(0, 80)
}
