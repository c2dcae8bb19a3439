/** Side chats, as tests and benchmarks drive them. */
import type { Locator, Page } from 'playwright-core'
import type { ChatDriver } from './chat.ts'
import type { Host } from './host.ts'
import type { ModelRequest } from './model.ts'

export async function newSide(host: Host, parent: ChatDriver): Promise<ChatDriver> {
  return host.chat((await host.call<{ id: string }>('side-chat', 'create', { chat: parent.id })).id)
}

/** The side chat that is on show. */
export const sidePanel = (page: Page): Locator => page.locator('.dd-column [role="tabpanel"]:not([hidden])')
export const sideComposer = (page: Page): Locator => sidePanel(page).locator('[data-composer-seat] textarea')

/** A request in the order in which a provider caches it: the tools, then each message. */
export function cachedText({ tools, messages }: ModelRequest): string {
  return [tools, ...messages].map((part) => JSON.stringify(part)).join('')
}
