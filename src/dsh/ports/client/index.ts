import type { AddressPort } from './address.ts'
import type { ChatViewPort } from './chat-view.ts'
import type { ChatsPort } from './chats.ts'
import type { CommandsPort } from './commands.ts'
import type { FramePort } from './frame.ts'
import type { LookPort } from './look.ts'
import type { RemotePort } from './remote.ts'
import type { ShortcutsPort } from './shortcuts.ts'
import type { SidebarPort } from './sidebar.ts'
import type { SlotsPort } from './slots.ts'
import type { ToolRowsPort } from './tool-rows.ts'
import type { BlankChatsPort } from './blank-chats.ts'

/** Everything that browser code may ask of DSH. */
export interface ClientPorts {
  address: AddressPort
  look: LookPort
  remote: RemotePort
  slots: SlotsPort
  toolRows: ToolRowsPort
  sidebar: SidebarPort
  frame: FramePort
  chats: ChatsPort
  chatView: ChatViewPort
  shortcuts: ShortcutsPort
  commands: CommandsPort
  blankChats: BlankChatsPort
}
