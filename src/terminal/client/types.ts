/** The terminal's public interface in the browser. */
import type { ComponentType } from 'react'
import type { Scope } from '../../dsh/ports/scope.ts'
import type { TabInfo } from '../protocol.ts'

export interface TabTarget {
  chat: string
  tab: TabInfo
}

export interface FailedCommand extends TabTarget {
  command: string
  exitCode: number
  /** Where it ran. */
  cwd: string
  /** Plain text, as much as the scrollback has. */
  output: string
}

export interface SelectedText extends TabTarget {
  text: string
}

/** An entry of a menu. Its functions are called each time the menu opens, and an error of `run` is shown. */
export interface Action<Target> {
  label(target: Target): string
  run(target: Target): unknown
}

export interface Link {
  /** Offsets in the line; `end` is after the last character. */
  start: number
  end: number
  open(): unknown
}

/** Gets the line under the pointer, joined if it wrapped, with the folder of the command that printed it. */
export type LinkProvider = (line: string, where: TabTarget & { cwd: string }) => Link[] | Promise<Link[]>

export interface TerminalUi {
  /** Opens the chat's dock, on this tab if one is named. Unless `focus` is set, the focus stays where it is. */
  show(chat: string, options?: { tab?: string; focus?: boolean }): void
  addCommandAction(scope: Scope, action: Action<FailedCommand>): void
  addSelectionAction(scope: Scope, action: Action<SelectedText>): void
  addTabAction(scope: Scope, action: Action<TabTarget>): void
  /** Shown after the tab's name. */
  addTabBadge(scope: Scope, Badge: ComponentType<TabTarget>): void
  addLinkProvider(scope: Scope, provider: LinkProvider): void
}
