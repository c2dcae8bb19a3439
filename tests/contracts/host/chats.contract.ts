import { assert } from 'chai'
import type { HostContract } from '../contract.ts'

export default {
  async 'describes a chat and its fork'({ ports: { chats }, world }) {
    const folder = world.folder()
    const chat = await world.newChat(folder)
    await chat.turn('Hello.')
    const fork = await world.api.forkChat(chat.id)
    assert.include(chats.live(chat.id), { id: chat.id, folder, parent: undefined, subagent: false, inherited: 0 })
    assert.include(await chats.load(fork), { folder, subagent: false })
    assert.isAbove((await chats.find(fork))!.inherited, 0)
    assert.includeMembers(
      (await chats.list()).map(({ id }) => id),
      [chat.id, fork],
    )
    assert.isUndefined(await chats.find('nobody'))
    assert.instanceOf(await chats.load('nobody').catch((error) => error), Error)
  },

  async 'announces a turn in order, until the scope closes'({ ports: { chats }, scope, world }) {
    const seen: string[] = []
    chats.on('opened', ({ how }) => seen.push(`opened ${how}`))
    chats.on('message', ({ human }) => human && seen.push('message'))
    chats.on('status', ({ chat, running }) => seen.push(`running ${running} ${chats.isRunning(chat.id)}`))
    chats.on('turn-start', ({ turn }) => seen.push(`start ${turn}`))
    chats.on('turn-end', ({ turn }) => seen.push(`end ${turn}`))
    const chat = await world.newChat(world.folder())
    await chat.turn('Hello.')
    await scope.close()
    await chat.turn('Again.')
    assert.deepEqual(seen, ['opened new', 'message', 'running true true', 'start 1', 'end 1', 'running false false'])
  },

  async 'a note waits for the next step'({ ports: { chats }, world }) {
    const chat = await world.newChat(world.folder())
    await chats.note(chat.id, { text: 'The {{kettle}} is on.', summary: 'Kettle' })
    assert.isFalse(chats.isRunning(chat.id))
    assert.include((await chat.turn('Hello.')).requests[0].raw, 'The {{kettle}} is on.')
  },

  async 'follows the permission'({ ports: { chats }, world }) {
    const chat = await world.newChat(world.folder())
    const seen: string[] = []
    chats.on('permission', ({ permission }) => seen.push(permission))
    assert.equal(chats.permission(chat.id), 'workspace-write')
    await world.api.command(chat.id, '/permission read-only')
    assert.deepEqual([seen, chats.permission(chat.id)], [['read-only'], 'read-only'])
  },
} satisfies HostContract
