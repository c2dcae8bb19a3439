/** The host half of Files. Its working parts load with the first turn or the first request. */
import type { Scope } from '../../dsh/ports/scope.ts'
import { defineFeature } from '../../platform/host/feature.ts'
import { lastingNotes } from '../../platform/host/lasting-notes.ts'
import { keepRunner } from '../../platform/host/program-runner.ts'
import { filesApi, type FileContent } from '../protocol.ts'
import { settings } from '../settings.ts'
import type { Tracker } from './tracker.ts'

export interface Files {
  /** `~` is home, and a relative path resolves against `cwd`, by default the host's. Rejects with a `Failure`. */
  readFile(path: string, cwd?: string): Promise<FileContent>
  /** Lists what `job` changes in a chat's folder as a side chat's turn, which can be reverted like any other. */
  track<Result>(chat: string, job: () => Promise<Result>): Promise<Result>
}

/** A revert names each of up to 20,000 files. */
const MAX_BODY_BYTES = 16 * 2 ** 20
const viewing = () => import('./viewing.ts')

export const files = defineFeature({
  id: 'files',
  settings,
  ports: ['toolActivity', 'delivery'],
  async start({ scope, ports, store, settings, transport, chats, desks, report }): Promise<Files> {
    keepRunner(scope)
    const note = await lastingNotes(store, ports.delivery, 'revert')
    /** A side chat's page follows its parent's list under a key of its own. */
    const followers = new Set<{ owner: string; feed: 'count' | 'list'; key: string }>()
    let opened: Promise<Tracker> | undefined
    const tracker = (): Promise<Tracker> =>
      (opened ??= import('./tracker.ts').then(({ Tracker }) =>
        Tracker.open({
          store,
          desks,
          scope,
          report,
          isStaging: (path) => ports.toolActivity.isStaging(path),
          keepBytes: () => settings.get().keepMegabytes * 2 ** 20,
          note,
          changed(chat) {
            for (const { owner, feed, key } of followers) if (owner === chat) served.changed(feed, key)
          },
        }),
      ))
    const track = (job: (tracker: Tracker) => Promise<unknown>): void => void tracker().then(job).catch(report)

    chats.on('turn-start', ({ chat, turn, seq }) => track((it) => it.turnStarted(chat.id, turn, seq)))
    chats.on('turn-end', ({ chat }) => track((it) => it.turnEnded(chat.id)))
    chats.on('closed', ({ chat }) => opened && track((it) => it.turnEnded(chat.id)))
    ports.toolActivity.watch(
      {
        running: async (call) => (await tracker()).running(call),
        writing: async (call, path) => (await tracker()).writing(call, path),
      },
      report,
    )

    async function follow(feed: 'count' | 'list', key: string, following: Scope): Promise<void> {
      const [chat = ''] = key.split('#')
      const entry = { feed, key, owner: chat }
      followers.add(entry)
      following.defer(() => void followers.delete(entry))
      entry.owner = await (await tracker()).follow(chat, following, feed === 'list')
    }

    const served = transport.serve(
      filesApi,
      {
        count: {
          watch: (chat, following) => follow('count', chat, following),
          read: async (chat) => (await (await tracker()).ledgerOf(chat)).files.size,
        },
        list: {
          watch: (key, following) => follow('list', key, following),
          async read(key) {
            const [chat = '', turn] = key.split('#')
            return (await tracker()).list(chat, turn === undefined ? undefined : Number(turn))
          },
        },
        file: {
          watch: async (path, following): Promise<void> =>
            (await viewing()).watchFile(path, following, () => served.changed('file', path)),
          read: async (path) => (await viewing()).inspectPath(path),
        },
        locate: async ({ chat, path, cwd }) => (await viewing()).locate(path, cwd ?? (await desks.get(chat)).folder),
        planRevert: async (target) => (await tracker()).planRevert(target),
        revert: async (target) => (await tracker()).revert(target),
      },
      { maxBodyBytes: MAX_BODY_BYTES },
    )

    transport.routes((router) => {
      router.get('/raw/*', async ({ env }) => (await viewing()).serveRaw(env))
      router.get('/kept/:id{[0-9a-f]{32}}', async ({ req, env }) =>
        (await viewing()).serveFile((await tracker()).contents.pathOf(req.param('id')), env),
      )
    })

    return {
      readFile: async (path, cwd) => (await viewing()).readFile(path, cwd),
      track: async (chat, job) => (await tracker()).track(chat, job),
    }
  },
})
