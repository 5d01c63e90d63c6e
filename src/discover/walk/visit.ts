import { posix } from 'node:path'
import type { Application } from '../../model/application.js'
import { type Place, below, placeIn, subDocument, tracePlace, valueOf } from '../../model/document.js'
import { type JsonObject, objectAt, stringAt } from '../../model/json.js'
import type { Manifest } from '../../model/manifest.js'
import { type RenderedSource, emptyRendering } from '../../model/source.js'
import type { Workspace } from '../../repository/workspace.js'
import type { RenderContext } from '../../sources/context.js'
import { uniqueBy } from '../../system/collections.js'
import type { Gap } from '../../system/gap.js'
import { CONTROL_PLANE_NAMESPACE, isApplicationSet, isDefinition, isMiscased, readApplication } from '../application.js'
import type { Checkouts, Opened, RenderFacts } from '../checkouts/open.js'
import { type Home, addressOf } from '../instances/control-plane.js'
import type { Standalone } from '../search/standalone.js'
import { namelessAmong, withInstalledCharts } from './annotate.js'
import { APPS_CHART, definitionsInValues, unrenderedCharts } from './from-values.js'
import { type Deployable, type Outcome, identityOf, isStandalone } from './tree.js'

/** `opened` fills as the context opens repositories. One that answers from an earlier render must fill it alike. */
export type Render = (context: RenderContext, sources: Place[], opened: Opened) => Promise<RenderedSource[]>

const NO_SOURCE: Gap = { code: 'no-source', reason: 'it has no spec.source or spec.sources' }

/** Renders or expands one deployable as its control plane would. */
export async function visit(surroundings: Surroundings): Promise<Outcome> {
  const { subject } = surroundings.deployable
  if (!isStandalone(subject) && isMiscased(subject.manifest)) {
    const reason = `Kubernetes knows no kind ${subject.manifest.kind}: write Application or ApplicationSet`
    return { sources: [], gaps: [{ code: 'no-source', reason }], notices: [], children: [] }
  }
  if (!isStandalone(subject) && isApplicationSet(subject.manifest))
    return expandSet(subject.manifest, subject.namespace, surroundings)
  const outcome = isStandalone(subject)
    ? await renderStandalone(subject, surroundings)
    : await renderApplication(readApplication(subject.manifest, subject.namespace), surroundings)
  const sources = outcome.sources.map(withInstalledCharts)
  const notices = isStandalone(subject) ? sources.flatMap(({ manifests }) => namelessAmong(manifests)) : []
  return { ...outcome, sources, notices: [...outcome.notices, ...notices], askedForApis: surroundings.askedForApis }
}

interface Surroundings extends Home, Pick<Outcome, 'askedForApis'> {
  deployable: Deployable
  workspace: Workspace
  checkouts: Checkouts
  render: Render
}

function contextIn(
  surroundings: Surroundings,
  definition: JsonObject,
  own: Pick<RenderFacts, 'application' | 'standalone'>,
) {
  const { deployable, controlPlane, checkouts } = surroundings
  const kubernetesVersion = controlPlane.kubernetesVersionFor(deployable)
  // Most renders never ask, so a CRD that turns up late costs them no second pass.
  return checkouts.contextFor(
    definition,
    { ...own, settings: controlPlane.instance.settings, kubernetesVersion },
    () => {
      surroundings.askedForApis = true
      return controlPlane.apiVersionsFor(deployable)
    },
  )
}

async function renderApplication(application: Application, surroundings: Surroundings): Promise<Outcome> {
  const { manifest, name, project, destination } = application
  const { context, opened } = contextIn(surroundings, manifest.data, {
    application: {
      id: `${surroundings.scope}/${application.namespace}/${name}`,
      name: name || 'unnamed',
      qualifiedName: surroundings.controlPlane.qualifiedNameOf(application),
      project,
      destinationNamespace: destination.namespace,
    },
    standalone: false,
  })
  const blocks = await Promise.all(application.sources.map(withLocalPath))
  const sources = await surroundings.render(context, blocks, opened)
  const isOnlyRefs = sources.length > 0 && sources.every(({ type }) => type === 'ref')
  const children = childrenOf(sources, {
    origin: { kind: 'application', from: name, inputs: [] },
    namespace: destination.namespace || application.namespace,
    host: addressOf(application, surroundings.deployable.host),
  })
  const gaps =
    sources.length === 0
      ? [NO_SOURCE]
      : isOnlyRefs
        ? [{ ...NO_SOURCE, reason: 'none of its sources has a path or a chart' }]
        : []
  return { application, sources, gaps, notices: [], children, doubt: opened.doubt, pinned: opened.pinned }
}

/** idpbuilder serves the folder that `cnoe://` names, from the Application's own file, as a repository. */
async function withLocalPath(source: Place): Promise<Place> {
  const block = objectAt(valueOf(source))
  const [, folder] = /^cnoe:\/\/(.*)/.exec(stringAt(block, 'repoURL') ?? '') ?? []
  const path = stringAt(block, 'path')
  if (folder === undefined || path === undefined) return source
  const { location } = await tracePlace(below(source, 'repoURL'))
  const local = { repoURL: '', targetRevision: 'HEAD', path: posix.join(posix.dirname(location.file), folder, path) }
  return placeIn(subDocument(source, { ...block, ...local }))
}

