/** The language of the page, for the few texts that DSH takes from the host ready to show. */
import type { IncomingMessage } from 'node:http'
import type { Scope } from '../../ports/scope.ts'
import { listen, type Cordis } from '../cordis.ts'

export type Language = 'en' | 'zh'

let ofBrowser: Language = 'en'
const listeners = new Set<() => void>()

/** Until the user chooses a language, DSH's page takes the first that its browser asks for, and does not tell the host. */
export function noteBrowser({ headers }: IncomingMessage): void {
  const asked = /(?:^|,)\s*(en|zh)\b/.exec(headers['accept-language'] ?? '')?.[1] as Language | undefined
  if (!asked || asked === ofBrowser) return
  ofBrowser = asked
  for (const listener of listeners) listener()
}

export function languageOf(ctx: Cordis): Language {
  const settings = ctx.get('settings') as { get?(name: string): { preference?: string } | undefined } | undefined
  return (settings?.get?.('locale')?.preference ?? ofBrowser).startsWith('zh') ? 'zh' : 'en'
}

export function onLanguageChange(ctx: Cordis, scope: Scope, listener: () => void): void {
  let last = languageOf(ctx)
  const check = (): void => {
    if (last === languageOf(ctx)) return
    last = languageOf(ctx)
    listener()
  }
  listen(ctx, scope, 'settings/updated', check)
  listeners.add(check)
  scope.defer(() => void listeners.delete(check))
}
