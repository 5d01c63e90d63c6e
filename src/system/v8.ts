import v8 from 'node:v8'

// For the command and the Action, which have their process to themselves.

let isTuned = false

/**
 * Inlining takes V8's optimiser longer than it saves in one run, on a core that a renderer wants. Bytecode that was let
 * go would be missing from the stored code.
 */
export function tuneForLinting(): void {
  v8.setFlagsFromString('--no-turbo-inlining --no-flush-bytecode')
  isTuned = true
}

/** Stored code is good only under the flags that it was made with. */
export function untuned<Result>(work: () => Result): Result {
  if (!isTuned) return work()
  v8.setFlagsFromString('--turbo-inlining --flush-bytecode')
  try {
    return work()
  } finally {
    tuneForLinting()
  }
}
