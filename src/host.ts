/** The host's entry point. */
import { plugin } from './dsh/common/plugin.ts'
import { hostAdapters } from './dsh/host-adapters.ts'
import { files } from './files/host/index.ts'
import { openPath } from './flows/open-path/host.ts'
import { putAway } from './flows/put-away/host/index.ts'
import { readyToRun } from './flows/ready-to-run/host/index.ts'
import { sharedTerminal } from './flows/shared-terminal/host/index.ts'
import { sideChatVariables } from './flows/side-chat-variables.ts'
import { terminalPanel } from './flows/terminal-panel/host.ts'
import { tryAnotherWay } from './flows/try/host/index.ts'
import { worktreePorts } from './flows/worktree-ports/host.ts'
import { doctor } from './flows/doctor.ts'
import type { HostFeature } from './platform/host/feature.ts'
import { startHost } from './platform/host/start.ts'
import { repl } from './repl/host/index.ts'
import { sideChat } from './side-chat/host/index.ts'
import { terminal } from './terminal/host/index.ts'
import { worktree } from './worktree/host/index.ts'

/** In the order of the settings page. A flow comes after the features that it uses. */
const features: HostFeature[] = [
  worktree,
  terminal,
  files,
  sideChat,
  repl,
  ...terminalPanel,
  sideChatVariables,
  ...worktreePorts,
  readyToRun,
  openPath,
  sharedTerminal,
  ...tryAnotherWay,
  ...putAway,
]

export const name = 'dsh-devdesk'
export const apply = plugin(hostAdapters, (source, config) => startHost(source, config, features, [doctor]))
