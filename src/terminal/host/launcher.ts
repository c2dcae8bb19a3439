/** Starts a tab's program: finds its folder, its shell and its environment. */
import { stat } from 'node:fs/promises'
import { homedir } from 'node:os'
import type { Pty, PtyPort } from '../../dsh/ports/host/pty.ts'
import { messageOf } from '../../platform/failure.ts'
import type { Store } from '../../platform/host/store.ts'
import type { Size } from '../protocol.ts'
import { cannotStart, noFolder } from './failures.ts'
import { defaultShell, installScripts, loginShell, programName, terminalEnvironment } from './shell.ts'
import type { EnvironmentSource, OpenOptions } from './types.ts'

const GRACE_MS = 2000

export interface LauncherNeeds {
  pty: PtyPort
  store: Store
  settings(): { shell: string; integration: boolean }
  environments(): readonly EnvironmentSource[]
  /** Undefined if the chat has none. */
  folderOf(chat: string): Promise<string | undefined>
  report(error: unknown): void
}

export interface Request extends Pick<OpenOptions, 'chat' | 'argv' | 'cwd' | 'env'> {
  /** Used in place of the chat's folder if it still exists. */
  lastFolder?: string
}

export interface Plan {
  cwd: string
  /** The chat's folder. */
  folder: string | undefined
  program: string
  isShell: boolean
  spawn(size: Size, onOutput: (bytes: Uint8Array) => void): Promise<Pty>
}

export type Launcher = (request: Request) => Promise<Plan>

const isFolder = (path: string): Promise<boolean> =>
  stat(path).then(
    (stats) => stats.isDirectory(),
    () => false,
  )

export function createLauncher(needs: LauncherNeeds): Launcher {
  let scripts: Promise<string | undefined> | undefined
  async function install(): Promise<string | undefined> {
    try {
      const folder = await needs.store.folder('terminal-shell')
      await installScripts(folder)
      return folder
    } catch (error) {
      // A full disk costs the marks, not the terminal that is needed to free it.
      needs.report(error)
      return (scripts = undefined)
    }
  }

  async function shell(): Promise<ReturnType<typeof loginShell>> {
    const settings = needs.settings()
    const integration = settings.integration ? await (scripts ??= install()) : undefined
    return loginShell(settings.shell.trim() || (await defaultShell()), integration)
  }

  return async ({ chat, lastFolder, ...request }) => {
    const folder = chat === undefined ? undefined : await needs.folderOf(chat)
    const cwd = request.cwd ?? (lastFolder && (await isFolder(lastFolder)) ? lastFolder : (folder ?? homedir()))
    if (!(await isFolder(cwd))) throw noFolder(cwd)
    const { argv, env: own } = request.argv?.length ? { argv: request.argv, env: {} } : await shell()
    const env = terminalEnvironment()
    if (chat !== undefined) for (const source of needs.environments()) Object.assign(env, await source(chat))
    Object.assign(env, request.env, own)
    const program = programName(argv[0] ?? '')
    return {
      cwd,
      folder,
      program,
      isShell: !request.argv?.length,
      spawn: (size, onOutput) =>
        needs.pty
          .spawn({ argv, cwd, env, ...size, type: 'xterm-256color', graceMs: GRACE_MS, onOutput })
          .catch((error: unknown) => Promise.reject(cannotStart(program, messageOf(error)))),
    }
  }
}
