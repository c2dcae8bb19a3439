import { resolve } from 'node:path'
import type { Adapter } from '../adapter.ts'
import { listen, service } from '../cordis.ts'
import { folderOf, type Agent } from './agent.ts'
import type { WriteGuardPort } from '../../ports/host/write-guard.ts'

interface Call {
  name: string
  arguments?: { file_path?: unknown; path?: unknown; command?: unknown }
  agent?: Agent
}

interface Content {
  content?: { type: string; text?: string }[]
}

const RUNNERS = new Set(['bash', 'pwsh', 'run_code'])
const DENIAL = /permission denied|read-only file system|operation not permitted/i

function writtenPath({ name, arguments: input }: Call): unknown {
  if (name === 'write' || name === 'edit') return input?.file_path
  return name === 'str_replace_editor' && input?.command !== 'view' ? input?.path : undefined
}

export const writeGuard: Adapter<WriteGuardPort> = {
  needs: ['tools.guard'],
  open: (ctx, scope) => ({
    refuse(check) {
      const tools = service<{ guard(guard: (call: Call) => string | undefined): () => void }>(ctx, 'tools')
      const guard = (call: Call): string | undefined => {
        const [folder, path] = [call.agent && folderOf(ctx, call.agent.session), writtenPath(call)]
        return folder && typeof path === 'string' ? check({ folder, path: resolve(folder, path) }) : undefined
      }
      scope.defer(tools.guard(guard))
    },
    explain(hint) {
      type Decision = Content & { kind: string; value?: unknown }
      listen(ctx, scope, 'tools/post-execute', async (call: Call, result: Content, next: () => Promise<Decision>) => {
        const decision = await next()
        const folder = call.agent && folderOf(ctx, call.agent.session)
        if (!folder || !RUNNERS.has(call.name) || decision.kind !== 'accept' || 'value' in decision) return decision
        const content = decision.content ?? result.content ?? []
        const output = content.map((block) => block.text).join('\n')
        const text = DENIAL.test(output) && hint({ folder, text: `${output}\n${JSON.stringify(call.arguments)}` })
        return text ? { ...decision, content: [...content, { type: 'text', text: `\n${text}` }] } : decision
      })
    },
  }),
}
