import { posix } from 'node:path'
import { matchesGlob } from '../../model/glob.js'
import { goRegexp } from '../../model/go-regexp.js'
import { holdsPlaceholder } from '../../model/placeholder.js'
import type { Filter } from '../context.js'
import { SOPS, VAULT_PLUGIN, envsubst } from './fillers.js'
import {
  FAILED,
  type HelmTemplate,
  type Output,
  type Result,
  type Sandbox,
  UnknownStep,
  nameTest,
  succeeded,
} from './sandbox.js'

interface Invocation {
  sandbox: Sandbox
  args: string[]
  input: Output
  /** Has another command interpreted. */
  call(words: string[]): Result
}

type Program = (invocation: Invocation) => Result

/**
 * Parts flags from operands, by the flags that a program is known to have: `-n|--namespace=` takes a value, and is
 * reported under its last name. Any other flag may do anything, so it makes the step unknown.
 */
function parseArguments(args: readonly string[], known: string) {
  const specs = known
    .split(' ')
    .map((spec) => ({ names: spec.replace('=', '').split('|'), hasValue: spec.endsWith('=') }))
  const flags: [name: string, value: string][] = []
  const operands: string[] = []
  const pending = [...args]
  for (let word = pending.shift(); word !== undefined; word = pending.shift()) {
    if (word === '--') operands.push(...pending.splice(0))
    else if (!/^-./.test(word)) operands.push(word)
    else {
      const [, name = '', rest] = /^(--[^=]+|-.)(.+)?$/s.exec(word) ?? []
      const spec = specs.find(({ names }) => names.includes(name))
      if (!spec) throw new UnknownStep(`the flag ${name} is not known`)
      const joined = spec.hasValue || rest?.startsWith('=') ? rest?.replace(/^=/, '') : undefined
      if (rest && joined === undefined) pending.unshift(`-${rest}`)
      const value = joined ?? (spec.hasValue ? (pending.shift() ?? '') : 'true')
      if (spec.hasValue || value !== 'false') flags.push([spec.names.at(-1) ?? name, value])
    }
  }
  const all = (name: string) => flags.filter(([each]) => each === name).map(([, value]) => value)
  return { flags, operands, all, last: (name: string) => all(name).at(-1) }
}

const lines = (texts: readonly string[]) => texts.map((text) => `${text}\n`).join('')

function filled(output: Output, filler: Filter): Output {
  return output.map((part) =>
    typeof part === 'string' ? filler.apply(part) : { ...part, fillers: [...part.fillers, filler] },
  )
}

function required({ sandbox, input }: Invocation, name: string): Output {
  const content = name === '-' || name === '/dev/stdin' ? input : sandbox.contentOf(name)
  if (!content) throw new UnknownStep(`${name} does not exist`)
  return content
}

function folder({ sandbox }: Invocation, name: string): string {
  const path = sandbox.typeOf(name) === 'folder' ? sandbox.snapshot.resolve(sandbox.pathOf(name)) : undefined
  if (path === undefined) throw new UnknownStep(`${name} is no folder of the repository`)
  return path
}

const PASSED_TO_HELM =
  '-n|--namespace= --kube-version= -a|--api-versions= --include-crds --skip-tests --no-hooks --is-upgrade --skip-schema-validation'
const IDLE_IN_HELM =
  '--debug --create-namespace --dependency-update --skip-crds --release-name -g|--generate-name --devel'

