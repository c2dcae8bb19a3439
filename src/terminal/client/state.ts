/** What the header button and other features share with the panel, which loads later. */
import { atom } from 'nanostores'
import type { ComponentType } from 'react'
import { remembered, setEntry } from '../../platform/client/remembered.ts'
import { connect } from '../../platform/client/remote.ts'
import { createRegistry } from '../../platform/registry.ts'
import type { terminalApi } from '../protocol.ts'
import type { Action, FailedCommand, LinkProvider, SelectedText, TabTarget } from './types.ts'
import type { View } from './view.ts'

export const remote = connect<typeof terminalApi>('terminal')

export const commandActions = createRegistry<Action<FailedCommand>>()
export const selectionActions = createRegistry<Action<SelectedText>>()
export const tabActions = createRegistry<Action<TabTarget>>()
export const tabBadges = createRegistry<ComponentType<TabTarget>>()
export const linkProviders = createRegistry<LinkProvider>()

/** By tab id, the one shown longest ago first. A hidden view keeps its scroll position and selection. */
export const views = new Map<string, View>()

/** Each chat's selected tab. */
export const selected = remembered<Record<string, string>>('terminal-tabs', {})
/** The selected tab takes the focus as soon as it is shown. */
export const wantsFocus = atom(false)

export const select = (chat: string, id: string): void => setEntry(selected, chat, id)
