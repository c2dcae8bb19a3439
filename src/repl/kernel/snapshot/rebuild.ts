// Makes functions and classes again from their text, without running any of it: whatever a definition would evaluate
// is cut out, and the decoder then sets the parent class, the static values and the computed names.
import { Script } from 'node:vm'
import type { Class, Node } from 'estree'
import MagicString from 'magic-string'
import { lineBreaksOf, parse } from '../compile/parse.ts'
import { compiledText, fileOf, MARK, PRIVATES, stampIn, wholeTexts, type Stamp } from '../marks.ts'
import { isObject, ownValue, prototypeOf } from '../reflect.ts'
import { instancePrivates } from './privates.ts'

const BLANK = `blank${MARK}`
const ARGUMENTS = `arguments${MARK}`
/** While on, a rebuilt class with private members constructs without running its constructor or initialisers. */
const blank = { on: false }

function functionsIn(holder: unknown): object[] {
  if (!isObject(holder)) return []
  return Reflect.ownKeys(holder)
    .flatMap((key) => Object.values(Object.getOwnPropertyDescriptor(holder, key) ?? {}) as unknown[])
    .filter((value) => typeof value === 'function')
}

/** A class's own methods and accessors, by the index in their stamps. */
export function membersOf(fn: object, { form, cell, index }: Stamp): Map<number, object> {
  const members = new Map<number, object>()
  if (form !== 'class') return members
  for (const member of [fn, ownValue(fn, 'prototype')].flatMap(functionsIn)) {
    const stamp = stampIn(compiledText(member))
    if (stamp?.cell === cell && stamp.owner === index) members.set(stamp.index, member)
  }
  return members
}

function trimClass(node: Class, code: string, text: MagicString): void {
  const replace = (part: Node, replacement: string): void =>
    void text.update(part.start, part.end, replacement + lineBreaksOf(code.slice(part.start, part.end)))
  const members = node.body.body
  const isBranded = members.some((each) => 'key' in each && each.key.type === 'PrivateIdentifier' && !each.static)
  const leave = `if(${BLANK}.on){${node.superClass ? 'super();' : ''}return}`
  if (node.superClass) replace(node.superClass, ' null')
  for (const member of members) {
    if (member.type === 'StaticBlock') {
      if (!code.startsWith(`static{${PRIVATES}(`, member.start)) replace(member, ';')
    } else if (member.type === 'MethodDefinition') {
      if (member.computed) replace(member.key, `"${MARK}${member.start}"`)
      if (member.kind !== 'constructor' || !isBranded) continue
      // As an arrow function it keeps `this` and `super`, and its parameters' defaults wait until it is called.
      const { start, end, body } = member.value
      const close = code.lastIndexOf(')', body.start) + 1
      text
        .prependRight(start, `(...${ARGUMENTS}){${leave}return(`)
        .appendLeft(close, '=>')
        .appendLeft(end, `)(...${ARGUMENTS})}`)
    } else if (member.static) {
      replace(member, member.key.type === 'PrivateIdentifier' ? `;static #${member.key.name};` : ';')
    } else if (member.value && isBranded && !/Function/.test(member.value.type)) {
      text.prependRight(member.value.start, `${BLANK}.on?void 0:(`).appendLeft(member.value.end, ')')
    }
  }
}

function trim(code: string): string {
  const [statement] = parse(code).body
  const node = statement?.type === 'ExpressionStatement' ? statement.expression : undefined
  const text = new MagicString(code)
  if (node?.type === 'ClassExpression') trimClass(node, code, text)
  const [method] = node?.type === 'ObjectExpression' ? node.properties : []
  if (method?.type === 'Property' && method.computed) text.update(method.key.start, method.key.end, '0')
  return text.toString()
}

export function rebuild(whole: string, { cell, line, form }: Stamp): object {
  const expression = form === 'method' ? `({${whole}})` : `(${whole})`
  const code = `"use strict";${BLANK}=>${form === 'function' ? expression : trim(expression)}`
  const make = new Script(code, { filename: fileOf(cell), lineOffset: line - 1 }).runInThisContext() as (
    state: object,
  ) => object
  const fn = form === 'method' ? (functionsIn(make(blank))[0] as object) : make(blank)
  if (form !== 'function') wholeTexts.set(fn, whole)
  return fn
}

/** Gives `target` the private members of a rebuilt class. A base class cannot adopt an object, so it makes its own. */
export function brand(target: object, owner: object): object {
  if (!instancePrivates.has(owner)) throw new TypeError('its class has changed')
  const parent = prototypeOf(owner)
  // What `super()` returns becomes `this`.
  const canAdopt = Reflect.setPrototypeOf(owner, function () {
    return target
  })
  if (!canAdopt && parent !== Function.prototype) throw new TypeError('its class is frozen')
  const before = new Set(Reflect.ownKeys(target))
  blank.on = true
  try {
    const branded = Reflect.construct(owner as new () => object, [])
    for (const key of Reflect.ownKeys(branded)) if (!before.has(key)) Reflect.deleteProperty(branded, key)
    return branded
  } finally {
    blank.on = false
    Reflect.setPrototypeOf(owner, parent)
  }
}
