import http from 'node:http'
import { buffer } from 'node:stream/consumers'
import { Api, Refusal } from './api.js'

export const TOKEN = 'ghs_0123456789testtoken'
export const GIT_HEADER = `Basic ${Buffer.from(`x-access-token:${TOKEN}`).toString('base64')}`

/** A GitHub Enterprise Server on loopback: git under /acme/gitops, and the API under /api/v3. */
export class Server {
  /** Each API call, as `POST /pulls/7/reviews`. */
  calls = []
  /** Each is `{ call, refusal, tookEffect }`, and answers one call in place of the API. */
  faults = []
  isPrivate = true

  constructor(remote) {
    this.remote = remote
    this.api = new Api(remote)
    this.http = http.createServer(async (request, response) => {
      const body = await buffer(request)
      if (request.url.startsWith('/api/v3/')) this.serveApi(request, body, response)
      else if (request.url.startsWith('/acme/')) this.serveGit(request, body, response)
      else response.writeHead(503).end()
    })
  }

  async start() {
    await new Promise((resolve) => this.http.listen(0, '127.0.0.1', resolve))
    this.url = `http://127.0.0.1:${this.http.address().port}`
  }

  stop() {
    this.http.closeAllConnections()
    this.http.close()
  }

  serveGit(request, body, response) {
    const { authorization = [] } = request.headersDistinct
    if (authorization.length > 1) response.writeHead(400).end('Duplicate header: "Authorization"')
    else if (this.isPrivate && authorization[0] !== GIT_HEADER) response.writeHead(401).end()
    else this.remote.serve(request, body, response)
  }

  serveApi(request, body, response) {
    const url = new URL(request.url, this.url)
    const send = (status, data, headers) => {
      response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(data))
    }
    try {
      const data = this.answer(request, url, body.length > 0 ? JSON.parse(body) : undefined)
      if (Array.isArray(data)) send(200, ...page(data, url))
      else send(data ? 200 : 204, data)
    } catch (error) {
      if (!(error instanceof Refusal)) throw error
      send(error.status, { message: error.message }, error.headers)
    }
  }

  answer({ method, headers }, url, body) {
    const route = url.pathname.replace(/^\/api\/v3(\/repos\/acme\/gitops)?/, '')
    const call = `${method} ${route}`
    this.calls.push(call)
    if (headers.authorization !== `token ${TOKEN}`) throw new Refusal(401, 'Bad credentials')
    const [, , permission, handle] =
      this.api.routes.find(([verb, path]) => verb === method && [route, route.replace(/\d+$/, ':id')].includes(path)) ??
      []
    if (!handle) throw new Refusal(404, 'Not Found')
    if (permission && !this.api.permissions.includes(permission)) {
      throw new Refusal(403, 'Resource not accessible by integration')
    }

    const fault = this.faults.find((one) => one.call === call)
    this.faults = this.faults.filter((one) => one !== fault)
    const data = !fault || fault.tookEffect ? handle(body, Number(route.split('/').at(-1))) : undefined
    if (fault) throw fault.refusal
    return data
  }
}

function page(items, url) {
  const size = Math.min(100, Number(url.searchParams.get('per_page') ?? 30))
  const number = Number(url.searchParams.get('page') ?? 1)
  url.searchParams.set('page', String(number + 1))
  const link = number * size < items.length ? { link: `<${url}>; rel="next"` } : {}
  return [items.slice((number - 1) * size, number * size), link]
}