async function renderStandalone(standalone: Standalone, surroundings: Surroundings): Promise<Outcome> {
  const { workspace, deployable } = surroundings
  const { snapshot } = workspace
  if (
    snapshot.resolve(standalone.path) !== undefined &&
    !snapshot.isDirectory(standalone.path) &&
    !snapshot.isFile(standalone.path)
  ) {
    const reason = `the configuration names the root ${standalone.path}, which does not exist in this repository`
    return { sources: [], gaps: [{ code: 'no-source', reason }], notices: [], children: [] }
  }
  const { releaseName: name, source, charts } = standalone
  const { context, opened } = contextIn(
    surroundings,
    {},
    {
      application: { name, qualifiedName: name, project: 'default', destinationNamespace: standalone.namespace },
      standalone: true,
    },
  )
  const sources: RenderedSource[] = charts
    ? [{ ...emptyRendering(), type: 'ref', place: source, spec: {}, charts, inputs: [standalone.file] }]
    : await surroundings.render(context, [source], opened)
  if (standalone.isLoose) return looseFiles(standalone, sources)
  const origin = { kind: 'root' as const, from: deployable.origin.from, inputs: deployable.origin.inputs }
  const namespace = standalone.namespace === 'default' ? CONTROL_PLANE_NAMESPACE : standalone.namespace
  return { sources, gaps: [], notices: [], children: childrenOf(sources, { origin, namespace }) }
}

function looseFiles({ path }: Standalone, rendered: RenderedSource[]): Outcome {
  const sources = rendered.map((source) => ({
    ...source,
    manifests: source.manifests.filter((each) => !isDefinition(each)),
  }))
  const isSilent = sources.every(
    ({ manifests, gaps, failures }) => manifests.length + gaps.length + failures.length === 0,
  )
  const gaps: Gap[] = isSilent
    ? [{ code: 'no-source', reason: `${path} holds no Kubernetes object in YAML or JSON` }]
    : []
  return { sources, gaps, notices: [], children: [] }
}

async function expandSet(
  set: Manifest,
  landsIn: string,
  { deployable, controlPlane, workspace, checkouts }: Surroundings,
): Promise<Outcome> {
  const { expandApplicationSet } = await import('../sets/expand.js')
  const opener = checkouts.openerFor(set.data)
  const { applications, gaps, failures, notices } = await expandApplicationSet(set, {
    workspace,
    settings: controlPlane.instance.settings,
    clusters: controlPlane.instance.clusters,
    // What a generator reads, discovery reads.
    openRepository: async (...request) => {
      const checkout = await opener.open(...request)
      return checkout.foreign === undefined ? { ...checkout, snapshot: workspace.snapshot } : checkout
    },
    isUnderTest: (url, revision) => checkouts.isUnderTest(url, revision),
  })
  const children = applications.map(({ manifest, inputs, guess }): Deployable => ({
    subject: { manifest, namespace: set.namespace || landsIn },
    origin: { kind: 'application-set', from: set.name, inputs: [...deployable.origin.inputs, ...inputs] },
    guess,
    host: deployable.host,
  }))
  const place = placeIn(set, 'spec', 'template', 'spec', 'source')
  const sources: RenderedSource[] =
    failures.length > 0 ? [{ ...emptyRendering(), type: 'ref', place, spec: objectAt(valueOf(place)), failures }] : []
  const isSilent = children.length + gaps.length + failures.length === 0
  return {
    sources,
    gaps: isSilent ? [{ code: 'no-source', reason: 'its generators yield no Application' }] : gaps,
    notices,
    children,
    doubt: opener.doubt,
  }
}

/** What all the children of one parent have in common. */
interface Parentage extends Pick<Deployable, 'origin' | 'host'> {
  namespace: string
}

/** The Applications and ApplicationSets among what some sources yield. Of two with one name, Argo CD keeps the last. */
function childrenOf(sources: readonly RenderedSource[], { namespace, ...shared }: Parentage): Deployable[] {
  const childOf = (manifest: Manifest, guess = manifest.provisional): Deployable => ({
    ...shared,
    subject: { manifest, namespace },
    guess,
  })
  const unrendered = sources.flatMap((source) =>
    unrenderedCharts(source).flatMap((chart) => {
      const isExact = chart.name === APPS_CHART && (source.type === 'helm' || source.type === 'ref')
      const guess = isExact
        ? undefined
        : `it is read from the values of chart ${chart.name}, which could not be rendered`
      return definitionsInValues(chart).map((manifest) => childOf(manifest, guess))
    }),
  )
  const rendered = sources.flatMap(({ manifests }) =>
    manifests.filter(isDefinition).map((manifest) => childOf(manifest)),
  )
  return uniqueBy([...unrendered, ...rendered].reverse(), identityOf).reverse()
}
