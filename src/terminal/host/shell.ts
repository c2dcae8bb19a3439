/** Which program a tab runs, and with what environment. */
import { access, constants } from 'node:fs/promises'
import { basename, join } from 'node:path'
import { writePrivate } from '../../platform/host/store.ts'
import { SHELL_SCRIPTS } from './shell-scripts.ts'

export interface Launch {
  argv: readonly string[]
  env: Record<string, string>
}

export function programName(path: string): string {
  return basename(path).replace(/\.exe$/i, '')
}

export async function installScripts(folder: string): Promise<void> {
  await Promise.all(Object.entries(SHELL_SCRIPTS).map(([name, script]) => writePrivate(join(folder, name), script)))
}

export async function defaultShell(): Promise<string> {
  if (process.platform === 'win32') return 'powershell.exe'
  const shell = process.env.SHELL ?? ''
  return access(shell, constants.X_OK).then(
    () => shell,
    () => '/bin/sh',
  )
}

/** Starts `shell` as a login shell. `scripts` is the folder of the shell integration, if that is on. */
export function loginShell(shell: string, scripts: string | undefined): Launch {
  const name = programName(shell)
  if (name === 'powershell' || name === 'pwsh') return { argv: [shell, '-NoLogo'], env: {} }
  const argv = process.platform === 'win32' && name !== 'bash' ? [shell] : [shell, '-l']
  // Apple's bash does not read `$ENV`.
  if (!scripts || (process.platform === 'darwin' && shell === '/bin/bash')) return { argv, env: {} }
  switch (name) {
    case 'bash':
      // bash expands `$ENV`, so the path goes through a second variable and stays text.
      return {
        argv: [shell, '--posix', '-l'],
        env: { ENV: '$DEVDESK_SCRIPT', DEVDESK_SCRIPT: join(scripts, 'init.bash'), DEVDESK_ENV: process.env.ENV ?? '' },
      }
    case 'zsh':
      return { argv, env: { ZDOTDIR: scripts, DEVDESK_ZDOTDIR: process.env.ZDOTDIR ?? '' } }
    case 'fish':
      return {
        argv: [...argv, '--init-command', 'source $DEVDESK_SCRIPT; set -e DEVDESK_SCRIPT'],
        env: { DEVDESK_SCRIPT: join(scripts, 'init.fish') },
      }
    default:
      return { argv, env: {} }
  }
}

/** What every program in a tab is told about its terminal. */
export function terminalEnvironment(): Record<string, string> {
  const { LC_ALL, LC_CTYPE, LANG } = process.env
  // A host that a desktop or a service manager started has no locale, and a shell without one garbles CJK input.
  const fallback = process.platform === 'darwin' ? 'en_US.UTF-8' : 'C.UTF-8'
  return {
    COLORTERM: 'truecolor',
    TERM_PROGRAM: 'dsh-devdesk',
    ...(LC_ALL || LC_CTYPE || LANG ? {} : { LANG: fallback }),
  }
}
