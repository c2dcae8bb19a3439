/** The programs that tests and benchmarks need. Chromium comes from the `CHROMIUM` setting or PATH, or is installed. */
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

/** Installs Debian packages where that needs no password, and says whether it could. */
function aptInstall(...packages: string[]): boolean {
  if (process.getuid?.() !== 0 || !onPath(['apt-get']) || !existsSync('/etc/debian_version')) return false
  run('apt-get', 'update', '-qq')
  run('apt-get', 'install', '-y', '-qq', ...packages)
  return true
}

export function ensureTestPrograms(): void {
  if (process.platform === 'linux' && !onPath(['ps']) && !aptInstall('procps'))
    throw new Error('The tests need ps. Install procps.')
  if (findChromium() || aptInstall('chromium', 'fonts-noto-cjk', 'fonts-noto-color-emoji')) return
  run('playwright-core', 'install', 'chromium', '--no-shell')
}
