/** The adapters of each host port. No host meets the needs of two, so the choice never depends on what has loaded so far. */
import type { Adapters } from './common/adapter.ts'
import { about } from './common/host/about.ts'
import { approval } from './common/host/approval.ts'
import { commandEnvironment } from './common/host/command-environment.ts'
import { chatLog } from './common/host/chat-log.ts'
import { commands } from './common/host/commands.ts'
import { home } from './common/host/home.ts'
import { prompt } from './common/host/prompt.ts'
import { remote } from './common/host/remote.ts'
import { pty } from './common/host/pty.ts'
import { sandbox } from './common/host/sandbox.ts'
import { toolActivity } from './common/host/tool-activity.ts'
import { writeGuard } from './common/host/write-guard.ts'
import type { HostPorts } from './ports/host/index.ts'
import * as v01 from './v0.1/host/index.ts'
import * as v02 from './v0.2/host/index.ts'

export const hostAdapters: Adapters<HostPorts> = {
  about: [about],
  home: [home],
  web: [v02.web, v01.web],
  chats: [v02.chats, v01.chats],
  childChats: [v02.childChats, v01.childChats],
  chatLog: [chatLog],
  delivery: [v02.delivery, v01.delivery],
  approval: [approval],
  jobs: [v02.jobs, v01.jobs],
  pty: [pty],
  remote: [remote],
  prompt: [prompt],
  sandbox: [sandbox],
  commandEnvironment: [commandEnvironment],
  codeRunner: [v02.codeRunner, v01.codeRunner],
  cordisTools: [v02.cordisTools, v01.cordisTools],
  commands: [commands],
  toolActivity: [toolActivity],
  grants: [v02.grants, v01.grants],
  placement: [v02.placement, v01.placement],
  turnGate: [v02.turnGate, v01.turnGate],
  writeGuard: [writeGuard],
}
