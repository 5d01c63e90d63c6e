import { createHash } from 'node:crypto'
import fs from 'node:fs'
import path from 'node:path'
import { describe, expect, onTestFinished, test } from 'vitest'
import { findTool, helmMajorFor } from '../../../src/fetch/tools/find.js'
import { PLATFORM, RELEASES, officialArchive } from '../../../src/fetch/tools/installed.js'
import { archiveOf, filesBelow, gapOf, machine, passMinutes, serve } from '../../support/downloads.js'
import { temporaryFolder, write } from '../../support/repository.js'

const printing = (version) => `#!/bin/sh\necho v${version}\n`

function program(name, script, folder = temporaryFolder()) {
  write(folder, { [name]: script })
  fs.chmodSync(path.join(folder, name), 0o755)
  return path.join(folder, name)
}

const pathOf = (...programs) => programs.map((file) => path.dirname(file)).join(path.delimiter)

/** Serves a small stand-in for each official archive, and pins its checksum for the length of the test. */
function mirror() {
  const archives = new Map()
  for (const release of RELEASES) {
    const { url, member } = officialArchive(release)
    const archive = archiveOf([[member, printing(release.version)]])
    archives.set(`/${path.posix.basename(url)}`, archive)
    const { checksums } = release
    release.checksums = { [PLATFORM]: createHash('sha256').update(archive).digest('hex') }
    onTestFinished(() => void (release.checksums = checksums))
  }
  return serve(({ url }) => archives.get(url))
}

test('the Helm major follows the release of Argo CD', () => {
  expect(['2.14.5', 'v3.4.9', '3.5', '3.10.0', '4.0', 'latest'].map(helmMajorFor)).toEqual([3, 3, 4, 4, 4, 4])
})

describe('a tool at hand', () => {
  test('the flag comes before the variable, and that before PATH, whatever the major', async () => {
    const [flag, variable, onPath] = ['3.1.0', '3.2.0', '4.0.0'].map((version) => program('helm', printing(version)))
    const { start } = machine({ PATH: pathOf(onPath), DRIFTLINT_HELM: variable })
    expect(await findTool(start({ helm: flag }), 'helm', 4)).toEqual({ path: flag, version: '3.1.0' })
    expect(await findTool(start(), 'helm', 4)).toEqual({ path: variable, version: '3.2.0' })
  })

  test('a named tool that does not run is not replaced', async () => {
    const { start, home } = machine({ PATH: pathOf(program('helm', printing('4.0.0'))) })
    expect(await gapOf(findTool(start({ helm: `${home}/helm` }), 'helm'))).toEqual({
      code: 'tool-missing',
      reason: `--helm names ${home}/helm, which does not run as helm; give the program's path`,
    })
  })

  test('PATH is searched for the wanted major, past broken shims and Helm 2', async () => {
    const scripts = ['#!/bin/sh\nexit 1', printing('2.17.0'), printing('4.0.0'), printing('3.19.0')]
    const runtime = machine({ PATH: pathOf(...scripts.map((script) => program('helm', script))) }).start()
    const tools = await Promise.all([undefined, 3, 4].map((major) => findTool(runtime, 'helm', major)))
    expect(tools.map(({ version }) => version)).toEqual(['4.0.0', '3.19.0', '4.0.0'])
  })

  test('the repository cannot supply one', async () => {
    const script = printing('4.0.0')
    const relative = path.relative('.', program('helm', script))
    const { start, cache } = machine({ PATH: pathOf(relative, program('node_modules/.bin/helm', script)) })
    const checksum = createHash('sha256').update(script).digest('hex').slice(0, 16)
    program(`tools/helm-${PLATFORM}-${checksum}/helm`, script, cache)
    expect(await gapOf(findTool(start({ offline: true }), 'helm'))).toEqual({
      code: 'tool-missing',
      reason:
        'helm was not found, and an offline run installs nothing; put helm on PATH, or name it with --helm or DRIFTLINT_HELM',
    })
  })

  test('its version is asked again only when the file changes', async () => {
    const folder = temporaryFolder()
    const counting = (version) => program('helm', `${printing(version)}echo >> ${folder}/calls`, folder)
    const { start } = machine({ PATH: pathOf(counting('4.0.0')) })
    const ask = async () => [(await findTool(start(), 'helm')).version, fs.statSync(`${folder}/calls`).size]
    expect([await ask(), await ask()]).toEqual([
      ['4.0.0', 1],
      ['4.0.0', 1],
    ])
    counting('4.10.0')
    expect(await ask()).toEqual(['4.10.0', 2])
  })
})

