import { tracePlace } from '../model/document.js'
import { matchesGlob } from '../model/glob.js'
import type { Finding } from '../model/report.js'
import type { Target } from '../model/target.js'
import { UsageError } from '../system/errors.js'
import { nearMiss } from '../system/prose.js'
import { inputsOf } from './changed-files.js'

export interface Selection {
  hasTarget: (id: string) => boolean
  hasFinding: (finding: Finding) => boolean
  /** For a file that belongs to no target. */
  hasFile: (file: string) => boolean
}

/** The targets with one of these names or ids, which may be globs, or `namespace/name` as Argo CD prints it. A name that matches nothing is a mistake. */
export function targetsNamed(targets: readonly Target[], names: readonly string[]): Target[] {
  return names.flatMap((glob) => {
    const found = targets.filter(
      ({ id, name, application }) =>
        [id, name].some((known) => known === glob || matchesGlob(glob, known)) ||
        (application !== undefined && `${application.namespace}/${name}` === glob),
    )
    if (found.length > 0) return found
    const meant = nearMiss(
      glob,
      targets.map(({ name }) => name),
    )
    throw new UsageError(`no Application is named ${glob}; ${meant ? `did you mean ${meant}?` : 'see driftlint list'}`)
  })
}

/** What a run reports when it is narrowed to paths, to Applications, or to both. */
export async function select(
  targets: readonly Target[],
  paths: readonly string[],
  names: readonly string[],
): Promise<Selection> {
  const isNamedPath = (file: string) => paths.some((named) => file === named || file.startsWith(`${named}/`))
  const touchesPaths = async (target: Target) =>
    paths.length === 0 ||
    [...inputsOf(target), ...target.sources.flatMap(({ directory }) => directory ?? [])].some(isNamedPath) ||
    isNamedPath((await tracePlace(target.place)).location.file)
  const candidates = names.length > 0 ? targetsNamed(targets, names) : targets
  const touched = await Promise.all(candidates.map(touchesPaths))
  const ids = new Set(candidates.filter((_, index) => touched[index]).map(({ id }) => id))
  const present = new Set(targets.map(({ id }) => id))
  return {
    hasTarget: (id) => ids.has(id),
    hasFile: (file) => names.length === 0 && (paths.length === 0 || isNamedPath(file)),
    hasFinding: ({ targetId, location }) =>
      ids.has(targetId) ||
      (names.length === 0 && (paths.length === 0 ? !present.has(targetId) : isNamedPath(location.file))),
  }
}
