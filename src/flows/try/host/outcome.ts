/** How an attempt ends: compared with its parent, then adopted or discarded. */
import type { ChatsPort } from '../../../dsh/ports/host/chats.ts'
import { Failure } from '../../../platform/failure.ts'
import { isListed } from '../../../platform/host/desks.ts'
import type { Handlers } from '../../../platform/host/transport/transport.ts'
import type { Outcome } from '../../../worktree/protocol.ts'
import type { Tell } from '../../../platform/host/lasting-notes.ts'
import type { api } from '../protocol.ts'
import { worktreeOf, type Needs } from './start.ts'
import { adoptionOf } from './wording.ts'

/** Runs an adoption that writes to this chat's folder. */
export type Witness = (chat: string, adopt: () => Promise<Outcome>) => Promise<Outcome>

type Calls = Pick<Handlers<typeof api>, 'compare' | 'patch' | 'adopt' | 'planDiscard' | 'discard'>

const WORKING = {
  en: 'The attempt is still working. Wait for it, or stop it.',
  zh: '此尝试仍在运行。请等待其完成，或先停止它。',
}

export function outcomeCalls(needs: Needs & { chats: ChatsPort; tell: Tell }, witness: Witness): Calls {
  const { records, desks, worktree, sideChat, chats, tell } = needs

  async function locate(id: string) {
    const record = records.find(id)
    const own = record && worktreeOf(needs, record.branch)
    const side = sideChat.get(id)
    const home = side && (await desks.get(side.parent)).folder
    if (own && side && home) return { ...own, side, home }
    throw new Failure(404, 'no-attempt', { en: `There is no attempt ${id}.`, zh: `找不到尝试 ${id}。` })
  }

  /** A chat in the list, such as a fork of the attempt, works there too. */
  async function isShared(path: string): Promise<boolean> {
    const users = await Promise.all((await desks.users(path)).map(({ chat }) => desks.find(chat)))
    return users.some((desk) => desk && isListed(desk))
  }

  return {
    async compare({ id }) {
      const { home, folder } = await locate(id)
      return worktree.diff(home, folder)
    },
    patch: async ({ id, path, ...diff }) => worktree.patch((await locate(id)).folder, diff, path),
    async adopt({ id, preview }) {
      const { branch, path, folder, home, side } = await locate(id)
      if (preview) return worktree.apply(folder, home, { preview })
      if ((await desks.users(path)).some(({ chat }) => chats.isRunning(chat)))
        throw new Failure(409, 'working', WORKING)
      const outcome = await witness(side.parent, () => worktree.apply(folder, home))
      if (!outcome.done) return outcome
      if (outcome.files.length > 0) await tell(side.parent, adoptionOf(side, outcome.files))
      await records.update(branch, { adopted: true })
      return outcome
    },
    async planDiscard({ id }) {
      const { branch, path, removed } = await locate(id)
      const shared = await isShared(path)
      return { shared, dropped: shared || removed ? [] : (await worktree.planRemoval(branch)).dropped }
    },
    async discard({ id }) {
      const { branch, path } = await locate(id)
      await sideChat.close(id)
      await records.update(branch, { discarded: true })
      if (!(await isShared(path))) await worktree.remove(branch, { force: true, reopen: false })
    },
  }
}
