/** The processes of this computer, for checking that none is left behind. */
import { execFileSync } from 'node:child_process'

export interface Process {
  pid: number
  parent: number
  kilobytes: number
  command: string
}

/** Every process that runs, leaving out those that have ended but were not collected. */
export function processes(): Process[] {
  return execFileSync('ps', ['-Aww', '-o', 'pid=,ppid=,rss=,stat=,args='], { encoding: 'utf8', maxBuffer: 2 ** 26 })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, , , state]) => state && !state.startsWith('Z'))
    .map(([pid, parent, size, , ...words]) => ({
      pid: Number(pid),
      parent: Number(parent),
      kilobytes: Number(size),
      command: words.join(' '),
    }))
}

export const isRunning = (pid: number | string): boolean => processes().some((each) => each.pid === Number(pid))
export const childrenOf = (pid: number): Process[] => processes().filter(({ parent }) => parent === pid)
export const residentMb = (pid: number): number => processes().find((each) => each.pid === pid)!.kilobytes / 1024
