import { basename, resolve } from 'node:path'
import type { Readable } from 'node:stream'
import { finished } from 'node:stream/promises'
import type { Adapter } from '../adapter.ts'
import { service } from '../cordis.ts'
import { keepLastOutput, nodePtyOf, readInPlace, type NodePty } from './node-pty.ts'
import type { Pty, PtyExit, PtyPort, PtySignal, PtySpec } from '../../ports/host/pty.ts'

interface Handle {
  pid: number
  output: Readable
  done: Promise<PtyExit>
  /** Only on 0.2. */
  resize?(cols: number, rows: number): Promise<void>
  inspectForeground(): Promise<{ processGroupId: number } | undefined>
  signalForeground(signal: PtySignal): Promise<number>
  terminate(): Promise<void>
}

interface Subprocess {
  resolveExecutable(command: string, env: Record<string, string>): Promise<string>
  spawnTerminal(spec: Omit<PtySpec, 'type' | 'onOutput'> & { terminalType: string }): Promise<Handle>
}

const POSIX = process.platform !== 'win32'
/** DSH 0.1 forces `TERM=dumb`, and passes on what describes the terminal that the host itself runs in. */
const LAUNCH = 'export TERM="$1"; shift; unset COLUMNS LINES TMUX TMUX_PANE STY WINDOW WINDOWID TERMCAP; exec "$@"'

async function spawn(subprocess: Subprocess, spec: PtySpec): Promise<Pty> {
  const { type, cwd, env, cols, rows, graceMs } = spec
  const [command = '', ...args] = spec.argv
  const program = await subprocess.resolveExecutable(
    basename(command) === command ? command : resolve(cwd, command),
    env,
  )
  const argv = [...(POSIX ? ['/bin/sh', '-c', LAUNCH, 'sh', type] : []), program, ...args]
  const handle = await subprocess.spawnTerminal({ argv, cwd, env, cols, rows, graceMs, terminalType: type })
  const terminal = nodePtyOf(handle)
  if (!terminal) {
    await handle.terminate()
    throw new Error('This DSH does not let a terminal be resized or paused.')
  }
  let open: NodePty | undefined = terminal
  let alive = true
  const output = (bytes: Uint8Array): void => spec.onOutput(bytes)
  keepLastOutput(terminal, readInPlace(terminal, output) ? output : undefined, () => (open = undefined))
  handle.output.on('data', output)
  const exited = handle.done.then(async (exit) => {
    open = undefined
    alive = false
    await finished(handle.output)
    return exit
  })
  const foreground = async (): Promise<number | undefined> => (await handle.inspectForeground())?.processGroupId
  const kill = (signal: string): void => {
    if (POSIX && alive) terminal.kill(signal)
  }
  return {
    pid: handle.pid,
    exited,
    foreground,
    write: (bytes) => open?.write(bytes),
    resize(columns, lines) {
      if (!open || !handle.resize) return open?.resize(columns, lines)
      // It rejects if the program has just ended.
      handle.resize(columns, lines).catch(() => {})
    },
    pause: () => open?.pause(),
    resume: () => open?.resume(),
    async signal(signal) {
      // DSH refuses to kill the group of the program that it started.
      if (signal !== 'SIGKILL' || !POSIX || (await foreground()) !== handle.pid) return handle.signalForeground(signal)
      process.kill(-handle.pid, signal)
      return handle.pid
    },
    async terminate() {
      // DSH notes the descendants first, while they still have their parent. An interactive shell ignores its SIGTERM.
      const gone = handle.terminate()
      kill('SIGHUP')
      // DSH would give the descendants and the shell a grace each.
      const deadline = setTimeout(() => kill('SIGKILL'), graceMs)
      await gone.finally(() => clearTimeout(deadline))
    },
  }
}

export const pty: Adapter<PtyPort> = {
  needs: ['subprocess.spawnTerminal', 'subprocess.resolveExecutable'],
  open: (ctx) => ({ spawn: (spec) => spawn(service<Subprocess>(ctx, 'subprocess'), spec) }),
}
