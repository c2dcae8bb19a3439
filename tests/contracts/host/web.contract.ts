import { once } from 'node:events'
import { assert } from 'chai'
import { WebSocket, WebSocketServer } from 'ws'
import type { HostContract } from '../contract.ts'

export default {
  async 'serves a prefix until it is released'({ ports, world }) {
    const release = ports.web.route('/contract', async (request, response) => void response.end(`got ${request.url}`))
    const get = async (path: string) => (await fetch(world.url + path)).text()
    assert.equal(await get('/contract/a/b?c'), 'got /contract/a/b?c')
    assert.notInclude(await get('/contractor'), 'got ')
    await release()
    assert.notInclude(await get('/contract/a'), 'got ')
  },

  async 'hands over upgrades'({ ports, scope, world }) {
    const server = new WebSocketServer({ noServer: true })
    scope.defer(
      ports.web.upgrade('/contract-socket', async (request, stream, head) =>
        server.handleUpgrade(request, stream, head, (socket) => socket.close(1000, request.url)),
      ),
    )
    const [, reason] = await once(new WebSocket(`${world.url}/contract-socket?to=x`), 'close')
    assert.equal(String(reason), '/contract-socket?to=x')
  },
} satisfies HostContract
