/** The menus of a tab, of a command's mark and of the text. */
import { showMenu, type MenuItem } from '../../platform/client/kit/menu.tsx'
import type { Observable } from '../../dsh/ports/observable.ts'
import type { Command } from '../commands.ts'
import { SIGNALS } from '../limits.ts'
import { copy, pasteClipboard } from './clipboard.ts'
import { closeTabs, renameTab } from './dialogs.tsx'
import { addTab } from './drafts.ts'
import { commandActions, remote, selectionActions, tabActions } from './state.ts'
import { t } from './text.ts'
import type { Action, TabTarget } from './types.ts'
import type { View } from './view.ts'

type Anchor = Parameters<typeof showMenu>[0]

function contributed<Target>(actions: Observable<readonly Action<Target>[]>, target: Target): MenuItem[] {
  return actions.get().map((action) => ({ label: action.label(target), run: () => action.run(target) }))
}

function showSections(anchor: Anchor, ...sections: MenuItem[][]): void {
  showMenu(anchor, sections.flatMap((items): MenuItem[] => (items.length > 0 ? ['separator', ...items] : [])).slice(1))
}

export function showTabMenu(target: TabTarget, anchor: Anchor): void {
  const { chat, tab } = target
  const { id } = tab
  const disabled = tab.status.kind !== 'running'
  showSections(
    anchor,
    [
      { label: t('rename'), run: () => renameTab(target) },
      { label: t('split'), run: () => addTab(chat, id) },
      ...contributed(tabActions, target),
    ],
    SIGNALS.map((signal) => ({ label: t(signal), disabled, run: () => remote.call('signal', { chat, id, signal }) })),
    [
      { label: t('terminate'), disabled, run: () => remote.call('terminate', { chat, id }) },
      { label: t('close'), run: () => closeTabs(chat, [id]) },
    ],
  )
}

function commandItems({ target, marks }: View, command: Command): MenuItem[] {
  const { text, cwd, exitCode } = command
  const output = marks.commands.output(command)
  return [
    ...(target && exitCode ? contributed(commandActions, { ...target, command: text, exitCode, cwd, output }) : []),
    { label: t('copyCommand'), run: () => copy(text) },
    { label: t('copyOutput'), disabled: output === '', run: () => copy(output) },
  ]
}

export function showCommandMenu(view: View, command: Command, anchor: Anchor): void {
  showSections(anchor, commandItems(view, command))
}

/** Without a pointer, the menu opens at the cursor and is about the command that the keyboard has stepped to. */
export function showTextMenu(view: View, pointer?: Anchor): void {
  const { terminal, target, marks } = view
  const text = terminal.getSelection()
  const anchor = pointer ?? terminal.textarea
  if (!anchor) return
  showSections(
    anchor,
    [
      { label: t('copy'), disabled: text === '', run: () => copy(text) },
      { label: t('paste'), run: () => pasteClipboard(terminal) },
      { label: t('selectAll'), run: () => terminal.selectAll() },
      { label: t('find'), run: () => view.finding.set(view.finding.get() + 1) },
    ],
    target && text ? contributed(selectionActions, { ...target, text }) : [],
    !pointer && !text && marks.current ? commandItems(view, marks.current) : [],
  )
}
