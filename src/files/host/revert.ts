/** Puts files back. Whatever a revert replaces is kept first, so it can be undone in the same way. */
import { randomUUID } from 'node:crypto'
import { chmod, mkdir, rename, rm, rmdir, symlink, writeFile } from 'node:fs/promises'
import { dirname, join, parse } from 'node:path'
import { Failure, type Localized } from '../../platform/failure.ts'
import { inBatches } from '../../platform/host/batches.ts'
import { pathInside } from '../../platform/host/safe-write.ts'
import type { RevertItem, RevertResult, RevertTarget } from '../protocol.ts'
import { isKept, LINK_MODE, same, type Contents, type State, type Version } from './contents.ts'
import type { Ledger, LedgerRecord, Span } from './ledger.ts'

const MAX_REVERTS = 20
const MAX_NAMED_FILES = 30
const NO_COPY = { en: 'No copy of the earlier version was kept.', zh: '未保留先前版本的副本。' }
const NO_UNDO = {
  en: 'The file is too large or unreadable, so a revert could not be undone.',
  zh: '文件太大或无法读取，还原后将无法撤销。',
}
const LINKED = { en: 'A folder on its path is now a link.', zh: '其路径上的某个文件夹已变成链接。' }
const MOVED_ON = {
  en: 'It changed after you were asked, and was left alone.',
  zh: '确认之后文件又有变化，因此未改动。',
}

interface Aim {
  path: string
  wanted: Version
  seen: boolean
  /** Whether replacing this version would lose more than the changes being reverted. */
  foreign(now: Version): boolean
}

type Planned = RevertItem & { path: string; wanted: Version; now: State }

const stampOf = (version: Version): string => (version ? `${version.id}:${version.mode}` : '')

function aimOf({ file, changes, before }: Span, wholeChat: boolean): Aim {
  // Reverting one turn leaves a version from this chain, which is no loss to a revert of the whole chat.
  const own = (version: Version): boolean => same(version, before) || changes.some(({ after }) => same(version, after))
  return {
    path: file.path,
    wanted: before,
    seen: changes.some(({ by }) => by === 'seen'),
    foreign: (now) =>
      changes.some((change) => !own(change.before)) || !(wholeChat ? own(now) : same(now, changes.at(-1)!.after)),
  }
}

function aimsOf(ledger: Ledger, { turn, name, undo }: RevertTarget): Aim[] {
  if (undo === undefined) {
    const spans = ledger.spans(turn).filter(({ file }) => name === undefined || ledger.nameOf(file.path) === name)
    return spans.map((span) => aimOf(span, turn === undefined))
  }
  const files = ledger.reverts.find(({ id }) => id === undo)?.files ?? []
  return files.map(({ path, before, after }) => ({
    path,
    wanted: before,
    seen: false,
    foreign: (now) => !same(now, after),
  }))
}

/** Listed paths are real paths, so any link on the way was put there since. */
async function isDirect(path: string): Promise<boolean> {
  return (await pathInside(parse(path).root, path).catch(() => undefined)) === path
}

async function obstacle(contents: Contents, { path, wanted }: Aim, now: Version): Promise<Localized | undefined> {
  if (!(await isDirect(path))) return LINKED
  if (wanted && !(await contents.bytes(wanted))) return NO_COPY
  return isKept(now) ? undefined : NO_UNDO
}

/** The files that a revert would change. */
export async function planRevert(ledger: Ledger, contents: Contents, target: RevertTarget): Promise<Planned[]> {
  const planned = await inBatches(aimsOf(ledger, target), async (aim): Promise<Planned[]> => {
    const { path, wanted, seen } = aim
    const now = await contents.capture(path)
    if (same(now.version, wanted)) return []
    return [
      {
        name: ledger.nameOf(path),
        effect: !wanted ? 'delete' : now.version ? 'restore' : 'recreate',
        changedSince: aim.foreign(now.version),
        blocked: await obstacle(contents, aim, now.version),
        stamp: stampOf(now.version),
        seen,
        path,
        wanted,
        now,
      },
    ]
  })
  return planned.flat()
}

/** A file keeps the permissions that it has, apart from whether it can be run. */
function modeFor(wanted: number, now: Version): number {
  if (!now || now.mode === LINK_MODE) return wanted & 0o777
  if (((now.mode ^ wanted) & 0o100) === 0) return now.mode & 0o777
  return (now.mode & 0o666) | (wanted & 0o100 ? (now.mode & 0o444) >> 2 : 0)
}

