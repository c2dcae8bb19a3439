/** The terminal on the host. */
import { defineFeature } from '../../platform/host/feature.ts'
import { createRegistry } from '../../platform/registry.ts'
import { MAX_INPUT_BYTES } from '../limits.ts'
import { terminalApi, type Size } from '../protocol.ts'
import { terminalSettings } from '../settings.ts'
import { openArchive } from './archive.ts'
import { createLauncher } from './launcher.ts'
import { view } from './socket.ts'
import type { Tab } from './tab.ts'
import { Tabs } from './tabs.ts'
import type { EnvironmentSource, Terminals } from './types.ts'

export const terminal = defineFeature({
  id: 'terminal',
  settings: terminalSettings,
  ports: ['pty'],
  start({ scope, ports, store, desks, settings, transport, report }): Terminals {
    const environments = createRegistry<EnvironmentSource>()
    const listeners = createRegistry<(chat: string) => void>()
    const tabs = new Tabs({
      archive: openArchive(store, report),
      launch: createLauncher({
        pty: ports.pty,
        store,
        report,
        settings: () => settings.get(),
        environments: () => environments.get(),
        folderOf: async (chat) => (await desks.get(chat)).folder,
      }),
      use: (folder, chat) => desks.use(folder, { chat, by: 'terminal' }),
      changed(chat) {
        served.changed('tabs', chat)
        for (const listener of listeners.get()) Promise.resolve(chat).then(listener).catch(report)
      },
      report,
    })
    scope.defer(() => tabs.end())

    /** Claiming first lets a desk that was put away get its folder back. */
    async function restart(chat: string, tab: Tab, size?: Size): Promise<void> {
      await desks.claim(chat)
      if (!scope.signal.aborted) await tab.start({ lastFolder: tab.info.cwd }, size)
    }
    const stop = async (chat: string): Promise<void> => tabs.stop(await tabs.of(chat))
    desks.on(scope, 'released', ({ chat }) => stop(chat))
    desks.on(scope, 'claimed', ({ chat, folder }) => {
      for (const tab of tabs.all()) if (tab.info.chat === chat) tab.chatMoved(folder)
    })

    const served = transport.serve(terminalApi, {
      tabs: {
        read: async (chat) => (await tabs.of(chat)).map(({ info }) => info),
        // A dock is opening: xterm loads here while the page loads its own.
        watch: () => void import('./screen.ts').catch(report),
      },
      async open(options) {
        await desks.claim(options.chat)
        await tabs.open(options)
        // The page does not wait for this: it connects as soon as the feed has the tab.
        await tabs.saved(options.chat)
      },
      restart: async ({ chat, id }) => restart(chat, await tabs.get(chat, id)),
      rename: async ({ chat, id, name }) => (await tabs.get(chat, id)).update({ name: name || undefined }),
      signal: async ({ chat, id, signal }) => (await tabs.get(chat, id)).signal(signal),
      terminate: async ({ chat, id }) => (await tabs.get(chat, id)).terminate(),
      async close({ chat, ids, force }) {
        const chosen = (await tabs.of(chat)).filter(({ info }) => ids.includes(info.id))
        const jobs = force ? [] : await tabs.jobs(chosen)
        if (jobs.length === 0) for (const tab of chosen) tab.close().catch(report)
        return jobs
      },
    })
    transport.socket('view', {
      maxMessageBytes: MAX_INPUT_BYTES,
      connect(socket, query) {
        const [chat, id] = [query.get('chat') ?? '', query.get('id') ?? '']
        view(socket, { find: () => tabs.get(chat, id), wake: (tab, size) => restart(chat, tab, size) })
      },
    })

    return {
      open: (options) => tabs.open(options),
      tabs: (chat) => tabs.of(chat),
      all: () => tabs.all(),
      jobs: async (chat) => tabs.jobs(await tabs.of(chat)),
      stop,
      addEnvironment: (owner, source) => environments.add(owner, source),
      onChange: (owner, listener) => listeners.add(owner, listener),
    }
  },
})
