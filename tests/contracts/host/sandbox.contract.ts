import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { assert } from 'chai'
import type { HostContract } from '../contract.ts'

export default {
  async 'a command writes where the chat may, and to granted folders'({ ports: { sandbox }, world }) {
    const folders = [world.folder(), world.folder({}, 'a cache'), world.folder()]
    const chat = await world.newChat(folders[0])
    const writable = (granted?: string[]) =>
      Promise.all(
        folders.map(async (folder) => {
          const [command, ...args] = await sandbox
            .confinementOf(chat.id)
            .confine(['mktemp', join(folder, 'XXXXXX')], granted)
          return spawnSync(command, args).status === 0
        }),
      )
    assert.include(sandbox.confinementOf(chat.id), { permission: 'workspace-write', folder: folders[0] })
    assert.deepEqual(await writable(), [true, false, false])
    assert.deepEqual(await writable([folders[1]]), [true, true, false])
    await world.api.command(chat.id, '/permission read-only')
    assert.deepEqual(await writable([folders[1]]), [false, false, false])
    await world.api.command(chat.id, '/permission danger-full-access')
    assert.deepEqual(await writable(), [true, true, true])
  },

  async 'the environment holds no credentials'({ ports: { sandbox } }) {
    assert.containsAllKeys(process.env, ['DEEPSEEK_API_KEY', 'DSH_HOME'])
    assert.doesNotHaveAnyKeys(sandbox.environment(), ['DEEPSEEK_API_KEY', 'DSH_HOME'])
    assert.equal(sandbox.environment().PATH, process.env.PATH)
  },
} satisfies HostContract
