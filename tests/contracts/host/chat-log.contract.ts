import { assert } from 'chai'
import { bash } from '../../../dev/driver/model.ts'
import type { HostContract } from '../contract.ts'

export default {
  async 'reads what was said and done, from any place'({ ports: { chatLog }, world }) {
    const chat = await world.newChat(world.folder())
    assert.equal(chatLog.fullness(chat.id), 0)
    await chat.turn('One.')
    const { end } = await chatLog.read(chat.id)
    await chat.turn('Two.', [bash('echo hi'), 'Finished.'])
    const { entries, activity } = await chatLog.read(chat.id, end)
    assert.containSubset(entries, [
      { kind: 'user', text: 'Two.' },
      { kind: 'call', tool: 'bash' },
      { kind: 'result', tool: 'bash', text: 'hi\n', failed: false },
      { kind: 'assistant', text: 'Finished.' },
    ])
    assert.deepEqual([entries.length, activity], [4, { kind: 'idle' }])
    assert.isAbove(chatLog.fullness(chat.id), 0)
    assert.instanceOf(await chatLog.read('nobody').catch((error) => error), Error)
  },
} satisfies HostContract
