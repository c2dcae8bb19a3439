import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { runs } from '../../../../tests/support/fuzz.ts'
import { cellsBackwards } from './cell-log.ts'
import { activityOf, entriesOf, openTurn } from './log-events.ts'
import { settingsSeed, wholeSeed, withoutTodos } from './seed.ts'

const said = (text, source) => ({ id: text, role: 'user', content: [{ type: 'text', text }], source })
const numbered = (events) => events.map(([type, data, rest], seq) => ({ type, data, seq, time: seq, ...rest }))

/** A log of turns, each a list of steps, each with so many tool calls. */
function logOf(turns) {
  const events = turns.flatMap((steps, turn) => [
    ['turn/start', { turn }],
    ...steps.flatMap((count, step) => {
      const ids = Array.from({ length: count }, (_, call) => `${turn}.${step}.${call}`)
      return [
        ['step/start', { turn, step }],
        ['assistant/chunk', { chunk: { type: 'text-delta', text: 'so' } }],
        ['assistant/message', { message: { content: ids.map((id) => ({ type: 'tool-call', id, name: 'bash' })) } }],
        ...ids.map((callId) => ['tool/call', { callId, name: 'bash', arguments: '{}' }]),
        ...ids.map((callId) => ['tool/result', { message: said('ok', { kind: 'tool', callId }) }]),
        ['step/end', { turn, step }],
      ]
    }),
    ['turn/end', { turn, reason: { kind: 'completed' } }],
  ])
  return numbered(events)
}

const cutLog = fc
  .tuple(fc.array(fc.array(fc.nat(3), { maxLength: 3 }), { maxLength: 3 }), fc.nat())
  .map(([turns, n]) => {
    const log = logOf(turns)
    return { log, cut: n % (log.length + 1) }
  })
const seeded = runs(200)

test('a log cut anywhere becomes a seed that extends it, ends at rest and answers each call once', async () => {
  await fc.assert(
    fc.property(cutLog, ({ log, cut }) => {
      const seed = wholeSeed(log.slice(0, cut), 'running')
      const of = (type) => seed.filter((event) => event.type === type)
      expect(seed.slice(0, cut)).toEqual(log.slice(0, cut))
      expect(seed.map((event) => event.seq)).toEqual([...seed.keys()])
      expect(openTurn(seed)).toEqual([])
      expect(of('step/end')).toHaveLength(of('step/start').length)
      expect(of('tool/result').map(({ data }) => data.message.source.callId)).toEqual(
        of('assistant/message').flatMap(({ data }) => data.message.content.map((block) => block.id)),
      )
    }),
    seeded,
  )
})

test('reading a log in two parts gives what reading it whole does', async () => {
  await fc.assert(
    fc.property(cutLog, ({ log, cut }) => {
      expect([...entriesOf(log.slice(0, cut), 0), ...entriesOf(log, cut)]).toEqual(entriesOf(log, 0))
    }),
    seeded,
  )
})

test('whatever a model wrote as arguments, the cells read back are those with code and a result', async () => {
  const written = fc.oneof(
    fc.string(),
    fc.json(),
    fc.record({ code: fc.jsonValue(), description: fc.jsonValue() }).map((input) => JSON.stringify(input)),
    fc.constant('{"code":"1"}'),
  )
  const codeIn = (text) => {
    try {
      return typeof JSON.parse(text).code === 'string' ? [JSON.parse(text).code] : []
    } catch {
      return []
    }
  }
  await fc.assert(
    fc.property(cutLog, fc.array(written, { minLength: 1 }), ({ log, cut }, texts) => {
      const calls = log.filter(({ type }) => type === 'tool/call')
      for (const [at, { data }] of calls.entries())
        Object.assign(data, { name: 'run_code', arguments: texts[at % texts.length] })
      const answered = log.slice(0, cut).filter(({ type }) => type === 'tool/result').length
      expect([...cellsBackwards(log.slice(0, cut))].map(({ code }) => code).reverse()).toEqual(
        calls.slice(0, answered).flatMap(({ data }) => codeIn(data.arguments)),
      )
    }),
    seeded,
  )
})

test('the activity follows a turn', () => {
  const log = logOf([[1]])
  expect([3, 5, 8].map((length) => activityOf(log.slice(0, length)))).toEqual([
    { kind: 'writing', draft: 'so' },
    { kind: 'tool', tool: 'bash' },
    { kind: 'idle' },
  ])
})

test('a note is compacted once a replacement cites it, and the replacement is not something said', () => {
  const log = numbered([
    ['user/message', said('a', { kind: 'plugin:x', note: { topic: 'role' } })],
    ['user/message', said('b', { kind: 'plugin:x', note: { topic: 'parent', mark: 4 } })],
    ['user/message', said('summary', { kind: 'user' }), { surfaceOp: { op: 'replace' }, sourceEventSeqs: [0] }],
  ])
  expect(entriesOf(log, 0)).toMatchObject([
    { topic: 'role', compacted: true },
    { topic: 'parent', mark: 4, compacted: false },
  ])
})

test('a seed of settings has the last of each and no conversation', () => {
  const log = numbered([
    ['sandbox/mode', { mode: 'workspace-write' }],
    ['user/message', said('hi', { kind: 'user' })],
    ['sandbox/mode', { mode: 'read-only' }],
  ])
  expect(settingsSeed(log)).toMatchObject([{ seq: 0, data: { mode: 'read-only' } }])
})

test("the parent's to-do list is emptied", () => {
  const log = numbered([['todo/write', { todos: [{ content: 'x' }] }]])
  expect(withoutTodos(log).at(-1)).toMatchObject({ seq: 1, data: { todos: [] } })
})
