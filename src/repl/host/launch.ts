/** Starts a chat's kernel in its sandbox, and brings its newest snapshot back into it. */
import { statSync } from 'node:fs'
import type { Permission } from '../../dsh/ports/host/chats.ts'
import type { Confinement } from '../../dsh/ports/host/sandbox.ts'
import { messageOf } from '../../platform/failure.ts'
import { MB } from '../settings.ts'
import { Keeper } from './keeper.ts'
import type { KernelProcess } from './kernel-types.ts'
import type { Recovery } from './notices.ts'
import type { Services } from './services.ts'

/** A Stop that the kernel cannot answer, as during a blocking call, ends it after this long. */
const KILL_AFTER_MS = 600
/** If the newest snapshot is damaged, the one before it is still worth having. */
const SNAPSHOTS_TRIED = 2

export interface Live {
  kernel: KernelProcess
  keeper: Keeper
  permission: Permission
  /** See `rightsOf`. */
  rights: string
  /** The variables that other parts have added to its environment, as JSON. */
  environment: string
  recovery: Recovery
  /** Whether it has been given a cell. */
  used: boolean
}

/** Differs when a kernel must be replaced. A folder made again under the same name is another one to a sandbox. */
export function rightsOf({ permission, folder }: Confinement): string {
  const found = statSync(folder, { throwIfNoEntry: false })
  if (!found) throw new Error(`The chat's folder ${folder} does not exist.`)
  return JSON.stringify([permission, folder, found.ino])
}

async function spawn(services: Services, chat: string): Promise<Omit<Live, 'recovery'>> {
  const { sandbox, settings, snapshots, report } = services
  const added = await services.environmentOf(chat)
  const confinement = sandbox.confinementOf(chat)
  const { permission, folder } = confinement
  const rights = rightsOf(confinement)
  const node = await confinement.confine([process.execPath])
  const kernel = services.startKernel({
    cwd: folder,
    env: { ...sandbox.environment(), PWD: folder, ...added },
    heapMb: settings().heapMb,
    confine: ([, ...args]) => [...node, ...args],
    killAfterMs: KILL_AFTER_MS,
  })
  kernel.exited.then(services.desks.use(folder, { chat, by: 'repl' }), report)
  const keeper = new Keeper({
    kernel,
    maxBytes: () => settings().snapshotMb * MB,
    write: (entry, bytes) => snapshots.add(chat, { ...entry, origin: 'own' }, bytes),
    report,
  })
  return { kernel, keeper, permission, rights, environment: JSON.stringify(added), used: false }
}

/** Rejects with the reason if no kernel may start, or when `signal` aborts. */
export async function launch(services: Services, chat: string, signal: AbortSignal): Promise<Live> {
  const entries = (await services.snapshots.list(chat)).slice(-SNAPSHOTS_TRIED)
  let failure: string | undefined
  for (;;) {
    signal.throwIfAborted()
    const entry = entries.pop()
    const live = await spawn(services, chat)
    if (!entry || entry.origin === 'reset') return { ...live, recovery: { entry, lost: [], reloaded: [], failure } }
    const kill = (): void => void live.kernel.dispose()
    signal.addEventListener('abort', kill)
    try {
      const bytes = await services.snapshots.read(chat, entry)
      signal.throwIfAborted()
      const { lost, reloaded } = await live.kernel.restore(bytes)
      return { ...live, recovery: { entry, lost, reloaded, failure } }
    } catch (error) {
      failure ??= messageOf(error)
      await live.kernel.dispose()
    } finally {
      signal.removeEventListener('abort', kill)
    }
  }
}

/** The added variables if they have changed. Otherwise nothing is set, so a cell's own assignments stay. */
export async function changedEnvironment(
  services: Services,
  chat: string,
  live: Live,
): Promise<Record<string, string> | undefined> {
  const added = await services.environmentOf(chat)
  const previous = live.environment
  live.environment = JSON.stringify(added)
  return live.environment === previous ? undefined : added
}
