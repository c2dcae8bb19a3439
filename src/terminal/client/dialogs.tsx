/** The two things that the terminal asks: a tab's name, and whether to end what is running. */
import { Input } from '../../platform/client/kit/controls.tsx'
import { confirm } from '../../platform/client/kit/dialog.tsx'
import { Paths } from '../../platform/client/kit/task-dialog.tsx'
import { remote } from './state.ts'
import { nameOf, t } from './text.ts'
import type { TabTarget } from './types.ts'

export async function renameTab({ chat, tab }: TabTarget): Promise<void> {
  let name = nameOf(tab)
  const children = (
    <Input
      data-autofocus
      aria-label={t('nameField')}
      maxLength={100}
      defaultValue={name}
      onFocus={(event) => event.target.select()}
      onChange={(event) => (name = event.target.value)}
    />
  )
  if (await confirm({ title: t('renameTitle'), children, action: t('rename') })) {
    await remote.call('rename', { chat, id: tab.id, name })
  }
}

export async function closeTabs(chat: string, ids: string[]): Promise<void> {
  const jobs = await remote.call('close', { chat, ids, force: false })
  if (jobs.length === 0) return
  const children = <Paths title={t('running')} paths={jobs.map(({ command }) => command)} />
  if (await confirm({ title: t('endTitle'), description: t('endAbout'), children, action: t('end') })) {
    await remote.call('close', { chat, ids, force: true })
  }
}
