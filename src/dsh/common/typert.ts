/** Describes an API to Typert Remote, DSH's typed RPC, in a form that every generation reads. */
import type { RemoteShape } from '../ports/remote.ts'

export const PACKAGE = 'dsh-devdesk'

export interface Schema {
  parse(value: unknown): unknown
}

/** `index` counts the parameters, and is undefined for the result. */
export type SchemaOf = (method: string, index?: number) => Schema

/** DSH 0.1 reads `schema`; later ones call `create`. */
const codec = (typeSymbol: string, schema: Schema): object => ({
  mode: 'strict',
  typeSymbol,
  schema,
  create: () => schema,
})

export function descriptorsOf({ namespace, methods }: RemoteShape, schemaOf: SchemaOf): object[] {
  return Object.entries(methods).map(([method, parameters]) => {
    const id = `${PACKAGE}#${namespace}/${method}`
    return {
      id,
      service: namespace,
      namespace,
      method,
      invocation: { kind: 'direct' },
      parameters: parameters.map((declared, index) => {
        const name = declared.replace('?', '')
        const optional = name !== declared && { acceptsUndefined: true }
        return { name, wire: name, source: 'json', codec: codec(`${id}:${name}`, schemaOf(method, index)), ...optional }
      }),
      cancellation: { parameter: 'signal' },
      result: codec(`${id}:result`, schemaOf(method)),
    }
  })
}

/** What DSH loads from a package's `./typert` export. The host accepts only zod 4 schemas there. */
export function manifestOf(shape: RemoteShape, schemaOf: SchemaOf): object {
  const model = { services: [], events: [], objects: [] }
  return { package: PACKAGE, face: 'host', schemas: [], model, invocations: descriptorsOf(shape, schemaOf) }
}
