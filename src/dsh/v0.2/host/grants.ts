import type { Adapter } from '../../common/adapter.ts'
import { service, wrapMethod } from '../../common/cordis.ts'
import { folderOf, liveAgent } from '../../common/host/agent.ts'
import type { GrantsPort } from '../../ports/host/grants.ts'

interface Policy {
  mode: string
  workspaceRoot: string
  additionalWritableRoots?: readonly string[]
  sessionId?: string
}

interface Sandbox {
  confine: (argv: readonly string[], policy: Policy, signal?: AbortSignal) => Promise<unknown>
}

/** `sandboxPolicy.registerWritableRoot` would also open these folders to the file tools, and name them in the prompt. */
export const grants: Adapter<GrantsPort> = {
  needs: ['agents.get', 'sandbox.confine', 'workingDirectory.get'],
  open: (ctx, scope) => ({
    grant(foldersFor) {
      wrapMethod(scope, service<Sandbox>(ctx, 'sandbox'), 'confine', (confine) => async (argv, policy, signal) => {
        const session = liveAgent(ctx, policy.sessionId ?? '')?.session
        const folder = (session && folderOf(ctx, session)) ?? policy.workspaceRoot
        const folders = policy.mode === 'workspace-write' ? foldersFor(folder) : []
        const plain = (): Promise<unknown> => confine(argv, policy, signal)
        if (folders.length === 0) return plain()
        const additionalWritableRoots = [...(policy.additionalWritableRoots ?? []), ...folders]
        return confine(argv, { ...policy, additionalWritableRoots }, signal).catch(plain)
      })
    },
  }),
}
