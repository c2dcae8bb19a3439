import { assert } from 'chai'
import { call, textOf } from '../../../dev/driver/model.ts'
import type { HostContract } from '../contract.ts'

export default {
  async 'a section is literal text, and leaves with its scope'({ ports, scope, world }) {
    const folder = world.folder()
    const chat = await world.newChat(folder)
    const system = async (text: string) => textOf((await chat.turn(text)).requests[0].messages[0])
    const stock = await system('One.')
    ports.prompt.section((seat) => `{{not_a_variable}} in ${seat.folder}`)
    assert.equal(await system('Two.'), `${stock}\n\n{{not_a_variable}} in ${folder}`)
    await scope.close()
    assert.equal(await system('Three.'), stock)
  },

  async 'a tool knows its caller, and its error reaches the model'({ ports, world }) {
    const release = ports.prompt.tool({
      name: 'echo',
      description: 'Echoes.',
      parameters: { type: 'object', properties: { text: { type: 'string' } } },
      run: async ({ text }, { chat }) => (text ? `${chat} said ${text}` : Promise.reject(new Error('Say something.'))),
    })
    const chat = await world.newChat(world.folder())
    const [said, failed] = await chat.run(call('echo', { text: 'hi' }), call('echo'))
    assert.equal(said, `${chat.id} said hi`)
    assert.include(failed, 'Say something.')
    await release()
    assert.notInclude(
      (await chat.turn('Again.')).requests[0].tools.map((tool) => tool.function.name),
      'echo',
    )
  },
} satisfies HostContract
