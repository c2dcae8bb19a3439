/** The line by the composer that says where a chat works, and leads to everything that can be done about it. */
import { ChevronDown, Copy, Folder, GitBranch, X } from 'lucide-react'
import { useEffect, useRef, useState, type ReactNode, type RefObject } from 'react'
import { Tooltip } from '../../platform/client/kit/controls.tsx'
import { copyPath, showError } from '../../platform/client/kit/layers.ts'
import { useObservable } from '../../platform/client/page.ts'
import { remembered } from '../../platform/client/remembered.ts'
import { defineText, useLocalize, useText } from '../../platform/client/text.ts'
import type { ChatView } from '../protocol.ts'
import { ExtraRows } from './extra-rows.tsx'
import { remote } from './remote.ts'
import { statusOf } from './words.ts'

const text = defineText({
  en: {
    chip: 'Worktree of this chat',
    main: 'Main checkout',
    blank: 'New worktree',
    from: 'New worktree from {base}',
    detached: 'detached',
    copy: 'Copy path',
    changes: 'Show changes',
    cancel: 'Cancel',
    skip: 'Skip',
    restore: 'Restore',
    leftBehind: 'Uncommitted edits in the main checkout ({n}) are not included.',
    copyIn: 'Copy them in',
    dismiss: 'Dismiss',
  },
  zh: {
    chip: '此对话的工作树',
    main: '主检出目录',
    blank: '新工作树',
    from: '基于 {base} 的新工作树',
    detached: '游离状态',
    copy: '复制路径',
    changes: '查看更改',
    cancel: '取消',
    skip: '跳过',
    restore: '恢复',
    leftBehind: '主检出目录中未提交的修改（{n} 项）未包含在内。',
    copyIn: '复制进来',
    dismiss: '忽略',
  },
})

const TYPING_PAUSE_MS = 10_000
const MAX_DISMISSED = 200
const dismissed = remembered<string[]>('worktree.dismissed', [])

type Actions = typeof import('./actions.tsx')
const act = (run: (actions: Actions) => unknown): void => void import('./actions.tsx').then(run).catch(showError)

/** Tells the host when the user looks at this chat or types its first message, which is when it needs to be current. */
function useAttention(chat: string, blank: boolean): RefObject<HTMLDivElement> {
  const line = useRef<HTMLDivElement>(null)
  useEffect(() => {
    const attend = (why: 'opened' | 'focused' | 'typing'): void =>
      void remote.call('attend', { chat, why }).catch(() => {})
    const listening = new AbortController()
    let typedAt = 0
    const onInput = (): void => {
      if (!blank || Date.now() - typedAt < TYPING_PAUSE_MS) return
      typedAt = Date.now()
      attend('typing')
    }
    attend('opened')
    addEventListener('focus', () => attend('focused'), listening)
    addEventListener('input', onInput, listening)
    // A commit made in a terminal sends no event, so the chip also catches up when the user reaches for it.
    for (const type of ['pointerenter', 'focusin'])
      line.current?.addEventListener(type, () => attend('focused'), listening)
    return () => listening.abort()
  }, [chat, blank])
  return line
}

function Note({ id, children, action }: { id: string; children: string; action?: ReactNode }): ReactNode {
  const t = useText(text)
  const gone = useObservable(dismissed)
  if (gone.includes(id)) return null
  const dismiss = (): void => dismissed.set([...gone, id].slice(-MAX_DISMISSED))
  return (
    <div className="dd-wt-line dd-wt-note">
      <span>{children}</span>
      {action}
      <button type="button" className="dd-wt-link" aria-label={t('dismiss')} onClick={dismiss}>
        <X />
      </button>
    </div>
  )
}

function Link({ run, children }: { run: () => Promise<unknown>; children: string }): ReactNode {
  const [busy, setBusy] = useState(false)
  const onClick = (): void => {
    setBusy(true)
    void run()
      .catch(showError)
      .finally(() => setBusy(false))
  }
  return (
    <button type="button" className="dd-wt-link dd-wt-action" disabled={busy} onClick={onClick}>
      {children}
    </button>
  )
}

function Details({ chat, worktree }: { chat: string; worktree: NonNullable<ChatView['worktree']> }): ReactNode {
  const t = useText(text)
  const localize = useLocalize()
  const { branch, path, state, progress, changes, baseBranch, leftBehind } = worktree
  const line = useAttention(chat, state === 'blank')
  const begun = changes ? (changes.head ?? `${branch} (${t('detached')})`) : branch
  const name = state === 'blank' ? t(baseBranch ? 'from' : 'blank', { base: baseBranch }) : begun
  const copyIn = async (): Promise<void> => (await import('./actions.tsx')).copyIn(branch)
  return (
    <>
      <div ref={line} className="dd-wt-line">
        <button
          type="button"
          className="dd-wt-link"
          aria-haspopup="menu"
          onClick={({ currentTarget }) => act((actions) => actions.openMenu(currentTarget, { chat, worktree }))}
        >
          <GitBranch />
          {name}
          <ChevronDown />
        </button>
        {changes && !progress ? (
          <Tooltip label={t('changes')} side="top">
            <button type="button" className="dd-wt-link" onClick={() => act((actions) => actions.showDiff(worktree))}>
              {statusOf(worktree)}
            </button>
          </Tooltip>
        ) : (
          <output>{statusOf(worktree)}</output>
        )}
        {progress && progress.step !== 'remove' && (
          <Link run={() => remote.call('cancel', { branch })}>{t(progress.step === 'fetch' ? 'skip' : 'cancel')}</Link>
        )}
        {!progress && (state === 'removed' || state === 'missing') && (
          <Link run={() => remote.call('restore', { branch })}>{t('restore')}</Link>
        )}
        <Tooltip label={t('copy')} side="top">
          <button
            type="button"
            className="dd-wt-link dd-wt-path"
            aria-label={`${t('copy')}: ${path}`}
            onClick={() => copyPath(path)}
          >
            <span>
              <bdi>{path}</bdi>
            </span>
            <Copy />
          </button>
        </Tooltip>
      </div>
      {worktree.notes.map((note) => (
        <Note key={note.en} id={`${branch} ${note.en}`}>
          {localize(note)}
        </Note>
      ))}
      {leftBehind && state !== 'removed' ? (
        <Note id={branch} action={<Link run={copyIn}>{t('copyIn')}</Link>}>
          {t('leftBehind', { n: leftBehind })}
        </Note>
      ) : null}
      <ExtraRows place="chip" chat={chat} worktree={worktree} />
    </>
  )
}

export function Chip({ chat, worktree }: { chat: string; worktree: ChatView['worktree'] }): ReactNode {
  const t = useText(text)
  return (
    <section className="dd-wt-chip" aria-label={t('chip')}>
      {worktree ? (
        <Details chat={chat} worktree={worktree} />
      ) : (
        <button type="button" className="dd-wt-link" onClick={() => act((actions) => actions.showList())}>
          <Folder />
          {t('main')}
        </button>
      )}
    </section>
  )
}
