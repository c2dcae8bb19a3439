/** Assembles the browser's platform and runs the features on it. */
import type { ClientPorts } from '../../dsh/ports/client/index.ts'
import type { Release, Scope } from '../../dsh/ports/scope.ts'
import type { PortSource } from '../../dsh/ports/source.ts'
import { resolveUses, usedIds } from '../definition.ts'
import { createRuntime, type Part } from '../runtime.ts'
import { createScope } from '../scope.ts'
import type { ClientFeature } from './feature.ts'
import { connectFeeds } from './feeds.ts'
import css from './kit/base.css'
import { Guarded, onDemand } from './kit/guarded.tsx'
import { page } from './page.ts'
import { columnHosts, panelsFor } from './panels/registry.ts'
import { mountShell } from './panels/shell.tsx'
import { hostState, pageStatuses, platform } from './state.ts'
import { addStyles, showStyles } from './styles.ts'

addStyles(css)

/** DSH shows its page after we start, so that nothing of ours pops in; but it never waits longer than this. */
const MAX_WAIT_MS = 1500
const SettingsPage = onDemand(async () => (await import('./settings/settings-page.tsx')).SettingsPage)

function startSettings(_scope: Scope, { look, slots }: ClientPorts): void {
  page.look = look
  slots.settingsPage({ id: 'devdesk', label: () => 'Devdesk' }, () => (
    <Guarded panel>
      <SettingsPage />
    </Guarded>
  ))
}

function startShell(_scope: Scope, { chats, slots, frame }: ClientPorts): void {
  page.chats = chats
  mountShell(slots, frame)
}

function startSidebar(scope: Scope, { sidebar }: ClientPorts): void {
  columnHosts.add(
    scope,
    onDemand(async () => (await import('./panels/hosted.tsx')).hostColumn(sidebar)),
  )
}

/** For `/devdesk doctor`. A page that works sends nothing, and a host without a sidebar of its own is no trouble. */
async function reportTroubles(): Promise<void> {
  const troubles = Object.entries(pageStatuses.get()).filter(
    ([id, status]) => id !== 'sidebar' && /unavailable|failed/.test(status.state),
  )
  if (troubles.length > 0) await platform.call('reportPage', { troubles: troubles as never }).catch(() => {})
}

function partOf(feature: ClientFeature): Part<ClientPorts> {
  return {
    id: feature.id,
    ports: ['slots', ...feature.ports],
    needs: ['shell', ...usedIds(feature)],
    enabled() {
      const statuses = hostState.get().value?.statuses
      return statuses !== undefined && (statuses[feature.id]?.state ?? 'on') === 'on'
    },
    start: (scope, ports, need) =>
      feature.start({
        scope,
        ports,
        uses: resolveUses(feature, need),
        panels: panelsFor(scope),
        inChat: (place, entry, Component) =>
          ports.slots.inChat(place, entry, ({ chat }) => (
            <Guarded>
              <Component chat={chat} />
            </Guarded>
          )),
      }),
  }
}

export async function startClient(source: PortSource<ClientPorts>, features: ClientFeature[]): Promise<Release> {
  const failed = (id: string, error: unknown): void => console.error(`[devdesk] ${id}:`, error)
  const root = createScope((error) => failed('platform', error))
  page.address = source.open('address', root)
  showStyles(root)
  connectFeeds(root)
  const runtime = createRuntime(
    source,
    [
      { id: 'settings', ports: ['look', 'slots'], needs: [], enabled: () => true, start: startSettings },
      { id: 'shell', ports: ['chats', 'slots', 'frame'], needs: ['settings'], enabled: () => true, start: startShell },
      { id: 'sidebar', ports: ['sidebar'], needs: ['shell'], enabled: () => true, start: startSidebar },
      ...features.map(partOf),
    ],
    { failed, changed: () => pageStatuses.set(runtime.statuses()) },
  )
  await new Promise((resolve) => {
    root.defer(hostState.listen(() => void runtime.reconcile().then(resolve)))
    setTimeout(resolve, MAX_WAIT_MS)
  })
  root.defer(() => runtime.close())
  // DSH's loader waits for this function, so this function must not wait for the loader.
  void source
    .settled()
    .then(() => runtime.reconcile())
    .then(reportTroubles)
  return () => root.close()
}
