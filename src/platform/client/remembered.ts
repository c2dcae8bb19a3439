import { atom, type WritableAtom } from 'nanostores'

/** A value that survives a reload of this browser. Layout only: storage can be full, cleared or disabled. */
export function remembered<Value>(name: string, initial: Value): WritableAtom<Value> {
  const key = `dsh-devdesk.${name}`
  const value = atom(initial)
  try {
    const stored: unknown = JSON.parse(localStorage.getItem(key) ?? '')
    if (stored !== null && typeof stored === typeof initial) value.set(stored as Value)
  } catch {
    // Nothing usable is stored.
  }
  value.listen((next) => {
    try {
      localStorage.setItem(key, JSON.stringify(next))
    } catch {
      // The value still holds until the page is closed.
    }
  })
  return value
}

const MAX_ENTRIES = 200

/** Sets one entry of a remembered record, and forgets those set longest ago. */
export function setEntry<Value>(record: WritableAtom<Record<string, Value>>, key: string, value: Value): void {
  const others = Object.entries(record.get()).filter(([other]) => other !== key)
  record.set(Object.fromEntries([...others.slice(-MAX_ENTRIES), [key, value]]))
}
