import { assert } from 'chai'
import { bash } from '../../../dev/driver/model.ts'
import { until } from '../../../dev/driver/until.ts'
import type { HostContract } from '../contract.ts'

export default {
  async 'a message waits, and each request and tool is checked'({ ports: { turnGate }, world }) {
    const chat = await world.newChat(world.folder())
    const gate = Promise.withResolvers<void>()
    const seen: string[] = []
    turnGate.hold(({ before, fresh }) => {
      seen.push(fresh ? `fresh ${before}` : before)
      if (before === 'tool') return () => Promise.reject(new Error('Not yet.'))
      return before === 'message' ? () => gate.promise : undefined
    })
    const results = chat.run(bash('true'))
    await until('the message', () => turnGate.hasQueued(chat.id))
    assert.isEmpty(chat.requests())
    gate.resolve()
    assert.include((await results)[0], 'Not yet.')
    assert.deepEqual(seen, ['fresh message', 'request', 'tool', 'request'])
  },

  async 'a stopped or refused message stays queued, and runs once when resumed'({ ports: { turnGate }, world }) {
    const chat = await world.newChat(world.folder())
    let open = false
    turnGate.hold(({ before }) => {
      if (open) return undefined
      if (before !== 'message') return () => Promise.reject(new Error('No.'))
      return (signal) => new Promise((_resolve, reject) => signal.addEventListener('abort', reject))
    })
    await chat.send('Held words.')
    await world.api.cancel(chat.id)
    await chat.idle()
    assert.deepEqual([turnGate.hasQueued(chat.id), chat.requests()], [true, []])
    open = true
    await turnGate.resume(chat.id)
    const [request] = await until('the request', () => chat.requests().length > 0 && chat.requests())
    assert.lengthOf(request.raw.match(/Held words/g), 1)
  },
} satisfies HostContract
