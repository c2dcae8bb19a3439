/** The adapters of each browser port. No host meets the needs of two. */
import type { Adapters } from './common/adapter.ts'
import { address } from './common/client/address.ts'
import { commands } from './common/client/commands.ts'
import { frame } from './common/client/frame.ts'
import { look } from './common/client/look.ts'
import { remote } from './common/client/remote.ts'
import { slots } from './common/client/slots.ts'
import { toolRows } from './common/client/tool-rows.ts'
import type { ClientPorts } from './ports/client/index.ts'
import * as v01 from './v0.1/client/index.ts'
import * as v02 from './v0.2/client/index.ts'

export const clientAdapters: Adapters<ClientPorts> = {
  address: [address],
  look: [look],
  remote: [remote],
  slots: [slots],
  toolRows: [toolRows],
  sidebar: [v02.sidebar],
  frame: [frame],
  chats: [v02.chats, v01.chats],
  chatView: [v02.chatView, v01.chatView],
  shortcuts: [v02.shortcuts, v01.shortcuts],
  commands: [commands],
  blankChats: [v02.blankChats, v01.blankChats],
}