async function putBack(contents: Contents, { path, wanted, now, blocked }: Planned, stamp: string): Promise<void> {
  const bytes = wanted && (await contents.bytes(wanted))
  const current = await contents.capture(path, now)
  const refusal =
    blocked ?? (stampOf(current.version) !== stamp ? MOVED_ON : (await isDirect(path)) ? undefined : LINKED)
  if (refusal) throw new Failure(409, 'not-reverted', refusal)
  if (!wanted) return rm(path)
  if (!bytes) throw new Failure(409, 'not-reverted', NO_COPY)
  await mkdir(dirname(path), { recursive: true })
  // A folder may have taken the file's place. It goes only if it is empty.
  if (!current.version) await rmdir(path).catch(() => {})
  // A rename replaces a link at `path` itself, where opening it would follow the link.
  const temporary = join(dirname(path), `.devdesk-${randomUUID()}`)
  try {
    if (wanted.mode === LINK_MODE) await symlink(bytes, temporary)
    else {
      await writeFile(temporary, bytes, { flag: 'wx', mode: 0o600 })
      await chmod(temporary, modeFor(wanted.mode, current.version))
    }
    await rename(temporary, path)
  } finally {
    await rm(temporary, { force: true })
  }
}

export interface RevertNeeds {
  contents: Contents
  save(): Promise<void>
  /** The file is now in this state, by the user's doing. */
  wrote(path: string, state: State): void
}

/** Reverts the chosen files, each only if it is still as it was when the user was asked. */
export async function revert(
  ledger: Ledger,
  target: RevertTarget & { files: { name: string; stamp: string }[] },
  needs: RevertNeeds,
): Promise<RevertResult> {
  const { contents } = needs
  const stamps = new Map(target.files.map(({ name, stamp }) => [name, stamp]))
  const chosen = (await planRevert(ledger, contents, target)).filter(({ name }) => stamps.has(name))
  const record: LedgerRecord['reverts'][number] = {
    id: Math.max(Date.now(), (ledger.reverts.at(-1)?.id ?? 0) + 1),
    files: chosen.map(({ path, now, wanted }) => ({ path, before: now.version, after: wanted })),
  }
  const result: RevertResult = { done: [], failed: [] }
  const done = new Set<string>()
  // The way back is on disk before the first file changes.
  ledger.reverts.push(record)
  try {
    await needs.save()
    // Deletions go first: a file may stand where a folder is to come back.
    for (const items of [chosen.filter(({ wanted }) => !wanted), chosen.filter(({ wanted }) => wanted)]) {
      const failures = await inBatches(items, async (item) => {
        try {
          await putBack(contents, item, stamps.get(item.name)!)
          done.add(item.path)
          needs.wrote(item.path, await contents.capture(item.path))
          return []
        } catch (error) {
          return [{ name: item.name, text: Failure.from(error).text }]
        }
      })
      result.done = result.done.concat(items.filter(({ path }) => done.has(path)).map(({ name }) => name))
      result.failed = result.failed.concat(failures.flat())
    }
  } finally {
    record.files = record.files.filter(({ path }) => done.has(path))
    const undone = ledger.reverts.find(({ id }) => id === target.undo)
    if (undone) undone.files = undone.files.filter(({ path }) => !done.has(path))
    // An undo needs no way back of its own, unless it replaced something that the revert had not written.
    const foreign = new Set(chosen.filter(({ changedSince }) => changedSince).map(({ path }) => path))
    if (undone) record.files = record.files.filter(({ path }) => foreign.has(path))
    const kept = ledger.reverts.filter(({ files }) => files.length > 0).slice(-MAX_REVERTS)
    ledger.reverts.splice(0, Infinity, ...kept)
  }
  await needs.save()
  return result
}

/** What the agent is told. */
export function revertNote(names: string[], undo: boolean): string {
  const more = names.length > MAX_NAMED_FILES ? ` and ${names.length - MAX_NAMED_FILES} more` : ''
  const list = names.slice(0, MAX_NAMED_FILES).map((name) => JSON.stringify(name))
  const what = undo ? 'undid a revert, which brought back the changes to' : "reverted this chat's changes to"
  return `The user ${what} ${list.join(', ')}${more}. Read a file again before you rely on or edit it.`
}
