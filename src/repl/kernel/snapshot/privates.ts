// Access to the `#private` fields of classes that cells define. The compiler makes each such class register here.

export interface PrivateFields {
  /** False for an object that the class did not construct. */
  read(holder: object): unknown[] | false
  write(holder: object, values: unknown[]): void
}

export const instancePrivates = new WeakMap<object, PrivateFields>()
export const staticPrivates = new WeakMap<object, PrivateFields>()

export function registerPrivates(owner: object, instance?: PrivateFields, statics?: PrivateFields): void {
  if (instance) instancePrivates.set(owner, instance)
  if (statics) staticPrivates.set(owner, statics)
}
