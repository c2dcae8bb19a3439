/** Assembles the host's platform and runs the features on it. */
import { join } from 'node:path'
import type { ChatsPort } from '../../dsh/ports/host/chats.ts'
import type { HostPorts } from '../../dsh/ports/host/index.ts'
import type { Release, Scope } from '../../dsh/ports/scope.ts'
import type { PortSource } from '../../dsh/ports/source.ts'
import { resolveUses, usedIds } from '../definition.ts'
import { Failure, type Localized } from '../failure.ts'
import { platformApi, type PlatformState } from '../protocol.ts'
import { createRuntime, type Part } from '../runtime.ts'
import { createScope } from '../scope.ts'
import { createDesks } from './desks.ts'
import type { Diagnosis, HostFeature, Inspector } from './feature.ts'
import { storeOwnership } from './owner.ts'
import { createComposer } from './prompt.ts'
import { loadSettings } from './settings/settings.ts'
import { createStore } from './store.ts'
import { serveAssets } from './transport/assets.ts'
import { createFeeds } from './transport/feeds.ts'
import { BASE, createServer, type Server } from './transport/server.ts'
import { transportFor } from './transport/transport.ts'

interface Core {
  desks: ReturnType<typeof createDesks>
  composer: ReturnType<typeof createComposer>
}

const MAX_PROBLEMS = 50

const reporter = (id: string) => (error: unknown) => console.error(`[devdesk] ${id}:`, error)

/** DSH announces these events from inside its own work, which a feature's error must not break. */
function shielded(chats: ChatsPort, report: (error: unknown) => void): ChatsPort {
  return {
    ...chats,
    on: (name, listener) =>
      chats.on(name, (event) => {
        try {
          listener(event)
        } catch (error) {
          report(error)
        }
      }),
  }
}

export async function startHost(
  source: PortSource<HostPorts>,
  config: unknown,
  features: HostFeature[],
  inspectors: Inspector[] = [],
): Promise<Release> {
  const report = reporter('platform')
  const root = createScope(report)
  const home = source.open('home', root).path
  const feeds = createFeeds(report)
  const changed = (): void => feeds.changed('platform/state')

  const problems = new Map<string, Localized>()
  const addProblem = (text: Localized): void => {
    if (problems.has(text.en) || problems.size >= MAX_PROBLEMS) return
    problems.set(text.en, text)
    report(text.en)
    changed()
  }
  const store = createStore(join(home, 'devdesk'), ({ text }) => addProblem(text))
  const ownStore = storeOwnership(store.root, root)
  const specs = new Map(features.flatMap(({ id, settings }) => (settings ? [[id, settings] as const] : [])))
  const settings = await loadSettings({
    specs,
    config,
    store,
    changed,
    report: addProblem,
    async switched(id) {
      await runtime.reconcile()
      const status = runtime.statuses()[id]
      if (status?.state !== 'failed') return
      throw new Failure(409, 'start-failed', {
        en: `It could not start: ${status.reason}`,
        zh: `无法启动：${status.reason}`,
      })
    },
  })
  const state = (): PlatformState => ({
    statuses: runtime.statuses(),
    settings: settings.all(),
    problems: [...problems.values()],
  })

  let page: Diagnosis['page'] = {}
  const diagnose = (): Diagnosis => ({
    ...state(),
    ports: Object.fromEntries(source.names.map((name) => [name, source.missing(name)])),
    page,
  })

  const ready = Promise.withResolvers<void>()
  function startServer(scope: Scope, { web }: HostPorts): Server {
    const server = createServer(web, scope, ready.promise, report)
    const transport = transportFor(server, feeds, 'platform', scope)
    transport.routes(serveAssets, `${BASE}/assets`)
    transport.socket('feeds', { connect: (socket) => feeds.connect(socket) })
    transport.serve(platformApi, {
      state: { read: state },
      describe: () => ({ ...state(), specs: Object.fromEntries(specs) }),
      reportPage: ({ troubles }) => void (page = Object.fromEntries(troubles)),
      configure: ({ feature, values }) => settings.change(feature, values),
    })
    return server
  }
  const startCore = (_scope: Scope, ports: HostPorts): Core => ({
    desks: createDesks(shielded(ports.chats, report), report),
    composer: createComposer(ports.prompt, report),
  })
  const partOf = (feature: HostFeature): Part<HostPorts> => ({
    id: feature.id,
    ports: ['chats', ...feature.ports],
    needs: ['server', 'core', ...usedIds(feature)],
    enabled: () => settings.all()[feature.id]?.enabled !== false,
    start(scope, ports, need) {
      const { id } = feature
      if (feature.settings) ownStore()
      const { desks, composer } = need('core') as Core
      return feature.start({
        scope,
        ports,
        uses: resolveUses(feature, need),
        home,
        store,
        desks,
        chats: shielded(ports.chats, reporter(id)),
        settings: settings.of(id, scope),
        transport: transportFor(need('server') as Server, feeds, id, scope),
        prompt: composer(id, scope),
        report: reporter(id),
      })
    },
  })
  const inspectorPart = (inspector: Inspector): Part<HostPorts> => ({
    ...inspector,
    needs: [],
    enabled: () => true,
    start: (_scope, ports) => inspector.start({ ports, diagnose }),
  })
  const runtime = createRuntime(
    source,
    [
      { id: 'server', ports: ['web'], needs: [], enabled: () => true, start: startServer },
      { id: 'core', ports: ['chats', 'prompt'], needs: [], enabled: () => true, start: startCore },
      ...features.map(partOf),
      ...inspectors.map(inspectorPart),
    ],
    { changed, failed: (id, error) => reporter(id)(error) },
  )
  root.defer(() => runtime.close())
  void runtime.reconcile()
  // DSH's loader waits for this function, so this function must not wait for the loader.
  void source
    .settled()
    .then(() => runtime.reconcile())
    .then(ready.resolve)
  return () => root.close()
}
