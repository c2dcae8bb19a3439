/** Runs DSH's command line on a home of our choosing. */
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readdirSync, rmSync } from 'node:fs'
import { delimiter, dirname, join } from 'node:path'
import { promisify } from 'node:util'
import writeFileAtomic from 'write-file-atomic'
import { pack } from '../build/pack.ts'
import { ROOT } from '../paths.js'
import { dshCommand, PRINTED_ADDRESS, serveArgs, signIn } from './generation.ts'

function environment(home: string, env: NodeJS.ProcessEnv = {}): NodeJS.ProcessEnv {
  // npm's and the test runner's variables would reach every shell and kernel.
  const inherited = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_registry)|VITEST|NODE_ENV$|DSH_)/i.test(name),
  )
  const PATH = [dirname(process.execPath), process.env.PATH, join(ROOT, 'node_modules/.bin')].join(delimiter)
  return { ...Object.fromEntries(inherited), PATH, DSH_HOME: home, DSH_TELEMETRY_DISABLED: '1', ...env }
}

/** Runs `dsh <args>` to its end and gives what it printed. */
export async function dsh(home: string, ...args: string[]): Promise<string> {
  mkdirSync(home, { recursive: true })
  try {
    const { stdout } = await promisify(execFile)(...dshCommand(args), {
      cwd: home,
      env: environment(home),
      maxBuffer: 2 ** 26,
    })
    return stdout
  } catch (error) {
    throw new Error(`${String(error)}\n${(error as { stdout?: string }).stdout}`, { cause: error })
  }
}

/** Packs the checkout and installs the tarball as a user would. */
export async function installPlugin(home: string): Promise<void> {
  // A new path each time, since pnpm would take an unchanged one for installed already.
  const [packed, name] = [join(home, 'packed'), String(Date.now())]
  await dsh(home, 'plugin', '--profile', 'web', 'add', await pack(join(packed, name)))
  for (const old of readdirSync(packed)) if (old !== name) rmSync(join(packed, old), { recursive: true })
}

/** Replaces the rows that the user has added to the web profile, or changed in it. */
export function patchProfile(home: string, rows: unknown[]): void {
  mkdirSync(join(home, 'profiles/web'), { recursive: true })
  // A running DSH watches the file, and must not find it half written.
  writeFileAtomic.sync(join(home, 'profiles/web/cordis.patch.yml'), JSON.stringify(rows))
}

export interface Serving {
  url: string
  /** What to open in a browser that has not signed in. */
  address: string
  pid: number
  /** All that it has printed. */
  output(): string
  exited: Promise<unknown>
  stop(signal?: NodeJS.Signals): Promise<void>
}

const STOP_GRACE_MS = 15_000

export async function serve(
  home: string,
  options: { port?: number; env?: NodeJS.ProcessEnv; echo?: boolean },
): Promise<Serving> {
  const child = spawn(...dshCommand(serveArgs(options.port ?? 0)), {
    cwd: home,
    env: environment(home, options.env),
    stdio: ['ignore', 'pipe', 'pipe'],
  })
  const exited = once(child, 'exit')
  const kill = (): boolean => child.kill('SIGKILL')
  process.on('exit', kill)
  child.on('exit', () => process.off('exit', kill))
  let output = ''
  const address = await new Promise<string>((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => {
        output += text
        if (options.echo && stream === child.stderr) process.stderr.write(text)
        const [found] = PRINTED_ADDRESS.exec(stream === child.stdout ? text : '') ?? []
        if (found) resolve(found)
      })
    }
    exited.then(() => reject(new Error(`DSH ended before it served:\n${output}`)), reject)
  })
  await signIn(address)
  return {
    url: new URL(address).origin,
    address,
    pid: child.pid!,
    output: () => output,
    exited,
    async stop(signal = 'SIGTERM') {
      child.kill(signal)
      const timer = setTimeout(kill, STOP_GRACE_MS)
      await exited
      clearTimeout(timer)
    },
  }
}
