/**
 * How a feature describes what crosses the wire, once, in its `protocol.ts`.
 * The browser imports such a file with `import type`, which keeps the schemas out of the page.
 */
import type * as z from 'zod'

/** A request with a validated input and a JSON result. */
export interface Call<Schema extends z.ZodType = z.ZodType, Result = unknown> {
  kind: 'call'
  input: Schema
  /** Never set: it carries the type. */
  result?: Result
}

/** A value for each key (a chat's id, say) that the host pushes on subscription, on change and after a reconnect. */
export interface Feed<Value = unknown> {
  kind: 'feed'
  /** Never set: it carries the type. */
  value?: Value
}

export type Api = Record<string, Call | Feed>

export function call<Schema extends z.ZodType>(input: Schema): { returns<Result = void>(): Call<Schema, Result> } {
  return { returns: () => ({ kind: 'call', input }) }
}

export function feed<Value>(): Feed<Value> {
  return { kind: 'feed' }
}

export type CallName<A extends Api> = { [K in keyof A]: A[K] extends Call ? K : never }[keyof A] & string
export type FeedName<A extends Api> = { [K in keyof A]: A[K] extends Feed ? K : never }[keyof A] & string
export type InputOf<C> = C extends Call<infer Schema> ? z.input<Schema> : never
export type ParsedOf<C> = C extends Call<infer Schema> ? z.output<Schema> : never
export type ResultOf<C> = C extends Call<z.ZodType, infer Result> ? Result : never
export type ValueOf<F> = F extends Feed<infer Value> ? Value : never
