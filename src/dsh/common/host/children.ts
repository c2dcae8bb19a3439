/** What making, hiding and stopping a child chat takes on either generation. */
import { AsyncLocalStorage } from 'node:async_hooks'
import type { JobsPort } from '../../ports/host/jobs.ts'
import type { Scope } from '../../ports/scope.ts'
import { service, wrapMethod, type Cordis } from '../cordis.ts'
import { liveAgent, presetOf, type Agent } from './agent.ts'
import { inboxOf } from './delivery.ts'

export interface Workspaces {
  list(): { id: string; path: string; sessionIds: readonly string[]; attachSession(id: string): Promise<void> }[]
  archiveSession(id: string): Promise<void>
  /** Private. */
  headers?: unknown
}

interface Goals {
  get(agent: Agent): { id: string; revision: number } | undefined
  clear(agent: Agent, goal: { id: string; revision: number }): unknown
}

interface Presets {
  composeFrom(child: Cordis, parent: Cordis): unknown
}

export const CHILD_NEEDS = [
  'agents.create',
  'agentPresets.composeFrom',
  'sessions.flush',
  'workspaceRegistry.archiveSession',
]

/**
 * Archives a chat that does not exist yet, so that it never flashes in the list and a crash cannot leave it there.
 * DSH archives only the ids in its private index of headers; without that index this does nothing.
 */
export async function hideEarly(ctx: Cordis, id: string): Promise<void> {
  const workspaces = service<Workspaces>(ctx, 'workspaceRegistry')
  const { headers } = workspaces
  if (!(headers instanceof Map)) return
  headers.set(id, { id })
  await workspaces.archiveSession(id).finally(() => headers.delete(id))
}

/** Only whoever made or resumed an agent gets the means to end it. */
export interface Handle {
  agent: Agent
  dispose(): Promise<void>
}

/** Creates an agent with the parent's preset, in the parent's workspace. `options` go to `agents.create`. */
export async function createChild(
  ctx: Cordis,
  parent: Agent,
  options: { meta: object; [option: string]: unknown },
): Promise<Handle> {
  // An agent ends with the context that created it, and a chat must outlive this plugin.
  const { root } = ctx as Cordis & { root: Cordis }
  const agentPreset = presetOf(ctx, parent)
  const handle = await service<{ create(options: object): Promise<Handle> }>(root, 'agents').create({
    ...options,
    meta: { ...options.meta, ...(agentPreset === undefined ? {} : { agentPreset }) },
    agentOptions: { ...(parent as Agent & { options: object }).options },
    setup: (child: Cordis) => void service<Presets>(ctx, 'agentPresets').composeFrom(child, parent.ctx),
  })
  const workspace = service<Workspaces>(ctx, 'workspaceRegistry')
    .list()
    .find(({ sessionIds }) => sessionIds.includes(parent.id))
  // DSH refuses a folder outside the workspace, which only leaves the child ungrouped.
  await workspace?.attachSession(handle.agent.id).catch(() => {})
  return handle
}

export function clearGoal(ctx: Cordis, agent: Agent): void {
  const goals = ctx.get('goals') as Goals | undefined
  const goal = goals?.get(agent)
  if (goal) goals?.clear(agent, { id: goal.id, revision: goal.revision })
}

/** Stopping a turn leaves its queue, which is not part of a seed. */
export function copyQueue(from: Agent, to: Agent): void {
  for (const message of inboxOf(from).nextTurn) inboxOf(to).append('next-turn', message)
}

export async function stopChild(ctx: Cordis, jobs: JobsPort, chat: string): Promise<void> {
  const agent = liveAgent(ctx, chat) as (Agent & { cancel(cause: { kind: 'user' }): void }) | undefined
  const ended = jobs.stop(chat)
  agent?.cancel({ kind: 'user' })
  await Promise.all([ended, agent?.whenIdle()])
}

export const DEFAULT_MODEL_NEEDS = ['agentDefaultModel.saveSelection']

/** Choosing a model through DSH's API also saves it as the user's default, except within the function that this gives. */
export function sparingDefaultModel(ctx: Cordis, scope: Scope): <Result>(choose: () => Result) => Result {
  const local = new AsyncLocalStorage<true>()
  scope.defer(() => local.disable())
  const defaults = service<{ saveSelection(selection: unknown): Promise<void> }>(ctx, 'agentDefaultModel')
  wrapMethod(scope, defaults, 'saveSelection', (save) => async (selection) => {
    if (!local.getStore()) await save(selection)
  })
  return (choose) => local.run(true, choose)
}
