/** The line in a worktree's chip that offers the set-up command and says how it went. */
import { Check, TriangleAlert, Wrench } from 'lucide-react'
import type { ComponentType, ReactNode } from 'react'
import { showError } from '../../../platform/client/kit/layers.ts'
import { localize, translator, useText } from '../../../platform/client/text.ts'
import type { TerminalUi } from '../../../terminal/client/types.ts'
import type { Subject } from '../../../worktree/client/extensions.ts'
import type { SetUpView } from '../protocol.ts'
import { confirmCommand, remote, text } from './state.ts'

const t = translator(text)

interface Line {
  icon?: ReactNode
  words: string
  command?: string
  failed?: boolean
  actions: [label: Parameters<typeof t>[0], run: () => unknown][]
}

function lineOf(view: SetUpView, subject: Subject, terminal: TerminalUi): Line | undefined {
  const { chat = '', worktree } = subject
  const { command, suggestion, run } = view
  const tab = run?.chat === chat ? run.tab : undefined
  const output: Line['actions'] = tab ? [['output', () => terminal.show(chat, { tab })]] : []
  const start = (): Promise<void> => remote.call('run', { chat })
  if (run?.state === 'running') {
    const stop = (): Promise<void> => remote.call('stop', { worktree: worktree.path })
    const icon = <progress className="dd-spinner" aria-hidden />
    return { icon, words: t('running'), command: run.command, actions: [...output, ['stop', stop]] }
  }
  if (view.asks) {
    const actions: Line['actions'] = [
      ['review', async () => (await import('./dialog.tsx')).editCommand(subject)],
      ['decline', () => confirmCommand(worktree.path, '')],
    ]
    return { words: t(command ? 'changed' : 'offer'), command: suggestion, actions }
  }
  if (!command) return undefined
  if (worktree.state === 'blank' || run?.state === 'due') return { words: t('planned'), command, actions: [] }
  if (!run || run.state === 'needed') return { words: t('needed'), actions: [['run', start]] }
  if (run.state === 'done') return { icon: <Check />, words: t('done'), actions: output }
  const actions: Line['actions'] = [...(run.problem ? [] : output), ['again', start]]
  if (run.state === 'stopped') return { words: t('stopped'), actions }
  const words = run.problem
    ? t('unstarted', { problem: localize(run.problem) })
    : t('failed', { status: run.exitCode ?? '' })
  return { icon: <TriangleAlert />, words, failed: true, actions }
}

export function lineFor(terminal: TerminalUi): ComponentType<Subject> {
  return function SetUpLine(subject) {
    useText(text)
    const { path, state } = subject.worktree
    const view = remote.useFeed('view', path).value
    const line = view && (state === 'ready' || state === 'blank') && lineOf(view, subject, terminal)
    if (!line) return null
    return (
      <div className="dd-wt-line dd-set-up" role="group" aria-label={t('name')}>
        <output className={line.failed ? 'dd-error' : undefined}>
          {line.icon ?? <Wrench />}
          {line.words}{' '}
          {line.command && (
            <code className="dd-mono" title={line.command}>
              {line.command}
            </code>
          )}
        </output>
        {line.actions.map(([label, run]) => (
          <button
            key={label}
            type="button"
            className="dd-wt-link dd-wt-action"
            onClick={() => void Promise.resolve(run()).catch(showError)}
          >
            {t(label)}
          </button>
        ))}
      </div>
    )
  }
}
