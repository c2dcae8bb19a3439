/** The few tools that the contracts call. The file events follow fs/tool-fs and fs/fs-observation-policy. */
import { existsSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { resolve } from 'node:path'

export function provideStockTools(ctx) {
  const seen = new Set<string>()
  const cwdOf = ({ agent }) => ctx.get('workingDirectory').ensure(agent)
  async function targetOf(path: string, call) {
    const absolute = resolve(await cwdOf(call), path)
    return { targetKey: existsSync(absolute) ? realpathSync(absolute) : absolute }
  }
  async function change(intent: string, path: string, call, content: (path: string) => string) {
    const target = await targetOf(path, call)
    await ctx.waterfall(intent, target, call, () => undefined)
    if (existsSync(target.targetKey) && !seen.has(target.targetKey)) throw new Error('Read the file first.')
    writeFileSync(target.targetKey, content(target.targetKey))
    seen.add(target.targetKey)
    ctx.emit('fs/observed', target, { kind: 'present' }, call)
    return 'Done.'
  }

  const tools = {
    async bash({ command, run_in_background }, call) {
      const [cwd, policy, plain] = [
        await cwdOf(call),
        ctx.get('sandboxPolicy').resolve(call.agent),
        ['bash', '--norc', '-c', command],
      ]
      const argv = policy.mode === 'danger-full-access' ? plain : (await ctx.get('sandbox').confine(plain, policy)).argv
      const env = { DSH_SHELL: '1', DSH_SESSION_ID: call.agent.id }
      const run = (signal: AbortSignal) => ctx.get('subprocess').spawn({ argv, cwd, env, signal }).done
      return run_in_background ? ctx.get('jobs').start(command, call.agent.id, run) : run(call.signal)
    },
    async read({ file_path }, call) {
      const { targetKey } = await targetOf(file_path, call)
      seen.add(targetKey)
      return { text: readFileSync(targetKey, 'utf8') }
    },
    write: ({ file_path, content }, call) => change('fs/write-intent', file_path, call, () => content),
    edit: ({ file_path, old_string, new_string }, call) =>
      change('fs/edit-intent', file_path, call, (path) => readFileSync(path, 'utf8').replace(old_string, new_string)),
    glob: () => [],
    get_goal: () => 'No goal.',
    todo_write: ({ todos }, { agent }) => agent.session.append('todo/write', { todos }).type,
    create_worktree: () => 'Made a worktree.',
  }
  const render = (_input, value) => [{ type: 'text', text: typeof value === 'string' ? value : JSON.stringify(value) }]
  for (const [name, execute] of Object.entries(tools))
    ctx
      .get('tools')
      .register({ name, description: name, parameters: { type: 'object' }, output: { schema: {}, render }, execute })
  ctx.provide('fs', { writeText() {}, editText() {} })
}
