import { assert } from 'chai'
import type { HostContract } from '../contract.ts'

export default {
  async 'runs a command with its text, and skips a taken name'({ ports, scope, world }) {
    const command = {
      name: 'shout',
      description: { en: 'Shouts.', zh: '大喊。' },
      hint: { en: 'text', zh: '文本' },
      run: async ({ chat, text }) => `${chat}: ${text.toUpperCase()}`,
    }
    assert.deepEqual([ports.commands.add(command), ports.commands.add(command)], [true, false])
    const { id } = await world.newChat(world.folder())
    assert.equal(await world.api.command(id, '/shout  hi there '), `${id}: HI THERE`)
    await scope.close()
    assert.instanceOf(await world.api.command(id, '/shout hi').catch((error) => error), Error)
  },

  async 'gives a name up to a plugin that asks for it later'({ ports, scope, world, dsh }) {
    ports.commands.add({ name: 'shared', description: { en: 'Ours.', zh: '我们的。' }, run: async () => 'ours' })
    const theirs = { name: 'shared', description: 'Theirs.', handler: () => ({ kind: 'success', text: 'theirs' }) }
    const remove = dsh.get('commands').register(theirs)
    await scope.close()
    assert.equal(await world.api.command((await world.newChat(world.folder())).id, '/shared'), 'theirs')
    remove()
  },
} satisfies HostContract
