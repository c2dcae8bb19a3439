/** UI strings. Each module declares its own, so that they load with the code that shows them. */
import type { Localized } from '../failure.ts'
import { page, useObservable } from './page.ts'

type Fill = Record<string, string | number>
export type Text<Key extends string> = Record<keyof Localized, Record<Key, string>>
export type Translate<Key extends string> = (key: Key, fill?: Fill) => string

/** `{name}` in a string is filled when it is shown. Both languages must have the same keys. */
export function defineText<Key extends string>(text: {
  en: Record<Key, string>
  zh: Record<NoInfer<Key>, string>
}): Text<Key> {
  return text
}

/** The value for the page's language now. A component uses `useLocalize` or `useText`, which follow a change. */
export function localize<Value>(choices: Record<keyof Localized, Value>): Value {
  return choices[page.look.language.get().startsWith('zh') ? 'zh' : 'en']
}

export function translator<Key extends string>(text: Text<Key>): Translate<Key> {
  return (key, fill = {}) =>
    localize(text)[key].replace(/\{(\w+)\}/g, (whole, name: string) => String(fill[name] ?? whole))
}

export function useLocalize(): typeof localize {
  useObservable(page.look.language)
  return localize
}

export function useText<Key extends string>(text: Text<Key>): Translate<Key> {
  useObservable(page.look.language)
  return translator(text)
}
