import type { Adapter } from '../adapter.ts'
import { listen, service, type Cordis } from '../cordis.ts'
import { liveAgent, logOf, presetOf, type Agent, type Agents } from './agent.ts'
import type { CordisToolsPort } from '../../ports/host/cordis-tools.ts'
import type { Scope } from '../../ports/scope.ts'
import { type Assembly, type Tools } from './code-mode.ts'

const PACKAGE = '@deepseek-ai/dsh-tool-cordis'
const SKILL = 'cordis-plugin-development'
const PREFIX = 'cordis_'
const PROBE = 'cordis_inspect_list'

interface Fiber {
  await(): Promise<unknown>
  dispose(): Promise<void>
}

interface Context extends Cordis {
  isolate(name: string): Context
  provide(name: string, value: unknown): unknown
  plugin(plugin: object): Fiber
}

interface Loader {
  await(): Promise<unknown>
  import(name: string): Promise<object>
}

interface Skills {
  get(name: string, options: { scope: object }): Promise<object | undefined>
  register(skill: object): unknown
}

type Inspector = Record<'list' | 'query', (...args: unknown[]) => unknown>

/** What the generations do in their own ways. */
export interface CordisToolsSource {
  needs: readonly string[]
  /** The event that logs a call made from a cell. */
  nestedCall: string
  writesCells(ctx: Cordis, agent: Agent): boolean
  /** The scope of a preset, loaded and kept until `scope` closes. */
  presetScope(ctx: Cordis, scope: Scope, preset: string | undefined): Promise<object>
}

/** The plugins that give an agent the skill, then the tools with their guidance. */
async function loadPlugins(ctx: Cordis, presetScope: (preset: string) => Promise<object>): Promise<object[]> {
  const loader = service<Loader>(ctx, 'loader')
  await loader.await().catch(() => {})
  const needs = ['agentPresets', 'skills', 'cordisInspect', 'dynamicCordisRunner']
  const absent = needs.filter((name) => !ctx.get(name))
  if (absent.length > 0) throw new Error(`This DSH lacks ${absent.join(', ')}.`)
  // The inspect providers can be registered only once. The shipped preset must own them, or it could start no chat.
  const preset = await presetScope('cordis')
  const skill = await service<Skills>(ctx, 'skills').get(SKILL, { scope: preset })
  if (!skill) throw new Error(`This DSH's cordis preset has no ${SKILL} skill.`)
  const tools = await loader.import(PACKAGE)
  const inspector = (): Inspector => service(ctx, 'cordisInspect')
  const borrowed = {
    register: () => () => {},
    list: () => inspector().list(),
    query: (...args: unknown[]) => inspector().query(...args),
  }
  const support = {
    name: 'devdesk-cordis-support',
    apply(own: Context) {
      service<Skills>(own, 'skills').register(skill)
      own.provide('cordisInspect', borrowed)
    },
  }
  return [support, tools]
}

async function enable(ctx: Cordis, scope: Scope, source: CordisToolsSource): Promise<void> {
  const registry = service<Tools>(ctx, 'tools')
  const mounts = new Map<Agent, Fiber[]>()
  const loading = loadPlugins(ctx, (preset) => source.presetScope(ctx, scope, preset))

  async function wants(agent: Agent): Promise<boolean> {
    if (!source.writesCells(ctx, agent)) return false
    if (agent.session.header.origin !== 'subagent') return true
    // An agent's own tools escape its restrictions, so a subagent that was denied any tool gets none of these.
    const preset = await source.presetScope(ctx, scope, presetOf(ctx, agent))
    return registry.schemas(preset).every(({ name }) => registry.get(name, agent))
  }

  async function unmount(agent: Agent): Promise<void> {
    const fibers = mounts.get(agent) ?? []
    mounts.delete(agent)
    await Promise.all(fibers.map((fiber) => fiber.dispose()))
  }

  /** Whether anything changed. A blank chat can still switch its preset, so this is asked before every request. */
  async function align(agent: Agent): Promise<boolean> {
    const plugins = await loading
    const wanted = (await wants(agent)) && !scope.signal.aborted
    if (wanted === mounts.has(agent) || (wanted && registry.get(PROBE, agent))) return false
    if (!wanted) return unmount(agent).then(() => true)
    const isolated = (agent.ctx as Context).isolate('cordisInspect')
    const fibers = plugins.map((plugin) => isolated.plugin(plugin))
    mounts.set(agent, fibers)
    try {
      for (const fiber of fibers) await fiber.await()
      if (!registry.get(PROBE, agent)) throw new Error(`${PACKAGE} registered no ${PROBE} tool.`)
    } catch (error) {
      await unmount(agent)
      throw error
    }
    return true
  }

  scope.defer(async () => {
    await Promise.all([...mounts.keys()].map(unmount))
  })
  listen(ctx, scope, 'agent/disposed', ({ agent }: { agent: Agent }) => mounts.delete(agent))
  const beforeRequest = async (_draft: Assembly, context: { agent?: Agent }, next: () => Promise<Assembly>) => {
    const failed = (error: unknown): void => console.error('[devdesk] a chat goes without the Cordis tools:', error)
    if (!context.agent || !(await align(context.agent).catch(failed))) return next()
    return service<{ assemble(context: object): Promise<Assembly> }>(ctx, 'systemPrompt').assemble(context)
  }
  // Outermost, so that no other listener works on the fresh assembly twice.
  listen(ctx, scope, 'system-prompt/assemble', beforeRequest, { prepend: true })
  await loading
  for (const agent of service<Agents>(ctx, 'agents').list()) await align(agent)
}

export const cordisToolsOver = (source: CordisToolsSource): Adapter<CordisToolsPort> => ({
  // What the tools themselves need is checked when they are enabled: a DSH without them still gets the REPL.
  needs: [
    'agents.get',
    'agents.list',
    'tools.get',
    'tools.schemas',
    'systemPrompt.assemble',
    'loader.import',
    ...source.needs,
  ],
  open: (ctx) => ({
    enable: (scope) => enable(ctx, scope, source),
    usedIn: (chat) =>
      logOf(liveAgent(ctx, chat)).some(
        ({ type, data }) => type === source.nestedCall && (data as { name: string }).name.startsWith(PREFIX),
      ),
    inspects: (tool) => tool.startsWith(`${PREFIX}inspect`),
  }),
})
