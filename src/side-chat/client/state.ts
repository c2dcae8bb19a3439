/** What the page knows about side chats, and how one is brought into view. */
import { atom } from 'nanostores'
import type { ComponentType } from 'react'
import type { Observable } from '../../dsh/ports/observable.ts'
import { column, type Tab } from '../../platform/client/panels/layout.ts'
import { connect } from '../../platform/client/remote.ts'
import { createRegistry } from '../../platform/registry.ts'
import type { SideChat, sideChatApi } from '../protocol.ts'

export const KIND = 'side-chat'
export const NAME = { en: 'Side chat', zh: '侧边对话' }
export const host = connect<typeof sideChatApi>(KIND)
export const tabOf = (id: string): Tab => ({ kind: KIND, key: id })

export type Bar = ComponentType<{ side: SideChat }>
export const bars = createRegistry<Bar>()

/** Side chats that are to take the keyboard once their composers are ready, each with text to add to its draft. */
export const summons = atom<readonly { id: string; draft?: string }[]>([])

/** Resolves once the value passes the test. */
export function when<Value>(source: Observable<Value>, test: (value: Value) => unknown): Promise<void> {
  return new Promise((resolve) => {
    const check = (): void => {
      if (!test(source.get())) return
      resolve()
      stop()
    }
    const stop = source.listen(check)
    check()
  })
}

export async function reveal({ id, parent }: SideChat, draft?: string): Promise<void> {
  // Tabs follow the list, so one that is shown before the list has it would be taken away again.
  await when(host.feed('list', parent), ({ value }) => value?.some((side) => side.id === id && side.open))
  summons.set([...summons.get(), { id, draft }])
  column.show(parent, tabOf(id))
}

export function quoted(text: string): string {
  return `${text.replace(/^/gm, '> ')}\n\n`
}
