import fs from 'node:fs'
import { join } from 'node:path'
import { objectAt, stringAt, stringsAt } from '../../model/json.js'
import { isAtLeast } from '../../model/version.js'
import { GapError } from '../../system/gap.js'
import type { RenderContext, SourceRequest } from '../context.js'
import { runRenderer } from '../run-renderer.js'
import { askedApiVersions } from './capabilities.js'
import { textAt } from './chart.js'
import { type Assembly, type TreeJob, writtenFile } from './trace/tree.js'
import { type SourceValues, type ValuesFlag, escapeValue, toAssignments } from './values.js'

/** Holds values that are tried out on top of the source's own. */
const TRIAL = 'values/trial'

/** `helm template` as Argo CD runs it (argo-cd util/helm/cmd.go). Each value is joined to its flag, so none can be one. */
export async function templateJob(
  context: RenderContext,
  { spec }: SourceRequest,
  helm: { path: string; version: string },
  chart: Assembly,
  values: SourceValues,
): Promise<TreeJob> {
  const options = objectAt(spec, 'helm')
  const files = new Map([...chart.files, ...values.files, [TRIAL, writtenFile('')]])
  const release = stringAt(options, 'releaseName') || context.application.name
  // Helm evaluates the name as a template, with functions that reach the network.
  if (release.includes('{{'))
    throw new GapError('unresolved-parameters', `its release name ${release} holds a placeholder`)
  const namespace = stringAt(options, 'namespace') || context.application.destinationNamespace
  const version = textAt(options, 'kubeVersion') || context.kubernetesVersion
  const given = stringsAt(options, 'apiVersions')
  const apiVersions = given.length > 0 ? given : await askedApiVersions(context, files)
  const args = [
    'template',
    `./${chart.folder}`,
    `--name-template=${release}`,
    ...(namespace ? [`--namespace=${namespace}`] : []),
    `--kube-version=${(isAtLeast(context.settings.version, 3, 1) && /(?<!\d)\d+(?:\.\d+)+/.exec(version)?.[0]) || version}`,
    ...apiVersions.map((entry) => `--api-versions=${entry}`),
    ...(options.skipCrds === true ? [] : ['--include-crds']),
    ...(options.skipSchemaValidation === true ? ['--skip-schema-validation'] : []),
    ...(options.skipTests === true ? ['--skip-tests'] : []),
  ]
  return {
    key: [helm.version, args, values.flags],
    files,
    charts: [chart],
    run: (scratch) => runRenderer(helm.path, [...args, ...valueArguments(scratch, values.flags)], { scratch }),
    withValues: (_, trial) => [[TRIAL, toAssignments(trial)]],
  }
}

/** Parameters are read back from the scratch folder, where the calls in them may have been rewritten. */
function valueArguments(scratch: string, flags: readonly ValuesFlag[]): string[] {
  const read = (file: string) => fs.readFileSync(join(scratch, file), 'utf8')
  const trial = read(TRIAL)
  return [
    ...flags.map(({ flag, name = '', file }) => {
      if (flag === '--values') return `${flag}=${file}`
      return `${flag}=${name}=${flag === '--set-file' ? file : escapeValue(read(file))}`
    }),
    ...(trial ? [`--set=${trial}`] : []),
  ]
}
