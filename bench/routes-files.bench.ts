/** The calls, feeds and routes of Files. */
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { writeFiles } from '../dev/driver/folders.ts'
import { bash } from '../dev/driver/model.ts'
import type { FileList, RevertItem, RevertResult } from '../src/files/protocol.ts'
import { atTwoSizes, feed, modules, packedRepo, pathOf, range, ROUNDS, sh } from './routes-rig.ts'

export default atTwoSizes('1,000 files, 100 of them changed; a file of 1 MB', async ({ host, scale, time }) => {
  const changed = 100 * scale
  const chat = await host.newChat(await packedRepo(host, 1000 * scale))
  await chat.turn('Start.')
  const folder = await chat.folder()
  const log = range(25_000 * scale).map((at) => `2031-04-05 请求 ${at} took ${at % 977} ms\n`)
  const edits = host.folder({ ...modules(changed, ' # edited'), 'server.log': log.join('') })
  const ask = <Value>(name: string, input = {}) => host.call<Value>('files', name, { chat: chat.id, ...input })
  const list = (key: string) => feed<FileList>(host, 'files/list', key, ({ rows }) => rows.length > changed)
  async function revert(name: string, target: object, floor?: () => unknown): Promise<void> {
    const files = await time(`${name}, plan`, () => ask<RevertItem[]>('planRevert', target))
    const { done } = await time(name, () => ask<RevertResult>('revert', { ...target, files }), floor)
    if (done.length === 0 || done.length !== files.length) throw new Error(`${name} did ${done.length} files.`)
  }
  const twin = await packedRepo(host, changed)

  await chat.run(bash(`cp -r '${edits}'/. .`))
  const { rows, turns } = await time('list, first', () => list(chat.id))
  const [big, kept] = [join(folder, 'server.log'), rows.find(({ name }) => name === 'server.log')!.after]
  for (const _ of ROUNDS) {
    await time('count', () => feed(host, 'files/count', chat.id))
    await time('list', () => list(chat.id), sh(folder, 'git diff --numstat'))
    await time('list of a turn', () => list(`${chat.id}#${turns.at(-1)!.id}`))
    await time('locate', () => ask('locate', { path: pathOf(7) }))
    await time('file', () => feed(host, 'files/file', big))
    await time(
      'kept',
      async () => (await fetch(`${host.url}/devdesk/files/kept/${kept}`)).bytes(),
      () => readFile(big),
    )
    const read = () => host.api.rpc('terminalPanel/readFile', { args: { path: big } })
    await time('terminalPanel.readFile', read, async () => JSON.parse(JSON.stringify(await readFile(big, 'utf8'))))

    writeFiles(twin, modules(changed, ' # edited'))
    await revert('revert all', {}, sh(twin, 'git checkout .'))
    await revert('undo', { undo: (await list(chat.id)).lastRevert!.id })
  }
  for (const at of ROUNDS) await revert('revert one', { name: pathOf(at) })
})
