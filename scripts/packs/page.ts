import fs from 'node:fs'
import { minorOf } from '../../src/live/schemas/kind-facts.js'
import { KUBERNETES, Table } from '../../src/live/schemas/table.js'
import { uniqueBy } from '../../src/system/collections.js'
import type { Pack } from './pack.js'

export const SHARE_FILE = 'scripts/packs/share.json'

const percent = (part: number, whole: number) => `${((100 * part) / whole).toFixed(1)}%`

const WHAT_IS_WRITTEN = { 'injects-ca': 'CA bundles', 'copies-labels': 'copied labels' }

function rowOf({ id, upstream, doubt, writes = [] }: Pack): string {
  const releases = upstream && new Table(id).catalogue.releases
  const schemas = releases && `[${releases[0]} to ${releases.at(-1)}](https://github.com/${upstream.repository})`
  const written = writes.map(({ action = '', kind, link }) => ({
    words:
      WHAT_IS_WRITTEN[action] ?? kind.replace(/^\*$/, 'managed resources').replace(/[{}*]/g, '').replaceAll(',', ', '),
    link,
  }))
  const links = uniqueBy(written, ({ words }) => words).map(({ words, link }) => `[${words}](${link})`)
  return `| [\`${id}\`](../rules/operators/${id}/pack.yaml) | ${schemas ?? ''}${doubt ? ' †' : ''} | ${links.join(', ')} |`
}

function shareRow({ repositories, resources, withSchema, ofArgoCd }: Record<string, number>, which: string): string {
  const shares = [percent(withSchema, resources), percent(withSchema - ofArgoCd, resources - ofArgoCd)]
  return [`${repositories} ${which}`, resources.toLocaleString('en'), ...shares].join(' | ')
}

export function operatorsPage(packs: Pack[]): string {
  const { chosen, others } = JSON.parse(fs.readFileSync(SHARE_FILE, 'utf8'))
  const kubernetes = new Table(KUBERNETES).catalogue.releases.map(minorOf)
  return `# Operators and schemas

driftlint has packs for ${packs.length} operators. A pack tells how its operator is installed, which schemas each release has, and what it writes to objects from Git. For others, see [Teach it a controller](teach-a-controller.md).

| Public GitOps repositories | Custom resources | With a schema in a pack | Without Argo CD's own kinds |
|---|--:|--:|--:|
| ${shareRow(chosen, 'by whose kinds the operators were chosen')} |
| ${shareRow(others, 'others')} |

\`scripts/packs/share.ts\` counts each document in their YAML files, templates included, but not files for tools such as Kustomize.

## Which schema counts

The first of these that describes a kind:

1. the table of built-in kinds, for Kubernetes ${kubernetes[0]} to ${kubernetes.at(-1)}, without the alpha and beta versions that are off by default;
2. a CRD that an Application renders for the same cluster;
3. a CRD under the \`crds\` key;
4. the operator's pack, at the release that the cluster runs;
5. a CRD rendered elsewhere in the repository, which gives warnings at most.

\`driftlint list\` names the kinds that have none. Gateway API is taken from its experimental channel, so an experimental field on the standard channel is not reported.

## Which release counts

No download is needed. \`assume.operators\` outranks a chart from the project's own repository or a remote URL, and those outrank the tag of the operator's image. A version range stands for the newest chart that fits it.

| The release is | An error needs |
|---|---|
| in the pack | nothing more |
| unknown | that the pack's last two years agree; and an unknown field must be a near miss, or a known field at the wrong level. A release on another cluster, or a chart of the same name from elsewhere, only decides what the warning assumes. |
| newer | the same |
| older | never an error for an operator; Kubernetes is held against ${kubernetes[0]} |

A write gives an error if its source shows it to be unconditional and the operator is known to run: from any of the above, an OLM Subscription, its CRDs or one of its resources. Otherwise it gives a warning that says what is assumed.

## The packs

A † marks schemas that may not be the cluster's, for the reason in the pack. They give warnings at most; the \`crds\` key replaces them. An empty last column means that no write is known, not that there is none.

| Id | Schemas | Writes to |
|---|---|---|
${packs.map(rowOf).join('\n')}

## Adding or refreshing a pack

Write \`rules/operators/ID/pack.yaml\`; [the format](../scripts/packs/pack.ts) describes each key. A write has the form of a \`controllers\` row, with a link to its upstream line and an example.

\`\`\`sh
npx tsx scripts/packs/refresh.ts CLONES [ID...]  # derives schemas and Go types; prints what changed
MEASURE=new npm run test:argocd -- operators     # replays new examples on a real Argo CD
npx tsx scripts/tables/kubernetes.ts CLONES KUBE_APISERVER...
\`\`\`

The scripts read clones at \`CLONES/OWNER/NAME\`, and print the \`git clone\` command for one that is missing. The last one makes the table of built-in kinds from real servers, oldest first, with \`etcd\` from PATH.

The lab runs no operator. It replays each example's patch, so it measures what Argo CD makes of a write; that the operator makes that write is read from its source.

<!-- Written by "npm run generate". -->
`
}
