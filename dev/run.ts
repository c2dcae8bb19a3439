import { spawnSync } from 'node:child_process'
import { ROOT } from './paths.js'

/** Runs a command in the checkout, showing its output, and ends this process if it fails. */
export function run(command: string, ...args: string[]): void {
  console.log(`> ${command} ${args.join(' ')}`)
  const { status } = spawnSync(command, args, { cwd: ROOT, stdio: 'inherit', shell: process.platform === 'win32' })
  if (status !== 0) process.exit(status ?? 1)
}
