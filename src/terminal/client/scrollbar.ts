import type { Terminal } from '@xterm/xterm'

interface Viewport {
  _sync?: () => void
}

/** xterm lays its scrollbar out again for every line that scrolls. During `job` it does so once, at the end. */
export function withOneScrollbarUpdate(terminal: Terminal, job: () => void): void {
  const { _viewport: viewport = {} } = (terminal as unknown as { _core: { _viewport?: Viewport } })._core
  const sync = viewport._sync
  let wanted = false
  viewport._sync = () => {
    wanted = true
  }
  try {
    job()
  } finally {
    viewport._sync = sync
    if (wanted) viewport._sync?.()
  }
}
