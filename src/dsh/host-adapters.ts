/** The adapters of each host port, in order of preference. */
import type { Adapters } from './common/adapter.ts'
import { approval } from './common/host/approval.ts'
import { commandEnvironment } from './common/host/command-environment.ts'
import { commands } from './common/host/commands.ts'
import { home } from './common/host/home.ts'
import { prompt } from './common/host/prompt.ts'
import { remote } from './common/host/remote.ts'
import { sandbox } from './common/host/sandbox.ts'
import { web } from './common/host/web.ts'
import type { HostPorts } from './ports/host/index.ts'
import { chatLog } from './common/host/chat-log.ts'
import { chats, resumer } from './v0.1/host/chats.ts'
import { childChats } from './v0.1/host/child-chats.ts'
import { codeRunner } from './v0.1/host/code-runner.ts'
import { cordisTools } from './v0.1/host/cordis-tools.ts'
import { grants } from './v0.1/host/grants.ts'
import { jobs } from './v0.1/host/jobs.ts'
import { placement } from './v0.1/host/placement.ts'
import { turnGateOver } from './common/host/turn-gate.ts'
import { writeGuard } from './common/host/write-guard.ts'
import { deliveryOver } from './common/host/delivery.ts'
import { toolActivity } from './common/host/tool-activity.ts'
import { pty } from './common/host/pty.ts'

export const hostAdapters: Adapters<HostPorts> = {
  home: [home],
  web: [web],
  chats: [chats],
  childChats: [childChats],
  chatLog: [chatLog],
  delivery: [deliveryOver(resumer)],
  approval: [approval],
  jobs: [jobs],
  pty: [pty],
  remote: [remote],
  prompt: [prompt],
  sandbox: [sandbox],
  commandEnvironment: [commandEnvironment],
  codeRunner: [codeRunner],
  cordisTools: [cordisTools],
  commands: [commands],
  toolActivity: [toolActivity],
  grants: [grants],
  placement: [placement],
  turnGate: [turnGateOver(resumer)],
  writeGuard: [writeGuard],
}
