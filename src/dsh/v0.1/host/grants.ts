import type { Adapter } from '../../common/adapter.ts'
import { service, wrapMethod } from '../../common/cordis.ts'
import { withWritable } from '../../common/host/sandbox-grants.ts'
import type { GrantsPort } from '../../ports/host/grants.ts'

interface Sandbox {
  confine: (argv: readonly string[], policy: { mode: string; workspaceRoot: string }) => { argv: string[] }
}

export const grants: Adapter<GrantsPort> = {
  // `apiProxy` marks a DSH whose `confine` is synchronous.
  needs: ['sandbox.confine', 'apiProxy'],
  open: (ctx, scope) => ({
    grant(foldersFor) {
      wrapMethod(scope, service<Sandbox>(ctx, 'sandbox'), 'confine', (confine) => (argv, policy) => {
        const confined = confine(argv, policy)
        const folders = policy.mode === 'workspace-write' ? foldersFor(policy.workspaceRoot) : []
        if (folders.length === 0) return confined
        return { ...confined, argv: withWritable(confined.argv, argv.length, folders) ?? confined.argv }
      })
    },
  }),
}
