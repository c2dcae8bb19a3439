/**
 * A port's contract: checks that use only the port and a world to act in, so that every adapter can share them.
 * They are bundled and run inside DSH's process or page, and assert with chai.
 */
import type { ChatDriver } from '../../dev/driver/chat.ts'
import type { Files } from '../../dev/driver/folders.ts'
import type { DshApi } from '../../dev/driver/generation.ts'
import type { Model, Reply } from '../../dev/driver/model.ts'
import type { Cordis } from '../../src/dsh/common/cordis.ts'
import type { ClientPorts } from '../../src/dsh/ports/client/index.ts'
import type { HostPorts } from '../../src/dsh/ports/host/index.ts'
import type { PortSource } from '../../src/dsh/ports/source.ts'
import { createScope, type OwnedScope } from '../../src/platform/scope.ts'

export interface HostWorld {
  url: string
  home: string
  api: DshApi
  model: Model
  repo(files?: Files, name?: string): string
  folder(files?: Files, name?: string): string
  newChat(project: string, options?: { ptc?: boolean }): Promise<ChatDriver>
  chat(id: string): ChatDriver
  /** Tells DSH what a package's `./typert` export would, until the result is called. */
  declareApi(manifest: object): () => unknown
}

/** The page starts on `chat`, which has had one turn. Everything else happens outside the page. */
export interface ClientWorld {
  chat: string
  project: string
  api: DshApi
  newChat(options?: { ptc?: boolean }): Promise<string>
  turn(chat: string, text: string, replies?: Reply[]): Promise<void>
  send(chat: string, text: string, replies?: Reply[]): Promise<void>
  /** Types into the main composer and presses Enter. */
  say(text: string): Promise<void>
}

/** Each port opens when it is first read. Close `scope` to check what the port gives back. `dsh` is for standing in for other plugins. */
type Check<Ports, World> = (context: { ports: Ports; scope: OwnedScope; world: World; dsh: Cordis }) => Promise<void>
export type Contract<Ports, World> = Record<string, Check<Ports, World>>
export type HostContract = Contract<HostPorts, HostWorld>
export type ClientContract = Contract<ClientPorts, ClientWorld>

/** Resolves to the failure's stack, or to an empty string. */
export async function runCheck<Ports extends object, World>(
  check: Check<Ports, World>,
  source: PortSource<Ports>,
  world: World,
  dsh: Cordis,
) {
  const failures: unknown[] = []
  const scope = createScope((error) => failures.push(error))
  const ports = new Proxy({} as Ports, {
    get: (open, name) => (open[name] ??= source.open(name as keyof Ports, scope)),
  })
  await check({ ports, scope, world, dsh }).catch((error) => failures.push(error))
  await scope.close()
  return failures.map((error) => (error instanceof Error ? error.stack : String(error))).join('\n')
}
