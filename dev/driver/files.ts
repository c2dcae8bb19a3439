/** The Files tab, as tests and benchmarks drive it. */
import type { Locator, Page } from 'playwright-core'

export const fileRows = (page: Page): Locator => page.locator('.dd-files-row')
export const viewer = (page: Page): Locator => page.locator('.dd-viewer')

export async function openFiles(page: Page): Promise<void> {
  await page.getByRole('button', { name: /^(Files|文件)$/ }).click()
  await page.locator('.dd-files').waitFor()
}

/** Each row on screen as one line of text. */
export async function listed(page: Page): Promise<string[]> {
  return (await fileRows(page).allInnerTexts()).map((text) => text.replace(/\s+/g, ' ').trim())
}

/** Finds a listed file by the filter and opens it, in the named view if one is given. */
export async function openFile(page: Page, name: string, mode?: string): Promise<void> {
  const filter = page.locator('.dd-files-list .dd-filter input')
  await filter.fill(name)
  await fileRows(page).getByTitle(name, { exact: true }).click()
  await filter.fill('')
  if (mode) await viewer(page).getByRole('button', { name: mode, exact: true }).click()
}
