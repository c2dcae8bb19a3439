/** Finds `path:line` and its kin in a line of output. Only the disk can tell where a path starts, or that it is one. */
import { stat } from 'node:fs/promises'
import { resolve } from 'node:path'
import { fileURLToPath } from 'node:url'
import { expandHome } from '../../platform/host/home-path.ts'
import type { PathLink } from './protocol.ts'

/** What follows the path: `:12:5` from most tools, `(12,5)` from tsc and MSBuild, `", line 12` from Python, `: line 12` from bash. */
const POSITION = /:(\d{1,9})(?::(\d{1,9}))?(?!\d)|\((\d{1,9})(?:, ?(\d{1,9}))?\)|(?:",|:) line (\d{1,9})/g
/** A path starts after one of these, and may also hold them. */
const BEFORE_PATH = /[\s"'`([{<=,;:|@>：，（「“]/
const MAX_PATH = 1024
const MAX_PLACES = 40
const MAX_STARTS = 16

async function fileAt(given: string, folders: string[]): Promise<string | undefined> {
  for (const folder of folders) {
    try {
      const name = given.startsWith('file://') ? fileURLToPath(given) : expandHome(given)
      // Windows would sign in to whatever share a program names.
      if (/^[\\/]{2}/.test(name)) return undefined
      const path = resolve(folder, name)
      if ((await stat(path)).isFile()) return path
    } catch {
      // Most guesses name nothing.
    }
  }
  return undefined
}

/** Where a path that ends at `end` could start, furthest first. */
function startsBefore(text: string, from: number, end: number): number[] {
  const starts: number[] = []
  for (let start = end - 1; start >= Math.max(from, end - MAX_PATH) && starts.length < MAX_STARTS; start--) {
    if (text[start] !== ' ' && (start === 0 || BEFORE_PATH.test(text.charAt(start - 1)))) starts.push(start)
  }
  return starts.reverse()
}

/** A relative path is looked for in each of the folders in turn. */
export async function findPlaces(text: string, folders: string[]): Promise<PathLink[]> {
  const links: PathLink[] = []
  for (const match of text.matchAll(POSITION).take(MAX_PLACES)) {
    const [line = 0, column] = match.slice(1).filter(Boolean).map(Number)
    for (const start of line > 0 ? startsBefore(text, links.at(-1)?.end ?? 0, match.index) : []) {
      const path = await fileAt(text.slice(start, match.index), folders)
      if (!path) continue
      links.push({ start, end: match.index + match[0].length, path, line, column })
      break
    }
  }
  return links
}
