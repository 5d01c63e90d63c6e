import v8 from 'node:v8'

/**
 * For the command and the Action, which have their process to themselves. Inlining takes V8's optimiser longer than it
 * saves in one run, on a core that a renderer wants. Bytecode that was let go would be missing from the stored code.
 */
export function tuneForOneRun(): void {
  v8.setFlagsFromString('--no-turbo-inlining --no-flush-bytecode')
}
