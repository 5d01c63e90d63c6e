import { isAtLeast } from '../../model/version.js'
import type { KindVersion } from './kind-facts.js'
import { placeInTable } from './releases.js'
import type { Schema } from './schema.js'
import { KUBERNETES, tableOf } from './table.js'

/** The releases of Kubernetes whose API one release of Argo CD knows without asking the cluster. */
interface BuiltWith {
  /** Of the Go types, through which it fills in defaults, respells values and makes strategic merge patches. */
  goTypes: string
  /** Of the static schema, by which it reads built-in kinds for a structured merge. It is not always kept in step. */
  staticSchema: string
}

// Newest first: k8s.io/api in Argo CD's go.mod, and pkg/utils/kube/scheme/parser.go in its gitops-engine.
const BUILT_WITH: [major: number, minor: number, BuiltWith][] = [
  [3, 5, { goTypes: '1.36.0', staticSchema: '1.36.0' }],
  [3, 2, { goTypes: '1.34.0', staticSchema: '1.33.0' }],
  [3, 1, { goTypes: '1.33.0', staticSchema: '1.33.0' }],
  [3, 0, { goTypes: '1.32.0', staticSchema: '1.32.0' }],
  [2, 13, { goTypes: '1.31.0', staticSchema: '1.31.0' }],
  [2, 12, { goTypes: '1.29.0', staticSchema: '1.29.0' }],
  [2, 10, { goTypes: '1.26.0', staticSchema: '1.24.0' }],
]
const OLDEST: BuiltWith = { goTypes: '1.24.0', staticSchema: '1.24.0' }

export function builtWith(argoCdVersion: string): BuiltWith {
  return BUILT_WITH.find(([major, minor]) => isAtLeast(argoCdVersion, major, minor))?.[2] ?? OLDEST
}

/** The schema of a built-in kind in the release of the table that is nearest to this one. */
export function builtInSchema({ group, kind, version }: KindVersion, kubernetesVersion: string): Schema | undefined {
  const table = tableOf(KUBERNETES)
  return table.schema(group, kind, version, placeInTable(table, kubernetesVersion)?.tabled ?? table.newest)
}
