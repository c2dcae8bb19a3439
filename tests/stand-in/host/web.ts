/** After host/webserver/src/index.ts, and client/connection/src/{rpc-host,browser-auth}.ts. */
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { json } from 'node:stream/consumers'
import { build } from 'esbuild'

const PAGE = '<!doctype html><meta charset="utf-8"><div id="root"></div><script type="module" src="page.js"></script>'
/** The cookies of the owner, and of someone who has been let in to watch a chat. */
const PRINCIPALS = { 'dsh-auth=owner': 'owner', 'dsh-auth=viewer': 'viewer' }

async function pageScript() {
  const entryPoints = [join(import.meta.dirname, '../page/main.tsx')]
  const define = { 'process.env.NODE_ENV': '"production"' }
  const options = { entryPoints, define, bundle: true, write: false, format: 'esm', jsx: 'automatic' } as const
  return (await build(options)).outputFiles[0].text
}

export async function provideWeb(ctx, port: number, plugin: string) {
  const token = crypto.randomUUID()
  const [routes, upgrades] = [new Set(), new Set()]
  const adding = (set) => (route) => (set.add(route), () => void set.delete(route))
  const admit = ({ headers: { host, origin, cookie, 'sec-fetch-site': site } }) => {
    if (!host.startsWith('127.0.0.1:') || (origin && origin !== `http://${host}`) || site === 'cross-site')
      return { rejection: 403 }
    return PRINCIPALS[cookie] ? { peer: { principal: { kind: PRINCIPALS[cookie] } } } : { rejection: 401 }
  }
  let script: Promise<string> | undefined

  async function callApi(method: string, request) {
    const { rpcId, payload } = await json(request)
    try {
      const value = await ctx.get('standInApi')[method](payload.args)
      return { type: 'server-response', rpcId, result: { ok: true, value } }
    } catch (error) {
      return {
        type: 'server-response',
        rpcId,
        result: { ok: false, error: { message: `${method}: ${String(error)}` } },
      }
    }
  }

  async function handle(request, response) {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost')
    const send = (type: string, body: string) => response.writeHead(200, { 'content-type': type }).end(body)
    // As in 0.2.2, the login does not cover a plugin's routes.
    const route = [...routes].find(
      ({ kind, path }) => pathname === path || (kind === 'prefix' && pathname.startsWith(`${path}/`)),
    )
    if (route) return route.handler(request, response)
    if (searchParams.get('token') === token)
      return response.writeHead(303, { location: './', 'set-cookie': 'dsh-auth=owner; Path=/; HttpOnly' }).end()
    const { rejection } = admit(request)
    if (rejection) return response.writeHead(rejection).end()
    if (pathname.startsWith('/api/'))
      return send('application/json', JSON.stringify(await callApi(pathname.slice(5), request)))
    if (pathname === '/page.js') return send('text/javascript', await (script ??= pageScript()))
    const client = join(plugin, 'lib/client.js')
    if (pathname === '/plugin.js')
      return send('text/javascript', existsSync(client) ? readFileSync(client, 'utf8') : '')
    send('text/html', PAGE)
  }

  const server = createServer((request, response) => void handle(request, response))
  server.on('upgrade', (request, socket, head) => {
    const route = [...upgrades].find(({ path }) => path === request.url!.split('?')[0])
    if (route) route.handler(request, socket, head)
    else socket.destroy()
  })
  await once(server.listen(port, '127.0.0.1'), 'listening')
  ctx.provide('webServer', { register: adding(routes), registerUpgrade: adding(upgrades) })
  // DSH's own order too: the login arrives after the server.
  await new Promise((resolve) => setTimeout(resolve, 50))
  ctx.provide('connection', { admit, authenticatedUrl: (base: string) => `${base}/?token=${token}` })
  return ctx.get('connection').authenticatedUrl(`http://127.0.0.1:${server.address().port}`)
}
