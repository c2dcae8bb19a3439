/** What the REPL's tests and benchmarks share. */
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { ChatDriver } from '../../dev/driver/chat.ts'
import { runCode, textOf } from '../../dev/driver/model.ts'
import { childrenOf, type Process } from '../../dev/driver/processes.ts'
import { until } from '../../dev/driver/until.ts'

/** Runs the cells in one turn, and gives their results as the model received them. */
export const cells = (chat: ChatDriver, ...codes: string[]): Promise<string[]> => chat.run(...codes.map(runCode))

export const cell = async (chat: ChatDriver, code: string): Promise<string> => (await cells(chat, code))[0]!

export const kernelsOf = (host: number): Process[] =>
  childrenOf(host).filter(({ command }) => command.includes('kernel.js'))

let started = 0

/** Starts a turn with one cell, and resolves once that cell is running. `result` is for after the turn has ended. */
export async function startCell(chat: ChatDriver, code: string): Promise<{ result: () => Promise<string> }> {
  const marker = join(await chat.folder(), `started-${++started}`)
  const mark = `require('node:fs').writeFileSync(${JSON.stringify(marker)}, '');`
  await chat.send(`Start cell ${started}.`, [runCode(mark + code)])
  await until('the cell to start', () => existsSync(marker))
  return {
    async result() {
      await chat.idle()
      const { requests } = await chat.turn(`And after cell ${started}?`)
      return textOf(requests[0]!.messages.findLast(({ role }) => role === 'tool')!)
    },
  }
}
