import { assert } from 'chai'
import { shape } from '../../../src/flows/terminal-panel/shape.ts'
import type { TerminalPanel } from '../../../src/flows/terminal-panel/types.ts'
import type { ClientContract } from '../contract.ts'

export default {
  async 'reaches the host, with or without optional arguments, until its scope closes'({ ports, scope, world }) {
    const api = (await ports.remote.mount(shape)) as TerminalPanel
    const { signal } = new AbortController()
    assert.deepEqual(await api.dispose('unknown', signal), { ok: true, value: { ok: true } })
    for (const result of [
      await api.readFile(`${world.project}/gone`),
      await api.readFile('gone', world.project, signal),
    ]) {
      assert.include(!result.ok && result.error.message, `${world.project}/gone`)
    }
    const { list } = api
    await scope.close()
    assert.isFalse((await list()).ok)
  },
} satisfies ClientContract
