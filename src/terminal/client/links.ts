/** Clickable URLs, and the links that other features find in a line. */
import { WebLinksAddon } from '@xterm/addon-web-links'
import type { IBufferCellPosition, ILink, Terminal } from '@xterm/xterm'
import { showError } from '../../platform/client/kit/layers.ts'
import { linkProviders } from './state.ts'
import type { View } from './view.ts'

/** How far a wrapped line is followed, up and down. */
const MAX_ROWS = 20

/** The line that a row belongs to, with the cell of each UTF-16 unit, counted from 1 as xterm's links are. */
function lineAt({ buffer, cols }: Terminal, row: number): { text: string; cells: IBufferCellPosition[] } {
  let first = row
  while (first > Math.max(row - MAX_ROWS, 0) && buffer.active.getLine(first)?.isWrapped) first--
  let text = ''
  const cells: IBufferCellPosition[] = []
  for (let y = first; y === first || (y < row + MAX_ROWS && buffer.active.getLine(y)?.isWrapped); y++) {
    const line = buffer.active.getLine(y)
    for (let x = 0; x < cols; x++) {
      const cell = line?.getCell(x)
      // The last cell stays blank when a wide character did not fit into it.
      text += cell?.getChars() || (cell?.getWidth() && x < cols - 1 ? ' ' : '')
      while (cells.length < text.length) cells.push({ x: x + 1, y: y + 1 })
    }
  }
  return { text: text.trimEnd(), cells }
}

async function linksAt(view: View, row: number): Promise<ILink[]> {
  const { target } = view
  if (!target || linkProviders.get().length === 0) return []
  const { text, cells } = lineAt(view.terminal, row)
  const where = { ...target, cwd: view.marks.at(row)?.cwd || target.tab.cwd }
  const found = await Promise.allSettled(linkProviders.get().map(async (provider) => provider(text, where)))
  return found
    .flatMap((result) => (result.status === 'fulfilled' ? result.value : []))
    .flatMap((link) => {
      const [start, end] = [cells[link.start], cells[link.end - 1]]
      const activate = (): void => void (async () => link.open())().catch(showError)
      return start && end ? { range: { start, end }, text: text.slice(link.start, link.end), activate } : []
    })
}

export function addLinks(view: View): void {
  const { terminal } = view
  const visit = (event: MouseEvent, url: string): void => {
    if (event.button === 0 && !terminal.hasSelection()) open(url, '_blank', 'noopener,noreferrer')
  }
  terminal.loadAddon(new WebLinksAddon(visit))
  // A program's own link can show any text, so its address is the tooltip. xterm allows only http and https.
  terminal.options.linkHandler = {
    activate: visit,
    hover: (_event, url) => terminal.element?.setAttribute('title', url),
    leave: () => terminal.element?.removeAttribute('title'),
  }
  terminal.registerLinkProvider({ provideLinks: (y, give) => void linksAt(view, y - 1).then(give) })
}
