/** Widens a command that DSH has confined. Its policy holds one writable root, so each backend's own syntax is used. */
import { realpathSync } from 'node:fs'

/**
 * `confined` is the backend's command line, `--`, then the `length` words of the command itself.
 * The folders must exist. Undefined if the backend is one that cannot grant them.
 */
export function withWritable(
  confined: readonly string[],
  length: number,
  folders: readonly string[],
): string[] | undefined {
  const backend = confined.slice(0, -length - 1)
  const command = confined.slice(-length - 1)
  if (command[0] !== '--') return undefined
  const paths = folders.map((folder) => realpathSync.native(folder))
  const grant = (words: (path: string) => string[]): string[] => [...backend, ...paths.flatMap(words), ...command]
  // Landlock, then bubblewrap, then Seatbelt, whose profile is its last argument.
  if (backend.includes('--rw')) return grant((path) => ['--rw', path])
  if (backend.includes('--bind')) return grant((path) => ['--bind', path, path])
  if (backend.at(-2) !== '-p') return undefined
  const rules = paths.map((path) => `(allow file-write* (subpath "${path.replace(/["\\]/g, '\\$&')}"))`)
  return [...backend.slice(0, -1), [backend.at(-1), ...rules].join(' '), ...command]
}
