import type { ChatsPort } from '../../dsh/ports/host/chats.ts'
import type { CodeRunnerPort } from '../../dsh/ports/host/code-runner.ts'
import type { SandboxPort } from '../../dsh/ports/host/sandbox.ts'
import type { Desks } from '../../platform/host/desks.ts'
import type { ReplSettings } from '../settings.ts'
import type { KernelOptions, KernelProcess } from './kernel-types.ts'
import type { Snapshots } from './snapshots.ts'

/** What the kernels of all chats share. */
export interface Services {
  chats: Pick<ChatsPort, 'isRunning' | 'load'>
  desks: Pick<Desks, 'find' | 'peek' | 'use'>
  log: Pick<CodeRunnerPort, 'cellsOf' | 'positionOf'>
  sandbox: SandboxPort
  snapshots: Snapshots
  settings: () => ReplSettings
  startKernel: (options: Omit<KernelOptions, 'entry'>) => KernelProcess
  /** The variables that other parts add to a chat's kernel. */
  environmentOf: (chat: string) => Promise<Record<string, string>>
  /** A chat's view may have changed. */
  changed: (chat: string) => void
  /** A chat's kernel holds values that were recorded by an earlier process. */
  recovered: (chat: string) => void
  report: (error: unknown) => void
}
