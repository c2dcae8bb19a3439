// `tools.*`: each call goes to the host under the cell that is running now, whichever cell defined the caller.
import { types } from 'node:util'
import { MAX_MESSAGE_CHARS } from '../kernel-channels.ts'
import type { ToolDescription } from '../kernel-protocol.ts'
import { Stopped, type Flow, type Flows } from './flow.ts'
import { send } from './output.ts'

export class ToolCallError extends Error {
  override name = 'ToolCallError'
  readonly toolName: string

  constructor(toolName: string, message: string) {
    super(message)
    this.toolName = toolName
  }
}

type Tool = (args?: unknown) => Promise<unknown>

interface Call {
  flow: Flow | undefined
  settle(value: unknown, error: string | undefined): void
}

function refuseLossy(key: string, value: unknown): unknown {
  const isLossy =
    typeof value === 'number'
      ? !Number.isFinite(value)
      : /^(?:function|symbol|bigint)$/.test(typeof value) ||
        types.isMap(value) ||
        types.isSet(value) ||
        types.isPromise(value)
  if (!isLossy) return value
  const kind = typeof value === 'number' ? value : `a ${Object.prototype.toString.call(value).slice(8, -1)}`
  throw new TypeError(`${key ? `"${key}"` : 'the argument'} is ${kind}`)
}

export class Tools {
  /** The object that cells know as `tools`. */
  readonly namespace = Object.create(null) as Record<string, Tool>
  readonly functions = new Map<string, Tool>()
  /** The cell that calls are made under. */
  running: Flow | undefined
  private descriptions: readonly ToolDescription[] = []
  private readonly calls = new Map<number, Call>()
  private lastCall = 0
  private onReply: (() => void) | undefined
  private readonly flows: Flows

  constructor(flows: Flows) {
    this.flows = flows
  }

  offer(descriptions: readonly ToolDescription[]): void {
    this.descriptions = descriptions
    for (const name of Object.keys(this.namespace)) Reflect.deleteProperty(this.namespace, name)
    for (const { name } of descriptions) {
      Object.defineProperty(this.namespace, name, { value: this.named(name), enumerable: true, configurable: true })
    }
  }

  describe(name?: string): unknown {
    if (name === undefined) return structuredClone(this.descriptions)
    const found = this.descriptions.find((each) => each.name === name)
    if (!found) throw new Error(`No tool is named "${name}". The tools are ${Object.keys(this.namespace).join(', ')}.`)
    return structuredClone(found)
  }

  named(name: string): Tool {
    let tool = this.functions.get(name)
    if (!tool) {
      tool = (args = {}) => this.call(name, args)
      this.functions.set(name, Object.defineProperty(tool, 'name', { value: name }))
    }
    return tool
  }

  reply(id: number, value: unknown, error: string | undefined): void {
    this.calls.get(id)?.settle(value, error)
    this.calls.delete(id)
    this.onReply?.()
  }

  /** Resolves at the next reply. Undefined when this cell's code awaits none. */
  nextReplyFor(flow: Flow): Promise<void> | undefined {
    if (!this.calls.values().some((call) => call.flow === flow)) return undefined
    return new Promise((resolve) => (this.onReply = resolve))
  }

  /** The host answers no call once its cell has ended. */
  endCell(): void {
    this.running = undefined
    for (const id of this.calls.keys()) this.reply(id, undefined, 'The cell ended before this tool call returned.')
  }

  private call(name: string, args: unknown): Promise<unknown> {
    // Made now, while the stack still shows the caller's line.
    const failure = new ToolCallError(name, '')
    return new Promise((resolve, reject) => {
      const fail = (message: string): void => {
        const frames = failure.stack?.replace(/^.*/, '') ?? ''
        reject(Object.assign(failure, { stack: `ToolCallError: ${message}${frames}` }))
        Object.defineProperty(failure, 'message', { value: message, enumerable: false })
      }
      this.flows.guard()
      if (!this.running) return fail(`tools.${name} was called while no cell was running. Await it inside a cell.`)
      let json: string
      try {
        json = JSON.stringify(args, refuseLossy)
      } catch (error) {
        return fail(`The arguments of tools.${name} must be JSON: ${(error as Error).message}.`)
      }
      if (json.length > MAX_MESSAGE_CHARS / 2) return fail(`The arguments of tools.${name} are too large.`)
      const call = ++this.lastCall
      const flow = this.flows.current
      const settle: Call['settle'] = (value, error) => {
        if (error === undefined) resolve(value)
        else if (!this.flows.isStopped(flow)) fail(error)
        else reject(new Stopped(flow))
      }
      this.calls.set(call, { flow, settle })
      send({ type: 'call', id: this.running.id, call, name, args: JSON.parse(json) })
    })
  }
}
