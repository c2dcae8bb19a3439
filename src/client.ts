/** The browser's entry point. */
import { clientAdapters } from './dsh/client-adapters.ts'
import { plugin } from './dsh/common/plugin.ts'
import { files } from './files/client/index.tsx'
import { terminalPanel } from './flows/terminal-panel/client/index.ts'
import type { ClientFeature } from './platform/client/feature.ts'
import { startClient } from './platform/client/start.tsx'
import { repl } from './repl/client/index.tsx'
import { sideChat } from './side-chat/client/index.tsx'
import { terminal } from './terminal/client/index.tsx'
import { worktree } from './worktree/client/index.tsx'

/** A flow comes after the features that it uses. */
const features: ClientFeature[] = [worktree, terminal, files, sideChat, repl, terminalPanel]

export const apply = plugin(clientAdapters, (source) => startClient(source, features))
