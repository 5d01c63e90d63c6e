import v8 from 'node:v8'

const SHORT_RUN_MS = 1000

/**
 * For the command and the Action, which have their process to themselves. Inlining takes V8's optimiser longer than it
 * saves in one run, on a core that a renderer wants. Bytecode that was let go would be missing from the stored code.
 * Such code is good only under the flags that it was made with, so a short run and the exit keep V8's own.
 */
export function tuneForLongRun(): void {
  setTimeout(() => {
    v8.setFlagsFromString('--no-turbo-inlining --no-flush-bytecode')
    process.prependListener('exit', () => v8.setFlagsFromString('--turbo-inlining --flush-bytecode'))
  }, SHORT_RUN_MS).unref()
}
