import { assert } from 'chai'
import { until } from '../../../dev/driver/until.ts'
import type { ClientContract } from '../contract.ts'

const shown = (text: string) => document.body.innerText.includes(text)

export default {
  async 'a row shows a call and its result, and leaves with its scope'({ ports: { toolRows }, scope, world }) {
    toolRows.add('get_goal', ({ call }) =>
      (toolRows.Row as Function)({
        state: call.state,
        icon: null,
        title: 'Our row',
        summary: `is ${call.state}`,
        children: `given ${call.input} it said ${call.output}`,
      }),
    )
    await world.turn(world.chat, 'Look.', [{ tool: 'get_goal', args: {} }])
    await until('the row', () => shown('Our row') && shown('is done'))
    assert.isFalse(shown('given'))
    ;[...document.querySelectorAll('span')].findLast((span) => span.innerText === 'Our row')!.click()
    await until('the result', () => /given \{\} it said \S/.test(document.body.innerText))
    await scope.close()
    await until('the stock row', () => !shown('Our row'))
  },
} satisfies ClientContract