function helm(invocation: Invocation): Result {
  const { sandbox, args } = invocation
  const [command = '', subcommand = ''] = args
  if (/^dep(?:endency|endencies)?$/.test(command) && /^(?:build|up|update)$/.test(subcommand)) {
    const lock = sandbox.pathOf(`${args.slice(2).find((word) => !word.startsWith('-')) ?? '.'}/Chart.lock`)
    // Dependencies are built with the render, and an update passes over the lock file.
    if (subcommand !== 'build' && sandbox.snapshot.isFile(lock)) sandbox.written.set(lock, [])
    return succeeded()
  }
  if (['repo', 'registry'].includes(command)) return succeeded()
  if (command !== 'template') throw new UnknownStep()
  const own = '--name-template= -f|--values= --set= --set-string= --repo= --version='
  const { flags, operands, all, last } = parseArguments(args.slice(1), `${PASSED_TO_HELM} ${IDLE_IN_HELM} ${own}`)
  const [chart = '', name] = operands.toReversed()
  const release = last('--name-template') ?? name ?? 'release-name'
  const passed = flags.filter(([flag]) => PASSED_TO_HELM.split(/[ |=]/).includes(flag)).map((flag) => flag.join('='))
  if (operands.length > 2 || holdsPlaceholder([operands, release, passed]))
    throw new UnknownStep('its arguments need a variable of its sidecar')
  const repository = chart.startsWith('oci://') ? chart : last('--repo')
  const template: HelmTemplate = {
    type: 'helm',
    release,
    chart: repository
      ? { repository, name: repository === chart ? '' : chart, version: last('--version') }
      : { directory: folder(invocation, chart) },
    flags: passed,
    values: all('--values')
      .flatMap((names) => names.split(','))
      .map((file) => required(invocation, file)),
    settings: [false, true].flatMap((forceString) =>
      all(forceString ? '--set-string' : '--set').map((text) => ({ text, forceString })),
    ),
  }
  return succeeded({ ...template, written: new Map(sandbox.written), fillers: [] })
}

function kustomizeBuild(invocation: Invocation, command: string): Result {
  if (invocation.args[0] !== command) throw new UnknownStep()
  const known =
    '--enable-helm --enable-alpha-plugins|--enable_alpha_plugins --enable-exec --enable-managedby-label --network ' +
    '--load_restrictor|--load-restrictor= --reorder= --helm-command= --helm-kube-version= --helm-api-versions='
  const { flags, operands } = parseArguments(invocation.args.slice(1), known)
  const directory = folder(invocation, operands[0] ?? '.')
  const options = flags.map(([name, value]) => (value === 'true' ? name : `${name}=${value}`)).join(' ')
  return succeeded({ type: 'kustomize', directory, options, written: new Map(invocation.sandbox.written), fillers: [] })
}

/** The manifests in a folder and below it, as argocd-vault-plugin lists them. */
export function manifestsBelow(sandbox: Sandbox, path: string): Output {
  const files = [...sandbox.walk(path)].filter(({ name, isFile }) => isFile && /\.(?:ya?ml|json)$/.test(name))
  return files.flatMap(({ name }) => ['---\n', ...(sandbox.contentOf(name) ?? [])])
}

function vaultPlugin({ sandbox, args, input }: Invocation): Result {
  const known = '-s|--secret-name= -c|--config-path= --verbose-sensitive-output --disable-token-cache'
  const [command, path] = parseArguments(args, known).operands
  if (command !== 'generate' || path === undefined) throw new UnknownStep()
  return succeeded(...filled(path === '-' ? input : manifestsBelow(sandbox, path), VAULT_PLUGIN))
}

function sops(invocation: Invocation): Result {
  const known = '-d|--decrypt -i|--in-place --output= --input-type= --output-type= --config= --ignore-mac'
  const { operands, last } = parseArguments(invocation.args, known)
  const [file = '-', ...others] = operands[0] === 'decrypt' ? operands.slice(1) : operands
  if (others.length > 0 || (operands[0] !== 'decrypt' && !last('--decrypt'))) throw new UnknownStep()
  const plain = filled(required(invocation, file), SOPS)
  const target = last('--in-place') ? file : last('--output')
  if (target === undefined) return succeeded(...plain)
  invocation.sandbox.written.set(invocation.sandbox.pathOf(target), plain)
  return succeeded()
}

