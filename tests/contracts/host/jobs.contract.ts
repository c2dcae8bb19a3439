import { assert } from 'chai'
import { call } from '../../../dev/driver/model.ts'
import type { HostContract } from '../contract.ts'

export default {
  async "a chat's background commands are listed, and stop without waking it"({ ports, world }) {
    const [chat, other] = [await world.newChat(world.folder()), await world.newChat(world.folder())]
    await chat.run(call('bash', { command: 'sleep 600', description: 'Wait', run_in_background: true }))
    assert.deepEqual([ports.jobs.running(chat.id), ports.jobs.running(other.id)], [['sleep 600'], []])
    await ports.jobs.stop(chat.id)
    assert.deepEqual([ports.jobs.running(chat.id), ports.chats.isRunning(chat.id)], [[], false])
  },
} satisfies HostContract