describe('installing', () => {
  test.each([
    ['helm', '4.2.1'],
    ['kustomize', '5.8.1'],
  ])('%s comes from its archive once', async (name, version) => {
    const server = await mirror()
    const { start, announced } = machine({ PATH: '', DRIFTLINT_TOOLS_MIRROR: server.url })
    const tool = await findTool(start(), name)
    expect([tool.version, await findTool(start({ offline: true }), name)]).toEqual([version, tool])
    expect(announced).toEqual([`Installing ${name} ${version} from ${server.host} into the cache`])
  })

  test('an archive with another checksum is refused', async () => {
    const server = await serve(() => archiveOf([[`${PLATFORM}/helm`, printing('4.2.1')]]))
    const { start, cache } = machine({ PATH: '', DRIFTLINT_TOOLS_MIRROR: server.url })
    expect((await gapOf(findTool(start(), 'helm'))).reason).toContain('.tar.gz does not match its pinned SHA-256')
    expect(fs.existsSync(`${cache}/tools`)).toBe(false)
  })

  test('concurrent runs end with one program, and a damaged one is replaced', async () => {
    const { start, cache } = machine({ PATH: '', DRIFTLINT_TOOLS_MIRROR: (await mirror()).url })
    const [tool] = await Promise.all([1, 2, 3].map(() => findTool(start(), 'helm')))
    expect(filesBelow(`${cache}/tools`)).toEqual([tool.path])
    fs.writeFileSync(tool.path, printing('4.99.0'))
    expect(await findTool(start(), 'helm')).toEqual(tool)
    expect(fs.readFileSync(tool.path, 'utf8')).toBe(printing('4.2.1'))
  })

  test('a cache that cannot be written still gives a tool', async () => {
    const { start, cache } = machine({ PATH: '', DRIFTLINT_TOOLS_MIRROR: (await mirror()).url })
    fs.writeFileSync(cache, 'a file in the way')
    expect((await findTool(start(), 'helm')).version).toBe('4.2.1')
  })

  test('the wanted major is installed beside another, but not offline', async () => {
    const PATH = pathOf(program('helm', printing('4.0.0')))
    const { start } = machine({ PATH, DRIFTLINT_TOOLS_MIRROR: (await mirror()).url })
    expect((await findTool(start({ offline: true }), 'helm', 3)).version).toBe('4.0.0')
    expect((await findTool(start(), 'helm', 3)).version).toBe('3.19.4')
  })

  test('where that fails, the one at hand serves for a day', async () => {
    const server = await serve(() => 404)
    const { start } = machine({ PATH: pathOf(program('helm', printing('4.0.0'))), DRIFTLINT_TOOLS_MIRROR: server.url })
    const ask = async () => [(await findTool(start(), 'helm', 3)).version, server.requests.length]
    expect([await ask(), await ask()]).toEqual([
      ['4.0.0', 1],
      ['4.0.0', 1],
    ])
    passMinutes(25 * 60)
    expect(await ask()).toEqual(['4.0.0', 2])
  })

  test('a conda client is asked for conda-forge only, and only while hosts are not limited', async () => {
    const [folder, helm] = [temporaryFolder(), program('helm', printing('3.19.0'))]
    const script = `#!/bin/sh\necho "$@" > ${folder}/args\n/bin/mkdir -p "$5/bin"\n/bin/cp ${helm} "$5/bin"`
    const { start, announced } = machine({ PATH: pathOf(program('mamba', script)) })
    expect((await gapOf(findTool(start(), 'helm', 3))).reason).toContain('get.helm.sh is not among the allowed hosts')
    expect((await findTool(start({ allowedHosts: undefined }), 'helm', 3)).version).toBe('3.19.0')
    expect(fs.readFileSync(`${folder}/args`, 'utf8')).toMatch(
      / --override-channels --channel conda-forge kubernetes-helm=3.19.0\n$/,
    )
    expect(announced).toEqual(['Installing helm 3.19.0 from conda-forge into the cache'])
  })
})
