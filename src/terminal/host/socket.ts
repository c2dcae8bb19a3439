/** Joins a page's socket to a tab. */
import type { WebSocket } from 'ws'
import { Failure } from '../../platform/failure.ts'
import { viewerMessage, type Size, type ViewerMessage } from '../protocol.ts'
import type { Tab } from './tab.ts'
import type { Viewer } from './viewers.ts'

const NORMAL = 1000
const POLICY_VIOLATION = 1008

/** `wake` gives a stopped tab a new shell. */
export function view(socket: WebSocket, tab: Tab, wake: (size: Size) => Promise<void>): void {
  const viewer: Viewer = {
    send: (message) => socket.send(Buffer.isBuffer(message) ? message : JSON.stringify(message)),
    dismiss: () => socket.close(NORMAL, 'closed'),
  }
  let visible = false

  function receive(message: ViewerMessage): void {
    if (message.type === 'ack') return tab.viewers.confirm(viewer, message.bytes)
    const shown = message.type === 'show' ? message : undefined
    tab.look = shown?.look ?? tab.look
    tab.viewers.show(viewer, shown?.room)
    // Only coming into view wakes a tab. One that is stopped before the user's eyes stays so.
    if (shown && !visible && tab.info.status.kind === 'stopped') {
      wake(shown.room).catch((error: unknown) => viewer.send({ type: 'failed', text: Failure.from(error).text }))
    }
    visible = shown !== undefined
  }

  socket.on('close', () => tab.viewers.leave(viewer))
  socket.on('message', (data: Buffer, binary) => {
    if (binary) return tab.info.status.kind === 'running' ? tab.write(data) : undefined
    let message
    try {
      message = viewerMessage.parse(JSON.parse(data.toString()))
    } catch {
      return socket.close(POLICY_VIOLATION, 'Expected binary input, or a JSON message: show, hide or ack.')
    }
    receive(message)
  })
}
