/** The two things that the terminal asks: a tab's name, and whether to end what is running. */
import { useState, type ReactNode } from 'react'
import { Button, Input } from '../../platform/client/kit/controls.tsx'
import { confirm, Dialog } from '../../platform/client/kit/dialog.tsx'
import { showLayer } from '../../platform/client/kit/layers.ts'
import { remote } from './state.ts'
import { nameOf, t } from './text.ts'
import type { TabTarget } from './types.ts'

function Rename({ initial, answer }: { initial: string; answer: (name?: string) => void }): ReactNode {
  const [name, setName] = useState(initial)
  const footer = (
    <>
      <Button variant="outline" onClick={() => answer()}>
        {t('cancel')}
      </Button>
      <Button variant="primary" onClick={() => answer(name)}>
        {t('rename')}
      </Button>
    </>
  )
  return (
    <Dialog title={t('renameTitle')} footer={footer} onClose={() => answer()}>
      <Input
        data-autofocus
        aria-label={t('nameField')}
        maxLength={100}
        value={name}
        onFocus={(event) => event.target.select()}
        onChange={(event) => setName(event.target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter' || event.nativeEvent.isComposing) return
          // The focus returns to the terminal, which must not get the rest of this key.
          event.preventDefault()
          answer(name)
        }}
      />
    </Dialog>
  )
}

export async function renameTab({ chat, tab }: TabTarget): Promise<void> {
  const name = await showLayer<string | undefined>((answer) => <Rename initial={nameOf(tab)} answer={answer} />)
  if (name !== undefined) await remote.call('rename', { chat, id: tab.id, name })
}

export async function closeTabs(chat: string, ids: string[]): Promise<void> {
  const jobs = await remote.call('close', { chat, ids, force: false })
  if (jobs.length === 0) return
  const children = (
    <ul className="dd-term-jobs dd-mono">
      {jobs.map(({ command }, index) => (
        <li key={index}>{command}</li>
      ))}
    </ul>
  )
  if (await confirm({ title: t('endTitle'), description: t('endAbout'), children, action: t('end') })) {
    await remote.call('close', { chat, ids, force: true })
  }
}
