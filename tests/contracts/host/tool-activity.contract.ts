import { existsSync, readFileSync, symlinkSync, watch } from 'node:fs'
import { basename, join } from 'node:path'
import { setTimeout } from 'node:timers/promises'
import { assert } from 'chai'
import { bash, call, runCode, write } from '../../../dev/driver/model.ts'
import type { HostContract } from '../contract.ts'

export default {
  async 'a write is announced before it happens, with its real path, and its outcome after'({ ports, scope, world }) {
    const folder = world.folder({ 'a.txt': 'old', 'unread.txt': 'x' })
    symlinkSync('a.txt', join(folder, 'link.txt'))
    const [chat, ptc] = [await world.newChat(folder), await world.newChat(folder, { ptc: true })]
    const log: string[] = []
    const content = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : 'none')
    const writing = async ({ chat: id, tool }, path: string) => {
      const before = content(path)
      return async (written) => void log.push(`${id} ${tool} ${basename(path)} ${before} ${content(path)} ${written}`)
    }
    ports.toolActivity.watch({ running: async () => () => {}, writing }, (error) => log.push(String(error)))

    const edit = call('edit', { file_path: 'link.txt', old_string: 'old', new_string: 'new' })
    await chat.run(call('read', { file_path: 'link.txt' }), edit, write('unread.txt', 'y'))
    await ptc.run(runCode(`await tools.write({ file_path: 'b.txt', content: 'nested' })`))
    await scope.close()
    await chat.run(write('c.txt', 'unwatched'))
    assert.deepEqual(log, [
      `${chat.id} edit a.txt old new true`,
      `${chat.id} write unread.txt x x false`,
      `${ptc.id} write b.txt none nested true`,
    ])
  },

  async 'the file that a write passes through is told from the user’s own'({ ports, world }) {
    const folder = world.folder({ 'a.txt': 'a' })
    const chat = await world.newChat(folder)
    const names = new Set<string>()
    const watcher = watch(folder, (_, name) => names.add(name!))
    await chat.run(write('说 明.md', 'x')).finally(() => watcher.close())
    names.delete('说 明.md')
    for (const name of names) assert.isTrue(ports.toolActivity.isStaging(join(folder, name, '说 明.md.tmp')), name)
    for (const name of ['a.tmp', '.cache.tmpdir/a.tmp'])
      assert.isFalse(ports.toolActivity.isStaging(join(folder, name)))
  },

  async 'a shell is held, a read is not, and a failing watcher fails no call'({ ports, world }) {
    const folder = world.folder({ 'a.txt': 'a' })
    const chat = await world.newChat(folder)
    const log: unknown[] = []
    const running = async ({ tool }) => {
      await setTimeout(200)
      log.push(tool, existsSync(join(folder, 'made')))
      return () => void log.push(existsSync(join(folder, 'made')))
    }
    ports.toolActivity.watch({ running, writing: () => Promise.reject('broken') }, (error) => log.push(error))
    await chat.run(call('read', { file_path: 'a.txt' }), bash('touch made'), write('b.txt', 'b'))
    assert.deepEqual(log, ['bash', false, true, 'broken'])
    assert.equal(readFileSync(join(folder, 'b.txt'), 'utf8'), 'b')
  },
} satisfies HostContract
