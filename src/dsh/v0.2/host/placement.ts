/** DSH 0.2 moves a chat that exists, and keeps listing it under the project that it started in. */
import type { Adapter } from '../../common/adapter.ts'
import { service } from '../../common/cordis.ts'
import { presetOf, type Agent } from '../../common/host/agent.ts'
import type { Workspaces } from '../../common/host/children.ts'
import type { PlacementPort } from '../../ports/host/placement.ts'
import { copyModel, copyPermission } from './inherit.ts'
import { controller, loadAgent, resumer } from './sessions.ts'
import { askedDshForWorktree, directories, WORKTREE_TOOLS } from './working-directory.ts'

interface Tools {
  guard(guard: (call: { name: string; agent?: Agent }) => string | undefined): () => void
}

interface Presets {
  select(agent: Agent, preset: string): Promise<string>
}

export const placement: Adapter<PlacementPort> = {
  needs: [
    ...resumer.needs,
    'sandboxPolicy.resolve',
    'sessionController.create',
    'tools.guard',
    'workingDirectory.get',
    'workingDirectory.set',
    'workspaceRegistry.list',
  ],
  open(ctx, scope) {
    let projectOf: (folder: string) => string | undefined = () => undefined
    const isOurs = (agent: Agent): boolean => projectOf(directories(ctx).get(agent.session)) !== undefined
    return {
      movable: true,
      // The same release made the writable root follow the chat and added this method.
      insideProjectOnly: !('registerWritableRoot' in service<object>(ctx, 'sandboxPolicy')),
      onNewChat() {},
      // A blank chat is still in its project, so it loses nothing with the folder that was kept for it.
      async retire() {},
      async move(chat, folder) {
        const agent = await loadAgent(ctx, chat)
        const unmoved = directories(ctx).get(agent.session) === agent.session.header.cwd
        if (askedDshForWorktree(agent) || !(unmoved || isOurs(agent))) return false
        await directories(ctx).set(agent, folder)
        return true
      },
      async group(locate) {
        projectOf = locate
        const refusal = 'This chat already has a worktree of its own. Work in the current directory.'
        const tools = service<Tools>(ctx, 'tools')
        scope.defer(
          tools.guard(({ name, agent }) =>
            WORKTREE_TOOLS.includes(name) && agent && isOurs(agent) ? refusal : undefined,
          ),
        )
      },
      async start(project) {
        const workspace = service<Workspaces>(ctx, 'workspaceRegistry')
          .list()
          .find(({ path }) => path === project)
        return (await controller(ctx).create(workspace ? { workspaceId: workspace.id } : { cwd: project })).sessionId
      },
      async carry(from, to) {
        const [source, target] = await Promise.all([loadAgent(ctx, from), loadAgent(ctx, to)])
        const preset = presetOf(ctx, source)
        if (preset !== undefined && preset !== presetOf(ctx, target))
          await service<Presets>(ctx, 'agentPresets').select(target, preset)
        copyModel(source, target)
        copyPermission(ctx, source, target)
      },
    }
  },
}
