/** After core/agent/src/runtime-types.ts and core/agent-loop/src/{agent,inbox}.ts. */
import { streamReply } from './llm.ts'
import { lastData } from './sessions.ts'

/** The inbox is a fold of the whole log, what a fork has inherited too. */
function inboxOf(session, inserted: (message) => void) {
  const pending = (target: string) =>
    session
      .snapshotEvents()
      .filter(({ type, data }) => type === 'agent/inbox/spliced' && data.target === target)
      .reduce((list, { data }) => list.toSpliced(data.start, data.removedCount, ...data.inserted), [])
  function splice(target: string, start: number, removedCount: number, messages: object[] = []) {
    const removed = pending(target).slice(start, start + removedCount)
    if (removed.length + messages.length > 0)
      session.append('agent/inbox/spliced', { target, start, removedCount: removed.length, inserted: messages })
    messages.forEach(inserted)
    return removed
  }
  return {
    get nextTurn() {
      return pending('next-turn')
    },
    get nextStep() {
      return pending('next-step')
    },
    splice,
    append: (target: string, message) => splice(target, pending(target).length, 0, [message]),
    prepend: (target: string, message) => splice(target, 0, 0, [message]),
    remove: (id: string) =>
      splice(
        'next-turn',
        pending('next-turn').findIndex((message) => message.id === id),
        1,
      ),
  }
}

/** Gives whether the model called tools. */
async function runStep(ctx, agent, assembly, at: { turn: number; step: number }, signal: AbortSignal) {
  const { session } = agent
  const fill = (text: string) => text.replace(/\{\{(\w+)\}\}/g, (_all, name) => assembly.variables[name])
  const request = {
    sessionId: agent.id,
    model: agent.model.current().model,
    system: assembly.sections
      .map(({ text, interpolate = true }) => (interpolate ? fill(text) : text))
      .filter(Boolean)
      .join('\n\n'),
    messages: session.snapshotEvents().flatMap(({ surfaceOp, data }) => (surfaceOp ? [data.message ?? data] : [])),
    tools: assembly.tools,
    signal,
  }
  session.append('request/context', { contextWindow: 100_000 })
  const content = []
  for await (const chunk of ctx.waterfall('llm/stream', request, () => streamReply(request))) {
    ctx.emit('agent/assistant-stream', { agent, frame: { type: 'chunk', chunk } })
    if (chunk.type === 'block-end') content.push(chunk.block)
  }
  const answer = { id: crypto.randomUUID(), role: 'assistant', content, source: { kind: 'model' } }
  session.append('assistant/message', { ...at, message: answer }, { surfaceOp: 'append' })
  ctx.emit('agent/assistant-stream', { agent, frame: { type: 'end' } })

  const calls = content.filter(({ type }) => type === 'tool-call')
  for (const { id: callId, name, arguments: text } of calls) {
    session.append('tool/call', { ...at, callId, name, arguments: text })
    const { isError, content, error } = await ctx
      .get('tools')
      .dispatch({ callId, name, arguments: JSON.parse(text), agent, signal })
    const message = {
      id: crypto.randomUUID(),
      role: 'tool',
      toolCallId: callId,
      isError,
      content,
      source: { kind: 'tool', callId },
    }
    session.append('tool/result', { ...at, message, ...(error && { error }) }, { surfaceOp: 'append' })
  }
  return calls.length > 0
}

async function runTurn(ctx, agent, signal: AbortSignal) {
  const { session, inbox } = agent
  const turn = (lastData(session.snapshotEvents(), 'turn/start')?.turn ?? 0) + 1
  session.append('turn/start', { turn })
  let kind = 'completed'
  try {
    for (let step = 1, more = true; more; step++) {
      const messages = [...inbox.splice('next-step', 0, Infinity), ...inbox.splice('next-turn', 0, step === 1 ? 1 : 0)]
      const assembly = await ctx.get('systemPrompt').assemble({ agent })
      const proposal = { agent, messages, turn, step, signal }
      const decision = await ctx.waterfall('agent/pre-step', proposal, async () => ({ kind: 'enter', messages }))
      if (decision.kind === 'reject') return void (kind = 'blocked')
      session.append('step/start', { turn, step })
      for (const message of decision.messages) session.append('user/message', message, { surfaceOp: 'append' })
      more = await runStep(ctx, agent, assembly, { turn, step }, signal).finally(() =>
        session.append('step/end', { turn, step }),
      )
      signal.throwIfAborted()
    }
    return true
  } catch (error) {
    kind = signal.aborted ? 'aborted' : 'error'
    if (!signal.aborted) console.error(error)
  } finally {
    session.append('turn/end', { turn, reason: { kind } })
  }
}

function createAgent(ctx, session, options) {
  let activity: { stop: AbortController; done: Promise<unknown> } | undefined
  let woken = false
  function begin(job: (signal: AbortSignal) => Promise<unknown>) {
    if (activity) throw new Error('The agent is busy.')
    const [stop, { promise: done, resolve }] = [new AbortController(), Promise.withResolvers<void>()]
    activity = { stop, done }
    return job(stop.signal).finally(() => {
      activity = undefined
      if (woken && agent.inbox.nextTurn.length > 0) wake()
      resolve()
    })
  }
  function wake() {
    woken = Boolean(activity)
    if (woken) return
    const setStatus = (status: string) => ctx.emit('agent/status', { agent, status: (agent.status = status) })
    void begin(async (signal) => {
      setStatus('running')
      while (agent.inbox.nextTurn.length > 0 && (await runTurn(ctx, agent, signal)));
      setStatus('idle')
    })
  }
  const agent = {
    id: session.id,
    session,
    options,
    status: 'idle',
    ctx: ctx.extend(),
    inbox: inboxOf(session, (message) => ctx.emit('agent/inbox/inserted', { agent, message })),
    model: {
      current: () => lastData(session.snapshotEvents(), 'model/selection') ?? options,
      select: (selection) => void session.append('model/selection', selection),
    },
    inject: (message) => agent.inbox.append('next-step', message),
    followup: (message) => (agent.inbox.append('next-turn', message), wake()),
    runMaintenance: begin,
    cancel(_cause, { keepInbox = false } = {}) {
      if (!keepInbox) for (const target of ['next-step', 'next-turn']) agent.inbox.splice(target, 0, Infinity)
      activity?.stop.abort()
    },
    async whenIdle() {
      while (activity) await activity.done
    },
  }
  return agent
}

export function provideAgents(ctx) {
  const agents = new Map()
  async function start(session, { agentOptions, setup }, source: string) {
    const agent = createAgent(ctx, session, agentOptions)
    await setup?.(agent.ctx, agent)
    agents.set(agent.id, agent)
    await ctx.serial('agent/created', { agent, source })
    return { agent }
  }
  ctx.provide('agents', {
    get: (id: string) => agents.get(id),
    list: () => [...agents.values()],
    create: async (options) => start(ctx.get('sessions').create(options.sessionId, options), options, 'startup'),
    resume: async (options) => start(ctx.get('sessions').restore(options.resumeSessionId), options, 'resume'),
  })
}
