/** Side chats in the browser: what is needed at page load. */
import type { Scope } from '../../dsh/ports/scope.ts'
import { defineFeature } from '../../platform/client/feature.ts'
import { onDemand } from '../../platform/client/kit/guarded.tsx'
import { showError } from '../../platform/client/kit/layers.ts'
import { page } from '../../platform/client/page.ts'
import { localize } from '../../platform/client/text.ts'
import type { SideChat } from '../protocol.ts'
import { SideButton } from './header.tsx'
import { bars, host, KIND, NAME, quoted, reveal, type Bar } from './state.ts'

export interface OpenOptions {
  /** This side chat, reopened if it was closed. */
  id?: string
  /** Added to its composer, for the user to edit and send. */
  draft?: string
}

export interface SideChatsView {
  /** Shows a side chat of `chat` and gives it the keyboard: by default the most recent, or a new one. */
  open(chat: string, options?: OpenOptions): Promise<SideChat>
  /** Puts a component above every side chat's transcript. It renders nothing for one that is not its concern. */
  addBar(scope: Scope, Bar: Bar): void
}

const panel = () => import('./panel.ts')

export const sideChat = defineFeature({
  id: KIND,
  ports: ['chatView', 'commands', 'shortcuts'],
  start({ scope, panels, ports: { chatView, commands, shortcuts } }): SideChatsView {
    const load = () => Promise.all([panel(), chatView.load(), import('../../platform/client/panels/frames.ts')])
    // Code loads while the user types and the host works. If that fails, the tab says so.
    const warm = (): void => void load().catch(() => {})
    async function open(chat: string, { id, draft }: OpenOptions = {}): Promise<SideChat> {
      warm()
      const side = await (id ? host.call('reopen', { id }) : host.call('open', { chat }))
      await reveal(side, draft)
      return side
    }
    const ask = (chat = page.chats.current.get(), options?: OpenOptions): void => {
      if (chat) open(chat, options).catch(showError)
    }
    const askAboutSelection = (): void => {
      const text = chatView.selection()?.text
      ask(undefined, { draft: text && quoted(text) })
    }

    panels.headerButton({
      id: KIND,
      order: 30,
      Component: ({ chat }) => <SideButton chat={chat} open={(parent, id) => ask(parent, { id })} />,
    })
    panels.tabKind({
      kind: KIND,
      Title: onDemand(async () => (await panel()).TabTitle),
      Body: onDemand(() => load().then(([{ tabBody }, Embedded]) => tabBody(Embedded))),
      onClose: (_chat, { key }) => host.call('close', { id: key! }),
    })
    panels.columnAction({ id: KIND, order: 0, Component: onDemand(async () => (await panel()).ColumnActions) })

    for (const name of ['btw', 'side']) commands.onRun(name, (chat) => ask(chat))
    document.addEventListener('input', ({ data }) => data?.startsWith('/') && warm(), { signal: scope.signal })
    shortcuts.add({ id: KIND, label: () => localize(NAME), code: 'KeyS', run: askAboutSelection })
    const offer = (): void => {
      if (chatView.selection())
        panel().then(({ offerToAsk }) => offerToAsk(scope, chatView, askAboutSelection), showError)
    }
    for (const type of ['pointerup', 'keyup']) document.addEventListener(type, offer, { signal: scope.signal })

    return { open, addBar: (owner, Bar) => bars.add(owner, Bar) }
  },
})
