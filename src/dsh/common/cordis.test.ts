import { expect, test } from 'vitest'
import { wrapMethod } from './cordis.ts'

function scope() {
  const closing = new AbortController()
  return {
    signal: closing.signal,
    defer: (release) => closing.signal.addEventListener('abort', release),
    close: () => closing.abort(),
  }
}

class Greeter {
  name = 'world'
  greet() {
    return this.name
  }
}

test('a wrap leaves no trace', () => {
  const [greeter, ours] = [new Greeter(), scope()]
  wrapMethod(ours, greeter, 'greet', (original) => () => `(${original()})`)
  expect(greeter.greet()).toBe('(world)')
  ours.close()
  expect(Object.getOwnPropertyNames(greeter)).toEqual(['name'])
})

test('a wrap under somebody else’s only passes calls on once it is closed', () => {
  const [greeter, ours] = [new Greeter(), scope()]
  wrapMethod(ours, greeter, 'greet', (original) => () => `(${original()})`)
  wrapMethod(scope(), greeter, 'greet', (original) => () => `[${original()}]`)
  ours.close()
  expect(greeter.greet()).toBe('[world]')
})
