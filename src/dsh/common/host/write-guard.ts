import { resolve } from 'node:path'
import type { Adapter } from '../adapter.ts'
import { listen, service } from '../cordis.ts'
import { folderOf, type Agent } from './agent.ts'
import type { WriteGuardPort } from '../../ports/host/write-guard.ts'

interface Call {
  name: string
  arguments?: { file_path?: unknown; path?: unknown; command?: unknown; input?: unknown }
  agent?: Agent
}

interface Content {
  content?: { type: string; text?: string }[]
}

const RUNNERS = new Set(['bash', 'pwsh', 'run_code'])
const DENIAL = /permission denied|read-only file system|operation not permitted/i

/** The lines of an `apply_patch` call that name a file. */
const PATCHED = /^[ \t]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm

export function writtenPaths({ name, arguments: given }: Call): string[] {
  if (name === 'apply_patch' && typeof given?.input === 'string')
    return [...given.input.matchAll(PATCHED)].map(([, path = '']) => path.trim())
  const edits = name === 'str_replace_editor' && given?.command !== 'view'
  const path = name === 'write' || name === 'edit' ? given?.file_path : edits && given?.path
  return typeof path === 'string' ? [path] : []
}

export const writeGuard: Adapter<WriteGuardPort> = {
  needs: ['tools.guard'],
  open: (ctx, scope) => ({
    refuse(check) {
      const tools = service<{ guard(guard: (call: Call) => string | undefined): () => void }>(ctx, 'tools')
      const guard = (call: Call): string | undefined => {
        const folder = call.agent && folderOf(ctx, call.agent.session)
        if (!folder) return undefined
        return writtenPaths(call)
          .map((path) => check({ folder, path: resolve(folder, path) }))
          .find(Boolean)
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
