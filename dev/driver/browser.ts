/** Chromium on DSH's page. */
import { join } from 'node:path'
import { chromium, type Browser, type Locator, type Page } from 'playwright-core'
import { findChromium } from '../programs.ts'
import { ROOT } from '../paths.js'
import { COMPOSER_INPUT, cookieFor, storageToOpen } from './generation.ts'

const QUIET = [
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
]

/** Chromium draws parts of its own window as web pages, even when headless. That costs over a second of CPU a page. */
const UNSEEN_UI = [
  'InitialWebUI',
  'WebUIReloadButton',
  'WebUIOmniboxPopup',
  'WebUIOmniboxAimPopup',
  'WebUIOmniboxFullPopup',
  'PreloadTopChromeWebUI',
]
/** The flag replaces Playwright's own list, of which these matter here. */
const UNWANTED = [
  'SpareRendererForSitePerProcess',
  'HttpsUpgrades',
  'MediaRouter',
  'OptimizationHints',
  'PaintHolding',
  'Translate',
]

export function launchBrowser(): Promise<Browser> {
  const features = `--disable-features=${[...UNSEEN_UI, ...UNWANTED].join(',')}`
  return chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', features, ...QUIET] })
}

export interface PageOptions {
  /** The chat to start on. DSH accepts only one that it lists. */
  chat?: string
  width?: number
  height?: number
  language?: 'en' | 'zh'
  theme?: 'light' | 'dark'
  /** Runs before the page loads, to add listeners or routes. */
  prepare?: (page: Page) => unknown
}

/** The main chat's message box. */
export const composer = (page: Page): Locator => page.locator(`#root ${COMPOSER_INPUT}`).first()

/** Opens DSH in a browser profile of its own. Close it with `page.context().close()`. */
export async function openPage(browser: Browser, url: string, options: PageOptions = {}): Promise<Page> {
  const { chat, width = 1440, height = 900, language = 'en', theme = 'light' } = options
  const localStorage = chat ? [storageToOpen(chat)].map(([name, value]) => ({ name, value })) : []
  const context = await browser.newContext({
    viewport: { width, height },
    locale: language === 'zh' ? 'zh-CN' : 'en-US',
    colorScheme: theme,
    permissions: ['clipboard-read', 'clipboard-write'],
    storageState: { cookies: [], origins: [{ origin: url, localStorage }] },
  })
  const [, name, value = ''] = /(.*?)=(.*)/.exec(cookieFor(url) ?? '') ?? []
  if (name) await context.addCookies([{ name, value, url }])
  const page = await context.newPage()
  await options.prepare?.(page)
  await page.goto(url)
  await page.locator('#root [data-composer-seat]').first().waitFor()
  return page
}

/** Types a message or a slash command into the main chat and sends it. */
export async function say(page: Page, text: string): Promise<void> {
  await composer(page).fill(text)
  await composer(page).press('Enter')
}

/** Saves `test-results/<name>.png`. */
export async function screenshot(page: Page, name: string): Promise<void> {
  await page.screenshot({ path: join(ROOT, 'test-results', `${name}.png`) })
}
