/** What the page asks of the host. */
import PQueue from 'p-queue'
import type { FeatureSettings } from '../../platform/host/settings/settings.ts'
import type { Handlers } from '../../platform/host/transport/transport.ts'
import type { RemovalPlan, WorktreeProtocol } from '../protocol.ts'
import type { Chats, Host } from './chats.ts'
import type { Context } from './context.ts'
import { patch } from './git/merge.ts'
import { applyToProject, commitAll, copyIn, diffAgainstBase, mergeIntoBase, push } from './home.ts'
import type { Lifecycle } from './lifecycle.ts'
import { planRemoval } from './removal.ts'
import type { Settings } from '../settings.ts'
import { changesOf } from './status.ts'
import { cancelled, type Tree } from './trees.ts'
import type { Views } from './views.ts'
import { treeNamed, type Worktrees } from './worktrees.ts'

export interface Parts {
  context: Context
  host: Host
  lifecycle: Lifecycle
  chats: Chats
  views: Views
  worktrees: Worktrees
  settings: FeatureSettings<Settings>
}

/** `shown` holds the worktree of each chat that some page shows. */
export function handlers(parts: Parts, shown: Map<string, Tree | undefined>): Handlers<WorktreeProtocol> {
  const { context, host, lifecycle, chats, views, worktrees } = parts
  const { trees } = context

  async function using<T>(branch: string, job: (tree: Tree) => Promise<T>): Promise<T> {
    const tree = treeNamed(context, branch)
    await lifecycle.ensure(tree)
    return trees.lock(tree, () => job(tree)).finally(() => views.refresh(tree, true))
  }

  /** The plan, if the worktree is merged, clean and unused. */
  async function tidyPlan(tree: Tree | undefined): Promise<RemovalPlan | undefined> {
    if (!tree || !lifecycle.isReady(tree) || !(await changesOf(tree)).merged) return undefined
    const plan = await planRemoval(context, tree)
    return plan.dirty.length + plan.busy.length === 0 ? plan : undefined
  }

  return {
    chat: {
      watch(chat, scope) {
        shown.set(chat, undefined)
        scope.defer(() => void shown.delete(chat))
      },
      async read(chat) {
        const desk = await host.desks.get(chat)
        if (shown.has(chat)) shown.set(chat, chats.treeOf(desk))
        return views.chat(desk)
      },
    },
    list: { watch: (_key, scope) => views.survey(scope), read: () => views.list() },
    prefer: ({ enabled }) => parts.settings.set({ newChats: enabled }),
    async chooseBlank({ project, blanks }) {
      // When git fails, a new chat is made and held, so that the user sees why.
      if (!(await chats.wantedAt(project).catch(() => true))) return 'stock'
      const usable = ({ record, problem }: Tree): boolean =>
        record.state !== 'removed' && !problem && blanks.includes(record.sessionId ?? '')
      const reuse = trees.all().find(usable)?.record.sessionId
      return reuse && !host.turnGate.hasQueued(reuse) ? { reuse } : 'new'
    },
    async carry({ from, to }) {
      await Promise.all([host.desks.get(from), host.desks.get(to)])
      await host.placement.carry(from, to)
    },
    async attend({ chat, why }) {
      await chats.attend(chat, why)
      if (why === 'typing') return
      host.chatChanged(chat)
      const tree = chats.treeOf(await host.desks.get(chat))
      if (tree) views.refresh(tree, true)
    },
    retry: ({ chat }) => chats.retry(chat),
    useProject: ({ chat }) => chats.useProject(chat),
    cancel({ branch }) {
      const tree = treeNamed(context, branch)
      // A message that waits behind this step would only start it again. Without a fetch it can go on.
      if (lifecycle.isEnsuring(tree) && tree.progress?.step === 'checkout') tree.problem = cancelled()
      tree.cancel?.()
    },
    diff: ({ branch }) => using(branch, diffAgainstBase),
    patch: ({ branch, from, to, path }) => patch(treeNamed(context, branch).record.repo, from, to, path),
    commit: ({ branch, message }) => using(branch, (tree) => commitAll(tree, message)),
    bringHome: ({ branch, how, message, preview }) =>
      using(branch, (tree) =>
        how === 'apply'
          ? applyToProject(context, tree, preview)
          : mergeIntoBase(context, tree, { squash: how === 'squash', message, preview }),
      ),
    copyIn: ({ branch }) => using(branch, (tree) => copyIn(context, tree)),
    push: ({ branch }, signal) => using(branch, (tree) => push(tree, signal)),
    planRemoval: ({ branch }) => worktrees.planRemoval(branch),
    remove: ({ branch, force }) => worktrees.remove(branch, { force }),
    async restore({ branch }) {
      await worktrees.restore(branch)
      views.refresh(treeNamed(context, branch))
    },
    async planTidy(_input, signal) {
      const jobs = trees.all().map((tree) => () => tidyPlan(tree).catch(() => undefined))
      return (await new PQueue({ concurrency: 4 }).addAll(jobs, { signal })).filter((plan) => plan !== undefined)
    },
    async tidy({ branches }, signal) {
      const removed: string[] = []
      for (const branch of branches) {
        signal.throwIfAborted()
        if (!(await tidyPlan(trees.get(branch)))) continue
        await worktrees.remove(branch, { reopen: false })
        removed.push(branch)
      }
      return removed
    },
  }
}
