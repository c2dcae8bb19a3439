import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { SILENCE_MS, Viewers } from './viewers.ts'

beforeEach(() => void vi.useFakeTimers())
afterEach(() => void vi.useRealTimers())

const ROOM = { cols: 80, rows: 24 }
const FLOOD = Buffer.alloc(200_000)

function setUp() {
  const tab = { held: false, size: ROOM }
  const viewers = new Viewers({
    snapshot: () => ({ ...tab.size, bytes: Buffer.from('screen') }),
    fit: (size) => (tab.size = size),
    hold: (held) => (tab.held = held),
  })
  function join(room = ROOM) {
    const got: unknown[] = []
    const viewer = { got, send: (message) => got.push(message.type ?? message.length), dismiss() {} }
    viewers.show(viewer, room)
    return viewer
  }
  return { tab, viewers, join }
}

test('the slowest viewer holds the program, and gets every frame', () => {
  const { tab, viewers, join } = setUp()
  const [fast, slow] = [join(), join()]
  viewers.broadcast(FLOOD)
  viewers.confirm(fast, FLOOD.length)
  for (let step = 0; step < 5; step++) {
    vi.advanceTimersByTime(SILENCE_MS - 1)
    expect(tab.held).toBe(true)
    viewers.confirm(slow, 10_000)
  }
  viewers.confirm(slow, 150_000)
  expect(tab.held).toBe(false)
  expect(slow.got).toEqual(['snapshot', 6, FLOOD.length])
  expect(vi.getTimerCount()).toBe(0)
})

test('a silent viewer is left behind, and catches up from a snapshot', () => {
  const { tab, viewers, join } = setUp()
  const viewer = join()
  viewers.broadcast(FLOOD)
  vi.advanceTimersByTime(SILENCE_MS)
  viewers.broadcast(FLOOD)
  expect(tab.held).toBe(false)
  viewers.confirm(viewer, FLOOD.length)
  viewers.broadcast(Buffer.from('x'))
  expect(viewer.got).toEqual(['snapshot', 6, FLOOD.length, 'snapshot', 6, 1])
})

test('a hidden viewer holds nothing, and gets a snapshot only if it missed something', () => {
  const { tab, viewers, join } = setUp()
  const viewer = join()
  viewers.show(viewer, undefined)
  viewers.show(viewer, ROOM)
  expect(viewer.got).toEqual(['snapshot', 6])
  viewers.show(viewer, undefined)
  viewers.broadcast(FLOOD)
  expect(tab.held).toBe(false)
  viewers.show(viewer, ROOM)
  expect(viewer.got).toEqual(['snapshot', 6, 'snapshot', 6])
})

test('the screen fits every visible viewer, and one that leaves frees the program', () => {
  const { tab, viewers, join } = setUp()
  const wide = join({ cols: 200, rows: 10 })
  const narrow = join()
  expect(tab.size).toEqual({ cols: 80, rows: 10 })
  viewers.broadcast(FLOOD)
  viewers.confirm(wide, FLOOD.length)
  viewers.leave(narrow)
  expect(tab).toEqual({ held: false, size: { cols: 200, rows: 10 } })
})

test('fewer bytes are in flight when lines are short', () => {
  const heldBy = (line: string) => {
    const { tab, viewers, join } = setUp()
    join()
    viewers.broadcast(Buffer.alloc(32_000, line))
    return tab.held
  }
  expect([heldBy('y\r\n'), heldBy(`${'x'.repeat(100)}\r\n`)]).toEqual([true, false])
})
