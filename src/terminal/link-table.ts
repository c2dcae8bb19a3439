/**
 * Holds the targets of hyperlinks in xterm's place. xterm ties each link to its rows with markers and updates them all
 * on every scrolled line, so a long listing with links, or one link that is never closed, would stall the host.
 */
import type { Emulator } from './emulator.ts'
import { stateOf } from './xterm-state.ts'

/** The newest links are kept, at least this much of them and at most twice as much. */
const KEPT_CHARS = 2_000_000
/** What a link costs besides its target. */
const ENTRY_CHARS = 50

export function keepRecentLinks(emulator: Emulator): void {
  let newer = new Map<number, string>()
  let older = newer
  const ids = new Map<string, number>()
  let chars = 0
  let lastId = 0
  const service = stateOf(emulator)._oscLinkService
  service.addLineToLink = () => {}
  service.registerLink = ({ uri }) => {
    const known = ids.get(uri)
    if (known) return known
    if (chars > KEPT_CHARS) {
      ;[older, newer, chars] = [newer, new Map<number, string>(), 0]
      ids.clear()
    }
    chars += uri.length + ENTRY_CHARS
    ids.set(uri, ++lastId)
    newer.set(lastId, uri)
    return lastId
  }
  service.getLinkData = (id) => {
    const uri = newer.get(id) ?? older.get(id)
    return uri === undefined ? undefined : { uri }
  }
}
