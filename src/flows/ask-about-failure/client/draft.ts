/** What goes into a composer for a failed command, or for selected output. */
import { defineText, translator } from '../../../platform/client/text.ts'
import { fenced } from '../../../platform/fenced.ts'
import type { FailedCommand, SelectedText } from '../../../terminal/client/types.ts'
import { excerpt } from '../../excerpt.ts'

const OUTPUT_CHARS = 8000
/** The user chose this text, so more of it is kept. */
const SELECTION_CHARS = 32_000

const t = translator(
  defineText({
    en: {
      failed: 'This command failed in my terminal with exit status {status}.\nFolder: {folder}',
      selected: 'From my terminal.\nFolder: {folder}',
    },
    zh: {
      failed: '这条命令在我的终端中失败了，退出状态为 {status}。\n文件夹：{folder}',
      selected: '来自我的终端。\n文件夹：{folder}',
    },
  }),
)

export function draftOf(target: FailedCommand | SelectedText): string {
  if ('text' in target) {
    const text = excerpt(target.text.replaceAll('\r\n', '\n'), SELECTION_CHARS)
    return `${t('selected', { folder: target.tab.cwd })}\n${fenced(text)}\n`
  }
  const { command, exitCode, cwd, output, tab } = target
  const session = `$ ${command}\n${excerpt(output, OUTPUT_CHARS)}`.trimEnd()
  return `${t('failed', { status: exitCode, folder: cwd || tab.cwd })}\n${fenced(session)}\n`
}
