import { assert } from 'chai'
import { bash } from '../../../dev/driver/model.ts'
import type { HostContract } from '../contract.ts'

export default {
  async "a chat's commands get its variables, until the scope closes"({ ports, scope, world }) {
    const [chat, other] = [await world.newChat(world.folder()), await world.newChat(world.folder())]
    const show = bash('echo "<$FLAVOUR $DSH_SHELL>"')
    ports.commandEnvironment.add((id) => (id === chat.id ? { FLAVOUR: 'a b', DSH_SHELL: 'ours' } : undefined))
    assert.include((await chat.run(show))[0], '<a b 1>')
    assert.include((await other.run(show))[0], '< 1>')
    await scope.close()
    assert.include((await chat.run(show))[0], '< 1>')
  },
} satisfies HostContract
