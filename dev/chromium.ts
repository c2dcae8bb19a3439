/** Finds a Chromium for the tests and benchmarks: the `CHROMIUM` setting, PATH, or one installed here. */
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { delimiter, join } from 'node:path'
import { run } from './run.ts'

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable', 'chrome.exe']

function onPath(names: string[]): string | undefined {
  const folders = (process.env.PATH ?? '').split(delimiter)
  return names.flatMap((name) => folders.map((folder) => join(folder, name))).find((file) => existsSync(file))
}

export function findChromium(): string | undefined {
  const found = process.env.CHROMIUM ?? onPath(NAMES)
  if (found) return found
  const { chromium } = createRequire(import.meta.url)('playwright-core') as typeof import('playwright-core')
  return [chromium.executablePath()].find((file) => existsSync(file))
}

export function ensureChromium(): void {
  if (findChromium()) return
  if (process.getuid?.() === 0 && onPath(['apt-get']) && existsSync('/etc/debian_version')) {
    run('apt-get', 'update', '-qq')
    run('apt-get', 'install', '-y', '-qq', 'chromium', 'fonts-noto-cjk', 'fonts-noto-color-emoji')
  } else run('playwright-core', 'install', 'chromium', '--no-shell')
}
