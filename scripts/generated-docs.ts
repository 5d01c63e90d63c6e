import fs from 'node:fs'
import { parse } from 'yaml'
import { RULES } from '../rules/index.js'
import { defineProgram } from '../src/cli/program.js'
import { configJsonSchema } from '../src/repository/config/schema.js'
import { VOCABULARY } from '../src/lint.js'
import { generatedFromPacks } from './packs/generated.js'

const read = (file) => fs.readFileSync(new URL(`../${file}`, import.meta.url), 'utf8')
const code = (text) => `\`${text}\``
const codes = (texts) => texts.map(code).join(', ')

/** Help texts are plain, so what looks like a flag or a file is set as code here. */
const prose = (text) =>
  (text[0].toUpperCase() + text.slice(1))
    .replace(/\.$/, '')
    .replace(/(?<=^| )(?:--[a-z][\w=-]*|\.[a-zA-Z]+\.\w+|argocd cluster list -o json)/g, code)

function table(heading, rows) {
  return [heading, heading.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n')
}

/** A page with a table between each `<!-- generated: NAME -->` and the `<!-- end -->` after it. */
function withTables(file, tables) {
  const text = read(file).replace(
    /(?<=<!-- generated: (\w+) -->\n)[^]*?(?=<!-- end -->)/g,
    (_, name) => `\n${tables[name]}\n\n`,
  )
  return { [file]: text }
}

function commandTables() {
  const program = defineProgram(() => undefined)
  const usage = (command) =>
    command.registeredArguments.map((argument) => {
      const name = argument.name().toUpperCase() + (argument.variadic ? '...' : '')
      return argument.required ? name : `[${name}]`
    })
  const flagsOf = (command) => command.options.map(({ long }) => long)
  const flag = ({ flags }) => code(flags.replace(/<(.*)>/, (_, value) => value.toUpperCase()))
  const flagTable = (options) =>
    table(
      ['Flag', 'Meaning'],
      options.map((option) => [
        flag(option),
        prose(option.description) +
          (option.argChoices && option.required ? `. One of ${codes(option.argChoices)}` : ''),
      ]),
    )
  const rendering = flagsOf(program.commands.find((command) => command.name() === 'render'))
  const isShared = ({ long }) => rendering.includes(long)
  const row = (command) => {
    const own = command.options.filter((option) => !isShared(option)).map(flag)
    return [
      code(['driftlint', command.name(), ...usage(command)].join(' ')),
      prose(command.description()) + (own.length > 0 ? `. Takes ${own.join(', ')}` : ''),
    ]
  }
  return {
    commands: table(
      ['Command', 'Does'],
      [
        ['`driftlint [PATH...]`', 'Lint the repository that holds the paths, or the working directory'],
        ['`driftlint -`', 'Lint rendered YAML from standard input'],
        ...program.commands.map(row),
      ],
    ),
    lintFlags: flagTable(program.options.filter((option) => !isShared(option) && option.long !== '--version')),
    renderFlags: flagTable(program.options.filter(isShared)),
  }
}

function configTables({ properties }) {
  const rows = (keys) =>
    Object.entries(keys).map(([key, schema]) => {
      const inner = Object.keys((schema.anyOf?.[0] ?? schema).items?.properties ?? {})
      const more = schema.enum
        ? `. One of ${codes(schema.enum)}`
        : inner.length > 0 && key !== 'controllers'
          ? `. Keys: ${codes(inner)}`
          : ''
      return [code(key), schema.description.replace(/\.$/, '') + more]
    })
  const perCluster = properties.clusters.anyOf[0].items.properties.assume.properties
  return {
    keys: table(['Key', 'Holds'], rows(properties)),
    assume: table(
      ['Key', 'Settles', 'Also per cluster'],
      rows(properties.assume.properties).map((cells) => [...cells, cells[0].slice(1, -1) in perCluster ? 'yes' : '']),
    ),
  }
}

function actionTables() {
  const { inputs, outputs } = parse(read('action.yml'))
  return {
    inputs: table(
      ['Input', 'Default', 'Meaning'],
      Object.entries(inputs).map(([name, input]) => [
        code(name),
        input.default ? code(input.default) : '',
        prose(input.description),
      ]),
    ),
    outputs: table(
      ['Output', 'Value'],
      Object.entries(outputs).map(([name, { description }]) => [code(name), prose(description)]),
    ),
  }
}

function ruleTable() {
  const rules = RULES.toSorted((left, right) => (left.id < right.id ? -1 : 1))
  return table(
    ['Rule', 'Severity', 'Reports'],
    rules.map(({ id, severity, summary }) => [`[${id}](../rules/${id}/README.md)`, severity, summary]),
  )
}

/** The files that derive from the code, in whole or in part, by path. */
export function generatedDocs(): Record<string, string> {
  const schema = configJsonSchema(VOCABULARY)
  return {
    ...withTables('docs/command-line.md', commandTables()),
    ...withTables('docs/configuration.md', configTables(schema)),
    ...withTables('docs/github-action.md', actionTables()),
    ...withTables('docs/rules.md', { rules: ruleTable() }),
    ...generatedFromPacks(),
    'docs/driftlint.schema.json': `${JSON.stringify(schema, null, 2)}\n`,
  }
}
