/** The adapters of each browser port, in order of preference. */
import type { Adapters } from './common/adapter.ts'
import { address } from './common/client/address.ts'
import { commands } from './common/client/commands.ts'
import { frame } from './common/client/frame.ts'
import { look } from './common/client/look.ts'
import { remote } from './common/client/remote.ts'
import { shortcuts } from './common/client/shortcuts.ts'
import { slots } from './common/client/slots.ts'
import { toolRows } from './common/client/tool-rows.ts'
import type { ClientPorts } from './ports/client/index.ts'
import { chatView } from './v0.1/client/chat-view.ts'
import { chats } from './v0.1/client/chats.ts'
import { blankChats } from './v0.1/client/blank-chats.ts'

export const clientAdapters: Adapters<ClientPorts> = {
  address: [address],
  look: [look],
  remote: [remote],
  slots: [slots],
  toolRows: [toolRows],
  frame: [frame],
  chats: [chats],
  chatView: [chatView],
  shortcuts: [shortcuts],
  commands: [commands],
  blankChats: [blankChats],
}
