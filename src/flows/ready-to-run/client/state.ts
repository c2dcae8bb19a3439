/** The words, styles and connection that the line and the dialog share. */
import { connect } from '../../../platform/client/remote.ts'
import { addStyles } from '../../../platform/client/styles.ts'
import { defineText } from '../../../platform/client/text.ts'
import type { api } from '../protocol.ts'
import css from './set-up.css'

addStyles(css)

export const remote = connect<typeof api>('ready-to-run')

export const text = defineText({
  en: {
    name: 'Set-up',
    title: 'Set-up command',
    about: 'It runs in each new worktree of this project, in the sandbox of that worktree’s chat.',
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
    command: 'Command',
    none: 'Leave empty for none',
    suggested: 'The lockfile suggests',
    caches: 'Beyond the sandbox, it may write only to these caches:',
    noCaches: 'It may write only where the chat’s own commands may.',
    finding: 'Looking for caches…',
    cancel: 'Cancel',
    save: 'Confirm',
    saveAndRun: 'Confirm and run',
  },
  zh: {
    name: '初始化',
    title: '初始化命令',
    about: '它会在此项目的每个新工作树中运行，并受该工作树所属对话的沙箱限制。',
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
    command: '命令',
    none: '留空表示不运行',
    suggested: '根据锁文件建议使用',
    caches: '除沙箱允许的位置外，它只能写入以下缓存：',
    noCaches: '它只能写入对话自身的命令可写的位置。',
    finding: '正在查找缓存…',
    cancel: '取消',
    save: '确认',
    saveAndRun: '确认并运行',
  },
})
