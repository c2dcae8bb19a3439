/** Allowing and rejecting need the page; the side chat's browser tests do both. */
import { assert } from 'chai'
import { call } from '../../../dev/driver/model.ts'
import { until } from '../../../dev/driver/until.ts'
import type { HostContract } from '../contract.ts'

export default {
  async 'waits for the user, and anything but a yes is a no'({ ports, scope, world }) {
    const answers: boolean[] = []
    const question = { tool: 'knock', reason: { en: 'May I?', zh: '可以吗？' } }
    const run = async (_input, toolCall) => String(answers.push(await ports.approval.ask(toolCall, question)))
    scope.defer(ports.prompt.tool({ name: 'knock', description: 'Knocks.', parameters: { type: 'object' }, run }))
    const chat = await world.newChat(world.folder())
    await chat.send('Knock.', [call('knock')])
    await until('the question', async () => (await ports.chatLog.read(chat.id)).activity.kind === 'approval')
    assert.isEmpty(answers)
    await world.api.cancel(chat.id)
    await chat.idle()
    await world.api.command(chat.id, '/permission danger-full-access')
    await chat.run(call('knock'))
    assert.deepEqual(answers, [false, false])
  },
} satisfies HostContract
