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
  const below = greeter.greet.bind(greeter)
  greeter.greet = () => `[${below()}]`
  ours.close()
  expect(greeter.greet()).toBe('[world]')
})

test('two wraps of ours leave nothing behind when the inner one goes first', () => {
  const greet = () => 'hello'
  const target = { greet }
  const [inner, outer] = ['inner', 'outer'].map((word) => {
    const own = scope()
    wrapMethod(own, target, 'greet', (original) => () => `${word} ${original()}`)
    return own
  })
  expect(target.greet()).toBe('outer inner hello')
  inner.close()
  expect(target.greet()).toBe('outer hello')
  outer.close()
  expect(target.greet).toBe(greet)
})
