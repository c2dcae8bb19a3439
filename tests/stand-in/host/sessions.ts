/**
 * After core/session/src/{index,types}.ts, session-query/session-query/src/{index,observation}.ts and
 * session/working-directory/src/index.ts.
 */
import { appendFileSync, existsSync, mkdirSync, readdirSync, readFileSync, realpathSync } from 'node:fs'
import { join } from 'node:path'
import { LATER } from './release.ts'

const MOVED = LATER ? 'workspace-root/change' : 'working-directory/change'

export const lastData = (events, type: string) => events.findLast((event) => event.type === type)?.data
export const message = (text: string, source: object) => ({
  id: crypto.randomUUID(),
  role: 'user',
  content: [{ type: 'text', text }],
  source,
})

/** What DSH refuses in a log, as far as a plugin can cause it. */
function validate(event, seq: number) {
  if (event.seq !== seq) throw new Error(`seed event at index ${seq} has seq ${event.seq}`)
  JSON.stringify(event, (key, value) => {
    if (value === undefined) throw new Error(`${event.type} is not losslessly JSON-serializable at "${key}"`)
    return value
  })
  if (event.type === 'user/message' && event.data.source.kind === 'plugin') throw new Error('retired source kind')
  if (event.type === 'tool/result' && event.data.message.role !== 'tool') throw new Error('a result needs role "tool"')
}

export function provideSessions(ctx) {
  const folder = ctx.get('dshHomePath')('sessions')
  mkdirSync(folder, { recursive: true })
  const live = new Map()
  const read = (id: string) => {
    if (!existsSync(join(folder, id)))
      throw Object.assign(new Error(`session "${id}" not found`), { code: 'SESSION_QUERY_SESSION_NOT_FOUND' })
    const [head, ...events] = readFileSync(join(folder, id), 'utf8')
      .trimEnd()
      .split('\n')
      .map((line) => JSON.parse(line))
    return { ...head, events }
  }
  const save = (id: string, line: object) => appendFileSync(join(folder, id), `${JSON.stringify(line)}\n`)

  function attach({ header, inheritedEventCount, events }) {
    const session = {
      id: header.id,
      header,
      inheritedEventCount,
      snapshotEvents: () => [...events],
      append(type: string, data: object, placing = {}) {
        const event = { type, seq: events.length, time: Date.now(), data, ...placing }
        validate(event, events.length)
        events.push(event)
        save(header.id, event)
        ctx.emit('session/event', session, event)
        return event
      },
    }
    live.set(header.id, session)
    return session
  }

  ctx.provide('sessions', {
    get: (id: string) => live.get(id),
    flush: async () => {},
    restore: (id: string) => attach(read(id)),
    create(id: string, { meta, seed = [], inheritedEventCount }) {
      if (meta.isSeeded && inheritedEventCount === undefined)
        throw new Error('seeded session requires an inherited event count')
      const marked = seed[inheritedEventCount]?.type === 'session/end-seed'
      if (meta.isSeeded && inheritedEventCount !== seed.length && !marked)
        throw new Error('seeded session constructor seed must equal its inherited prefix or mark its inherited cut')
      seed.forEach(validate)
      const head = {
        header: { id, createdAt: Date.now(), isSeeded: false, ...meta },
        inheritedEventCount: inheritedEventCount ?? 0,
      }
      for (const line of [head, ...seed]) save(id, line)
      const session = attach({ ...head, events: [...seed] })
      if (meta.isSeeded && !marked) session.append('session/end-seed', { inherited: true })
      return session
    },
  })

  const directoryOf = (header, events) => lastData(events, MOVED)?.cwd ?? header.cwd
  ctx.provide('sessionQuery', {
    listSessions: async () => readdirSync(folder).map((id) => ({ header: read(id).header })),
    readSession: async (id: string) => ({ session: read(id).header, events: read(id).events }),
    async observeSession(id: string) {
      const stored = read(id)
      const values = { workingDirectory: directoryOf(stored.header, stored.events) }
      return { ...stored, projections: { values }, [Symbol.dispose]() {} }
    },
  })

  const get = (session) => directoryOf(session.header, session.snapshotEvents())
  async function set(agent, path: string) {
    const cwd = realpathSync(path)
    if (cwd === get(agent.session)) return cwd
    agent.session.append(MOVED, { cwd })
    agent.inject(message(`The working directory is now ${JSON.stringify(cwd)}.`, { kind: 'working-directory' }))
    return cwd
  }
  const ensure = async (agent) =>
    existsSync(get(agent.session)) ? get(agent.session) : set(agent, agent.session.header.cwd)
  ctx.provide('workingDirectory', { get, set, ensure })
}
