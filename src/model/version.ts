export function isAtLeast(version: string, major: number, minor: number, patch = 0): boolean {
  const [ownMajor = 0, ownMinor = 0, ownPatch = 0] = version.split('.').map(Number)
  return (ownMajor - major || ownMinor - minor || ownPatch - patch || 0) >= 0
}

/** `v3.1`, `3.1.2-debian-12` and `release-3.1` name a release; `stable`, `latest` and digests do not. */
export function releaseIn(tag: string | undefined): string | undefined {
  const [, line, patch = '.0'] = /^(?:v|release-)?(\d+\.\d+)(\.\d+)?/.exec(tag ?? '') ?? []
  return line && line + patch
}

/** The release that a remote base, manifest or source pulls. A file named for one outranks the branch that holds it. */
export function releaseAt({ url, revision }: { url: string; revision?: string }): string | undefined {
  const [, ...steps] = url.replace(/^\w+:\/\//, '').split(/[/=&@]/)
  const inFileName = /-v?(\d+\.\d+\.\d+)\.ya?ml/.exec(url)?.[1]
  return inFileName ?? [revision, ...steps].map(releaseIn).find(Boolean)
}

/** What is assumed where neither the repository nor the configuration says. */
export const ASSUMED_RELEASE = '3.5.0'
export const ASSUMED_KUBERNETES = '1.34.0'

/** Matches a remote base, manifest or source from Argo CD's own repository. */
export const ARGO_CD_REPOSITORY = /argoproj\/argo-cd(?![\w-])/i
