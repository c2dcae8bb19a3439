import { EventEmitter } from 'node:events'
import { Readable } from 'node:stream'
import { setImmediate as tick } from 'node:timers/promises'
import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import * as z from 'zod'
import { runs } from '../../../../tests/support/fuzz.ts'
import { readBody } from './body.ts'
import { createFeeds } from './feeds.ts'
import { refusalOf } from './guard.ts'

test('the guard admits only what a URL parser takes for this computer, and for one site', async () => {
  const part = fc.constantFrom(
    'localhost',
    '127.0.0.1',
    '[::1]',
    'example.test',
    ':3080',
    ':',
    '.',
    '@',
    '#',
    '/',
    '\n',
    '9',
  )
  const name = fc.string({ unit: part, minLength: 1, maxLength: 3 })
  await fc.assert(
    fc.property(name, fc.option(name, { nil: undefined, freq: 2 }), (host, site) => {
      const headers = { host, origin: site && `http://${site}` }
      if (refusalOf({ method: 'GET', headers, socket: { remoteAddress: '::1' } })) return
      const own = URL.parse(`http://${host}`)
      // A browser cannot have sent a name that does not parse.
      expect(own?.hostname ?? 'localhost').toMatch(/^(localhost|\[::1\]|127\.[\d.]+)$/)
      expect(URL.parse(`http://${site ?? host}`)?.host).toBe(own?.host)
    }),
    runs(500),
  )
})

test('a body reads the same however it is cut, or is refused with its cause', async () => {
  const bytes = fc.oneof(
    fc.json({ stringUnit: 'binary' }).map((json) => Buffer.from(json)),
    fc.uint8Array({ minLength: 1 }),
  )
  const read = (chunks) =>
    readBody(Readable.from(chunks), z.unknown(), 60).catch((error) => `${error.status} ${error.code}`)
  const whole = (body) => {
    try {
      return JSON.parse(new TextDecoder('utf-8', { fatal: true }).decode(body) || '{}')
    } catch {
      return '400 bad-json'
    }
  }
  await fc.assert(
    fc.asyncProperty(bytes, fc.nat(60), async (body, cut) => {
      expect(await read([body.subarray(0, cut), body.subarray(cut)])).toEqual(
        body.length > 60 ? '413 too-large' : whole(body),
      )
    }),
    runs(100),
  )
})

test('after any run of follows, leaves, changes and failures, each follower has the value and each key one watcher', async () => {
  const step = fc.record({
    op: fc.constantFrom('follow', 'follow', 'leave', 'change', 'restart', 'break'),
    page: fc.nat(1),
    key: fc.constantFrom('a', 'b'),
    ticks: fc.nat(2),
  })
  await fc.assert(
    fc.asyncProperty(fc.array(step, { maxLength: 20, size: 'max' }), async (steps) => {
      const feeds = createFeeds(vi.fn())
      const watched: string[] = []
      let [value, broken] = [0, false]
      const source = {
        async watch(key, scope) {
          await tick()
          if (broken) throw new Error('It cannot be watched now.')
          watched.push(key)
          scope.defer(() => void watched.splice(watched.indexOf(key), 1))
        },
        read: () => tick(value),
      }
      let remove = feeds.add('f', source)
      const pages = [0, 1].map(() => {
        const page = Object.assign(new EventEmitter(), { has: new Map(), follows: new Set(), bufferedAmount: 0 })
        page.send = (message) => page.has.set(JSON.parse(message).key, JSON.parse(message).value)
        feeds.connect(page)
        return page
      })
      for (const { op, page, key, ticks } of steps) {
        if (op === 'follow' || op === 'leave') {
          pages[page].follows[op === 'follow' ? 'add' : 'delete'](key)
          pages[page].emit('message', Buffer.from(JSON.stringify({ op, feed: 'f', key })))
        } else if (op === 'restart') remove = (await remove(), feeds.add('f', source))
        else if (op === 'break') broken = !broken
        else feeds.changed('f', (value++, undefined))
        for (let count = 0; count < ticks; count++) await tick()
      }
      broken = false
      feeds.changed('f')
      for (let count = 0; count < 10; count++) await tick()
      for (const { has, follows } of pages) for (const key of follows) expect(has.get(key)).toBe(value)
      expect(watched.toSorted()).toEqual(['a', 'b'].filter((key) => pages.some(({ follows }) => follows.has(key))))
    }),
    runs(100),
  )
})
