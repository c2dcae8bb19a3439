// The kernel's entry. The main thread runs cells; a second thread, started from the same file, watches it.
/// <reference lib="esnext.iterator" />
import { isMainThread, Worker } from 'node:worker_threads'
import { createSignals } from './signals.ts'

if (isMainThread) {
  const signals = createSignals()
  const watchdog = new Worker(new URL(import.meta.url), {
    workerData: signals,
    resourceLimits: { maxYoungGenerationSizeMb: 1 },
  })
  const { serve } = await import('./serve.ts')
  serve(watchdog, signals)
} else {
  const { watch } = await import('./watchdog.ts')
  watch()
}
