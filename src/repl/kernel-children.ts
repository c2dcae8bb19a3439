// Finds and kills the processes that a kernel's cells started: by ancestry and, on Linux, by the tag in their
// environment, which also finds those that left the process group or lost their parent.
import { execFileSync } from 'node:child_process'
import { readdirSync, readFileSync } from 'node:fs'
import { TAG_VARIABLE } from './kernel-channels.ts'

export interface ProcessEntry {
  pid: number
  parent: number
  tag: string | undefined
}

const TAG = new RegExp(`(?:^|\0)${TAG_VARIABLE}=([^\0]*)`)

/** A process may end, or belong to someone else, between the listing and the read. */
function readProc(pid: string, file: string): string {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'latin1')
  } catch {
    return ''
  }
}

function listProcesses(): ProcessEntry[] {
  if (process.platform === 'win32') return []
  if (process.platform === 'linux') {
    return readdirSync('/proc')
      .filter((name) => /^\d+$/.test(name))
      .map((pid) => ({
        pid: Number(pid),
        parent: Number(/.*\) \S (\d+)/s.exec(readProc(pid, 'stat'))?.[1]),
        tag: TAG.exec(readProc(pid, 'environ'))?.[1],
      }))
  }
  const table = execFileSync('/bin/ps', ['-A', '-o', 'pid=,ppid='], { encoding: 'latin1' })
  return [...table.matchAll(/(\d+) +(\d+)/g)].map(([, pid, parent]) => ({
    pid: Number(pid),
    parent: Number(parent),
    tag: undefined,
  }))
}

/** Kills a process, or with a negative number a group. One that has already ended is no error. */
export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL')
  } catch {}
}

/** Kills the chosen processes and all their descendants, but never the caller. */
export function killTrees(isChosen: (entry: ProcessEntry) => boolean): void {
  const entries = listProcesses().filter(({ pid }) => pid !== process.pid)
  const children = Map.groupBy(entries, ({ parent }) => parent)
  const doomed = new Set(entries.filter(isChosen))
  for (const { pid } of doomed) for (const child of children.get(pid) ?? []) doomed.add(child)
  for (const { pid } of doomed) kill(pid)
}
