/**
 * After sandbox/sandbox-policy/src/index.ts, workspace/workspace/src/index.ts,
 * preset/agent-preset-registry/src/index.ts and interaction/{commands,permission-presets,user-approval}.
 */
import { once } from 'node:events'
import { existsSync, readFileSync, writeFileSync } from 'node:fs'
import { LATER } from './release.ts'
import { lastData } from './sessions.ts'

function provideWorkspaces(ctx) {
  const file = ctx.get('dshHomePath')('workspaces.json')
  const state = existsSync(file) ? JSON.parse(readFileSync(file, 'utf8')) : { members: {}, archived: [] }
  const save = async () => writeFileSync(file, JSON.stringify(state))
  const headers = new Map()
  const entity = (path: string) => ({
    id: path,
    path,
    sessionIds: state.members[path],
    async attachSession(id: string) {
      if (ctx.get('sessions').get(id).header.cwd !== path) throw new Error('The session is in another folder.')
      state.members[path].push(id)
      await save()
    },
  })
  ctx.provide('workspaceRegistry', {
    headers,
    create: (path: string) => ((state.members[path] ??= []), entity(path)),
    get: entity,
    list: () => Object.keys(state.members).map(entity),
    get archivedSessionIds() {
      return state.archived
    },
    async archiveSession(id: string) {
      if (state.archived.includes(id)) return
      if (!headers.has(id)) await ctx.get('sessionQuery').readSession(id)
      if (ctx.get('agents').get(id)?.status === 'running') throw new Error('The session is active.')
      state.archived = [...state.archived, id]
      await save()
    },
    async unarchiveSession(id: string) {
      state.archived = state.archived.filter((other) => other !== id)
      await save()
    },
  })
}

function provideCommands(ctx) {
  const commands = new Map()
  ctx.provide('commands', {
    register(definition) {
      if (commands.has(definition.name)) throw new Error(`command "${definition.name}" is already registered`)
      commands.set(definition.name, definition)
      return () => commands.get(definition.name) === definition && commands.delete(definition.name)
    },
    async execute(agent, line: string) {
      const [, name, rawInput] = /^\/(\S+)(.*)/s.exec(line)!
      const result = await commands.get(name)?.handler({ agent, rawInput, signal: new AbortController().signal })
      return result && { result }
    },
  })
  const handler = ({ agent, rawInput }) => (
    ctx.get('permissionPresets').set(agent.session, rawInput.trim()),
    { kind: 'success' }
  )
  ctx.get('commands').register({ name: 'permission', handler })
}

export function provideServices(ctx) {
  provideWorkspaces(ctx)
  provideCommands(ctx)
  const modeOf = (session) => lastData(session.snapshotEvents(), 'sandbox/mode')?.mode ?? 'workspace-write'
  ctx.provide('sandboxPolicy', {
    resolve: ({ session }) => ({
      mode: modeOf(session),
      workspaceRoot: LATER ? ctx.get('workingDirectory').get(session) : session.header.cwd,
      sessionId: session.id,
    }),
    ...(LATER && { registerWritableRoot: () => () => {} }),
  })
  ctx.provide('permissionPresets', {
    current: modeOf,
    set: (session, mode) => void session.append('sandbox/mode', { mode }),
  })

  const presets = new WeakMap()
  ctx.provide('agentPresets', {
    mount: (agentCtx, id: string) => presets.set(agentCtx, id),
    composedPreset: (agentCtx) => presets.get(agentCtx),
    composeFrom: (child, parent) => presets.set(child, presets.get(parent)).get(child),
    async select(agent, agentPreset: string) {
      presets.set(agent.ctx, agentPreset)
      agent.session.append('agent-preset/selected', { agentPreset })
    },
  })

  // Nobody answers here, so a question lasts until its turn is stopped.
  ctx.provide('approval', {
    async request({ agent, toolName, signal }) {
      if (modeOf(agent.session) === 'danger-full-access') return 'rejected'
      const id = crypto.randomUUID()
      agent.session.append('approval/asked', { id, toolName })
      await once(signal, 'abort')
      agent.session.append('approval/decided', { id })
      return 'cancelled'
    },
  })
  let selection = { provider: 'stand-in', model: 'first' }
  ctx.provide('agentDefaultModel', {
    currentSelection: () => selection,
    saveSelection: async (next) => void (selection = next),
  })
  ctx.provide('tokenMeter', { measure: (session) => ({ totalTokens: session.snapshotEvents().length }) })
  ctx.provide('typert', { register: () => () => {} })
}
