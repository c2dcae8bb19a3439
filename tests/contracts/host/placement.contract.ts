import { assert } from 'chai'
import { bash } from '../../../dev/driver/model.ts'
import type { HostContract } from '../contract.ts'

export default {
  async 'only a brand-new chat is placed, and it and its fork stay under their project'({ ports, scope, world }) {
    const { placement } = ports
    const [project, folder] = [world.folder(), world.folder()]
    const settled: unknown[] = []
    await placement.group((path) => (path === folder ? project : undefined))
    placement.onNewChat(async () => ({ folder, settle: async (chat) => void settled.push(chat) }))
    const chat = await world.newChat(project)
    assert.isTrue(await placement.move(chat.id, folder))
    assert.deepEqual(await chat.run(bash('pwd')), [`${folder}\n`])
    assert.equal(await placement.move(chat.id, folder + '-other').catch(() => false), false)
    const fork = await world.api.forkChat(chat.id)
    const plain = await placement.start(project, { plain: true })
    assert.equal(await world.chat(plain).folder(), project)
    assert.deepEqual(settled, placement.movable ? settled.slice(0, 1) : [chat.id])
    assert.sameMembers(await world.api.chatsUnder(project), [chat.id, fork, plain])
    await scope.close()
    assert.equal(await (await world.newChat(project)).folder(), project)
  },

  async 'a blank chat takes over the preset and permission of another'({ ports: { placement, chats }, world }) {
    const project = world.folder()
    const [from, to] = [await world.newChat(project, { ptc: true }), await world.newChat(project)]
    await world.api.command(from.id, '/permission read-only')
    await placement.carry(from.id, to.id)
    assert.deepEqual([chats.live(to.id).preset, chats.permission(to.id)], [chats.live(from.id).preset, 'read-only'])
  },
} satisfies HostContract
