import { assert } from 'chai'
import { bash, call } from '../../../dev/driver/model.ts'
import { until } from '../../../dev/driver/until.ts'
import type { HostContract } from '../contract.ts'

const specFor = (parent: string) =>
  ({ id: `btw-${crypto.randomUUID()}`, parent, history: 'whole', unfinished: 'Still going.' }) as const

export default {
  async 'a child inherits a running turn but not its queue, and stops alone'({ ports, world }) {
    const { childChats, chatLog, chats } = ports
    const parent = await world.newChat(world.folder())
    await parent.send('Start the job.', [bash('sleep 600')])
    await until('the tool', async () => (await chatLog.read(parent.id)).activity.kind === 'tool')
    await parent.send('Queued.')
    const spec = specFor(parent.id)
    const { start, parentEnd } = await childChats.create(spec)
    assert.isEmpty((await chatLog.read(spec.id, start)).entries)
    assert.isEmpty((await chatLog.read(parent.id, parentEnd)).entries)

    const child = world.chat(spec.id)
    const { requests } = await child.turn('Hello, child.')
    assert.match(requests[0].raw, /Start the job.*Still going.*Hello, child/)
    assert.notInclude(requests.at(-1)!.raw, 'Queued.')
    await child.send('Wait.', [bash('sleep 600')])
    await childChats.stop(child.id)
    assert.deepEqual([chats.isRunning(child.id), chats.isRunning(parent.id)], [false, true])
    await childChats.stop(parent.id)
  },

  async 'a child without history keeps the permission, and may have another folder'({ ports, world }) {
    const parent = await world.newChat(world.folder())
    await parent.turn('A secret.', [call('todo_write', { todos: [{ content: 'Tidy', status: 'pending' }] })])
    await world.api.command(parent.id, '/permission read-only')
    const spec = { ...specFor(parent.id), history: 'none', folder: world.folder() } as const
    await ports.childChats.create(spec)
    const { requests, results } = await world.chat(spec.id).turn('Where?', [bash('pwd')])
    assert.notInclude(requests[0].raw, 'A secret.')
    assert.deepEqual([results, ports.chats.permission(spec.id)], [[`${spec.folder}\n`], 'read-only'])
  },

  async 'a child that was unloaded continues'({ ports, world }) {
    const spec = specFor((await world.newChat(world.folder())).id)
    await ports.childChats.create(spec)
    await world.chat(spec.id).turn('Remember this.')
    await ports.childChats.unload(spec.id)
    assert.include((await world.chat(spec.id).turn('Go on.')).requests[0].raw, 'Remember this.')
  },

  async 'a promoted child continues, also once the port has closed'({ ports, scope, world }) {
    const spec = specFor((await world.newChat(world.folder())).id)
    await ports.childChats.create(spec)
    await world.chat(spec.id).turn('Remember this.')
    const listed = await ports.childChats.promote(spec.id, 'Kept')
    await scope.close()
    assert.isDefined(ports.chats.live(listed))
    assert.include((await world.chat(listed).turn('Go on.')).requests[0].raw, 'Remember this.')
  },
} satisfies HostContract
