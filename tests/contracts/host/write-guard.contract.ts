import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { assert } from 'chai'
import { bash, write } from '../../../dev/driver/model.ts'
import type { HostContract } from '../contract.ts'

export default {
  async 'a write can be refused, and a denied command explained'({ ports: { writeGuard }, world }) {
    const [project, other] = [world.folder(), world.folder()]
    writeGuard.refuse(({ folder, path }) => (path === join(folder, 'no.txt') ? 'Write elsewhere.' : undefined))
    writeGuard.explain(({ text }) => (text.includes(other) ? 'That is not yours.' : undefined))
    const chat = await world.newChat(project)
    const results = await chat.run(
      write('no.txt', ''),
      write('yes.txt', ''),
      bash(`touch ${other}/x`),
      bash(`echo ${other}`),
    )
    assert.include(results[0], 'Write elsewhere.')
    assert.deepEqual([existsSync(join(project, 'no.txt')), existsSync(join(project, 'yes.txt'))], [false, true])
    assert.include(results[2], 'That is not yours.')
    assert.equal(results[3], `${other}\n`)
  },
} satisfies HostContract
