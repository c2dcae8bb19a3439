/** The words and styles that the chip and the list share. */
import { addStyles } from '../../platform/client/styles.ts'
import { defineText, translator } from '../../platform/client/text.ts'
import type { WorktreeView } from '../protocol.ts'
import css from './chip.css'

addStyles(css)

const t = translator(
  defineText({
    en: {
      checkout: 'Checking out…',
      fetch: 'Fetching…',
      restore: 'Restoring…',
      remove: 'Removing…',
      missing: 'Folder deleted',
      removed: 'Removed',
      saved: 'Removed, {n} saved',
      uncommitted: '{n} uncommitted',
      commit: '1 commit',
      commits: '{n} commits',
      merged: 'merged',
      clean: 'No changes',
    },
    zh: {
      checkout: '正在检出…',
      fetch: '正在获取…',
      restore: '正在恢复…',
      remove: '正在移除…',
      missing: '文件夹已被删除',
      removed: '已移除',
      saved: '已移除，已保存 {n} 项',
      uncommitted: '{n} 项未提交',
      commit: '1 个提交',
      commits: '{n} 个提交',
      merged: '已合并',
      clean: '无更改',
    },
  }),
)

/** Empty while nothing is known yet. */
export function statusOf({ state, progress, changes, saved }: WorktreeView): string {
  if (progress) return t(progress.step) + (progress.percent === undefined ? '' : ` ${progress.percent}%`)
  if (state === 'missing' || state === 'removed') return saved ? t('saved', { n: saved }) : t(state)
  if (!changes) return ''
  const { uncommitted, ahead, merged } = changes
  const parts = [
    ahead && t(ahead === 1 ? 'commit' : 'commits', { n: ahead }),
    ahead && merged && t('merged'),
    uncommitted && t('uncommitted', { n: uncommitted }),
  ]
  return parts.filter(Boolean).join(' · ') || t('clean')
}
