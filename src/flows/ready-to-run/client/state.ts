/** The line's words, and the styles and connection that it shares with the dialog. */
import { connect } from '../../../platform/client/remote.ts'
import { addStyles } from '../../../platform/client/styles.ts'
import { defineText, localize } from '../../../platform/client/text.ts'
import type { api } from '../protocol.ts'
import css from './set-up.css'

addStyles(css)

export const remote = connect<typeof api>('ready-to-run')

export const text = defineText({
  en: {
    name: 'Set-up',
    offer: 'Set up new worktrees with',
    changed: 'The lockfile has changed. Set up with',
    review: 'Review…',
    decline: 'No thanks',
    planned: 'Will set up with',
    needed: 'Not set up',
    running: 'Setting up with',
    done: 'Set up',
    failed: 'Set-up failed with exit status {status}',
    unstarted: 'Set-up could not start. {problem}',
    stopped: 'Set-up was stopped',
    output: 'Show output',
    run: 'Run set-up',
    again: 'Run again',
    stop: 'Stop',
  },
  zh: {
    name: '初始化',
    offer: '用此命令初始化新工作树：',
    changed: '锁文件已变化。改用此命令初始化：',
    review: '查看…',
    decline: '不需要',
    planned: '将运行初始化：',
    needed: '尚未初始化',
    running: '正在初始化：',
    done: '已初始化',
    failed: '初始化失败，退出状态为 {status}',
    unstarted: '初始化无法启动。{problem}',
    stopped: '初始化已停止',
    output: '查看输出',
    run: '运行初始化',
    again: '重新运行',
    stop: '停止',
  },
})

/** An empty command means none. `name` is for its terminal tab. */
export function confirmCommand(worktree: string, command: string): Promise<unknown> {
  return remote.call('confirm', { worktree, command, name: localize(text).name })
}
