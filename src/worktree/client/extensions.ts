/** What flows add to the chip and to the list of worktrees. */
import type { ComponentType, ReactNode } from 'react'
import { createRegistry } from '../../platform/registry.ts'
import type { WorktreeView } from '../protocol.ts'

export interface Subject {
  worktree: WorktreeView
  /** The chat that shows the chip; in the list, the worktree's own chat if it has one. */
  chat?: string
}

/** An entry of the menu that the chip and each row of the list open. */
export interface Action {
  /** Undefined leaves the entry out for this worktree. */
  label(subject: Subject): string | undefined
  icon?: ReactNode
  /** A rejection is shown to the user. */
  run(subject: Subject): unknown
}

/** A line under the chip, or under a worktree in the list. */
export interface Row {
  id: string
  place: 'chip' | 'list'
  Component: ComponentType<Subject>
}

export const actions = createRegistry<Action>()
export const rows = createRegistry<Row>()
