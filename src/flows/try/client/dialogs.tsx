/** Comparing, adopting and discarding. Each shows what it will do before it does it. */
import { useState, type ReactNode } from 'react'
import { Button } from '../../../platform/client/kit/controls.tsx'
import { Dialog } from '../../../platform/client/kit/dialog.tsx'
import { Guarded } from '../../../platform/client/kit/guarded.tsx'
import { toast } from '../../../platform/client/kit/layers.ts'
import { Pending, useLoad } from '../../../platform/client/kit/load.tsx'
import { Paths, TaskDialog } from '../../../platform/client/kit/task-dialog.tsx'
import { useChat } from '../../../platform/client/page.ts'
import { useText } from '../../../platform/client/text.ts'
import type { SideChat } from '../../../side-chat/protocol.ts'
import { Obstacles } from '../../../worktree/client/home-dialogs.tsx'
import type { WorktreeUi } from '../../../worktree/client/index.tsx'
import type { Outcome } from '../../../worktree/protocol.ts'
import { remote } from './remote.ts'
import { text } from './text.ts'

export interface Subject extends Pick<WorktreeUi, 'DiffView'> {
  side: SideChat
}

type Props = Subject & { onClose: () => void }

export function CompareDialog(props: Props): ReactNode {
  const { side, DiffView, onClose } = props
  const { id } = side
  const t = useText(text)
  const [Next, setNext] = useState<(props: Props) => ReactNode>()
  const loaded = useLoad((signal) => remote.call('compare', { id }, signal))
  const diff = loaded.value
  if (Next) return <Next {...props} />
  const footer = (
    <>
      <Button variant="outline" onClick={() => setNext(() => DiscardDialog)}>
        {t('discard')}…
      </Button>
      <Button variant="primary" onClick={() => setNext(() => AdoptDialog)}>
        {t('adopt')}…
      </Button>
    </>
  )
  return (
    <Dialog wide title={t('compareTitle')} description={t('compareAbout')} footer={footer} onClose={onClose}>
      <Pending {...loaded} />
      {diff && (
        <Guarded panel>
          <DiffView
            diff={diff}
            patch={(path, signal) => remote.call('patch', { id, from: diff.from, to: diff.to, path }, signal)}
          />
        </Guarded>
      )}
    </Dialog>
  )
}

export function AdoptDialog(props: Props): ReactNode {
  const working = useChat(props.side.id)?.running ?? false
  // The preview is taken again when the attempt stops.
  return <Adoption key={String(working)} {...props} working={working} />
}

function Adoption({ side: { id, parent }, working, onClose }: Props & { working: boolean }): ReactNode {
  const t = useText(text)
  const parentWorking = useChat(parent)?.running
  const loaded = useLoad((signal) => remote.call('adopt', { id, preview: true }, signal))
  const [refused, setRefused] = useState<Outcome>()
  const outcome = refused ?? loaded.value
  const { files = [], conflicts = [], inTheWay = [] } = outcome ?? {}
  const blocked = conflicts.length + inTheWay.length > 0
  const ready = files.length > 0 && !blocked && !working
  async function run(): Promise<void> {
    const result = await remote.call('adopt', { id, preview: false })
    if (!result.done) return setRefused(result)
    toast(t('done', { n: result.files.length }))
    onClose()
  }
  const words = { title: t('adoptTitle'), description: t('adoptAbout'), action: t('adopt') }
  return (
    <TaskDialog {...words} ready={ready} run={run} onClose={onClose}>
      <Pending {...loaded} />
      {working && <p className="dd-text dd-error">{t('working')}</p>}
      {ready && parentWorking && <p className="dd-text">{t('parentWorking')}</p>}
      {outcome && <Obstacles outcome={outcome} />}
      {conflicts.length > 0 && <p className="dd-text">{t('conflictHelp')}</p>}
      {!blocked && <Paths title={t('files', { n: files.length })} paths={files} />}
      {outcome && !blocked && !working && files.length === 0 && <p className="dd-text">{t('nothing')}</p>}
    </TaskDialog>
  )
}

export function DiscardDialog({ side: { id }, onClose }: Props): ReactNode {
  const t = useText(text)
  const loaded = useLoad((signal) => remote.call('planDiscard', { id }, signal))
  const run = (): Promise<void> => remote.call('discard', { id }).then(onClose)
  const words = { title: t('discardTitle'), description: t('discardAbout'), action: t('discard') }
  return (
    <TaskDialog {...words} ready={Boolean(loaded.value)} run={run} onClose={onClose}>
      <Pending {...loaded} />
      {loaded.value?.shared && <p className="dd-text">{t('shared')}</p>}
      <Paths title={t('dropped')} paths={loaded.value?.dropped ?? []} />
    </TaskDialog>
  )
}
