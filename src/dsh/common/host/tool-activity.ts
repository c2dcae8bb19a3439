import { isAbsolute } from 'node:path'
import type { Adapter } from '../adapter.ts'
import { listen } from '../cordis.ts'
import type { ToolActivityPort, ToolCall } from '../../ports/host/tool-activity.ts'

interface Execution {
  name: string
  agent?: { id: string }
  signal: AbortSignal
}

/** The local file system's key for a file is its real path. */
interface Target {
  targetKey: string
}

interface Write {
  path: string
  written: boolean
  finish(written: boolean): Promise<void>
}

/** These change no file, or name each one that they do. Any other tool may be a shell. */
const TRANSPARENT = new Set([
  'read',
  'read_image',
  'glob',
  'grep',
  'lsp',
  'skill',
  'web_fetch',
  'web_search',
  'write',
  'edit',
  'str_replace_editor',
  'todo_write',
  'ask_user_question',
  'exit_plan_mode',
  'create_goal',
  'get_goal',
  'update_goal',
  'subagent',
])

/** A write goes through `.<name>.<pid>.<uuid>.tmpdir/<name>.tmp`, beside its file. */
const STAGING = /\.\d+\.[\da-f-]{36}\.tmpdir[/\\][^/\\]+\.tmp$/

/** Waits for `work` unless the call is cancelled first. */
async function hold(work: Promise<unknown>, signal: AbortSignal): Promise<void> {
  const { promise: cancelled, resolve } = Promise.withResolvers<unknown>()
  signal.addEventListener('abort', resolve)
  if (!signal.aborted) await Promise.race([work, cancelled])
  signal.removeEventListener('abort', resolve)
}

export const toolActivity: Adapter<ToolActivityPort> = {
  needs: ['tools.execute', 'fs.writeText', 'fs.editText'],
  open: (ctx, scope) => ({
    isStaging: (path) => STAGING.test(path),
    watch(watcher, report) {
      const calls = new WeakMap<Execution, { call: ToolCall; writes: Write[] }>()

      listen(ctx, scope, 'tools/execute', async (execution: Execution, next: () => Promise<unknown>) => {
        if (!execution.agent) return next()
        const call = { chat: execution.agent.id, tool: execution.name }
        const writes: Write[] = []
        calls.set(execution, { call, writes })
        const running = TRANSPARENT.has(call.tool) ? undefined : watcher.running(call).catch(report)
        if (running) await hold(running, execution.signal)
        try {
          return await next()
        } finally {
          running?.then((end) => end?.()).catch(report)
          for (const write of writes) await write.finish(write.written).catch(report)
        }
      })

      // Every file tool asks this question just before it writes. The first listener to answer ends it, so go first.
      const beforeWrite = async ({ targetKey: path }: Target, actor: Execution, next: () => unknown) => {
        const current = isAbsolute(path) ? calls.get(actor) : undefined
        const finish = current && (await watcher.writing(current.call, path).catch(report))
        if (finish) current.writes.push({ path, written: false, finish })
        return next()
      }
      listen(ctx, scope, 'fs/write-intent', beforeWrite, { prepend: true })
      listen(ctx, scope, 'fs/edit-intent', beforeWrite, { prepend: true })
      // After an intent, a file tool reports the file as present only once the write has succeeded.
      listen(ctx, scope, 'fs/observed', ({ targetKey }: Target, { kind }: { kind: string }, actor: Execution) => {
        for (const write of calls.get(actor)?.writes ?? []) {
          if (write.path === targetKey && kind === 'present') write.written = true
        }
      })
    },
  }),
}
