/** Runs a confirmed command in a terminal tab, inside the sandbox of the worktree's chat. */
import { mkdir } from 'node:fs/promises'
import { devNull, homedir } from 'node:os'
import { join } from 'node:path'
import type { ChatsPort, Permission } from '../../../dsh/ports/host/chats.ts'
import type { SandboxPort } from '../../../dsh/ports/host/sandbox.ts'
import type { Scope } from '../../../dsh/ports/scope.ts'
import { Failure } from '../../../platform/failure.ts'
import type { Desks } from '../../../platform/host/desks.ts'
import type { Store } from '../../../platform/host/store.ts'
import type { Terminals, TerminalTab } from '../../../terminal/host/types.ts'
import type { Placed } from '../../../worktree/host/index.ts'
import { excerpt } from '../../excerpt.ts'
import type { Confirmed } from './projects.ts'
import type { Progress, Runs } from './runs.ts'

const OUTPUT_CHARS = 3000
/**
 * Poetry and Pipenv fail on virtualenv's own folder, which Landlock shows as writable. It holds the pip of every
 * later environment, so it is not granted. Given one that cannot exist, virtualenv uses a temporary folder.
 */
const ENV = { VIRTUALENV_OVERRIDE_APP_DATA: join(devNull, 'none') }
const NARROW_TO_WIDE: Permission[] = ['read-only', 'workspace-write', 'danger-full-access']
const READ_ONLY = { en: 'This chat is read-only.', zh: '此对话为只读。' }

const argvOf = (command: string): string[] =>
  process.platform === 'win32' ? ['cmd.exe', '/d', '/c', command] : ['bash', '-c', command]

export interface RunnerNeeds {
  scope: Scope
  store: Store
  chats: ChatsPort
  desks: Desks
  sandbox: SandboxPort
  terminals: Terminals
  runs: Runs
  report: (error: unknown) => void
}

export interface Runner {
  /** A command that the user wrote, such as `make deps`, may call the manager that the lockfiles named at the time. */
  cachesFor(confirmed: Pick<Confirmed, 'command' | 'suggestion'>): Promise<string[]>
  /** The chat must be in memory. Does nothing while the worktree has a run. The agent's next step is told. */
  start(worktree: Placed, chat: string, confirmed: Confirmed): void
  stop(path: string): Promise<void>
}

interface Job {
  chat: string
  stopping: AbortController
  /** Set once the command's rights are fixed. */
  permission?: Permission
  ended?: Promise<void>
}

export function createRunner({ scope, store, chats, desks, sandbox, terminals, runs, report }: RunnerNeeds): Runner {
  const jobs = new Map<string, Job>()

  const cachesFor: Runner['cachesFor'] = async ({ command, suggestion }) => {
    const machine = { home: homedir(), env: sandbox.environment(), neutral: await store.folder('set-up-empty') }
    return (await import('./caches.ts')).cachesFor(`${command} ${suggestion}`, machine)
  }

  async function launch(worktree: Placed, job: Job, confirmed: Confirmed, lastTab?: string): Promise<TerminalTab> {
    const { chat } = job
    const wanted = chats.permission(chat) === 'workspace-write' ? await cachesFor(confirmed) : []
    // A sandbox can grant only what exists. A cache that cannot be made is the manager's to complain about.
    const made = await Promise.all(
      wanted.map((folder) =>
        mkdir(folder, { recursive: true }).then(
          () => [folder],
          () => [],
        ),
      ),
    )
    // After a crash, the record must not say that it never ran.
    await runs.saved()
    const confinement = sandbox.confinementOf(chat)
    job.permission = confinement.permission
    if (job.permission === 'read-only') throw new Failure(409, 'read-only', READ_ONLY)
    const argv = await confinement.confine(argvOf(confirmed.command), made.flat())
    job.stopping.signal.throwIfAborted()
    const tab = await terminals.open({ chat, argv, cwd: worktree.folder, name: confirmed.name, env: ENV })
    // The last run's tab makes way, unless the user has started a shell in it since.
    const last = (await terminals.tabs(chat)).find(({ info }) => info.id === lastTab)
    if (last?.info.status.kind !== 'running' && !last?.info.restored) last?.close().catch(report)
    return tab
  }

  async function follow(worktree: Placed, job: Job, confirmed: Confirmed): Promise<Progress> {
    const { signal } = job.stopping
    const facts = { chat: job.chat, command: confirmed.command }
    const lastTab = runs.get(worktree)?.tab
    runs.set(worktree, { ...facts, state: 'running' }, { known: chats.permission(job.chat) === 'read-only' })
    let tab: TerminalTab
    try {
      tab = await launch(worktree, job, confirmed, lastTab)
    } catch (error) {
      const outcome = signal.aborted
        ? { state: 'stopped' as const }
        : { state: 'failed' as const, problem: Failure.from(error).text }
      return { ...facts, ...outcome, tab: lastTab }
    }
    const started = { ...facts, tab: tab.info.id }
    runs.set(worktree, { ...started, state: 'running' }, { known: true })
    const end = (): void => void tab.terminate().catch(report)
    if (signal.aborted) end()
    signal.addEventListener('abort', end)
    const { exitCode } = await tab.exited
    signal.removeEventListener('abort', end)
    if (signal.aborted || exitCode === null) return { ...started, state: 'stopped' }
    if (exitCode === 0) return { ...started, state: 'done' }
    return { ...started, state: 'failed', exitCode, output: excerpt(await tab.text().catch(() => ''), OUTPUT_CHARS) }
  }

  async function stopWhere(test: (job: Job, path: string) => boolean): Promise<void> {
    const chosen = [...jobs].flatMap(([path, job]) => (test(job, path) ? job : []))
    for (const { stopping } of chosen) stopping.abort()
    for (const { ended } of chosen) await ended
  }

  // A process keeps the rights that it started with.
  chats.on('permission', ({ chat, permission }) => {
    const isWider = (held = permission): boolean => NARROW_TO_WIDE.indexOf(held) > NARROW_TO_WIDE.indexOf(permission)
    void stopWhere((job) => job.chat === chat.id && isWider(job.permission))
  })
  desks.on(scope, 'released', ({ chat }) => stopWhere((job) => job.chat === chat))
  scope.defer(() =>
    stopWhere(() => true)
      .then(() => runs.saved())
      .then(() => {}),
  )

  return {
    cachesFor,
    stop: (path) => stopWhere((_job, its) => its === path),
    start(worktree, chat, confirmed) {
      if (jobs.has(worktree.path) || scope.signal.aborted) return
      const job: Job = { chat, stopping: new AbortController() }
      // Held from now, so that the worktree is not removed before the tab has opened.
      const leave = desks.use(worktree.folder, { chat, by: 'terminal' })
      jobs.set(worktree.path, job)
      job.ended = follow(worktree, job, confirmed)
        .finally(() => {
          jobs.delete(worktree.path)
          leave()
        })
        .then((progress) => runs.set(worktree, progress))
        .catch(report)
    },
  }
}
