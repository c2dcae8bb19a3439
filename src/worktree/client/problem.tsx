/** The choice that a chat offers when it cannot have its worktree. It never goes on without one. */
import { useState, type ReactNode } from 'react'
import { Button } from '../../platform/client/kit/controls.tsx'
import { showError } from '../../platform/client/kit/layers.ts'
import { defineText, useLocalize, useText } from '../../platform/client/text.ts'
import type { Localized } from '../../platform/failure.ts'
import { remote } from './remote.ts'
import './words.ts'

const text = defineText({
  en: {
    title: 'This chat waits for its worktree. Nothing you sent is lost.',
    retry: 'Try again',
    useProject: 'Use the main checkout',
  },
  zh: { title: '此对话正在等待工作树，已发送的消息不会丢失。', retry: '重试', useProject: '改用主检出目录' },
})

interface ProblemProps {
  chat: string
  problem: Localized
  /** The messages went to another chat. */
  onMoved: (chat: string) => Promise<void>
}

export function Problem({ chat, problem, onMoved }: ProblemProps): ReactNode {
  const t = useText(text)
  const localize = useLocalize()
  const [busy, setBusy] = useState(false)
  const choose = (choice: 'retry' | 'useProject'): void => {
    setBusy(true)
    void remote
      .call(choice, { chat })
      .then((next) => (next === chat ? undefined : onMoved(next)))
      .catch(showError)
      .finally(() => setBusy(false))
  }
  return (
    <div className="dd-wt-problem" role="alert">
      <div>
        <strong>{t('title')}</strong>
        {localize(problem)}
      </div>
      <Button variant="outline" size="sm" disabled={busy} onClick={() => choose('useProject')}>
        {t('useProject')}
      </Button>
      <Button variant="primary" size="sm" disabled={busy} onClick={() => choose('retry')}>
        {t('retry')}
      </Button>
    </div>
  )
}
