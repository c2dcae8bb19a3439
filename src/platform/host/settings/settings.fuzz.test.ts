import * as fc from 'fast-check'
import { expect, test, vi } from 'vitest'
import { runs } from '../../../../tests/support/fuzz.ts'
import { loadSettings } from './settings.ts'

const fields = {
  size: { type: 'integer', default: 2, min: 1, max: 9 },
  name: { type: 'text', default: '' },
  place: { type: 'choice', default: 'a', options: { a: {}, b: {} } },
}
const name = fc.constantFrom('enabled', 'size', 'name', 'place', '__proto__', 'toString', '')
const value = fc.oneof(
  fc.jsonValue({ maxDepth: 1 }),
  fc.integer({ min: 0, max: 10 }),
  fc.constantFrom('b', 'toString', 'a\n'),
)
const values = fc.dictionary(name, value)

test('whatever the config and the stored record hold, every setting is valid', async () => {
  const config = fc.oneof(fc.jsonValue(), fc.dictionary(fc.constantFrom('notes', '__proto__'), values))
  await fc.assert(
    fc.asyncProperty(config, values, async (given, stored) => {
      const store = { collection: () => ({ get: async () => stored }) }
      const settings = await loadSettings({
        specs: new Map([['notes', { fields }]]),
        config: given,
        store,
        report: vi.fn(),
      })
      expect(settings.all()).toEqual({
        notes: {
          enabled: expect.any(Boolean),
          size: expect.toBeOneOf([1, 2, 3, 4, 5, 6, 7, 8, 9]),
          name: expect.stringMatching(/^[^\r\n]*$/),
          place: expect.toBeOneOf(['a', 'b']),
        },
      })
    }),
    runs(100),
  )
})
