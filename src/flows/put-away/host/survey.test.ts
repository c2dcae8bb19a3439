import { expect, test } from 'vitest'
import type { Desk } from '../../../platform/host/desks.ts'
import type { Placed } from '../../../worktree/host/index.ts'
import { survey } from './survey.ts'

const trees = [
  { branch: 'own', sessionId: 'main' },
  { branch: 'attempt', sessionId: null },
  { branch: 'unrelated', sessionId: 'other' },
] as Placed[]
const worktrees = { list: () => trees, at: (folder) => trees.find(({ branch }) => branch === folder) }
const desk = (chat, kind, folder, parent?): Desk => ({ chat, kind, folder, parent, inherited: 0 })
const FAMILY = [
  desk('other', 'chat', 'unrelated'),
  desk('main', 'chat', 'own'),
  desk('side', 'side', 'own', 'main'),
  desk('helper', 'subagent', 'own', 'side'),
  desk('try', 'side', 'attempt', 'main'),
]

function look(target, more: Desk[] = [], away: string[] = []) {
  const { chats, freed, kept } = survey(target, [...FAMILY, ...more], worktrees, (chat) => away.includes(chat))
  return { chats: chats.map(({ chat }) => chat), freed: freed.map(({ branch }) => branch), kept }
}

test("a desk holds its side chats, their subagents and its attempts' worktrees", () => {
  expect(look({ branch: 'own' })).toEqual({
    chats: ['main', 'side', 'helper', 'try'],
    freed: ['own', 'attempt'],
    kept: [],
  })
})

test("an attempt's worktree is put away without its parent", () => {
  expect(look({ branch: 'attempt' })).toEqual({ chats: ['try'], freed: ['attempt'], kept: [] })
})

test('a fork keeps the worktree until it is put away too', () => {
  const fork = [desk('fork', 'fork', 'own', 'main')]
  expect(look({ branch: 'own' }, fork)).toMatchObject({ freed: ['attempt'], kept: [{ chats: ['fork'] }] })
  expect(look({ branch: 'own', chat: 'fork' }, fork)).toMatchObject({ chats: ['fork'], freed: [] })
  expect(look({ branch: 'own', chat: 'fork' }, fork, ['main'])).toMatchObject({ freed: ['own'], kept: [] })
})

test("a promoted attempt keeps its worktree from the parent's desk, and can free it itself", () => {
  const promoted = [desk('promoted', 'fork', 'attempt', 'try')]
  expect(look({ branch: 'own' }, promoted)).toMatchObject({ freed: ['own'], kept: [{ chats: ['promoted'] }] })
  expect(look({ branch: 'attempt' }, promoted)).toEqual({ chats: ['promoted'], freed: ['attempt'], kept: [] })
})
