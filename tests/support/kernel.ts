/** Real kernel processes, bundled as the package bundles them, without a host around them. */
import { rmSync } from 'node:fs'
import { join } from 'node:path'
import { build } from 'esbuild'
import { afterAll, afterEach, beforeAll } from 'vitest'
import { forKernel } from '../../dev/build/bundlers.ts'
import { scratchFolder, writeFiles, type Files } from '../../dev/driver/folders.ts'
import { startKernel } from '../../src/repl/host/kernel-process.ts'
import type { Cell, CellResult, KernelOptions, KernelProcess } from '../../src/repl/host/kernel-types.ts'

export const SAVING = { maxBytes: 200 * 2 ** 20 }

/** A result in one text, as a model would read it. */
export function textOf({ logs, value, error }: CellResult): string {
  return [error && `Error: ${error.message}`, ...logs, value].filter((part) => part !== undefined).join('\n')
}

export interface TestKernel {
  kernel: KernelProcess
  cwd: string
  run(this: void, code: string, cell?: Partial<Cell>): Promise<CellResult>
  text(this: void, code: string, cell?: Partial<Cell>): Promise<string>
}

/** Returns what starts a kernel in a new folder with these files. Each ends with its test. */
export function setUpKernels() {
  const root = scratchFolder('kernel')
  const entry = join(root, 'lib/kernel.js')
  const started: KernelProcess[] = []
  let folders = 0
  beforeAll(async () => {
    writeFiles(join(root, 'lib'), { 'package.json': '{"type":"module"}' })
    await build({
      ...forKernel,
      outdir: join(root, 'lib'),
    })
  })
  afterEach(() => Promise.all(started.splice(0).map((kernel) => kernel.dispose())))
  afterAll(() => rmSync(root, { recursive: true, force: true }))

  function start(files: Files = {}, options: Partial<KernelOptions> = {}): TestKernel {
    const cwd = options.cwd ?? join(root, `项目 '${++folders}' #1`)
    writeFiles(cwd, files)
    // A loaded machine must not pass for a blocked kernel.
    const kernel = startKernel({
      entry,
      cwd,
      env: { PATH: process.env.PATH },
      heapMb: 512,
      killAfterMs: 20_000,
      ...options,
    })
    started.push(kernel)
    const limits = { timeMs: 25_000, outputChars: 40_000 }
    const run: TestKernel['run'] = (code, cell) =>
      kernel.run({ code, tools: [], callTool: async () => null, limits, ...cell })
    return { kernel, cwd, run, text: async (code, cell) => textOf(await run(code, cell)) }
  }

  /** Ends a kernel, and restores its snapshot into another. */
  async function restart(old: TestKernel, cwd = old.cwd) {
    const snapshot = await old.kernel.snapshot(SAVING)
    await old.kernel.dispose()
    const next = start({}, { cwd })
    return { ...next, restored: await next.kernel.restore(snapshot!.bytes) }
  }

  return { start, restart, entry, root }
}
