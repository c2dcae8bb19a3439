/** A real DSH with our package installed, a scripted model and scratch folders, for one test file or benchmark. */
import { cpSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dsh, installPlugin, patchProfile, serve, type Serving } from './dsh.ts'
import { GIT_IDENTITY, scratchFolder } from './folders.ts'
import { dshApi, SKIP_WELCOME, type DshApi } from './generation.ts'
import { startModel, type Model } from './model.ts'
import { projects, type Projects } from './projects.ts'

export interface HostOptions {
  /** Stock DSH, without our plugin. */
  stock?: boolean
  /** The config of our row, by feature: `{worktree: {enabled: false}}`. */
  config?: Record<string, Record<string, unknown>>
  /** More rows for the profile's patch. */
  rows?: unknown[]
  env?: NodeJS.ProcessEnv
  /** Runs on the new home before DSH first starts. */
  prepare?: (home: string) => unknown
}

export interface Host extends Projects {
  url: string
  home: string
  /** A folder for the test's own files, removed with the host. */
  scratch: string
  model: Model
  api: DshApi
  process: Serving
  /** One of our calls, as the page makes it. Rejects with an error that has `status` and `code`. */
  call<Value = unknown>(feature: string, name: string, input?: unknown): Promise<Value>
  /** Changes a feature's settings, as the settings page does. */
  configure(feature: string, values: Record<string, unknown>): Promise<unknown>
  /** Stops DSH, runs `between`, and starts it on the same port. `SIGKILL` is a crash. */
  restart(signal?: NodeJS.Signals, between?: () => unknown): Promise<void>
  close(): Promise<void>
}

const TEMPLATE = 'DEVDESK_TEMPLATE_HOME'

/** Installs the package once; each host then starts from a copy of that profile. The result removes it. */
export async function installOnce(): Promise<() => void> {
  const home = scratchFolder('template')
  await installPlugin(home)
  process.env[TEMPLATE] = home
  return () => rmSync(home, { recursive: true, force: true })
}

async function prepareHome(home: string, { stock, config, rows = [] }: HostOptions): Promise<void> {
  if (stock) await dsh(home, '--profile', 'web', '--dump-config')
  else {
    if (!process.env[TEMPLATE]) process.on('exit', await installOnce())
    cpSync(join(process.env[TEMPLATE]!, 'profiles'), join(home, 'profiles'), {
      recursive: true,
      verbatimSymlinks: true,
    })
  }
  writeFileSync(join(home, 'settings.yaml'), SKIP_WELCOME)
  patchProfile(home, [...(config ? [{ id: 'devdesk', config }] : []), ...rows])
}

export async function startHost(options: HostOptions = {}): Promise<Host> {
  const scratch = scratchFolder('host')
  const home = join(scratch, 'home')
  const [model] = await Promise.all([startModel(), prepareHome(home, options)])
  await options.prepare?.(home)
  const env = { ...GIT_IDENTITY, DEEPSEEK_API_KEY: 'scripted', DEEPSEEK_BASE_URL: model.url, ...options.env }
  const first = await serve(home, { env })
  const { url } = first
  const api = dshApi(() => url)

  async function call<Value>(feature: string, name: string, input: unknown = {}): Promise<Value> {
    const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(input) }
    const response = await fetch(`${url}/devdesk/${feature}/call/${name}`, request)
    const { value, error } = (await response.json()) as { value: Value; error?: { message: string } }
    if (error) throw Object.assign(new Error(error.message), error, { status: response.status })
    return value
  }
  // Our routes answer once every feature has started; without the plugin, DSH answers at once.
  const ready = async (): Promise<unknown> => (await fetch(`${url}/devdesk`)).text()
  await ready()

  const host: Host = {
    url,
    home,
    scratch,
    model,
    api,
    call,
    process: first,
    ...projects(scratch, api, model),
    configure: (feature, values) => call('platform', 'configure', { feature, values }),
    async restart(signal, between) {
      await host.process.stop(signal)
      await between?.()
      host.process = await serve(home, { env, port: Number(new URL(url).port) })
      await ready()
    },
    async close() {
      await host.process.stop()
      await model.close()
      rmSync(scratch, { recursive: true, force: true, maxRetries: 5 })
    },
  }
  return host
}