function substituteVariables({ sandbox, args, input }: Invocation): Result {
  const { operands } = parseArguments(
    args.filter((word) => !/^--?no-(?:unset|empty|digit)$/.test(word)),
    '',
  )
  const names = operands[0] === undefined ? undefined : (operands[0].match(/(?<=\$\{?)\w+/g) ?? [])
  return succeeded(...filled(input, envsubst(sandbox.variables, { names })))
}

/** The one-liner that does the work of envsubst in images that lack it. */
function perl({ sandbox, args: [flags, script = '', ...files], input }: Invocation): Result {
  const isEnvsubst = /^s\W\\\$[^;]*\$ENV\{\$\d\}[^;]*\W[ge]+;?$/.test(script)
  if (flags !== '-pe' || files.length > 0 || !isEnvsubst) throw new UnknownStep()
  return succeeded(...filled(input, envsubst(sandbox.variables, { keepsUnset: script.includes('$&') })))
}

function test({ sandbox, args }: Pick<Invocation, 'sandbox' | 'args'>): boolean {
  if (holdsPlaceholder(args)) throw new UnknownStep('it needs a variable of its sidecar')
  const [first = '', second = '', third] = args
  for (const [operator, method] of [
    ['-o', 'some'],
    ['-a', 'every'],
  ] as const) {
    const at = args.indexOf(operator, 1)
    if (at > 0) return [args.slice(0, at), args.slice(at + 1)][method]((part) => test({ sandbox, args: part }))
  }
  if (args.length === 3 && ['=', '==', '!='].includes(second)) return (first === third) !== (second === '!=')
  if (args.length < 2) return first !== ''
  if (first === '!') return !test({ sandbox, args: args.slice(1) })
  if (args.length === 2 && /^-[nz]$/.test(first)) return (second === '') === (first === '-z')
  if (args.length > 2 || !/^-[defrs]$/.test(first)) throw new UnknownStep()
  const type = sandbox.typeOf(second)
  if (first === '-s' && type === 'file') return sandbox.textOf(sandbox.contentOf(second) ?? []) !== ''
  return type !== undefined && type !== { '-d': 'file', '-f': 'folder' }[first]
}

function find(invocation: Invocation): Result {
  const { sandbox, args } = invocation
  const firstTest = args.findIndex((word) => /^[-!(]/.test(word))
  const starts = args.slice(0, firstTest < 0 ? undefined : firstTest)
  const pending = args.slice(starts.length)
  const output: Output = []
  const state = { deepest: Infinity, shallowest: 0, acts: false, hasQuit: false }
  type Test = (entry: { name: string; isFile: boolean }) => boolean
  const action = (act: (name: string) => Result): Test => {
    state.acts = true
    return ({ name }) => {
      const result = act(name)
      output.push(...result.output)
      return result.ok
    }
  }
  const primary = (): Test => {
    const word = pending.shift() ?? ''
    if (word === '!' || word === '-not') return negated(primary())
    if (word === '(') {
      const inner = alternatives()
      pending.shift()
      return inner
    }
    if (word === '-print' || word === '-print0')
      return action((name) => succeeded(name + (word === '-print' ? '\n' : '\0')))
    if (word === '-quit') return () => (state.hasQuit = true)
    if (word === '-exec') {
      const command = pending.splice(0, pending.findIndex((each) => each === ';' || each === '+') + 1).slice(0, -1)
      return action((name) => invocation.call(command.map((each) => each.split('{}').join(name))))
    }
    const value = pending.shift() ?? ''
    if (word === '-name') return ({ name }) => nameTest(value)(posix.basename(name))
    if (word === '-iname') return ({ name }) => nameTest(value.toLowerCase())(posix.basename(name).toLowerCase())
    if (word === '-path') return ({ name }) => matchesGlob(value, name)
    if (word === '-type' && /^[fd]$/.test(value)) return ({ isFile }) => isFile === (value === 'f')
    if (word !== '-maxdepth' && word !== '-mindepth') throw new UnknownStep(`the test ${word} is not known`)
    state[word === '-maxdepth' ? 'deepest' : 'shallowest'] = Number(value)
    return () => true
  }
  const alternatives = (): Test => {
    const groups: Test[][] = [[]]
    while (pending.length > 0 && pending[0] !== ')') {
      if (!/^-(?:o|or|a|and)$/.test(pending[0] ?? '')) groups.at(-1)?.push(primary())
      else if (pending.shift()?.startsWith('-o')) groups.push([])
    }
    return (entry) => groups.some((tests) => tests.every((each) => each(entry)))
  }
  const matches = alternatives()
  for (const start of starts.length > 0 ? starts : ['.']) {
    if (!sandbox.typeOf(start)) return { ok: false, output }
    for (const entry of sandbox.walk(start, state.deepest)) {
      if (entry.depth >= state.shallowest && !state.hasQuit && matches(entry) && !state.acts)
        output.push(`${entry.name}\n`)
    }
  }
  return succeeded(...output)
}

const negated =
  <Item>(holds: (item: Item) => boolean) =>
  (item: Item) =>
    !holds(item)

function grep({ sandbox, args, input }: Invocation): Result {
  const { operands, all, last } = parseArguments(args, '-q -l -s -h -i -v -E -F -R|-r -e= --include=')
  const patterns = last('-e') === undefined ? operands.splice(0, 1) : all('-e')
  const asGo = (pattern: string) => {
    if (last('-F')) return `\\Q${pattern}\\E`
    // In a basic expression a backslash gives these their meaning, where elsewhere it takes it away.
    const toggled = (sign: string) => (/[|(){}+?]$/.test(sign) ? (sign.length > 1 ? sign.slice(1) : `\\${sign}`) : sign)
    return last('-E') ? pattern : pattern.replace(/\\.|[|(){}+?]/g, toggled)
  }
  const expression = goRegexp((last('-i') ? '(?i)' : '') + patterns.map(asGo).join('|'))
  if (!expression || holdsPlaceholder(patterns)) throw new UnknownStep('its pattern is not understood')
  const isIncluded = (name: string) =>
    !last('--include') || all('--include').some((glob) => nameTest(glob)(posix.basename(name)))
  const files = last('-r')
    ? (operands.length > 0 ? operands : ['.'])
        .flatMap((start) => [...sandbox.walk(start)])
        .flatMap(({ name, isFile }) => (isFile ? name : []))
    : operands
  const matchesIn = (content: Output) => {
    const text = sandbox.textOf(content)
    return (text ? text.replace(/\n$/, '').split('\n') : []).filter(
      (line) => expression.matcher(line).find() !== Boolean(last('-v')),
    )
  }
  const found =
    files.length === 0 && !last('-r')
      ? matchesIn(input)
      : files.filter(isIncluded).flatMap((name) => {
          const matches = matchesIn(sandbox.contentOf(name) ?? [])
          return last('-l') && matches.length > 0 ? [name] : matches
        })
  return { ok: found.length > 0, output: last('-q') ? [] : [lines(found)] }
}

function xargs(invocation: Invocation): Result {
  const words = [...invocation.args]
  const options: string[] = []
  while (words[0]?.startsWith('-')) options.push(...words.splice(0, /^-[In]$/.test(words[0]) ? 2 : 1))
  const { last } = parseArguments(options, '-I= -n= -0 -r|--no-run-if-empty')
  const mark = last('-I')
  const items = invocation.sandbox
    .textOf(invocation.input)
    .split(last('-0') ? '\0' : mark ? '\n' : /\s+/)
    .filter(Boolean)
  const calls = mark
    ? items.map((item) => words.map((word) => word.split(mark).join(item)))
    : last('-n') === '1'
      ? items.map((item) => [...words, item])
      : items.length === 0 && last('--no-run-if-empty')
        ? []
        : [[...words, ...items]]
  const results = calls.map((call) => invocation.call(call))
  return { ok: results.every(({ ok }) => ok), output: results.flatMap(({ output }) => output) }
}

const unescaped = (text: string) => text.replace(/\\[nt\\]/g, (sign) => ({ '\\n': '\n', '\\t': '\t' })[sign] ?? '\\')

function printf({ args }: Invocation): Result {
  const [format = '', ...values] = args[0] === '--' ? args.slice(1) : args
  if (/%(?![sb%])/.test(format.replaceAll('%%', ''))) throw new UnknownStep()
  const print = () => unescaped(format).replace(/%[sb%]/g, (verb) => (verb === '%%' ? '%' : (values.shift() ?? '')))
  const output = [print()]
  while (values.length > 0 && /%[sb]/.test(format.replaceAll('%%', ''))) output.push(print())
  return succeeded(output.join(''))
}

function echo({ args }: Invocation): Result {
  const options = /^-[ne]+$/.test(args[0] ?? '') ? (args[0] ?? '') : ''
  const text = args.slice(options ? 1 : 0).join(' ')
  return succeeded((options.includes('e') ? unescaped(text) : text) + (options.includes('n') ? '' : '\n'))
}

function copy(invocation: Invocation, keepsSource: boolean): Result {
  const { sandbox } = invocation
  const [from = '', to = '', ...others] = parseArguments(invocation.args, '-f').operands
  if (others.length > 0) throw new UnknownStep()
  const target = sandbox.pathOf(to)
  const isFolder = sandbox.snapshot.isDirectory(target) || to.endsWith('/')
  sandbox.written.set(isFolder ? posix.join(target, posix.basename(from)) : target, required(invocation, from))
  return keepsSource ? succeeded() : remove({ ...invocation, args: [from] })
}

function remove({ sandbox, args }: Invocation): Result {
  for (const name of parseArguments(args, '-f -r -R').operands) {
    const path = sandbox.pathOf(name)
    if (sandbox.snapshot.isFile(path) || sandbox.snapshot.isDirectory(path))
      throw new UnknownStep('it removes files of the repository')
    sandbox.written.delete(path)
  }
  return succeeded()
}

const verdict = (ok: boolean): Result => ({ ok, output: [] })
const idle: Program = () => succeeded()

/** What each known program does, as far as it bears on the manifests. */
export const PROGRAMS = new Map<string, Program>(
  Object.entries({
    helm,
    kustomize: (invocation) => kustomizeBuild(invocation, 'build'),
    kubectl: (invocation) => kustomizeBuild(invocation, 'kustomize'),
    oc: (invocation) => kustomizeBuild(invocation, 'kustomize'),
    'argocd-vault-plugin': vaultPlugin,
    envsubst: substituteVariables,
    perl,
    sops,
    cat: (invocation) => {
      const { operands } = parseArguments(invocation.args, '')
      return succeeded(...(operands.length > 0 ? operands : ['-']).flatMap((name) => required(invocation, name)))
    },
    base64: ({ sandbox, args, input }) => {
      const text = sandbox.textOf(input)
      if (!/^(?:-d|--decode)$/.test(args.join(' ')) || holdsPlaceholder(text)) throw new UnknownStep()
      return succeeded(Buffer.from(text, 'base64').toString())
    },
    ls: ({ sandbox, args }) => {
      const { operands } = parseArguments(args, '-1')
      const names = operands.length > 0 ? operands : ['.']
      const listed = (name: string) =>
        sandbox.typeOf(name) === 'folder' ? sandbox.list(name).filter((each) => !each.startsWith('.')) : name
      const present = names.filter((name) => sandbox.typeOf(name))
      return { ok: present.length === names.length, output: [lines(present.flatMap(listed))] }
    },
    head: ({ sandbox, args, input }) => {
      const [, count] = /^-(?:n ?)?(\d+)$/.exec(args.join(' ')) ?? []
      if (count === undefined) throw new UnknownStep()
      return succeeded(
        sandbox
          .textOf(input)
          .split(/(?<=\n)/, Number(count))
          .join(''),
      )
    },
    sort: ({ sandbox, args, input }) => {
      if (args.length > 0) throw new UnknownStep()
      return succeeded(lines(sandbox.textOf(input).split('\n').filter(Boolean).sort()))
    },
    basename: ({ args: [name = '', suffix] }) => succeeded(`${posix.basename(name, suffix)}\n`),
    dirname: ({ args: [name = ''] }) => succeeded(`${posix.dirname(name)}\n`),
    pwd: ({ sandbox }) => succeeded(`${sandbox.workingDirectory}\n`),
    cd: (invocation) => {
      invocation.sandbox.directory = folder(invocation, invocation.args[0] ?? '/')
      return succeeded()
    },
    mktemp: ({ sandbox }) => {
      const name = `/tmp/tmp.${sandbox.written.size}`
      sandbox.written.set(name, [])
      return succeeded(`${name}\n`)
    },
    cp: (invocation) => copy(invocation, true),
    mv: (invocation) => copy(invocation, false),
    rm: remove,
    test: (invocation) => verdict(test(invocation)),
    '[': ({ sandbox, args }) => verdict(test({ sandbox, args: args.slice(0, -1) })),
    find,
    grep,
    xargs,
    echo,
    printf,
    false: () => FAILED,
    true: idle,
    ':': idle,
    mkdir: idle,
    trap: idle,
    umask: idle,
  } satisfies Record<string, Program>),
)
