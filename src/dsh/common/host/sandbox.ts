import type { Permission } from '../../ports/host/chats.ts'
import type { SandboxPort } from '../../ports/host/sandbox.ts'
import type { Adapter } from '../adapter.ts'
import { service } from '../cordis.ts'
import { folderOf, liveAgent, type Session } from './agent.ts'
import { withWritable } from './sandbox-grants.ts'

interface Policy {
  mode: Permission
  workspaceRoot: string
}

interface Sandbox {
  /** Asynchronous on 0.2. */
  confine(argv: readonly string[], policy: Policy): { argv: string[] } | Promise<{ argv: string[] }>
}

/** The names that DSH withholds from its own children. No service offers its filter. */
const WITHHELD = /KEY|PASSWORD|SECRET|TOKEN|^DSH_/i

export const sandbox: Adapter<SandboxPort> = {
  // `sandbox` itself is looked up at each use, since full access works without it.
  needs: ['agents.get', 'sandboxPolicy.resolve'],
  open: (ctx) => ({
    confinementOf(chat) {
      const session = liveAgent(ctx, chat)?.session
      if (!session) throw new Error(`Chat ${chat} is not loaded.`)
      const policy = service<{ resolve(of: { session: Session }): Policy }>(ctx, 'sandboxPolicy').resolve({ session })
      return {
        permission: policy.mode,
        folder: folderOf(ctx, session) ?? policy.workspaceRoot,
        async confine(argv, writable = []) {
          if (policy.mode === 'danger-full-access') return [...argv]
          const backend = service<Sandbox | undefined>(ctx, 'sandbox')
          if (!backend)
            throw new Error(`This DSH has no sandbox to enforce ${policy.mode}. Only full access can run it.`)
          const confined = (await backend.confine(argv, policy)).argv
          if (policy.mode === 'read-only' || writable.length === 0) return confined
          const widened = withWritable(confined, argv.length, writable)
          if (!widened) throw new Error(`This system's sandbox cannot grant access to ${writable.join(', ')}.`)
          return widened
        },
      }
    },
    environment: () =>
      Object.fromEntries(
        Object.entries(process.env).flatMap(([name, value]) =>
          value === undefined || WITHHELD.test(name) ? [] : [[name, value]],
        ),
      ),
  }),
}
