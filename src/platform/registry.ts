/** Lists that other parts add to, such as the actions of a menu. */
import { atom } from 'nanostores'
import type { Observable } from '../dsh/ports/observable.ts'
import type { Scope } from '../dsh/ports/scope.ts'

export interface Registry<Item> extends Observable<readonly Item[]> {
  /** The item stays until the scope of whoever added it closes. */
  add(scope: Scope, item: Item): void
}

export function createRegistry<Item>(): Registry<Item> {
  const items = atom<readonly Item[]>([])
  return {
    get: () => items.get(),
    listen: (listener) => items.listen(listener),
    add(scope, item) {
      items.set([...items.get(), item])
      scope.defer(() => items.set(items.get().filter((other) => other !== item)))
    },
  }
}
