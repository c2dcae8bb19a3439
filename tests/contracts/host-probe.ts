/** A plugin that runs one check of a host contract for each request to `/probe`. */
import { json } from 'node:stream/consumers'
import { dshApi, setCookie } from '../../dev/driver/generation.ts'
import { startModel } from '../../dev/driver/model.ts'
import { projects } from '../../dev/driver/projects.ts'
import { portSource } from '../../src/dsh/common/adapter.ts'
import { hostAdapters } from '../../src/dsh/host-adapters.ts'
import { runCheck, type HostContract, type HostWorld } from './contract.ts'

export const probe = (contracts: Record<string, HostContract>) => async (ctx) => {
  const source = portSource(ctx, hostAdapters)
  let world: HostWorld
  const declareApi = (manifest) => ctx.get('typert').register(manifest)
  const handler = async (request, response) => {
    const { port, check, url, home, scratch, cookie } = (await json(request)) as Record<string, string>
    setCookie(url, cookie)
    const api = dshApi(() => url)
    const model = world?.model ?? (await startModel(Number(new URL(process.env.DEEPSEEK_BASE_URL!).port)))
    world ??= { url, home, api, model, declareApi, ...projects(scratch, api, model) }
    await source.settled()
    response.end(await runCheck(contracts[port][check], source, world, ctx))
  }
  ctx.effect(() => () => world?.model.close())
  ctx.inject(['webServer'], ({ webServer }) => void webServer.register({ kind: 'exact', path: '/probe', handler }))
}
