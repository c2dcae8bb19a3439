import { execSync } from 'node:child_process'
import * as fs from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { git, makeRepo, scratchFolder, writeFiles } from '../../dev/driver/folders.ts'
import { Tracker } from '../../src/files/host/tracker.ts'
import { createStore } from '../../src/platform/host/store.ts'
import { createScope } from '../../src/platform/scope.ts'

/** A tracker over real git, driven as the ports drive it. Chat `a` works in a linked worktree unless `place` says otherwise. */
export async function setUp(files = {}, place = (repo: string, scratch: string) => worktree(repo, scratch)) {
  const scratch = scratchFolder('files')
  const repo = makeRepo(join(scratch, 'main repo'), { 'keep.txt': 'keep\n', ...files })
  const folder = place(repo, scratch)
  const errors: unknown[] = []
  const report = (error) => void errors.push(error)
  const scope = createScope(report)
  const prepared = { promise: Promise.resolve() }
  const desks = {
    a: { kind: 'chat' },
    b: { kind: 'chat' },
    fork: { kind: 'fork', parent: 'a', inherited: 15 },
    side: { kind: 'side', parent: 'a', inherited: 15 },
    promoted: { kind: 'fork', parent: 'side', inherited: 99 },
  }
  const get = async (chat) => ({ chat, folder, inherited: 0, ...desks[chat] })
  const limit = { bytes: 2 ** 30 }
  const tracker = await Tracker.open({
    store: createStore(join(scratch, 'store'), report),
    desks: {
      get,
      claim: () => prepared.promise,
      chain: (chat) => Promise.all((chat === 'side' ? [chat, 'a'] : [chat]).map(get)),
    },
    keepBytes: () => limit.bytes,
    isStaging: (path) => path.endsWith('.staged'),
    changed() {},
    note: async () => {},
    scope,
    report,
  })
  onTestFinished(async () => {
    await scope.close()
    fs.rmSync(scratch, { recursive: true, force: true })
    expect(errors).toEqual([])
  })
  const sh = (command) => execSync(command, { cwd: folder, stdio: 'pipe' })
  let turns = 0
  const agent = (chat) => ({
    shell: async (command) => {
      const end = await tracker.running({ chat, tool: 'bash' })
      sh(command)
      end()
    },
    write: async (name, content) => {
      const finish = await tracker.writing({ chat, tool: 'write' }, join(folder, name))
      writeFiles(folder, { [name]: content })
      await finish(true)
    },
  })
  async function turn(steps: string | ((tools: ReturnType<typeof agent>) => Promise<unknown>), chat = 'a') {
    await tracker.turnStarted(chat, ++turns, turns * 10)
    await (typeof steps === 'string' ? agent(chat).shell(steps) : steps(agent(chat)))
    await tracker.turnEnded(chat)
  }
  const rows = async (chat = 'a') =>
    (await tracker.list(chat)).rows.map(({ name, status }) => `${status} ${name}`).sort()
  const plan = (target = {}) => tracker.planRevert({ chat: 'a', ...target })
  const revert = async (target = {}) => tracker.revert({ chat: 'a', ...target, files: await plan(target) })
  const read = (name) => fs.readFileSync(join(folder, name), 'utf8')
  return { scratch, repo, folder, tracker, limit, prepared, agent, sh, turn, rows, plan, revert, read }
}

export function worktree(repo, scratch) {
  git(repo, 'worktree', 'add', '-q', '-b', 'work', join(scratch, 'work 树'))
  return join(scratch, 'work 树')
}
