/** Makes projects in a scratch folder, and chats in them. */
import { join } from 'node:path'
import { chatDriver, type ChatDriver } from './chat.ts'
import { makeRepo, writeFiles, type Files } from './folders.ts'
import { PTC_PRESET, type DshApi } from './generation.ts'
import type { Model } from './model.ts'

export interface Projects {
  /** A new git repository. */
  repo(files?: Files, name?: string): string
  /** A new folder outside git. */
  folder(files?: Files, name?: string): string
  /** A new chat in a project, which is added to DSH if need be. */
  newChat(project: string, options?: { ptc?: boolean; preset?: string }): Promise<ChatDriver>
  chat(id: string): ChatDriver
}

export function projects(scratch: string, api: DshApi, model: Model): Projects {
  let count = 0
  const place = (name = 'project'): string => join(scratch, `p${++count}`, name)
  const chat = (id: string): ChatDriver => chatDriver(api, model, id)
  return {
    chat,
    repo: (files, name) => makeRepo(place(name), files),
    folder(files = {}, name) {
      const folder = place(name)
      writeFiles(folder, files)
      return folder
    },
    newChat: async (project, { ptc, preset } = {}) =>
      chat(await api.createChat(await api.addProject(project), ptc ? PTC_PRESET : preset)),
  }
}
