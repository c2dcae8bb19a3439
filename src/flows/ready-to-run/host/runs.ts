/** How the set-up stands in each worktree, and what its agent is told about that. */
import * as z from 'zod'
import type { ChatsPort, Note } from '../../../dsh/ports/host/chats.ts'
import type { Store } from '../../../platform/host/store.ts'
import { fenced } from '../../excerpt.ts'
import { run, type Run } from '../protocol.ts'

const schema = run.extend({
  path: z.string(),
  /** The end of a failed command's output. */
  output: z.string().optional(),
  /** Whether the agent knows of this state. */
  told: z.boolean(),
})

type Entry = z.infer<typeof schema>
type Holder = { branch: string; path: string }
export type Progress = Run & Pick<Entry, 'output'>

export interface Runs {
  get(worktree: Holder): Run | undefined
  /** Tells the run's chat if it is in memory, unless it knows. Otherwise `catchUp` does. */
  set(worktree: Holder, progress: Progress, options?: { known?: boolean }): void
  catchUp(worktree: Holder, chat: string): void
  /** Resolves when every change is stored. */
  saved(): Promise<unknown>
}

export interface RunsNeeds {
  store: Store
  chats: Pick<ChatsPort, 'live' | 'note'>
  exists(path: string): boolean
  changed(path: string): void
  report: (error: unknown) => void
}

function noteOf({ state, command, exitCode, problem, output }: Entry): Note | undefined {
  if (command === undefined || state === 'due') return undefined
  const [summary, advice] = {
    running: ['is running', 'Wait for the note of its end before you use or install dependencies.'],
    done: ['has finished', ''],
    failed: problem ? ['could not start', problem.en] : [`failed with exit status ${exitCode}`, ''],
    stopped: ['was stopped before it finished', 'Dependencies may be incomplete.'],
    needed: ['has not run since the worktree was restored', 'Installed dependencies were not kept.'],
  }[state]
  const text = `The worktree's set-up command ${JSON.stringify(command)} ${summary}. ${advice}`.trimEnd()
  return { summary: `Set-up ${summary}: ${command}`, text: output ? `${text} Its output:\n${fenced(output)}` : text }
}

export async function loadRuns(needs: RunsNeeds): Promise<Runs> {
  const stored = needs.store.collection({ name: 'set-up-runs', version: 1, schema })
  const entries = await stored.all()
  let saving: Promise<unknown> = Promise.resolve()
  const save = (write: Promise<void>): void =>
    void (saving = Promise.all([saving, write.catch(needs.report)]).then(() => {}))

  for (const [branch, entry] of entries) {
    if (!needs.exists(entry.path)) {
      entries.delete(branch)
      save(stored.delete(branch))
    } else if (entry.state === 'running') entries.set(branch, { ...entry, state: 'stopped', told: false })
  }

  function put({ branch, path }: Holder, entry: Entry): void {
    const note = entry.told ? undefined : noteOf(entry)
    const chat = note && entry.chat !== undefined ? needs.chats.live(entry.chat) : undefined
    if (note && chat) needs.chats.note(chat.id, note).catch(needs.report)
    const next = { ...entry, told: !note || chat !== undefined }
    entries.set(branch, next)
    save(stored.put(branch, next))
    needs.changed(path)
  }

  return {
    saved: () => saving,
    get: ({ branch }) => entries.get(branch),
    set: (worktree, progress, { known = false } = {}) =>
      put(worktree, { ...progress, path: worktree.path, told: known }),
    catchUp(worktree, chat) {
      const entry = entries.get(worktree.branch)
      if (entry && !entry.told && entry.chat === chat) put(worktree, entry)
    },
  }
}
