/** The terminal's calls, the tools of a shared tab, links, and `terminalPanel`. */
import { join } from 'node:path'
import { call } from '../dev/driver/model.ts'
import { attachTab } from '../dev/driver/terminal-socket.ts'
import { until } from '../dev/driver/until.ts'
import type { Spawned } from '../src/flows/terminal-panel/types.ts'
import { atTwoSizes, feed, modules, pathOf, range, ROUNDS } from './routes-rig.ts'

const USUAL = '2 other tabs, 1,000 lines of output, a line with 4 places'

export default atTwoSizes(USUAL, async ({ host, scale, time, step }) => {
  const lines = range(1000 * scale).map((at) => `\x1b[32m✓\x1b[0m 测试 ${at} passed in ${pathOf(at)}\n`)
  const folder = host.folder({ ...modules(40), 'out.log': `${lines.join('')}the end\n` })
  const chat = await host.newChat(folder)
  await chat.turn('Start.')
  await host.api.command(chat.id, '/permission danger-full-access')
  const others = await Promise.all(range(2 * scale).map(() => attachTab(host, chat.id)))
  const panel = <Value>(method: string, args = {}) => host.api.rpc<Value>(`terminalPanel/${method}`, { args })
  const places = range(4 * scale).map((at) => `at run (${pathOf(at)}:3:1)`)

  for (const _ of ROUNDS) {
    const tab = await attachTab(host, chat.id)
    const ask = (name: string, input = {}) =>
      time(`terminal: ${name}`, () => host.call('terminal', name, { chat: chat.id, id: tab.id, ...input }))
    tab.type('cat out.log')
    await tab.sees('the end')
    await time('share', () => host.call('shared-terminal', 'share', { chat: chat.id, tab: tab.id, shared: true }))
    const tabs = await time('terminal: tabs', () => feed<{ number: number }[]>(host, 'terminal/tabs', chat.id))
    const { number } = tabs.at(-1)!
    await step('read_terminal, wait_for', chat, call('read_terminal', { tab: number, wait_for: '^the end' }), /Matched/)
    await step('read_terminal', chat, call('read_terminal', { tab: number }), /the end/)
    await step('read_terminal, list', chat, call('read_terminal'), /bash/)
    await step('type_in_terminal', chat, call('type_in_terminal', { tab: number, text: 'echo $((6*7))\n' }), /^42/m)
    await time('links', () => host.call('open-path', 'links', { chat: chat.id, cwd: folder, text: places.join(' ') }))
    await ask('rename', { name: 'Tests' })
    await ask('signal', { signal: 'SIGINT' })
    await ask('terminate')
    await ask('restart')
    await ask('close', { ids: [tab.id], force: false })

    const spec = {
      argv: ['sh', '-c', `read go; cat '${join(folder, 'out.log')}'; read go`],
      cwd: '',
      rows: 24,
      cols: 80,
    }
    const { id } = await time('terminalPanel.spawn', () => panel<Spawned>('spawn', { spec }))
    const ended = async () => (await panel<{ delta: string }>('read', { id })).delta.includes('the end')
    await time('terminalPanel.write, and read it all', () =>
      panel('write', { id, text: '', submit: true }).then(() => until('the output', ended)),
    )
    const rest = { list: {}, resize: { id, cols: 60, rows: 30 }, terminate: { id }, dispose: { id } }
    for (const [method, args] of Object.entries(rest)) await time(`terminalPanel.${method}`, () => panel(method, args))
  }
  await Promise.all(others.map((tab) => tab.close()))
})
