import { assert } from 'chai'
import { bash } from '../../../dev/driver/model.ts'
import { until } from '../../../dev/driver/until.ts'
import type { HostContract } from '../contract.ts'

export default {
  async 'a letter is taken once, and says who sent it'({ ports: { delivery, chatLog }, world }) {
    const chat = await world.newChat(world.folder())
    const prompts: string[] = []
    delivery.onPrompt((id, text) => id === chat.id && prompts.push(text))
    const letter = { key: 'a', text: 'From afar.', from: 'other' }
    const taken = await Promise.all(
      [letter, letter, { key: 'b', text: 'Typed.' }].map((it) => delivery.send(chat.id, it)),
    )
    assert.deepEqual(
      [taken, prompts],
      [
        [true, false, true],
        ['From afar.', 'Typed.'],
      ],
    )
    await until('both turns', () => chat.requests().length === 2)
    assert.containSubset((await chatLog.read(chat.id)).entries, [
      { kind: 'relay', from: 'other', text: 'From afar.' },
      { kind: 'user', text: 'Typed.' },
    ])
  },

  async 'notes go ahead of the message, and a refusal makes no request'({ ports: { delivery, chatLog }, world }) {
    const chat = await world.newChat(world.folder())
    let refuse = false
    delivery.beforeStep(async ({ prompted }) => {
      if (refuse) return 'refuse'
      return prompted ? [{ topic: 'weather', mark: 7, text: 'It rains.' }] : []
    })
    const { requests } = await chat.turn('Go out?', [bash('true')])
    assert.deepEqual(requests[1].raw.match(/It rains|Go out/g), ['It rains', 'Go out'])
    assert.include((await chatLog.read(chat.id)).entries[0], {
      kind: 'note',
      topic: 'weather',
      mark: 7,
      compacted: false,
    })
    refuse = true
    assert.isEmpty((await chat.turn('Again?')).requests)
  },
} satisfies HostContract
