/**
 * A small stand-in for DSH 0.2, on real Cordis, that the test driver runs as it would DSH. It tests the logic of our
 * adapters against shapes that were read from DSH's source; each file names the ones it follows, below `packages/`.
 * It is no evidence that the plugin works on the real thing. STAND_IN_RELEASE=0.2.3 selects that release's changes.
 */
import { execFileSync } from 'node:child_process'
import { existsSync, mkdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import { Context } from '@deepseek-ai/cordis'
import { provideAgents } from './host/agents.ts'
import { provideController } from './host/controller.ts'
import { provideProcesses } from './host/processes.ts'
import { providePtc } from './host/ptc.ts'
import { provideServices } from './host/services.ts'
import { provideSessions } from './host/sessions.ts'
import { provideStockTools } from './host/stock-tools.ts'
import { provideTools } from './host/tools.ts'
import { provideWeb } from './host/web.ts'

const args = process.argv.slice(2)
const home = process.env.DSH_HOME!
const profile = join(home, 'profiles/web')
const installed = join(profile, 'node_modules/dsh-devdesk')
mkdirSync(profile, { recursive: true })

if (args[0] === 'plugin') {
  mkdirSync(installed, { recursive: true })
  execFileSync('tar', ['-xzf', args.at(-1)!, '-C', installed, '--strip-components=1'])
} else if (args[0] === 'web') await serve(Number(args.at(-1)))

async function serve(port: number) {
  const ctx = new Context()
  const loaded = Promise.withResolvers<void>()
  ctx.provide('loader', { await: () => loaded.promise, import: (name: string) => import(name) })
  ctx.provide('dshHomePath', (...segments: string[]) => join(home, ...segments))

  // Plugins first, so that they see every service arrive.
  const patch: { id?: string; config?: object; insert?: { name: string }[] }[] = JSON.parse(
    readFileSync(join(profile, 'cordis.patch.yml'), 'utf8'),
  )
  const rows = patch.flatMap(({ insert = [] }) => insert.map(({ name }) => ({ file: join(profile, name) })))
  const ours = { file: join(installed, 'lib/host.js'), config: patch.find(({ id }) => id === 'devdesk')?.config }
  const fibers = []
  for (const { file, config } of [ours, ...rows].filter(({ file }) => existsSync(file)))
    fibers.push(ctx.plugin({ ...(await import(pathToFileURL(file).href)) }, config))

  const address = await provideWeb(ctx, port, installed)
  await provideProcesses(ctx)
  const parts = [provideSessions, provideServices, provideTools, providePtc, provideStockTools]
  for (const provide of [...parts, provideAgents, provideController]) provide(ctx)
  await Promise.all(fibers.map((fiber) => fiber.await()))
  loaded.resolve()
  await new Promise((resolve) => setImmediate(resolve))
  console.log(`dsh web: ${address}`)
  process.on('SIGTERM', () => void Promise.all(fibers.map((fiber) => fiber.dispose())).finally(() => process.exit()))
}
