/** Where the user reads, edits and confirms a project's set-up command. */
import { useEffect, useState, type ReactNode } from 'react'
import { Button, Input } from '../../../platform/client/kit/controls.tsx'
import { Dialog } from '../../../platform/client/kit/dialog.tsx'
import { showError, showLayer } from '../../../platform/client/kit/layers.ts'
import { useText } from '../../../platform/client/text.ts'
import type { Subject } from '../../../worktree/client/extensions.ts'
import type { SetUpView } from '../protocol.ts'
import { remote, text } from './state.ts'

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
    await remote.call('confirm', { worktree: worktree.path, command, name: t('name') })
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
      <Button variant="outline" onClick={onClose}>
        {t('cancel')}
      </Button>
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
    <Dialog title={t('title')} description={t('about')} footer={footer} onClose={onClose}>
      <div className="dd-set-up-form">
        <Input
          data-autofocus
          aria-label={t('command')}
          placeholder={t('none')}
          spellCheck={false}
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          onKeyDown={(event) => event.key === 'Enter' && !event.nativeEvent.isComposing && submit(canRun)}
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
