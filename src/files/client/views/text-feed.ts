/** Keeps an editor's text equal to a file. The first screen shows while the rest still streams in. */
import { Text } from '@codemirror/state'
import { EditorView } from '@codemirror/view'
import { diffLines, splitLines } from '../../../platform/line-diff.ts'
import type { FileInfo } from '../../protocol.ts'
import { rawUrl } from '../paths.ts'
import { request } from './parts.tsx'

export const MAX_SHOWN_BYTES = 200 * 10 ** 6
/** Small enough to take in within a frame or two. */
const PIECE_BYTES = 256 * 1024
/** Up to here a new version is applied as edits, which holds the scroll position and the selection on their lines. */
const MAX_PATCHED_BYTES = 2 * 2 ** 20
const LINE_BREAK = /\r\n?|\n/

export interface FeedEvents {
  /** More text has arrived, or with `done` all of it. */
  progress(done: boolean): void
  /** Some bytes are not valid in the chosen encoding. */
  garbled(): void
  failed(error: unknown): void
}

/** Lets the page paint and take input. Unlike a timer, a message is not delayed. */
function breathe(): Promise<unknown> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel()
    port1.onmessage = resolve
    port2.postMessage(null)
  })
}

export class TextFeed {
  readonly #view: EditorView
  readonly #events: FeedEvents
  readonly #cancel = new AbortController()
  #shown: FileInfo | undefined
  #wanted: FileInfo | undefined
  #busy = false

  constructor(view: EditorView, events: FeedEvents) {
    this.#view = view
    this.#events = events
  }

  /** A version that arrives during a load waits for it, so a file that never stops changing still shows. */
  show(info: FileInfo): void {
    this.#wanted = info
    if (this.#busy) return
    this.#busy = true
    this.#catchUp()
      .catch((error: unknown) => this.#cancel.signal.aborted || this.#events.failed(error))
      .finally(() => (this.#busy = false))
  }

  close(): void {
    this.#cancel.abort()
  }

  async #catchUp(): Promise<void> {
    for (let info = this.#wanted; info && info !== this.#shown; info = this.#wanted) {
      const shown = this.#shown
      if (!shown && this.#view.state.doc.length === 0)
        await this.#read(info, 0, info.size, (piece) => this.#append(piece))
      else if (shown && (await this.#onlyGrew(shown, info)))
        await this.#read(info, shown.size, info.size, (piece) => this.#append(piece))
      else await this.#replace(info)
      this.#shown = info
      this.#events.progress(true)
    }
  }

  /** A large log is not read again for each line that it gains. */
  async #onlyGrew(shown: FileInfo, info: FileInfo): Promise<boolean> {
    const inode = ({ signature }: FileInfo): string | undefined => signature.split('-')[0]
    if (shown.size <= MAX_PATCHED_BYTES || info.size <= shown.size) return false
    if (inode(shown) !== inode(info) || shown.encoding !== info.encoding) return false
    const { doc } = this.#view.state
    let tail = ''
    await this.#read(info, shown.size - 4096, shown.size, (piece) => (tail += piece), false)
    const end = doc.sliceString(Math.max(doc.length - 512, 0))
    return (
      shown.size > MAX_SHOWN_BYTES || (!/[\r\uFFFD]$/.test(tail) && tail.split(LINE_BREAK).join('\n').endsWith(end))
    )
  }

  #append(piece: string): void {
    this.#view.dispatch({ changes: { from: this.#view.state.doc.length, insert: piece } })
    this.#events.progress(false)
  }

  async #replace(info: FileInfo): Promise<void> {
    const view = this.#view
    let text = Text.empty
    await this.#read(info, 0, info.size, (piece) => (text = text.append(Text.of(piece.split(LINE_BREAK)))))
    const { doc } = view.state
    if (Math.max(doc.length, text.length) > MAX_PATCHED_BYTES) {
      const top = text.line(Math.min(topLine(view), text.lines)).from
      const effects = EditorView.scrollIntoView(top, { y: 'start', yMargin: 0 })
      return view.dispatch({ changes: { from: 0, to: doc.length, insert: text }, effects })
    }
    const lines = splitLines(text.toString())
    const offset = (index: number): number => (index < doc.lines ? doc.line(index + 1).from : doc.length)
    const changes = diffLines(splitLines(doc.toString()), lines).map((edit) => ({
      from: offset(edit.oldStart),
      to: offset(edit.oldEnd),
      insert: lines.slice(edit.newStart, edit.newEnd).join(''),
    }))
    const effects = view.scrollSnapshot().map(view.state.changes(changes))
    view.dispatch({ changes, effects })
  }

  async #read(
    info: FileInfo,
    from: number,
    size: number,
    take: (piece: string) => unknown,
    check = true,
  ): Promise<void> {
    const to = Math.min(size, MAX_SHOWN_BYTES)
    if (to <= from) return
    const { signal } = this.#cancel
    const response = await request(rawUrl(info.path), { signal, headers: { range: `bytes=${from}-${to - 1}` } })
    const reader = response.body!.getReader()
    const decoder = new TextDecoder(info.encoding)
    let held = ''
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      for (let at = 0; at < next.value.length; at += PIECE_BYTES) {
        const piece = held + decoder.decode(next.value.subarray(at, at + PIECE_BYTES), { stream: true })
        // Its line feed may be in the next piece.
        held = piece.endsWith('\r') ? '\r' : ''
        if (check && piece.includes('\uFFFD')) this.#events.garbled()
        signal.throwIfAborted()
        take(held ? piece.slice(0, -1) : piece)
        await breathe()
      }
    }
    signal.throwIfAborted()
    take(held + decoder.decode())
  }
}

export function topLine(view: EditorView): number {
  return view.state.doc.lineAt(view.lineBlockAtHeight(view.scrollDOM.scrollTop).from).number
}
