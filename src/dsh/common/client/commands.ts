import type { CommandsPort } from '../../ports/client/commands.ts'
import type { Adapter } from '../adapter.ts'
import { listen } from '../cordis.ts'

export const commands: Adapter<CommandsPort> = {
  needs: ['commandUi'],
  open: (ctx, scope) => ({
    onRun: (name, listener, failed) =>
      listen(ctx, scope, 'command/executed', (chat: string, ran: string, result: { kind: string; text?: string }) => {
        if (ran === name) (result.kind === 'success' ? listener : failed)?.(chat, result.text ?? '')
      }),
  }),
}
