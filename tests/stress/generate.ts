/** Input that has a schema's shape, so that it gets past validation, with awkward values and a wrong one here and there. */
import * as fc from 'fast-check'

const PATHS = ['.', '..', '../../x', '-rf', '--help', '*', ':(glob)', '%', '%00']
const WORDS = ['', ' ', '\0', '\n', '\ud800', '"\'\\', '(', '{{x}}', '__proto__', 'constructor']
const LONG = ['中'.repeat(150), 'x'.repeat(5000), 'f'.repeat(32), 'f'.repeat(40)]
/** Some text is run or opened, so none may name a program or a path outside the test's own folders. */
export const text = fc.oneof(
  fc.constantFrom(...PATHS, ...WORDS, ...LONG),
  fc.string({ unit: 'binary' }).map((random) => `字${random.replace(/[!-~]/g, '')}`),
)
const number = fc.constantFrom(-1, 0, 1, 2, 0.5, 2 ** 31, 2 ** 53, 1e308)
export const junk = fc.oneof(text, number, fc.constantFrom(true, null, [], {}, [[]], [null], { length: 1e9 }))

/** Real values, by the name of the field that takes them. */
export type Known = Record<string, unknown[]>

/** `schema` is JSON Schema. */
export function near(schema, known: Known, name = ''): fc.Arbitrary<unknown> {
  const real = known[name] ? [{ arbitrary: fc.constantFrom(...known[name]), weight: 20 }] : []
  return fc.oneof({ arbitrary: fitting(schema, known, name), weight: real.length > 0 ? 6 : 10 }, ...real, junk)
}

function fitting(schema, known: Known, name: string): fc.Arbitrary<unknown> {
  const choices = schema.oneOf ?? schema.anyOf
  if (choices) return fc.oneof(...choices.map((choice) => fitting(choice, known, name)))
  if (schema.enum || 'const' in schema) return fc.constantFrom(...(schema.enum ?? [schema.const]))
  switch (schema.type) {
    case 'object': {
      const fields = Object.entries(schema.properties ?? {}).map(([key, field]) => [key, near(field, known, key)])
      return fc.record(Object.fromEntries(fields), { requiredKeys: schema.required ?? [] })
    }
    case 'array':
      if (schema.prefixItems) return fc.tuple(...schema.prefixItems.map((item) => near(item, known)))
      return fc.array(near(schema.items ?? {}, known, name.replace(/e?s$/, '')), { maxLength: 3 })
    case 'integer':
    case 'number':
      return fc.oneof(number, fc.constantFrom(schema.minimum ?? 1, schema.maximum ?? 3))
    case 'boolean':
      return fc.boolean()
    default:
      return schema.format === 'uuid' ? fc.uuid() : text
  }
}
