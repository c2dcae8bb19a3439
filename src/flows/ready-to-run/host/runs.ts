/** How the set-up stands in each worktree, and what its agent is told about that. */
import * as z from 'zod'
import { fenced } from '../../../platform/fenced.ts'
import type { Store } from '../../../platform/host/store.ts'
import type { Tell } from '../../../platform/host/lasting-notes.ts'
import { run, type Run } from '../protocol.ts'

const schema = run.extend({ path: z.string() })

type Holder = { branch: string; path: string }
/** `output` is the end of a failed command's. Only the agent's note carries it. */
export type Progress = Run & { output?: string }

export interface Runs {
  get(worktree: Holder): Run | undefined
  /** Also tells the run's chat, unless it knows. */
  set(worktree: Holder, progress: Progress, options?: { known?: boolean }): void
  /** Resolves when every change is stored. */
  saved(): Promise<unknown>
}

export interface RunsNeeds {
  store: Store
  tell: Tell
  exists(path: string): boolean
  changed(path: string): void
  report: (error: unknown) => void
}

function noteOf({ state, command, exitCode, problem, output }: Progress): string | undefined {
  if (command === undefined || state === 'due') return undefined
  const [summary, advice] = {
    running: ['is running', 'Wait for the note of its end before you use or install dependencies.'],
    done: ['has finished', ''],
    failed: problem ? ['could not start', problem.en] : [`failed with exit status ${exitCode}`, ''],
    stopped: ['was stopped before it finished', 'Dependencies may be incomplete.'],
    needed: ['has not run since the worktree was restored', 'Installed dependencies were not kept.'],
  }[state]
  const text = `The worktree's set-up command ${JSON.stringify(command)} ${summary}. ${advice}`.trimEnd()
  return output ? `${text} Its output:\n${fenced(output)}` : text
}

export async function loadRuns(needs: RunsNeeds): Promise<Runs> {
  const stored = needs.store.collection({ name: 'set-up-runs', version: 1, schema })
  const entries = await stored.all()
  let saving: Promise<unknown> = Promise.resolve()
  const save = (write: Promise<void>): void =>
    void (saving = Promise.all([saving, write.catch(needs.report)]).then(() => {}))

  const set: Runs['set'] = ({ branch, path }, progress, { known = false } = {}) => {
    const note = known ? undefined : noteOf(progress)
    if (note && progress.chat !== undefined) save(needs.tell(progress.chat, note))
    const { output: _output, ...entry } = { ...progress, path }
    entries.set(branch, entry)
    save(stored.put(branch, entry))
    needs.changed(path)
  }

  for (const [branch, entry] of entries) {
    if (!needs.exists(entry.path)) {
      entries.delete(branch)
      save(stored.delete(branch))
    } else if (entry.state === 'running') set({ branch, path: entry.path }, { ...entry, state: 'stopped' })
  }

  return { set, saved: () => saving, get: ({ branch }) => entries.get(branch) }
}
