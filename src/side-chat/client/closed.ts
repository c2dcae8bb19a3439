/** The menu of closed side chats. */
import { showMenu, type MenuItem } from '../../platform/client/kit/menu.tsx'
import { localize } from '../../platform/client/text.ts'
import type { SideChat } from '../protocol.ts'
import { host, NAME, reveal } from './state.ts'

export const NEW = { en: 'New side chat', zh: '新建侧边对话' }
export const CLOSED = { en: 'Closed side chats', zh: '已关闭的侧边对话' }

export async function startNew(chat: string): Promise<void> {
  await reveal(await host.call('create', { chat }))
}

export function showClosed(anchor: Element, chat: string, closed: SideChat[]): void {
  const items = closed.toReversed().map(({ id, title }): MenuItem => ({
    label: title ?? localize(NAME),
    run: async () => reveal(await host.call('reopen', { id })),
  }))
  showMenu(anchor, [
    { label: localize(NEW), run: () => startNew(chat) },
    'separator',
    { label: localize(CLOSED), disabled: true, run() {} },
    ...items,
  ])
}
