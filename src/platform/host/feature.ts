/** How host code declares a feature or a flow. */
import type { ChatsPort } from '../../dsh/ports/host/chats.ts'
import type { HostPorts } from '../../dsh/ports/host/index.ts'
import type { Scope } from '../../dsh/ports/scope.ts'
import type { ApisOf, Definition, Used } from '../definition.ts'
import type { PlatformState } from '../protocol.ts'
import type { Status } from '../runtime.ts'
import type { SettingsOf, SettingsSpec, Values } from '../settings.ts'
import type { Desks } from './desks.ts'
import type { Prompt } from './prompt.ts'
import type { FeatureSettings } from './settings/settings.ts'
import type { Store } from './store.ts'
import type { Transport } from './transport/transport.ts'

export interface Platform<Settings = Values> {
  /** The DSH home folder. */
  home: string
  store: Store
  settings: FeatureSettings<Settings>
  transport: Transport
  chats: ChatsPort
  desks: Desks
  prompt: Prompt
  /** Logs an error that has no caller to go to. DSH exits on an unhandled rejection, so end background work with `.catch(report)`. */
  report: (error: unknown) => void
}

/** What the plugin knows about its own health. */
export interface Diagnosis extends PlatformState {
  /** What DSH lacks for each port: nothing if the port can be opened. */
  ports: Record<string, string | undefined>
  /** What the last page to report could not start. */
  page: Record<string, Status>
}

/** A flow that needs only its own ports, so that it runs even when the platform's services and every feature do not. */
export interface Inspector<Port extends keyof HostPorts = keyof HostPorts> {
  id: string
  ports: readonly Port[]
  start(context: { ports: Pick<HostPorts, Port>; diagnose: () => Diagnosis }): void
}

export interface HostFeature<Api = unknown> extends Definition<HostPorts, Platform, Api> {
  settings?: SettingsSpec
}

/**
 * A feature has `settings`, which give it a switch on the settings page. A flow has `uses`, and runs while those
 * features do. `start` returns the public interface, and registers every release with `scope`.
 */
export function defineFeature<
  Api,
  Spec extends SettingsSpec = SettingsSpec,
  Port extends keyof HostPorts = never,
  Uses extends Record<string, Used> = Record<never, Used>,
>(feature: {
  id: string
  settings?: Spec
  ports?: readonly Port[]
  uses?: Uses
  start(
    context: Platform<SettingsOf<Spec>> & { scope: Scope; ports: Pick<HostPorts, Port>; uses: ApisOf<Uses> },
  ): Api | Promise<Api>
}): HostFeature<Api> {
  return { ports: [], uses: {}, ...feature } as unknown as HostFeature<Api>
}
