/** One view's socket. It reconnects by itself, and never sends what was typed while it was down. */
import { atom } from 'nanostores'
import ReconnectingWebSocket from 'partysocket/ws'
import type { Localized } from '../../platform/failure.ts'
import type { HostMessage, Size, ViewerMessage } from '../protocol.ts'
import { remote } from './state.ts'

/** Well below the host's window, so that a flood never waits for a confirmation, and an echo needs none. */
const ACK_BYTES = 8 * 1024
const RETRY = { minReconnectionDelay: 100, maxReconnectionDelay: 2000, connectionTimeout: 30_000 }
/** The reasons for which the host closes the socket of a tab that is gone. */
const GONE = ['closed', 'no-terminal']

export interface Receiver {
  /** With `size`, the bytes replace the screen. They are parsed before this returns. */
  output(bytes: Uint8Array, size?: Size): void
  resize(size: Size): void
}

export interface Trouble {
  lost?: boolean
  failure?: Localized
}

type Presence = Extract<ViewerMessage, { type: 'show' | 'hide' }>

export class Connection {
  readonly trouble = atom<Trouble>({})
  readonly #url: string
  readonly #receiver: Receiver
  #socket: ReconnectingWebSocket | undefined
  #presence: Presence = { type: 'hide' }
  #announced = ''
  #snapshot: Size | undefined
  #unconfirmed = 0
  /** What was typed before the first screen arrived. */
  #typeAhead: Uint8Array<ArrayBuffer>[] | undefined = []
  #started = false
  #closed = false

  constructor(chat: string, id: string, receiver: Receiver) {
    this.#url = remote.socketUrl('view', { chat, id })
    this.#receiver = receiver
  }

  /** The tab exists on the host, which looks for it at the first message. */
  start(): void {
    this.#started = true
    this.connect()
    this.announce(this.#presence)
  }

  connect(): void {
    if (this.#socket || this.#closed) return
    const socket = new ReconnectingWebSocket(this.#url, [], { ...RETRY, maxEnqueuedMessages: 0 })
    this.#socket = socket
    socket.binaryType = 'arraybuffer'
    socket.onopen = () => this.announce(this.#presence)
    socket.onmessage = ({ data }: MessageEvent<string | ArrayBuffer>) => {
      if (typeof data === 'string') this.#message(JSON.parse(data) as HostMessage)
      else this.#output(new Uint8Array(data))
    }
    socket.onclose = ({ reason }) => {
      this.#snapshot = this.#typeAhead = undefined
      this.#announced = ''
      this.#unconfirmed = 0
      if (GONE.includes(reason)) this.close()
      else this.trouble.set({ lost: true })
    }
  }

  announce(presence: Presence): void {
    this.#presence = presence
    const message = JSON.stringify(presence)
    if (!this.#started || this.#socket?.readyState !== WebSocket.OPEN || message === this.#announced) return
    this.#socket.send((this.#announced = message))
  }

  type(bytes: Uint8Array<ArrayBuffer>): void {
    if (this.#typeAhead) this.#typeAhead.push(bytes)
    else this.#socket?.send(bytes)
  }

  close(): void {
    if (this.#closed) return
    this.#closed = true
    this.#socket?.close()
  }

  #message(message: HostMessage): void {
    if (message.type === 'failed') {
      this.#typeAhead = undefined
      this.trouble.set({ failure: message.text })
    } else if (message.type === 'resize') this.#receiver.resize(message)
    else this.#snapshot = message
  }

  #output(bytes: Uint8Array): void {
    const size = this.#snapshot
    this.#snapshot = undefined
    this.#receiver.output(bytes, size)
    this.#unconfirmed += bytes.length
    if (this.#unconfirmed >= ACK_BYTES) {
      this.#socket?.send(JSON.stringify({ type: 'ack', bytes: this.#unconfirmed } satisfies ViewerMessage))
      this.#unconfirmed = 0
    }
    if (!size) return
    this.trouble.set({})
    for (const typed of this.#typeAhead ?? []) this.#socket?.send(typed)
    this.#typeAhead = undefined
  }
}
