/** The ports that the platform itself needs. A page takes seconds to load, so each check covers several. */
import { assert } from 'chai'
import { until } from '../../../dev/driver/until.ts'
import type { ClientContract } from '../contract.ts'

const shown = (text: string) => document.body.innerText.includes(text)

export default {
  async 'slots and frame make room, and give it back'({ ports: { slots, frame }, scope, world }) {
    const places = ['header', 'composer-tools', 'above-composer', 'under-composer'] as const
    for (const place of places) slots.inChat(place, { id: place, order: 0 }, ({ chat }) => `${place} of ${chat}`)
    slots.overlay('probe', () => 'in the overlay')
    await until(
      'every slot',
      () => places.every((place) => shown(`${place} of ${world.chat}`)) && shown('in the overlay'),
    )

    const composer = () => document.querySelector('textarea')!.getBoundingClientRect()
    const before = composer()
    const dock = document.createElement('div')
    dock.style.cssText = 'height: 200px; flex: none'
    scope.defer(frame.attachBelow(dock))
    frame.reserveRight(400)
    await until('room', () => composer().bottom <= innerHeight - 200 && composer().right <= innerWidth - 400)
    assert.include(dock.getBoundingClientRect().toJSON(), { bottom: innerHeight, right: innerWidth - 400 })

    await scope.close()
    await until(
      'the stock page',
      () => !shown(world.chat) && !shown('in the overlay') && composer().right === before.right,
    )
  },

  async 'chats and commands follow the main view'({ ports: { chats, commands }, world }) {
    assert.equal(chats.current.get(), world.chat)
    assert.include(chats.summaries.get().get(world.chat), { blank: false, running: false, waiting: false })
    const ran: string[] = []
    commands.onRun('permission', (chat) => ran.push(chat))
    await world.say('/permission read-only')
    await until('the command', () => ran.includes(world.chat))

    const other = await world.newChat()
    await world.turn(other, 'Hello.')
    await until('the other chat', () => chats.summaries.get().get(other)?.blank === false)
    const seen: unknown[] = []
    chats.current.listen(() => seen.push(chats.current.get()))
    chats.open(other)
    await until('the switch', () => seen.includes(other))
    chats.addToDraft(other, 'one')
    chats.addToDraft(other, 'two')
    await until('the draft', () => document.querySelector('textarea')?.value === 'one\n\ntwo')
  },

  async 'look follows the settings, and address reaches the host'({ ports: { look, address }, scope, world }) {
    assert.deepEqual([look.language.get(), look.dark.get()], ['en', false])
    assert.containsAllKeys(look.components, ['Button', 'Input', 'Tooltip', 'Menu', 'Modal'])
    const heard = new Set<unknown>()
    for (const value of [look.language, look.dark]) value.listen(() => heard.add(value.get()))
    scope.defer(() => world.api.setLook({ language: 'en', theme: 'light' }))
    await world.api.setLook({ language: 'zh', theme: 'dark' })
    await until('the new look', () => heard.has('zh') && heard.has(true))

    assert.equal((await fetch(address.http('devdesk/nothing'))).headers.get('content-type'), 'application/json')
    const socket = new WebSocket(address.socket('devdesk/socket?to=platform/feeds'))
    await until('the socket', () => socket.readyState === WebSocket.OPEN)
    socket.close()
  },
} satisfies ClientContract
