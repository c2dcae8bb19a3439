/** A value that changes. `get` returns the same object until it does. A nanostores atom is one. */
export interface Observable<Value> {
  get(): Value
  listen(listener: () => void): () => void
}
