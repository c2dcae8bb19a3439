import { assert } from 'chai'
import * as z from 'zod'
import { manifestOf } from '../../../src/dsh/common/typert.ts'
import type { HostContract } from '../contract.ts'

const shape = { namespace: 'contractApi', methods: { join: ['first', 'second?'], fail: [] } }

export default {
  async 'answers declared calls with a result or the thrown message, until its scope closes'({ ports, scope, world }) {
    const forget = world.declareApi(manifestOf(shape, (_method, index) => (index === 0 ? z.string() : z.unknown())))
    const calls: unknown[] = []
    ports.remote.serve(shape, async (method, args, signal) => {
      calls.push([method, args, signal instanceof AbortSignal])
      if (method === 'fail') throw new Error('It broke.')
      return { joined: args.join('+') }
    })
    const ask = (method: string, args: object) => world.api.rpc(`contractApi/${method}`, { args }).catch(String)
    try {
      assert.deepEqual(await ask('join', { first: '你', second: 2 }), { joined: '你+2' })
      assert.deepEqual(await ask('join', { first: 'a' }), { joined: 'a+' })
      assert.include(await ask('fail', {}), 'It broke.')
      assert.include(await ask('join', { first: 1 }), 'first')
      await scope.close()
      assert.include(await ask('join', { first: 'late' }), 'Error')
      assert.deepEqual(calls, [
        ['join', ['你', 2], true],
        ['join', ['a', undefined], true],
        ['fail', [], true],
      ])
    } finally {
      await forget()
    }
  },
} satisfies HostContract
