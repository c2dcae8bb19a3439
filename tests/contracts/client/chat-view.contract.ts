import { assert } from 'chai'
import { COMPOSER_INPUT } from '../../../dev/driver/generations/page.ts'
import { until } from '../../../dev/driver/until.ts'
import type { ClientContract } from '../contract.ts'

export default {
  async 'shows another chat from a place in its log; selection and shortcuts work'({ ports, world, dsh }) {
    const { chatView, slots, shortcuts, chats } = ports
    const other = await world.newChat()
    await world.turn(other, 'Inherited words.')
    const start = (await world.api.log(other)).at(-1)!.seq + 1
    await world.turn(other, 'Own words.', ['An answer.'])

    const [Embedded, { createElement }] = await Promise.all([chatView.load(), import('react')])
    let composer
    const props = {
      chat: other,
      start,
      placeholder: 'Embedded box',
      empty: null,
      answerAction: (text: string) => `action for ${text}`,
      onReady: (ready) => (composer = ready),
    }
    const box = { id: 'box', style: { position: 'fixed', inset: '0 0 0 60%' } }
    slots.overlay('probe', () => createElement('div', box, createElement(Embedded, props)))
    const shown = () => document.getElementById('box')?.innerText ?? ''
    await until('the transcript', () => shown().includes('action for An answer.'))
    assert.deepEqual(shown().match(/\w+ words/g), ['Own words'])
    assert.equal(chats.current.get(), world.chat)

    const hasFocus = () => document.activeElement!.matches(`#box ${COMPOSER_INPUT}`)
    assert.isFalse(hasFocus())
    chats.addToDraft(other, 'A draft.')
    composer.focus()
    assert.deepEqual([hasFocus(), composer.draft()], [true, 'A draft.'])
    // DSH 0.2's own embedded conversation takes no placeholder.
    if (!dsh.get('sidebarRight')) assert.equal(document.activeElement!.getAttribute('placeholder'), 'Embedded box')

    const select = (text: string) => {
      const path = `//*[text()="${text}"]`
      getSelection()!.selectAllChildren(
        document.evaluate(path, document, null, XPathResult.FIRST_ORDERED_NODE_TYPE).singleNodeValue!,
      )
      return chatView.selection()?.text
    }
    assert.deepEqual([select('Done.'), select('An answer.')], ['Done.', undefined])

    let presses = 0
    shortcuts.add({ id: 'probe', label: () => 'Probe', code: 'KeyJ', run: () => presses++ })
    const primary = navigator.platform.startsWith('Mac') ? 'metaKey' : 'ctrlKey'
    const press = (keys: object) =>
      document.body.dispatchEvent(new KeyboardEvent('keydown', { code: 'KeyJ', altKey: true, bubbles: true, ...keys }))
    await until('the shortcut', () => press({ [primary]: true }) !== undefined && presses > 0)
    press({})
    if (!dsh.get('shortcuts')) press({ ctrlKey: true, modifierAltGraph: true })
    assert.equal(presses, 1)
  },
} satisfies ClientContract
