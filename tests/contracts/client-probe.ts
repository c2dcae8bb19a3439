/** Stands in for our browser entry point, and lets the test run one check of a browser contract at a time. */
import { clientAdapters } from '../../src/dsh/client-adapters.ts'
import { portSource } from '../../src/dsh/common/adapter.ts'
import { runCheck, type ClientContract, type ClientWorld } from './contract.ts'

declare const askWorld: (path: string[], args: unknown[]) => Promise<unknown>

const remote = (path: string[]) =>
  new Proxy(() => {}, {
    get: (_target, name: string) => remote([...path, name]),
    apply: (_target, _this, args) => askWorld(path, args),
  })

export const probe = (contracts: Record<string, ClientContract>) => async (ctx) => {
  const source = portSource(ctx, clientAdapters)
  Reflect.set(globalThis, 'runCheck', (port: string, check: string, facts: object) => {
    const world = new Proxy(facts, { get: (known, name: string) => known[name] ?? remote([name]) }) as ClientWorld
    return runCheck(contracts[port][check], source, world, ctx)
  })
}
