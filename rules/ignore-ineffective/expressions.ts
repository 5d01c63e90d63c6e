import { GapError, type IgnoreRule, JqRunner, type JsonObject, below } from '../../src/api.js'
import { type Flaw, replacing } from './flaw.js'

// Enough to meet every shape that a rule is likely to see, without feeding jq a whole cluster.
const SAMPLE = 25

/** `objects` are the Git and predicted live forms of what the rule selects. */
export async function expressionFlaws(rule: IgnoreRule, objects: readonly JsonObject[], jq: JqRunner): Promise<Flaw[]> {
  const flaws = rule.jqPathExpressions.map(async (expression, index): Promise<Flaw[]> => {
    const place = below(rule.place, 'jqPathExpressions', index)
    const rewrittenTo = (meant: string): Pick<Flaw, 'advice' | 'steps' | 'correct'> => ({
      advice: `write ${meant}`,
      steps: [{ action: 'set', place, value: meant }],
      correct: (old) => ({ ...old, jqPathExpressions: replacing(old.jqPathExpressions, expression, meant) }),
    })
    const flaw = { key: expression, place }
    try {
      const error = await jq.compileError(expression)
      if (error !== undefined) {
        const meant = await firstThatCompiles(repairsOf(expression), jq)
        const message = `the jq expression does not compile (${error}), so every comparison that loads it fails`
        return [
          {
            ...flaw,
            message,
            isFatal: true,
            ...(meant ? rewrittenTo(meant) : { advice: 'put keys with a dot, slash or dash in quotes' }),
          },
        ]
      }
      const failure = await runTimeFailure(expression, objects.slice(0, SAMPLE), jq)
      if (!failure) return []
      const message = `the jq expression fails at run time (${failure.error}), and Argo CD then skips it silently`
      return [
        {
          ...flaw,
          message,
          ...(failure.meant ? rewrittenTo(failure.meant) : { advice: 'step into each list with []?' }),
        },
      ]
    } catch (error) {
      if (!(error instanceof GapError)) throw error
      return [
        {
          ...flaw,
          message: `${error.message}; Argo CD skips an expression that does`,
          advice: 'simplify the expression',
        },
      ]
    }
  })
  return (await Promise.all(flaws)).flat()
}

function repairsOf(expression: string): string[] {
  const asPath = expression.startsWith('/')
    ? expression.replaceAll('/', '.').replaceAll('~1', '/')
    : expression.replace(/^\$?\.?/, '.')
  const quoted = asPath
    .replace(/\[\*\]/g, '[]?')
    .replace(/\['([^']*)'\]/g, '."$1"')
    .replace(/\[([A-Za-z][\w./-]*)\]?$/, '."$1"')
    .replace(/\.(annotations|labels|data|stringData)\.([A-Za-z][\w./-]*)$/, '.$1."$2"')
  return [quoted, quoted.replaceAll("'", '"')]
}

async function firstThatCompiles(candidates: string[], jq: JqRunner): Promise<string | undefined> {
  for (const candidate of candidates) if ((await jq.compileError(candidate)) === undefined) return candidate
  return undefined
}

/**
 * Failing on a list that an object lacks does no harm by itself: the live object may have it, or there is nothing to
 * hide. It counts where the tolerant form would have removed something.
 */
async function runTimeFailure(
  expression: string,
  objects: readonly JsonObject[],
  jq: JqRunner,
): Promise<{ error: string; meant?: string } | undefined> {
  if (objects.length === 0) return undefined
  const errors = (await jq.evaluate(expression, objects)).map((outcome) =>
    'error' in outcome ? outcome.error : undefined,
  )
  if (errors.every((error) => error === undefined)) return undefined
  const meant = expression.replace(/\[\](?!\?)/g, '[]?')
  const tolerant = await jq.evaluate(meant, objects)
  const lost = errors.find(
    (error, index) =>
      error !== undefined && tolerant[index] && 'paths' in tolerant[index] && tolerant[index].paths.length > 0,
  )
  if (lost !== undefined) return { error: withoutValues(lost), meant }
  const [first] = errors
  const alwaysFails = errors.every((error) => error !== undefined && !error.includes('null'))
  return alwaysFails && first !== undefined ? { error: withoutValues(first) } : undefined
}

/** jq quotes the value that it stumbled over, in parentheses. */
function withoutValues(error: string): string {
  return error
    .replace(/ \(.*/s, '')
    .replace(/ with result .*/s, '')
    .slice(0, 100)
}
