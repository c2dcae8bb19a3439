/** After api/session-controller/src/{index,commands,types,archived-session-gate}.ts. */
import { lastData, message } from './sessions.ts'

export function provideController(ctx) {
  const [agents, query, workspaces] = ['agents', 'sessionQuery', 'workspaceRegistry'].map((name) => ctx.get(name))
  ctx.on('agent/pre-step', async ({ agent }, next) =>
    workspaces.archivedSessionIds.includes(agent.id) ? { kind: 'reject' } : next(),
  )

  const presetOf = ({ header, events }) => lastData(events, 'agent-preset/selected')?.agentPreset ?? header.agentPreset
  const composed = (preset: string) => ({
    agentOptions: ctx.get('agentDefaultModel').currentSelection(),
    setup: (agentCtx) => ctx.get('agentPresets').mount(agentCtx, preset),
  })
  const resumes = new Map()
  async function agentOf(id: string) {
    const resume = async () =>
      agents.resume({ resumeSessionId: id, ...composed(presetOf(await query.observeSession(id))) })
    return agents.get(id) ?? (await resumes.set(id, resumes.get(id) ?? resume()).get(id)).agent
  }
  async function create(meta, seeding = {}) {
    const sessionId = `session-${crypto.randomUUID()}`
    await agents.create({ sessionId, meta, ...seeding, ...composed(meta.agentPreset) })
    await workspaces
      .list()
      .find(({ path }) => path === meta.cwd)
      ?.attachSession(sessionId)
    return { sessionId }
  }
  async function summaryOf({ header }) {
    const { events, projections } = await query.observeSession(header.id)
    const blank = !events.some(({ type }) => type === 'turn/start')
    return {
      sessionId: header.id,
      cwd: header.cwd,
      blank,
      running: agents.get(header.id)?.status === 'running',
      projections,
    }
  }

  ctx.provide('sessionController', {
    resolveAgent: (id: string) =>
      agentOf(id).then(
        (agent) => ({ agent }),
        (error) => ({ error }),
      ),
    create: ({ workspaceId, cwd = workspaceId, agentPreset = 'standard' }) => create({ cwd, agentPreset }),
    list: async () => ({ items: await Promise.all((await query.listSessions()).map(summaryOf)) }),
    // The fork's header does not name its source.
    async fork({ sessionId }) {
      const source = await query.observeSession(sessionId)
      const seed = source.events.slice(0, source.events.findLastIndex(({ type }) => type === 'turn/end') + 1)
      return create(
        { cwd: source.header.cwd, isSeeded: true, agentPreset: presetOf(source) },
        { seed, inheritedEventCount: seed.length },
      )
    },
    rename: async ({ sessionId, title }) => (await agentOf(sessionId)).session.append('session/title', { title }),
    async selectModel({ sessionId, ...selection }) {
      ;(await agentOf(sessionId)).model.select(selection)
      void ctx.get('agentDefaultModel').saveSelection(selection)
    },
  })

  /** DSH's API, by endpoint. Each gets its arguments by name. */
  const look = {}
  const through =
    (method: string) =>
    ({ request }) =>
      ctx.get('sessionController')[method](request)
  ctx.provide('standInApi', {
    'session/create': through('create'),
    'session/fork': through('fork'),
    'session/selectModel': through('selectModel'),
    'session/list': ({ _request }) => ctx.get('sessionController').list(_request),
    async 'session/prompt'({ request: { sessionId, requestId, content } }) {
      if (!requestId) throw new Error('requestId is required')
      ;(await agentOf(sessionId)).followup(message(content[0].text, { kind: 'user', rpcId: requestId }))
    },
    'session/cancel': ({ request }) => agents.get(request.sessionId).cancel({ kind: 'user' }, { keepInbox: true }),
    async 'session/page'({ request: { address } }) {
      return { records: (await query.readSession(address.sessionId)).events.map((event) => ({ type: 'event', event })) }
    },
    'commands/execute': async ({ agentId, line, submittedAttachments }) =>
      submittedAttachments && ctx.get('commands').execute(await agentOf(agentId), line),
    'workspace/create': ({ request }) => ({
      workspace: {
        workspaceId: workspaces.create(request.path).id,
        sessionIds: workspaces.get(request.path).sessionIds,
      },
    }),
    'settings/update': ({ ns, patch }) => void (look[ns] = patch.preference),
    // In place of DSH's streams.
    'stand-in/state': () => ({ look, archived: workspaces.archivedSessionIds }),
    'stand-in/append': async ({ sessionId, type, data }) => (await agentOf(sessionId)).session.append(type, data),
  })
}
