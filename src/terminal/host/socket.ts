/** Joins a page's socket to a tab. */
import type { WebSocket } from 'ws'
import { Failure } from '../../platform/failure.ts'
import { viewerMessage, type Size, type ViewerMessage } from '../protocol.ts'
import { copyOf, giveBack } from './spares.ts'
import type { Tab } from './tab.ts'
import type { Viewer } from './viewers.ts'

const NORMAL = 1000
const POLICY_VIOLATION = 1008
const INTERNAL_ERROR = 1011

export interface Target {
  /** Called at the first message, so that a page can connect while the shell is still starting. */
  find(): Promise<Tab>
  /** Gives a stopped tab a new shell. */
  wake(tab: Tab, size: Size): Promise<void>
}

export function view(socket: WebSocket, target: Target): void {
  const viewer: Viewer = {
    send(message) {
      if (!Buffer.isBuffer(message)) return socket.send(JSON.stringify(message))
      const bytes = copyOf(message)
      socket.send(bytes, () => giveBack(bytes))
    },
    dismiss: () => socket.close(NORMAL, 'closed'),
  }
  let found: Promise<Tab> | undefined
  let visible = false

  function receive(tab: Tab, message: ViewerMessage): void {
    if (message.type === 'ack') return tab.viewers.confirm(viewer, message.bytes)
    const shown = message.type === 'show' ? message : undefined
    tab.look = shown?.look ?? tab.look
    tab.viewers.show(viewer, shown?.room)
    // Only coming into view wakes a tab. One that is stopped before the user's eyes stays so.
    if (shown && !visible && tab.info.status.kind === 'stopped') {
      target
        .wake(tab, shown.room)
        .catch((error: unknown) => viewer.send({ type: 'failed', text: Failure.from(error).text }))
    }
    visible = shown !== undefined
  }

  function read(tab: Tab, data: Buffer, binary: boolean): void {
    if (binary) return tab.info.status.kind === 'running' ? tab.write(data) : undefined
    let message
    try {
      message = viewerMessage.parse(JSON.parse(data.toString()))
    } catch {
      return socket.close(POLICY_VIOLATION, 'Expected binary input, or a JSON message: show, hide or ack.')
    }
    receive(tab, message)
  }

  const fail = (error: unknown): void => socket.close(INTERNAL_ERROR, Failure.from(error).code)
  socket.on('close', () => void found?.then((tab) => tab.viewers.leave(viewer)).catch(fail))
  socket.on('message', (data: Buffer, binary) => {
    found ??= target.find()
    found.then((tab) => read(tab, data, binary)).catch(fail)
  })
}
