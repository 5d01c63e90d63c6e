import { Snapshot } from '../repository/snapshot.js'
import type { Runtime } from '../system/runtime.js'
import { parseUrl, requireAllowed } from './hosts.js'
import { obtain } from './store.js'

/** A manifest or value file at an HTTP or HTTPS address. */
export async function downloadFile(runtime: Runtime, address: string): Promise<Buffer> {
  const url = parseUrl(address)
  const label = `${url.protocol}//${url.host}${url.pathname}`
  const { snapshot } = await obtain(runtime, {
    source: ['file', label, url.search],
    version: 'latest',
    label,
    async locate() {
      requireAllowed(runtime, url)
      runtime.progress.announce(`Downloading ${label}`)
      const { httpGet } = await import('./http.js')
      const files = Snapshot.of([['content', await httpGet(runtime, url)]])
      return { version: files.contentId('content'), isPinned: false, load: () => Promise.resolve(files) }
    },
  })
  return snapshot.read('content')
}
