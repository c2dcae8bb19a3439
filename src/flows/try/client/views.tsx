/** Where an attempt shows: while it starts, above its transcript, and in the list of worktrees. */
import { GitFork } from 'lucide-react'
import type { ReactNode } from 'react'
import { Button, Spinner } from '../../../platform/client/kit/controls.tsx'
import { showError, showLayer } from '../../../platform/client/kit/layers.ts'
import { useChat } from '../../../platform/client/page.ts'
import { addStyles } from '../../../platform/client/styles.ts'
import { useText } from '../../../platform/client/text.ts'
import { AdoptDialog, CompareDialog, DiscardDialog, type Subject } from './dialogs.tsx'
import { remote } from './remote.ts'
import { text } from './text.ts'
import css from './try.css'

addStyles(css)

const DIALOGS = [
  ['compare', CompareDialog],
  ['adopt', AdoptDialog],
  ['discard', DiscardDialog],
] as const

export function Starting({ chat }: { chat: string }): ReactNode {
  const t = useText(text)
  return (
    <div className="dd-try-starting">
      <Spinner />
      <output>{t('starting')}</output>
      <Button variant="ghost" size="sm" onClick={() => void remote.call('cancel', { chat }).catch(showError)}>
        {t('cancel')}
      </Button>
    </div>
  )
}

export function Bar(subject: Subject): ReactNode {
  const t = useText(text)
  const attempt = remote.useFeed('attempt', subject.side.id).value
  if (!attempt) return null
  return (
    <section className="dd-bar dd-try-bar" aria-label={t('bar')}>
      <GitFork />
      <span className="dd-grow" title={attempt.branch}>
        {t(attempt.adopted ? 'adopted' : 'bar')} · {attempt.branch}
      </span>
      {DIALOGS.map(([name, Dialog]) => (
        <Button
          key={name}
          variant={name === 'adopt' ? 'outline' : 'ghost'}
          size="sm"
          onClick={() => void showLayer((close) => <Dialog {...subject} onClose={close} />)}
        >
          {t(name)}
        </Button>
      ))}
    </section>
  )
}

export function Origin({ branch }: { branch: string }): ReactNode {
  const t = useText(text)
  const title = useChat(remote.useFeed('attempt', branch).value?.parent)?.title
  return title && <small className="dd-muted">{t('origin', { title })}</small>
}
