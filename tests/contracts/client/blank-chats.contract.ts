import { assert } from 'chai'
import { until } from '../../../dev/driver/until.ts'
import type { ClientContract } from '../contract.ts'

export default {
  async 'a blank chat is replaced by the chosen one, with its draft'({ ports: { blankChats, chats }, world }) {
    const [first, second] = [await world.newChat(), await world.newChat()]
    await blankChats.open(first)
    await until('the blank chat', () => chats.current.get() === first && chats.summaries.get().has(second))
    chats.addToDraft(first, 'Half a thought')
    const asked: unknown[] = []
    blankChats.choose(async (project, blanks) => {
      asked.push(project, blanks.includes(first), blanks.includes(world.chat))
      return { reuse: second }
    })
    await blankChats.replace(first, async (next) => void asked.push(next))
    assert.deepEqual(asked, [world.project, true, false, second])
    await until(
      'the draft',
      () => chats.current.get() === second && document.querySelector('textarea')?.value.includes('Half a thought'),
    )
  },
} satisfies ClientContract
