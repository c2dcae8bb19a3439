/** After client/store. */
import { useSyncExternalStore } from 'react'

export function store<Value>(value: Value) {
  const listeners = new Set<() => void>()
  return {
    getSnapshot: () => value,
    subscribe: (listener: () => void) => (listeners.add(listener), () => void listeners.delete(listener)),
    set(next: Value) {
      if (JSON.stringify(next) === JSON.stringify(value)) return
      value = next
      for (const listener of listeners) listener()
    },
  }
}

export const useStore = (source) => useSyncExternalStore(source.subscribe, source.getSnapshot)

export async function api(method: string, args: object = {}) {
  const response = await fetch(`api/${method}`, { method: 'POST', body: JSON.stringify({ payload: { args } }) })
  return (await response.json()).result.value
}
