import { defineConfig } from 'vitest/config'
import { FULL } from './tests/support/fuzz.ts'

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          name: 'unit',
          include: ['{src,dev,bench}/**/*.test.ts'],
          testTimeout: FULL ? 600_000 : 30_000,
          // The cap on memory for the parsers that are fuzzed in this process.
          execArgv: ['--max-old-space-size=512'],
        },
      },
      {
        test: {
          name: 'e2e',
          include: ['tests/**/*.test.ts'],
          globalSetup: 'tests/support/install-once.ts',
          testTimeout: FULL ? 600_000 : 90_000,
          hookTimeout: 90_000,
          expect: { poll: { timeout: 20_000, interval: 25 } },
        },
      },
    ],
    // These tests mostly wait for a host or a page, so more files than cores can run at once.
    maxWorkers: 3,
  },
})
