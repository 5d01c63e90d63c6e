import * as z from 'zod/mini'
import { STRATEGIES } from '../../model/application.js'
import { controllerRow } from './controller-row.js'
import { optional } from './described.js'

/** Names that the configuration may use, which the rules and the operator table define. */
export interface Vocabulary {
  rules: readonly string[]
  operators: readonly string[]
}

const text = z.string().check(z.minLength(1))
const texts = z.array(text)
const labels = z.record(z.string(), z.string())
const anyMap = z.record(z.string(), z.unknown())
// A bare 1.30 is the number 1.3 to YAML, so numbers are refused instead of guessed at.
const VERSION_HINT = 'write a version in quotes, such as "1.30" or "2.4.0"'
const version = z.string(VERSION_HINT).check(z.regex(/^v?\d+\.\d+(?:\.\d+)?(?:[-+].*)?$/, VERSION_HINT))
const byName = <Schema extends z.ZodMiniType>(names: readonly string[], value: Schema) =>
  z.strictObject(Object.fromEntries(names.map((name) => [name, z.optional(value)])))

function clusterAssumptions({ operators }: Vocabulary) {
  return {
    kubernetesVersion: optional(version, 'The Kubernetes release of the destination.'),
    apiVersions: optional(texts, 'Further entries for .Capabilities.APIVersions: group/version or group/version/Kind.'),
    operators: optional(byName(operators, version), 'The installed release of each operator.'),
    reloaderStrategy: optional(z.enum(['env-vars', 'annotations']), 'The strategy that Reloader runs with.'),
    platform: optional(z.enum(['kubernetes', 'openshift', 'aks']), 'A platform that rewrites objects by itself.'),
  }
}

const suppression = z.strictObject({
  rule: optional(text, 'A rule id, or a glob.'),
  application: optional(text, "An Application's name or id, or a glob."),
  kind: optional(text, "The object's kind, or a glob."),
  name: optional(text, "The object's name, or a glob."),
  namespace: optional(text, "The object's namespace, or a glob."),
  path: optional(text, 'The file or folder that the finding points at, or a glob.'),
  reason: text,
})

const root = z.strictObject({
  path: text,
  name: optional(text, 'Names the Argo CD instance.'),
  releaseName: optional(text, 'The Helm release name.'),
  namespace: optional(text, 'The namespace that it is installed into.'),
  valueFiles: optional(texts, 'Value files, relative to path.'),
  values: optional(anyMap, 'Values on top of those files.'),
})

/** The form of `.driftlint.yaml`. docs/driftlint.schema.json is generated from it. */
export function configSchema(vocabulary: Vocabulary) {
  const assumptions = clusterAssumptions(vocabulary)
  const cluster = z.strictObject({
    name: text,
    server: optional(text, 'The address of its API server.'),
    labels: optional(labels, 'The labels of its cluster Secret.'),
    annotations: optional(labels, 'The annotations of its cluster Secret.'),
    assume: optional(z.strictObject(assumptions), 'Assumptions for this cluster alone.'),
  })
  return z.strictObject({
    version: optional(
      z.literal(1, 'this release reads only version: 1, without quotes; for a later one, upgrade driftlint'),
      'The format of this file. Later releases read it unchanged.',
    ),
    root: optional(z.boolean(), 'Treat this folder as the root of a repository of its own.'),
    extends: optional(text, 'A configuration that this one adds to, as a path from this file.'),
    baseline: optional(text, 'Path of a file of known findings, which are not reported.'),
    failOn: optional(
      z.enum(['error', 'warning', 'note', 'never']),
      'The least severity that fails a run, which is error by default.',
    ),
    exclude: optional(texts, 'Globs of paths in which nothing is looked for and nothing is reported.'),
    rules: optional(
      byName(vocabulary.rules, z.enum(['error', 'warning', 'note', 'off'])),
      "error, warning, note or off for each rule. A rule's notes stay notes.",
    ),
    suppress: optional(z.array(suppression), 'Findings to leave out. Every key that an entry gives must match.'),
    repository: optional(
      z.strictObject({
        aliases: optional(texts, 'Other repoURL values that mean this repository.'),
        branches: optional(texts, 'Other targetRevision values that mean the working tree.'),
      }),
      'How Applications name this repository.',
    ),
    roots: optional(z.array(root), 'Charts or overlays that emit Applications and are installed from elsewhere.'),
    assume: optional(
      z.strictObject({
        diffStrategy: optional(z.enum(STRATEGIES), 'The strategy wherever the repository chooses none.'),
        argoCdVersion: optional(
          version,
          'The Argo CD release, which settles its defaults and the Helm to render with.',
        ),
        argocdCm: optional(text, 'Path of an exported argocd-cm.'),
        argocdCmdParamsCm: optional(text, 'Path of an exported argocd-cmd-params-cm.'),
        ...assumptions,
      }),
      'What to take as true of Argo CD and every cluster.',
    ),
    clusters: optional(
      z.union([z.array(cluster), text], 'must be a list, or the path of a file'),
      'Clusters that have no Secret in the repository, or the path of the output of argocd cluster list -o json.',
    ),
    applications: optional(texts, 'Files or folders with Applications that live in another repository.'),
    crds: optional(texts, 'Files or folders with CustomResourceDefinitions that the repository does not deploy.'),
    plugins: optional(
      z.record(z.string(), z.enum(['helm', 'kustomize', 'directory'])),
      'The source type to treat each plugin as, where its definition is elsewhere.',
    ),
    applicationSets: optional(
      z.record(z.string(), z.strictObject({ parameters: z.array(anyMap) })),
      "Sample parameters for generators that need an outside service, by the ApplicationSet's name.",
    ),
    controllers: optional(z.array(controllerRow), 'Fields that in-house controllers rewrite.'),
  })
}

export function configJsonSchema(vocabulary: Vocabulary) {
  return { title: 'driftlint configuration', ...z.toJSONSchema(configSchema(vocabulary), { io: 'input' }) }
}
