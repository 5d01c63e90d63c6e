import { type JsonObject, isObject, listAt, objectAt, stringAt } from '../../model/json.js'
import { unwrapList } from '../../model/manifest.js'
import type { Cache } from '../../system/cache.js'
import { UsageError } from '../../system/errors.js'
import { parseDocuments } from '../../yaml/parse.js'
import type { Snapshot } from '../snapshot.js'

const HOW_TO_EXPORT = 'write it with "kubectl get crd -o yaml"'

/** The CustomResourceDefinitions in the files and folders of the `crds` key. Each of those must hold one. */
export async function readDefinitions(paths: string[], snapshot: Snapshot, cache: Cache): Promise<JsonObject[]> {
  const definitions = paths.map(async (path) => {
    const files = snapshot.isFile(path)
      ? [path]
      : snapshot.filesUnder(path).filter((file) => /\.(ya?ml|json)$/.test(file))
    const read = (file: string) =>
      cache.remember('crds', snapshot.contentId(file), () => Promise.resolve(definitionsIn(file, snapshot.text(file))))
    const found = (await Promise.all(files.map(read))).flat()
    if (found.length > 0) return found
    throw new UsageError(`crds: ${path} holds no CustomResourceDefinition of apiextensions.k8s.io/v1; ${HOW_TO_EXPORT}`)
  })
  return (await Promise.all(definitions)).flat()
}

function definitionsIn(file: string, text: string): JsonObject[] {
  return parseDocuments(text).flatMap(({ value, error }) => {
    if (error)
      throw new UsageError(`${file}:${error.line}: crds names this file, but it cannot be read: ${error.message}`)
    return (isObject(value) ? unwrapList(value) : []).flatMap(({ data }) =>
      isCrd(data) ? { spec: objectAt(data, 'spec') } : [],
    )
  })
}

export function isCrd(data: JsonObject): boolean {
  return (
    stringAt(data, 'apiVersion') === 'apiextensions.k8s.io/v1' &&
    stringAt(data, 'kind') === 'CustomResourceDefinition' &&
    listAt(data, 'spec', 'versions').length > 0
  )
}
