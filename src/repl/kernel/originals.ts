// What built-in objects held before cells reached them. A snapshot cannot hold a change to one, so it names each,
// through whichever variable or call it was made.
import { types } from 'node:util'
import { compiledText, stampIn } from './marks.ts'
import { isObject, ownValue } from './reflect.ts'

function dataOf(holder: object): Map<string, unknown> {
  // Node keeps its own changing state under names such as `_eventsCount`.
  const keys = Object.getOwnPropertyNames(holder).filter((key) => holder === process.env || !key.startsWith('_'))
  return new Map(keys.map((key) => [key, ownValue(holder, key)]))
}

/** A package that wraps one of Node's functions does so again when it loads. */
const isLibraryCode = (value: unknown): boolean => typeof value === 'function' && !stampIn(compiledText(value))

export class Originals {
  private readonly watched = new Map<object, { name: string; data: Map<string, unknown> }>()
  private environment: Map<string, unknown> | undefined

  /** Remembers an object and its prototype as they are now, unless it already has. */
  watch(name: string, value: unknown): void {
    // The list of tools is the host's to change.
    if (name === 'tools' || !isObject(value) || types.isProxy(value) || value === globalThis || this.watched.has(value))
      return
    this.watched.set(value, { name, data: dataOf(value) })
    this.watch(`${name}.prototype`, ownValue(value, 'prototype'))
    if (value !== process) return
    this.watch('process.env', process.env)
    this.environment = this.watched.get(process.env)?.data
  }

  /** Sets variables that the host gives every kernel, and that a restart therefore does not lose. */
  setEnvironment(variables: Record<string, string>): void {
    Object.assign(process.env, variables)
    for (const [name, value] of Object.entries(variables)) this.environment?.set(name, value)
  }

  /** Paths such as `process.env.CI`. */
  changes(): string[] {
    return [...this.watched].flatMap(([holder, { name, data }]) => {
      const now = dataOf(holder)
      // Node turns some getters into values on first use.
      const wasLazy = (key: string): boolean => data.has(key) && data.get(key) === undefined
      return [...new Set([...data.keys(), ...now.keys()])]
        .filter((key) => !Object.is(data.get(key), now.get(key)) && !wasLazy(key) && !isLibraryCode(now.get(key)))
        .map((key) => `${name}.${key}`)
    })
  }
}
