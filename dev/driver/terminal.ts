/** Works a terminal in the page, for tests and benchmarks. */
import type { Terminal } from '@xterm/xterm'
import type { Locator, Page } from 'playwright-core'
import { scratchFolder, writeFiles } from './folders.ts'
import { until } from './until.ts'

export type TerminalElement = HTMLElement & { xterm: Terminal }

/** An environment for the host with bash and a home of its own, whose prompt is `$ `. The caller removes `HOME`. */
export function plainShell(): { HOME: string; SHELL: string; LANG: string } {
  const HOME = scratchFolder('user')
  writeFiles(HOME, { '.bash_profile': `PS1='$ '\nPATH='${process.env.PATH}'\n` })
  return { HOME, SHELL: '/bin/bash', LANG: 'C.UTF-8' }
}

export interface TerminalDriver {
  element: Locator
  /** Every row of the screen that is showing, with its scrollback, without the blank ones at the end. */
  rows(): Promise<string[]>
  /** Waits until the rows, joined by line breaks, match. In a flood, look at the last few only. */
  sees(pattern: RegExp, lastRows?: number): Promise<RegExpExecArray>
  /** Types a line and Enter. */
  enter(line: string): Promise<void>
  /** Runs a command at the prompt and gives the rows that it printed. */
  run(command: string): Promise<string[]>
  /** Moves the mouse to the middle of a cell on screen. */
  pointAt(column: number, row: number): Promise<void>
}

let commands = 0

/** The terminal in one of the dock's panes. */
export function terminalIn(page: Page, pane = 0): TerminalDriver {
  const element = page.locator('.dd-term').nth(pane)
  const text = (lastRows = Infinity): Promise<string> =>
    element.evaluate(({ xterm }: TerminalElement, count) => {
      const { active } = xterm.buffer
      const rows = []
      for (let y = Math.max(active.length - count, 0); y < active.length; y++) {
        rows.push(active.getLine(y)!.translateToString(true).trimEnd())
      }
      return rows.join('\n').trimEnd()
    }, lastRows)
  const rows = async (): Promise<string[]> => (await text()).split('\n')
  const sees: TerminalDriver['sees'] = (pattern, lastRows) =>
    until(`the terminal to show ${pattern}`, async () => pattern.exec(await text(lastRows)))
  async function enter(line: string): Promise<void> {
    await element.locator('textarea').focus()
    await page.keyboard.insertText(line)
    await page.keyboard.press('Enter')
  }
  return {
    element,
    rows,
    sees,
    enter,
    async pointAt(column, row) {
      const { x, y } = await element.evaluate(({ xterm }: TerminalElement) => ({ x: xterm.cols, y: xterm.rows }))
      const box = (await element.locator('.xterm-screen').boundingBox())!
      await page.mouse.move(box.x + ((column + 0.5) * box.width) / x, box.y + ((row + 0.5) * box.height) / y)
    },
    async run(command) {
      const id = ++commands
      await sees(/\$$/)
      await enter(`echo "<"${id}; ${command}; echo ${id}">"`)
      const [, output = ''] = await sees(new RegExp(`^<${id}\\n([^]*?)\\n?${id}>\\n\\$`, 'm'))
      return output.split('\n')
    },
  }
}

export const terminalButton = (page: Page): Locator => page.getByRole('button', { name: /^(Terminal|终端)$/ })

/** Opens the dock and waits for a prompt. */
export async function openTerminal(page: Page): Promise<TerminalDriver> {
  await terminalButton(page).click()
  const terminal = terminalIn(page)
  await terminal.sees(/\$$/)
  return terminal
}
