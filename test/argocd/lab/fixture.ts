import { test as base } from 'vitest'
import { Lab } from './lab.js'

/** A test that is given an empty `lab`, and leaves it empty. */
export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern
  async lab({}, use) {
    const lab = new Lab()
    await lab.reset()
    await use(lab)
    await lab.clear()
    await lab.uninstall()
  },
})
