import { expect, test } from 'vitest'
import { refusalOf } from './guard.ts'

const request = (headers = {}, remoteAddress = '127.0.0.1', method = 'GET') => ({
  method,
  headers: { host: '127.0.0.1:3080', ...headers },
  socket: { remoteAddress },
})

test.each([
  request(),
  request({ host: 'LocalHost:3080', origin: 'http://localhost:3080' }, '::1'),
  request({ host: '[::1]:3080', 'sec-fetch-site': 'same-origin' }, '::ffff:127.0.0.1'),
  request({ 'content-type': 'application/json; charset=utf-8' }, '127.0.0.1', 'POST'),
])('admits $headers', (given) => {
  expect(refusalOf(given)).toBeUndefined()
})

test.each([
  request({}, '192.0.2.1'),
  request({}, '::ffff:192.0.2.1'),
  request({}, ''),
  request({ host: undefined }),
  request({ host: '127.0.0.1.example.test' }),
  request({ host: 'localhost.example.test:3080' }),
  request({ origin: 'null' }),
  request({ origin: 'http://127.0.0.1:5173' }),
  request({ 'sec-fetch-site': 'same-site' }),
  request({ 'sec-fetch-site': 'cross-site' }),
])('refuses $headers from $socket.remoteAddress', (given) => {
  expect(refusalOf(given)?.status).toBe(403)
})

test('DSH’s own check decides where there is one, but writes must still be JSON', () => {
  expect(refusalOf(request(), () => false)?.status).toBe(403)
  expect(refusalOf(request({ host: 'dsh.example.test' }, '192.0.2.1'), () => true)).toBeUndefined()
  expect(refusalOf(request({ 'content-type': 'text/plain' }, '127.0.0.1', 'POST'), () => true)?.status).toBe(415)
})
