/** The browser's entry point. */
import { clientAdapters } from './dsh/client-adapters.ts'
import { plugin } from './dsh/common/plugin.ts'
import { files } from './files/client/index.tsx'
import { askInSideChat, sendToAgent } from './flows/ask-about-failure/client/index.ts'
import { openPath } from './flows/open-path/client/index.ts'
import { putAway } from './flows/put-away/client/index.tsx'
import { readyToRun } from './flows/ready-to-run/client/index.ts'
import { sharedTerminal } from './flows/shared-terminal/client/index.tsx'
import { terminalPanel } from './flows/terminal-panel/client/index.ts'
import { tryAnotherWay } from './flows/try/client/index.tsx'
import { worktreePorts } from './flows/worktree-ports/client/index.ts'
import type { ClientFeature } from './platform/client/feature.ts'
import { startClient } from './platform/client/start.tsx'
import { repl } from './repl/client/index.tsx'
import { sideChat } from './side-chat/client/index.tsx'
import { terminal } from './terminal/client/index.tsx'
import { worktree } from './worktree/client/index.tsx'

/** A flow comes after the features that it uses. */
const features: ClientFeature[] = [
  worktree,
  terminal,
  files,
  sideChat,
  repl,
  terminalPanel,
  worktreePorts,
  readyToRun,
  askInSideChat,
  sendToAgent,
  openPath,
  sharedTerminal,
  tryAnotherWay,
  putAway,
]

export const apply = plugin(clientAdapters, (source) => startClient(source, features))
