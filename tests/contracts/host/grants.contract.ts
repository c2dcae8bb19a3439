import { readdirSync } from 'node:fs'
import { assert } from 'chai'
import { bash } from '../../../dev/driver/model.ts'
import type { HostContract } from '../contract.ts'

export default {
  async 'a folder is writable under workspace-write only, and only while granted'({ ports, scope, world }) {
    const [project, other] = [world.folder(), world.folder()]
    ports.grants.grant((folder) => (folder === project ? [other] : []))
    const chat = await world.newChat(project)
    await chat.run(bash(`touch ${other}/granted`))
    await world.api.command(chat.id, '/permission read-only')
    await chat.run(bash(`touch ${other}/read-only`))
    await world.api.command(chat.id, '/permission workspace-write')
    await scope.close()
    await chat.run(bash(`touch ${other}/released`))
    assert.deepEqual(readdirSync(other), ['granted'])
  },
} satisfies HostContract
