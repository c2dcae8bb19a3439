import { connect } from '../../platform/client/remote.ts'
import type { WorktreeProtocol } from '../protocol.ts'

export const remote = connect<WorktreeProtocol>('worktree')
