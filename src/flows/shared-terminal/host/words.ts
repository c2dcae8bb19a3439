/** How tabs and keystrokes are put into words, for the model and for the approval card. */
import type { Localized } from '../../../platform/failure.ts'
import type { TerminalTab } from '../../../terminal/host/types.ts'

const MAX_COMMAND = 200

/** In quotes, with every character that would be invisible, or would move others, spelled out. */
export function quote(text: string): string {
  const spell = (char: string): string => `\\u{${char.codePointAt(0)?.toString(16)}}`
  return JSON.stringify(text).replace(/(?! )[\p{C}\p{Z}\p{Default_Ignorable_Code_Point}]/gu, spell)
}

export function nameOf({ info }: TerminalTab): string {
  return `tab ${info.number}${info.name ? ` ${quote(info.name)}` : ''}`
}

/** What has the keyboard. A stopped tab has no screen, and an ended shell never reports its last command's end. */
export function commandIn({ info, command }: TerminalTab): string | undefined {
  return info.status.kind === 'running' ? command?.slice(0, MAX_COMMAND) : undefined
}

export function describe(tab: TerminalTab): string {
  const { status, shell, cwd } = tab.info
  const command = commandIn(tab)
  const live = command === undefined ? shell : `running ${quote(command)}`
  const state = status.kind === 'exited' ? `exited (${status.signal ?? status.exitCode})` : live
  return `${nameOf(tab)}: ${status.kind === 'stopped' ? 'stopped, history only' : state}, in ${cwd}`
}

/** `line` is the tab's last: a question, or a prompt with whatever the user has left on it. */
export function questionFor({ info }: TerminalTab, text: string, line: string): Localized {
  const name = info.name ? quote(info.name) : info.number
  const [keys, after] = [quote(text), quote(line.slice(-MAX_COMMAND))]
  return {
    en: `Type ${keys} into terminal ${name}, which is outside the sandbox. Its last line is ${after}.`,
    zh: `向终端 ${name} 输入 ${keys}。该终端不在沙箱内，其最后一行是 ${after}。`,
  }
}
