/** The REPL in the browser: the Variables tab with its button, and the row of an edit. */
import { Braces } from 'lucide-react'
import type { ReactNode } from 'react'
import { defineFeature } from '../../platform/client/feature.ts'
import { HeaderButton } from '../../platform/client/kit/controls.tsx'
import { Guarded, onDemand } from '../../platform/client/kit/guarded.tsx'
import { useChat } from '../../platform/client/page.ts'
import { column, isShown, useLayout, type Tab } from '../../platform/client/panels/layout.ts'
import { defineText, useText } from '../../platform/client/text.ts'
import { remote } from './remote.ts'

const text = defineText({ en: { title: 'Variables' }, zh: { title: '变量' } })
const TAB = { kind: 'variables' }

const Variables = onDemand<{ chat: string; tab: Tab; visible: boolean }>(
  async () => (await import('./variables.tsx')).Variables,
)
const EditRow = onDemand(async () => (await import('./edit-row.tsx')).EditRow)

function Button({ chat }: { chat: string }): ReactNode {
  const t = useText(text)
  const pressed = isShown(useLayout(chat), TAB)
  const offered = remote.useFeed('offered', chat).value
  // A blank chat can still change its mode.
  const blank = useChat(chat)?.blank
  if (!offered || blank) return null
  return (
    <HeaderButton label={t('title')} icon={<Braces />} pressed={pressed} onClick={() => column.toggle(chat, TAB)} />
  )
}

function Title(): ReactNode {
  return (
    <>
      <Braces />
      {useText(text)('title')}
    </>
  )
}

export const repl = defineFeature({
  id: 'repl',
  ports: ['toolRows'],
  start({ panels, ports: { toolRows } }) {
    panels.headerButton({ id: 'variables', order: 40, Component: Button })
    panels.tabKind({ ...TAB, Title, Body: Variables })
    toolRows.add('edit_run_code', ({ call }) => (
      <Guarded>
        <EditRow call={call} Row={toolRows.Row} />
      </Guarded>
    ))
  },
})
