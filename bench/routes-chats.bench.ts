/** The calls and tools of side chats and the REPL, and the platform's calls. */
import { call, runCode } from '../dev/driver/model.ts'
import type { ReplView } from '../src/repl/protocol.ts'
import type { SideChat } from '../src/side-chat/protocol.ts'
import { atTwoSizes, feed, range, ROUNDS } from './routes-rig.ts'

const USUAL = '10 turns of 3 kB, a message of 2 kB, 30 variables of 300 rows, a cell of 100 lines'

export default atTwoSizes(USUAL, async ({ host, scale, time, step }) => {
  const prose = (words: number, tag: unknown): string[] => range(words).map((at) => `finding ${String(tag)}.${at}, `)
  const main = await host.newChat(host.repo())
  for (const turn of range(10 * scale))
    await main.turn(`Question ${turn}?`, [call('job_list'), prose(200, turn).join('')])
  for (const round of ROUNDS) {
    const text = prose(150 * scale, round).join('')
    const { id } = await time('side chat: create', () => host.call<SideChat>('side-chat', 'create', { chat: main.id }))
    const ask = (name: string, input = {}) =>
      time(`side chat: ${name}`, () => host.call('side-chat', name, { id, ...input }))
    const side = host.chat(id)
    await step('read_chat', side, call('read_chat'), /finding/)
    await step('read_chat, find', side, call('read_chat', { find: 'finding 3.77' }), /finding 3.77/)
    await step('send_to_main', side, call('send_to_main', { text }), /Queued/)
    await ask('handOver', { text, key: `key-${round}` })
    await main.turn('Go on.')
    await step('send_to_side', main, call('send_to_side', { text }), /Queued/)
    await side.turn('Go on.')
    await time('side chat: list', () => feed(host, 'side-chat/list', main.id))
    for (const name of ['seen', 'close', 'reopen', 'promote']) await ask(name)
    await time('/devdesk doctor', () => host.api.command(main.id, '/devdesk doctor'))
    await time('settings: describe', () => host.call('platform', 'describe'))
    await time('settings: configure', () => host.configure('terminal', { fontSize: 10 + round }))
  }

  const ptc = await host.newChat(host.repo(), { ptc: true })
  const ask = (name: string) => host.call('repl', name, { chat: ptc.id })
  const count = 30 * scale
  const listed = () =>
    feed<ReplView>(host, 'repl/view', ptc.id, (view) => view.state === 'idle' && view.variables.length >= count)
  const declarations = range(count).map(
    (at) => `const rows${at} = Array.from({ length: 300 }, (_, id) => ({ id, of: '组 ${at}' }))`,
  )
  const cell = `let sum = 0\n${range(100 * scale)
    .map((at) => `sum += Math.max(${at}, 1) as number\n`)
    .join('')}'was'`
  for (const _ of ROUNDS) {
    await ptc.run(runCode(declarations.join('\n')))
    await time('REPL: variables', listed)
    const edit = call('edit_run_code', { edits: [{ old_string: "'was'", new_string: "'now'" }] })
    await step('edit_run_code, beside the cell itself', ptc, edit, /now/, runCode(cell))
    await host.configure('repl', { idleSeconds: 1 })
    await feed<ReplView>(host, 'repl/view', ptc.id, ({ state }) => state === 'asleep')
    await host.configure('repl', { idleSeconds: 900 })
    await time('REPL: wake', () => ask('wake').then(listed))
    await time('REPL: reset', () => ask('reset'))
  }
})
