/**
 * One host at a time uses the store. Each keeps records in memory and repairs what it takes for a crash's leftovers,
 * so a second one could undo the work of the first.
 */
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { uptime } from 'node:os'
import { join } from 'node:path'
import type { Scope } from '../../dsh/ports/scope.ts'
import { codeOf, Failure } from '../failure.ts'

/** Two readings of the boot time differ by clock adjustments. */
const SAME_BOOT_MS = 60_000
const bootTime = (): number => Math.round(Date.now() - uptime() * 1000)

/** Another user's process counts too, though it cannot be signalled. */
export function isRunning(pid: number): boolean {
  try {
    return pid > 0 && process.kill(pid, 0)
  } catch (error) {
    return codeOf(error) === 'EPERM'
  }
}

/** The process that the file names, if it is another one and still runs. */
function livingOwner(file: string): number | undefined {
  try {
    const [pid = 0, booted = 0] = readFileSync(file, 'utf8').split(' ').map(Number)
    return pid !== process.pid && Math.abs(booted - bootTime()) <= SAME_BOOT_MS && isRunning(pid) ? pid : undefined
  } catch {
    return undefined
  }
}

/** The result throws while another host owns the store, and otherwise makes this one its owner until the scope closes. */
export function storeOwnership(root: string, scope: Scope): () => void {
  const file = join(root, 'owner.pid')
  let owned = false
  function create(): boolean {
    try {
      mkdirSync(root, { recursive: true, mode: 0o700 })
      writeFileSync(file, `${process.pid} ${bootTime()}`, { flag: 'wx', mode: 0o600 })
      owned = true
    } catch (error) {
      // On a full or read-only disk nothing can be stored either, and each write reports that itself.
      return codeOf(error) !== 'EEXIST'
    }
    return true
  }
  const remove = (): void => {
    try {
      rmSync(file)
    } catch {
      // A file that stays names a process that has ended, which the next host sees.
    }
  }
  scope.defer(() => (owned ? remove() : undefined))

  return () => {
    if (owned || create()) return
    if (livingOwner(file) === undefined) {
      remove()
      create()
    }
    const pid = livingOwner(file)
    if (pid === undefined) return
    throw new Failure(409, 'other-host', {
      en: `Another DSH (process ${pid}) is using dsh-devdesk on this DSH home. Stop it and restart this one. If there is none, delete ${file}.`,
      zh: `另一个 DSH（进程 ${pid}）正在此 DSH 主目录上使用 dsh-devdesk。请将其停止后重启本实例；如果并不存在，请删除 ${file}。`,
    })
  }
}
