/** A side chat's tab: its title, and a dot when it works, has an unread answer or waits for the user. */
import type { ReactNode } from 'react'
import { useChat } from '../../platform/client/page.ts'
import type { Tab } from '../../platform/client/panels/layout.ts'
import { defineText, useLocalize, useText } from '../../platform/client/text.ts'
import type { SideChat } from '../protocol.ts'
import { host, NAME } from './state.ts'

const text = defineText({
  en: { waiting: 'Waiting for you', running: 'Working', unread: 'New answer' },
  zh: { waiting: '等待你处理', running: '运行中', unread: '有新回答' },
})

export function useSide(chat: string, { key }: Tab): SideChat | undefined {
  return host.useFeed('list', chat).value?.find(({ id }) => id === key)
}

export function TabTitle({ chat, tab }: { chat: string; tab: Tab }): ReactNode {
  const t = useText(text)
  const side = useSide(chat, tab)
  const untitled = useLocalize()(NAME)
  const summary = useChat(tab.key)
  const state = summary?.waiting ? 'waiting' : summary?.running ? 'running' : side?.unread && 'unread'
  return (
    <>
      {state && (
        <span className="dd-side-dot" data-state={state} title={t(state)}>
          <span>{t(state)}: </span>
        </span>
      )}
      <span title={side?.title}>{side?.title ?? untitled}</span>
    </>
  )
}
