// The format of rules/operators/ID/pack.yaml.
import fs from 'node:fs'
import * as z from 'zod/mini'
import { PACKS_FOLDER } from '../../src/live/schemas/operators.js'
import { controllerRow, text, texts } from '../../src/repository/config/controller-row.js'
import { described, optional } from '../../src/repository/config/described.js'
import { parseObject } from '../../src/yaml/parse.js'

const repository = () => z.string().check(z.regex(/^[\w.-]+\/[\w.-]+$/, 'must be OWNER/NAME on GitHub'))
const release = () => z.string().check(z.regex(/^\d+\.\d+\.\d+$/, 'must be a full version'))

/** A line of a file at a tag or commit. */
export const UPSTREAM_LINE = /^https:\/\/github\.com\/([\w.-]+\/[\w.-]+)\/blob\/([^/]*\d[^/]*)\/(.+)#L(\d+)$/

const chart = z.strictObject({
  name: described(text(), "The chart's name."),
  publishers: described(texts(), "Words of its makers' address. A chart of this name from elsewhere is only a hint."),
  sameVersion: optional(z.boolean(), "Its version is the operator's release. Otherwise its appVersion is."),
  tagged: optional(
    z.strictObject({ repository: repository(), tagPrefix: text(), chartFile: text() }),
    'Where the appVersion of each version can be read, so that the chart need not be downloaded.',
  ),
})

const upstream = z.strictObject({
  repository: described(repository(), 'Where the CRDs are kept.'),
  tagPrefix: optional(text(), 'What precedes the version in the tag of a release, beside a v.'),
  since: optional(release(), 'The first tagged release to read.'),
  refs: optional(z.record(release(), text()), 'The branch or commit of each release, where they are not tagged.'),
  crds: described(texts(), 'Globs of the files that hold the CRDs: YAML, or Go with YAML in a map of raw strings.'),
  bareSchemas: optional(
    z.array(z.strictObject({ group: text(), kind: text(), versions: texts(), clusterScoped: z.optional(z.boolean()) })),
    'The kinds of which that map holds only the schema, under the name of the kind in lower case.',
  ),
  fillsRequired: optional(z.boolean(), 'Its webhook fills in the fields that its CRDs require.'),
  types: optional(
    z.record(text(), text()),
    'By API version, such as example.com/v1, the Go package of its kinds. A round-trips write needs it.',
  ),
  plainTypes: optional(texts(), 'Go types with a MarshalJSON that still writes their fields in the usual way.'),
})

const example = z.strictObject({
  objects: described(z.array(z.record(z.string(), z.json())).check(z.minLength(1)), 'The written object comes first.'),
  patch: optional(z.record(z.string(), z.json()), 'By JSON pointer, what the operator sets in it. null removes.'),
  child: optional(z.record(z.string(), z.json()), 'Or the object that it makes, and to which it copies labels.'),
  release: optional(release(), 'The release of the operator, if it is not the newest.'),
})

const write = z.extend(z.omit(controllerRow, { operator: true }), {
  controller: optional(text(), "Its name in messages, if that is not the pack's."),
  fields: described(texts(), 'As under controllers. Any pointer of a pack may list choices in braces.'),
  link: described(z.string().check(z.regex(UPSTREAM_LINE, 'must be a line at a tag or commit')), 'The code.'),
  report: optional(z.url(), 'Where users met it.'),
  example: described(example, 'What the lab measures.'),
})

const packSchema = z.strictObject({
  name: described(text(), 'Its name in messages.'),
  groups: optional(texts(), 'The API groups of its kinds.'),
  kinds: optional(texts(), 'Its kinds, where it shares a group with another project.'),
  charts: optional(z.array(chart), 'The charts that install it.'),
  images: optional(texts(), 'How the names of its images end. The tag is the release.'),
  remotes: optional(texts(), 'OWNER/NAME, in lower case, in the URL of a remote base or manifest that installs it.'),
  subscriptions: optional(texts(), 'Its packages, as an OLM Subscription names them.'),
  servesRetiredWith: optional(texts(), 'The chart value that makes it go on serving retired API versions.'),
  doubt: optional(text(), "Why a cluster's CRDs may not be these, as an assumption. They then give no error."),
  upstream: optional(upstream, 'Where its schemas come from.'),
  writes: optional(z.array(write), 'What it does to objects from Git, in the form of the controllers key.'),
})

export type Pack = z.infer<typeof packSchema> & { id: string }

export function readPacks(): Pack[] {
  const folders = fs.readdirSync(PACKS_FOLDER, { withFileTypes: true }).filter((entry) => entry.isDirectory())
  return folders
    .map(({ name }) => name)
    .sort()
    .map((id) => {
      const file = `${PACKS_FOLDER}/${id}/pack.yaml`
      const { data, error } = parseObject(fs.readFileSync(file, 'utf8'))
      if (error) throw new Error(`${file}:${error.line}: ${error.message}`)
      const result = packSchema.safeParse(data)
      if (!result.success) throw new Error(`${file}:\n${z.prettifyError(result.error)}`)
      return { id, ...result.data }
    })
}
