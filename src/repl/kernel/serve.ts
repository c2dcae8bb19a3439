// The main thread: answers the host's requests. An interrupt drops pending promise reactions and can cut any function
// short, so nothing here waits on a promise chain, and ending a cell can safely be tried twice.
import { readSync, writev } from 'node:fs'
import { Socket, type SocketConstructorOpts } from 'node:net'
import type { Worker } from 'node:worker_threads'
import { messageOf } from '../../platform/failure.ts'
import { BULK, REQUESTS, splitLines, TAG_VARIABLE } from '../kernel-channels.ts'
import type { Request } from '../kernel-protocol.ts'
import { CellRun, type Outcome } from './cell.ts'
import { compile } from './compile/compile.ts'
import { cleanStacks } from './errors.ts'
import { captureOutput, send } from './output.ts'
import { clip, listVariables } from './preview.ts'
import { Realm } from './realm.ts'
import { HEARD, STOP, YIELD, type Signals } from './signals.ts'
import { Yielded } from './snapshot/format.ts'
import { restore } from './snapshot/restore.ts'
import { Saver } from './snapshot/save.ts'
import { containStrays } from './strays.ts'

/** A listing that needs longer than this to find out what would survive answers without it. */
const SURVEY_MS = 300
const SURVEY_BESIDE_CELL_MS = 50
const WARM_UP =
  'import a from "a"; const b: number[] = [1].map((c) => c); for (let d of b) await a(`${d}`); return { b }'

function readBulk(size: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(size)
  for (let read = 0; read < size;) read += readSync(BULK, bytes, read, size - read, null) || size
  return bytes
}

export function serve(watchdog: Worker, signals: Signals): void {
  captureOutput()
  cleanStacks()
  const realm = new Realm(signals)
  const saver = new Saver(realm)
  const kernelId = process.env[TAG_VARIABLE]?.split(':')[0] ?? ''
  let running: CellRun | undefined

  function finish(run: CellRun, outcome: () => Outcome): void {
    if (running !== run) return
    const isInterrupted = run.id <= Atomics.load(signals, STOP)
    if (isInterrupted) {
      realm.flows.stop(run)
      realm.modules.abandonLoads()
    }
    const result = isInterrupted ? { stopped: true, ...run.progress() } : outcome()
    send({ type: 'done', id: run.id, ...result, notes: realm.takeNotes() })
    running = undefined
    realm.tools.endCell()
  }

  function start(request: Extract<Request, { type: 'run' }>): void {
    const run = (running = new CellRun(realm, request))
    realm.cell = run.cell
    if (request.tools) realm.tools.offer(request.tools)
    if (run.id <= Atomics.load(signals, STOP)) {
      realm.note(
        'The cell never started. If a callback of an earlier cell was keeping the REPL busy, it has been stopped.',
      )
      return finish(run, () => ({}))
    }
    realm.tools.running = run
    realm.originals.setEnvironment({ ...request.env, [TAG_VARIABLE]: `${kernelId}:${run.cell}` })
    try {
      process.chdir(realm.folder)
    } catch {
      realm.note(`The chat's folder, ${realm.folder}, no longer exists.`)
    }
    realm.flows.run(run, () => void run.run((outcome) => finish(run, outcome)))
  }

  function fail(id: number, error: unknown): void {
    if (error instanceof Yielded) send({ type: 'yielded', id })
    else send({ type: 'failed', id, message: clip(messageOf(error)) })
  }

  function handle(request: Exclude<Request, { type: 'reply' }>): void {
    const { id } = request
    const isFirm = request.type === 'snapshot' && request.firm
    const mustYield = (): boolean =>
      id <= Atomics.load(signals, STOP) || (!isFirm && id <= Atomics.load(signals, YIELD))
    switch (request.type) {
      case 'run':
        return start(request)
      case 'snapshot': {
        const { chunks, size, lost } = saver.save(request.maxBytes, mustYield)
        send({ type: 'snapshot', id, size, cell: realm.cell, lost })
        return writev(BULK, chunks, () => {})
      }
      case 'restore':
        return void restore(realm, readBulk(request.size)).then(
          (restored) => send({ type: 'restored', id, restored }),
          (error: unknown) => fail(id, error),
        )
      case 'variables': {
        const deadline = performance.now() + (running ? SURVEY_BESIDE_CELL_MS : SURVEY_MS)
        const fates = saver.survey(request.maxBytes, () => mustYield() || performance.now() > deadline)
        const variables = listVariables(realm.bindings).map((each) => ({ ...each, ...fates.get(each.name) }))
        return send({ type: 'variables', id, variables })
      }
    }
  }

  const onChunk = splitLines((line) => {
    let request: Request
    try {
      request = JSON.parse(line) as Request
    } catch {
      // An interrupt cut the reading of this line short. The host sends again what it still needs.
      return
    }
    if (request.type === 'reply') return realm.tools.reply(request.call, request.value, request.error)
    try {
      handle(request)
    } catch (error) {
      fail(request.id, error)
    }
  })
  // `onread` bypasses the stream's buffering, whose state an interrupt could leave half updated.
  const buffer = Buffer.allocUnsafeSlow(2 ** 16)
  const callback = (size: number): boolean => (onChunk(buffer.subarray(0, size)), true)
  const options = { fd: REQUESTS, writable: false, onread: { buffer, callback } }
  new Socket(options as SocketConstructorOpts).on('error', () => {}).resume()

  containStrays(realm, watchdog, { running: () => running, finish })
  watchdog.on('message', (nudge: number) => {
    if (nudge === 0) return send({ type: 'ready' })
    if (running && running.id <= Atomics.load(signals, STOP)) finish(running, () => ({}))
    Atomics.store(signals, HEARD, nudge)
    Atomics.notify(signals, HEARD)
  })
  // The parsers' first run is slow, and the watchdog is still starting.
  compile(WARM_UP, 0, realm.bindings)
}
