/** What the REPL's tests and benchmarks share. */
import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import type { ChatDriver } from '../../dev/driver/chat.ts'
import { runCode, textOf } from '../../dev/driver/model.ts'
import { until } from '../../dev/driver/until.ts'

/** Runs the cells in one turn, and gives their results as the model received them. */
export const cells = (chat: ChatDriver, ...codes: string[]): Promise<string[]> => chat.run(...codes.map(runCode))

export const cell = async (chat: ChatDriver, code: string): Promise<string> => (await cells(chat, code))[0]!

/** Every process that runs, leaving out those that have ended but were not collected. */
function processes(): { pid: number; parent: number; kilobytes: number; command: string }[] {
  return execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,rss=,stat=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => state && !state.startsWith('Z'))
    .map(([pid, parent, size, , ...words]) => ({
      pid: Number(pid),
      parent: Number(parent),
      kilobytes: Number(size),
      command: words.join(' '),
    }))
}

export const isRunning = (pid: number | string): boolean => processes().some((each) => each.pid === Number(pid))

export const kernelsOf = (host: number): ReturnType<typeof processes> =>
  processes().filter(({ parent, command }) => parent === host && command.includes('kernel.js'))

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
