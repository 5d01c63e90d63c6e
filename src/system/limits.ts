const MIB = 1024 * 1024

/** Input past one of these is refused. docs/security.md states them, and a test keeps it in step. */
export const LIMITS = {
  fileBytes: 32 * MIB,
  yamlDocuments: 50_000,
  yamlDepth: 200,
  yamlExpandedNodes: 2_000_000,
  yamlExpansion: 100,
  yamlRereadBytes: 64 * MIB,
  tracedBytes: 4 * MIB,
  globStars: 3,
  globAlternatives: 256,
  linkedFiles: 20_000,
  downloadBytes: 128 * MIB,
  unpackedBytes: 256 * MIB,
  archiveEntries: 20_000,
  applicationsPerSet: 5_000,
  applications: 20_000,
  applicationDepth: 50,
  kustomizeInputs: 10_000,
  subcharts: 1_000,
  subchartDepth: 12,
  rendersPerChart: 200,
  renderSeconds: 60,
  renderOutputBytes: 64 * MIB,
  renderMemoryBytes: 2048 * MIB,
  downloadSeconds: 300,
  jqSeconds: 1,
  cacheBytes: 2048 * MIB,
}

export function mebibytes(bytes: number): string {
  return `${bytes / MIB} MiB`
}
