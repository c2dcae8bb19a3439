import type { AboutPort } from './about.ts'
import type { ApprovalPort } from './approval.ts'
import type { ChatLogPort } from './chat-log.ts'
import type { ChatsPort } from './chats.ts'
import type { ChildChatsPort } from './child-chats.ts'
import type { CodeRunnerPort } from './code-runner.ts'
import type { CommandEnvironmentPort } from './command-environment.ts'
import type { CommandsPort } from './commands.ts'
import type { CordisToolsPort } from './cordis-tools.ts'
import type { DeliveryPort } from './delivery.ts'
import type { HomePort } from './home.ts'
import type { JobsPort } from './jobs.ts'
import type { PromptPort } from './prompt.ts'
import type { SandboxPort } from './sandbox.ts'
import type { ToolActivityPort } from './tool-activity.ts'
import type { PtyPort } from './pty.ts'
import type { RemotePort } from './remote.ts'
import type { WebPort } from './web.ts'
import type { GrantsPort } from './grants.ts'
import type { PlacementPort } from './placement.ts'
import type { TurnGatePort } from './turn-gate.ts'
import type { WriteGuardPort } from './write-guard.ts'

/** Everything that host code may ask of DSH. */
export interface HostPorts {
  about: AboutPort
  home: HomePort
  web: WebPort
  chats: ChatsPort
  childChats: ChildChatsPort
  chatLog: ChatLogPort
  delivery: DeliveryPort
  approval: ApprovalPort
  jobs: JobsPort
  pty: PtyPort
  remote: RemotePort
  prompt: PromptPort
  sandbox: SandboxPort
  commandEnvironment: CommandEnvironmentPort
  codeRunner: CodeRunnerPort
  cordisTools: CordisToolsPort
  commands: CommandsPort
  toolActivity: ToolActivityPort
  grants: GrantsPort
  placement: PlacementPort
  turnGate: TurnGatePort
  writeGuard: WriteGuardPort
}
