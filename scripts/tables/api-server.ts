import { type ChildProcess, spawn } from 'node:child_process'
import { generateKeyPairSync, randomUUID } from 'node:crypto'
import { once } from 'node:events'
import fs from 'node:fs'
import https from 'node:https'
import net from 'node:net'
import os from 'node:os'
import path from 'node:path'
import { json } from 'node:stream/consumers'
import { setTimeout as sleep } from 'node:timers/promises'

async function freePort(): Promise<number> {
  const server = net.createServer().listen(0, '127.0.0.1')
  await once(server, 'listening')
  const { port } = server.address() as net.AddressInfo
  await once(server.close(), 'close')
  return port
}

/** A real kube-apiserver with its etcd, on loopback. It runs no controller and dials no webhook. */
export class ApiServer {
  readonly #folder = fs.mkdtempSync(path.join(os.tmpdir(), 'api-server-'))
  readonly #token = randomUUID()
  readonly #children: ChildProcess[] = []
  readonly #collections = new Map<string, string>()
  #port = 0
  #fault?: Error

  /** `program` is a name on PATH or a file. etcd comes from PATH. */
  static async start(program = 'kube-apiserver', flags = {}): Promise<ApiServer> {
    const server = new ApiServer()
    try {
      await server.#launch(program, flags)
      await server.#untilReady()
    } catch (error) {
      await server.stop()
      throw error
    }
    return server
  }

  async request(method: string, url: string, body?: unknown, contentType = 'application/json') {
    const request = https.request({
      host: '127.0.0.1',
      port: this.#port,
      method,
      path: url,
      ca: fs.readFileSync(path.join(this.#folder, 'apiserver.crt')),
      headers: { authorization: `Bearer ${this.#token}`, 'content-type': contentType },
    })
    const [response] = await once(request.end(body === undefined ? undefined : JSON.stringify(body)), 'response')
    return { ok: response.statusCode < 300, body: await json(response) }
  }

  async get(url: string) {
    const { ok, body } = await this.request('GET', url)
    if (!ok) throw new Error(`${url}: ${body.message}`)
    return body
  }

  /** Where objects of this kind are posted; `undefined` if it is not served. */
  async collection({ apiVersion, kind }): Promise<string | undefined> {
    const key = `${apiVersion}/${kind}`
    if (this.#collections.has(key)) return this.#collections.get(key)
    const base = `/${apiVersion.includes('/') ? 'apis' : 'api'}/${apiVersion}`
    const { resources = [] } = await this.get(base).catch(() => ({}))
    const resource = resources.find((candidate) => candidate.kind === kind && !candidate.name.includes('/'))
    if (resource)
      this.#collections.set(key, `${base}${resource.namespaced ? '/namespaces/default' : ''}/${resource.name}`)
    return this.#collections.get(key)
  }

  /** What the server would answer to the object's creation. */
  async dryRun(object) {
    return this.request('POST', `${await this.collection(object)}?dryRun=All`, object)
  }

  async stop(): Promise<void> {
    for (const child of this.#children) if (child.kill('SIGKILL')) await once(child, 'exit')
    fs.rmSync(this.#folder, { recursive: true, force: true })
  }

  async #launch(program: string, flags: object): Promise<void> {
    const [etcd, peers] = [`http://127.0.0.1:${await freePort()}`, `http://127.0.0.1:${await freePort()}`]
    const [key, tokens] = [path.join(this.#folder, 'accounts.key'), path.join(this.#folder, 'tokens.csv')]
    const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 })
    fs.writeFileSync(key, privateKey.export({ type: 'pkcs1', format: 'pem' }))
    fs.writeFileSync(tokens, `${this.#token},admin,admin,system:masters\n`)
    this.#port = await freePort()
    this.#spawn('etcd', {
      'data-dir': path.join(this.#folder, 'etcd'),
      'listen-client-urls': etcd,
      'advertise-client-urls': etcd,
      'listen-peer-urls': peers,
      'unsafe-no-fsync': true,
    })
    this.#spawn(program, {
      'etcd-servers': etcd,
      'bind-address': '127.0.0.1',
      'advertise-address': '127.0.0.1',
      'secure-port': this.#port,
      'endpoint-reconciler-type': 'none',
      'cert-dir': this.#folder,
      'service-account-key-file': key,
      'service-account-signing-key-file': key,
      'service-account-issuer': 'https://127.0.0.1',
      'token-auth-file': tokens,
      'service-cluster-ip-range': '10.96.0.0/16',
      'disable-admission-plugins': 'MutatingAdmissionWebhook,ValidatingAdmissionWebhook,ServiceAccount',
      'allow-privileged': true,
      'enable-priority-and-fairness': false,
      ...flags,
    })
  }

  #spawn(program: string, flags: object): void {
    const args = Object.entries(flags).map(([name, value]) => `--${name}=${value}`)
    const child = spawn(program, args, { stdio: 'ignore' })
    child.on('error', (error) => (this.#fault ??= error))
    child.on('exit', (code) => (this.#fault ??= new Error(`${program} ended with ${code}`)))
    this.#children.push(child)
  }

  async #untilReady(): Promise<void> {
    for (let attempt = 0; attempt < 600 && !this.#fault; attempt++) {
      if (await this.get('/api/v1/namespaces/default').catch(() => false)) return
      await sleep(250)
    }
    throw this.#fault ?? new Error('kube-apiserver did not get ready')
  }
}
