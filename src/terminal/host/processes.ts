/** What the system knows about a shell that reports nothing itself. Where it cannot say, the answer is empty. */
import { execFile } from 'node:child_process'
import { readlink } from 'node:fs/promises'
import { promisify } from 'node:util'

/** The command line of each job, foreground or background, of each of these shells. */
export async function jobsOf(shells: readonly number[]): Promise<Map<number, string[]>> {
  const jobs = new Map<number, string[]>(shells.map((pid) => [pid, []]))
  if (shells.length === 0 || process.platform === 'win32') return jobs
  const columns = ['pid=', 'ppid=', 'pgid=', 'stat=', 'args='].flatMap((column) => ['-o', column])
  const { stdout } = await promisify(execFile)('ps', ['-A', ...columns], { maxBuffer: 64 << 20 }).catch(() => ({
    stdout: '',
  }))
  for (const [, pid, parent, group, state, command] of stdout.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +(.*)$/gm)) {
    // A job leads a group of its own. A prompt's helpers stay in the shell's.
    if (pid === group && command && !state?.startsWith('Z')) jobs.get(Number(parent))?.push(command)
  }
  return jobs
}

export function folderOf(pid: number): Promise<string | undefined> {
  return readlink(`/proc/${pid}/cwd`).catch(() => undefined)
}
