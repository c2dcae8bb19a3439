import { once } from 'node:events'
import { describe, expect, test } from 'vitest'
import { WebSocket } from 'ws'
import { setUpDesk } from './support/desk.ts'
import { rawRequest, UPGRADE } from './support/http.ts'

const desk = setUpDesk()
const JSON_TYPE = { 'content-type': 'application/json' }
const CONFIGURE = '/devdesk/platform/call/configure'

describe.each([
  { host: 'example.test' },
  { origin: 'http://example.test' },
  { origin: 'http://127.0.0.1:1' },
  { 'sec-fetch-site': 'cross-site' },
])('with %o', (foreign) => {
  test('every route and socket answers 403', async () => {
    const { statuses } = await desk.call('platform', 'describe')
    const paths = [
      '/devdesk',
      '/devdesk/assets/x.js',
      CONFIGURE,
      ...Object.keys(statuses).flatMap((id) => [`/devdesk/${id}/x`, `/devdesk/${id}/call/x`]),
    ]
    for (const path of paths) {
      for (const method of ['GET', 'POST', 'PUT', 'DELETE']) {
        const { status } = await rawRequest(desk.url + path, { method, headers: { ...JSON_TYPE, ...foreign } })
        expect([method, path, status]).toEqual([method, path, 403])
      }
    }
    const upgrade = async (headers) =>
      (await rawRequest(`${desk.url}/devdesk/socket?to=platform/feeds`, { headers: { ...UPGRADE, ...headers } })).status
    expect([await upgrade(foreign), await upgrade({ origin: desk.url })]).toEqual([403, 101])
  })
})

test.each([
  ['a form post', { 'content-type': 'text/plain' }, '{}', 415, 'must be application/json'],
  ['broken JSON', JSON_TYPE, '{"feature":', 400, 'not JSON'],
  ['bytes that are not UTF-8', JSON_TYPE, Buffer.from([0x22, 0xff, 0x22]), 400, 'not JSON'],
  ['a wrong type', JSON_TYPE, '{"feature":7,"values":{}}', 400, 'at feature'],
  ['deep nesting', JSON_TYPE, '['.repeat(200_000) + ']'.repeat(200_000), 400, 'not valid'],
  ['an unknown feature', JSON_TYPE, '{"feature":"__proto__","values":{}}', 404, 'no feature named __proto__'],
  ['an oversized body', JSON_TYPE, `"${'x'.repeat(1_100_000)}"`, 413, 'over 1048576 bytes'],
])('%s is refused with its cause', async (_name, headers, body, status, cause) => {
  const response = await fetch(desk.url + CONFIGURE, { method: 'POST', headers, body })
  expect([response.status, (await response.json()).error.message]).toEqual([status, expect.stringContaining(cause)])
})

test('the assets route serves nothing outside the browser’s modules', async () => {
  for (const name of ['..%2fhost.js', '%2e%2e%2f%2e%2e%2fpackage.json', '..%5chost.js']) {
    expect((await rawRequest(`${desk.url}/devdesk/assets/${name}`)).status).toBe(404)
  }
})

test('the feed socket pushes a value, and closes on a bad message with the cause', async () => {
  const socket = new WebSocket(`${desk.url}/devdesk/socket?to=platform/feeds`)
  await once(socket, 'open')
  socket.send(JSON.stringify({ op: 'follow', feed: 'platform/state', key: '' }))
  expect(JSON.parse((await once(socket, 'message'))[0]).value.statuses.core).toEqual({ state: 'on' })
  socket.send('hello')
  const [code, reason] = await once(socket, 'close')
  expect([code, String(reason)]).toEqual([1008, expect.stringContaining('Expected JSON')])
})
