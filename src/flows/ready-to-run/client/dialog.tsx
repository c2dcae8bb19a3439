/** Where the user reads, edits and confirms a project's set-up command. */
import { useEffect, useState, type ReactNode } from 'react'
import { Button, Input } from '../../../platform/client/kit/controls.tsx'
import { CancelButton, Dialog } from '../../../platform/client/kit/dialog.tsx'
import { showError, showLayer } from '../../../platform/client/kit/layers.ts'
import { defineText, useText } from '../../../platform/client/text.ts'
import type { Subject } from '../../../worktree/client/extensions.ts'
import type { SetUpView } from '../protocol.ts'
import { confirmCommand, remote } from './state.ts'

const text = defineText({
  en: {
    title: 'Set-up command',
    about: 'It runs in each new worktree of this project, in the sandbox of that worktree’s chat.',
    command: 'Command',
    none: 'Leave empty for none',
    suggested: 'The lockfile suggests',
    caches: 'Beyond the sandbox, it may write only to these caches:',
    noCaches: 'It may write only where the chat’s own commands may.',
    finding: 'Looking for caches…',
    save: 'Confirm',
    saveAndRun: 'Confirm and run',
  },
  zh: {
    title: '初始化命令',
    about: '它会在此项目的每个新工作树中运行，并受该工作树所属对话的沙箱限制。',
    command: '命令',
    none: '留空表示不运行',
    suggested: '根据锁文件建议使用',
    caches: '除沙箱允许的位置外，它只能写入以下缓存：',
    noCaches: '它只能写入对话自身的命令可写的位置。',
    finding: '正在查找缓存…',
    save: '确认',
    saveAndRun: '确认并运行',
  },
})

/** Finding a cache can start its package manager. */
const TYPING_PAUSE_MS = 300

function Caches({ worktree, command }: { worktree: string; command: string }): ReactNode {
  const t = useText(text)
  const [folders, setFolders] = useState<string[]>()
  useEffect(() => {
    const asking = new AbortController()
    const ask = (): void => void remote.call('caches', { worktree, command }, asking.signal).then(setFolders, showError)
    const timer = setTimeout(ask, TYPING_PAUSE_MS)
    return () => {
      clearTimeout(timer)
      asking.abort()
    }
  }, [worktree, command])
  return (
    <div className="dd-muted" aria-live="polite">
      {t(!folders ? 'finding' : folders.length > 0 ? 'caches' : 'noCaches')}
      <ul className="dd-mono">
        {folders?.map((folder) => (
          <li key={folder}>{folder}</li>
        ))}
      </ul>
    </div>
  )
}

function Form({ chat, worktree, view, onClose }: Subject & { view: SetUpView; onClose: () => void }): ReactNode {
  const t = useText(text)
  const { suggestion } = view
  const [typed, setTyped] = useState(view.asks ? suggestion : (view.command ?? ''))
  const [busy, setBusy] = useState(false)
  const command = typed.trim()
  const canRun = chat !== undefined && command !== '' && worktree.state === 'ready' && view.run?.state !== 'running'

  async function save(andRun: boolean): Promise<void> {
    await confirmCommand(worktree.path, command)
    if (andRun && chat) await remote.call('run', { chat })
    onClose()
  }
  function submit(andRun: boolean): void {
    if (busy) return
    setBusy(true)
    void save(andRun)
      .catch(showError)
      .finally(() => setBusy(false))
  }

  const footer = (
    <>
      <CancelButton onClick={onClose} />
      <Button variant={canRun ? 'outline' : 'primary'} onClick={() => submit(false)}>
        {t('save')}
      </Button>
      {canRun && (
        <Button variant="primary" onClick={() => submit(true)}>
          {t('saveAndRun')}
        </Button>
      )}
    </>
  )
  return (
    <Dialog
      title={t('title')}
      description={t('about')}
      footer={footer}
      onSubmit={() => submit(canRun)}
      onClose={onClose}
    >
      <div className="dd-set-up-form">
        <Input
          data-autofocus
          aria-label={t('command')}
          placeholder={t('none')}
          spellCheck={false}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
        />
        {suggestion && suggestion !== command && (
          <div className="dd-muted">
            {t('suggested')}
            <button type="button" className="dd-wt-link dd-wt-action" onClick={() => setTyped(suggestion)}>
              {suggestion}
            </button>
          </div>
        )}
        {command && <Caches worktree={worktree.path} command={command} />}
      </div>
    </Dialog>
  )
}

function Loaded(props: Subject & { onClose: () => void }): ReactNode {
  const view = remote.useFeed('view', props.worktree.path).value
  return view && <Form {...props} view={view} />
}

export function editCommand(subject: Subject): Promise<void> {
  return showLayer((close) => <Loaded {...subject} onClose={() => close()} />)
}
