/**
 * A git directory of our own over the user's work tree. It holds a copy of their index and borrows their objects,
 * so a baseline costs one `stat` a file and no hashing. The only configuration that git reads here is written below.
 */
import { mkdir, readdir, rm, stat, utimes, writeFile } from 'node:fs/promises'
import { devNull, homedir } from 'node:os'
import { join, relative, resolve, sep } from 'node:path'
import { git, gitRecords, gitSettings, runGit, type GitOptions } from '../../platform/host/git.ts'
import { LINK_MODE, MAX_KEPT_BYTES, type Reading } from './contents.ts'
import { signatureOf, withRegular } from './inspect.ts'
import { readSmall, type Repository } from './repository.ts'

const TIMEOUT_MS = 60_000
/** With more paths than this, one pass over everything beats handling each. */
const MANY = 100
const BATCH_BYTES = 64 * 2 ** 20
const INDEX_ENTRY = /(\d+) (\w+) \d\t([^\0]*)\0(?: {2}.*\n){2} {2}.*ino: (\d+)\n.*\n {2}size: (\d+).*\n/g

/** What may differ from the index. */
export interface Listing {
  files: string[]
  /** Untracked folders that are repositories of their own. */
  repositories: string[]
}

interface Entry {
  path: string
  id: string
  mode: number
  /** Of the file on disk, when git last saw it. */
  size: number
  inode: number
}

export type Take = (path: string, reading: Reading, inode: number) => Promise<void>

/** The user's own ignore and attributes files, as lines of a configuration. Git is asked outside any repository. */
function userFiles(cwd: string, repositoryConfig: string): Promise<string[]> {
  const options = { cwd, repo: { gitDir: devNull }, allow: [1, 128], timeoutMs: TIMEOUT_MS }
  const line = async (key: string, usual: string): Promise<string> => {
    const [own, global] = await Promise.all([
      git(['config', '--file=-', '--no-includes', '--path', `core.${key}`], { ...options, input: repositoryConfig }),
      git(['config', '--global', '--includes', '--path', `core.${key}`], options),
    ])
    const file = own || global || join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'git', usual)
    return `${key} = ${JSON.stringify(file)}`
  }
  return Promise.all([line('excludesFile', 'ignore'), line('attributesFile', 'attributes')])
}

/** Git may have converted line ends or the encoding. Only a blob that gives back the size on disk is taken for the file. */
function asOnDisk(blob: Buffer, size: number): Buffer | undefined {
  if (blob.length === size) return blob
  const crlf = Buffer.from(blob.toString('latin1').replace(/\r?\n/g, '\r\n'), 'latin1')
  return crlf.length === size ? crlf : undefined
}

export class Shadow {
  readonly #folder: string
  readonly repository: Repository
  readonly #dir: string
  readonly #options: GitOptions
  #seeded = ''
  #modules = { input: '', paths: [] as string[] }

  constructor(folder: string, repository: Repository, dir: string, signal: AbortSignal) {
    this.#folder = folder
    this.repository = repository
    this.#dir = dir
    this.#options = {
      cwd: folder,
      repo: { gitDir: dir, commonDir: dir, workTree: repository.top },
      env: { GIT_CONFIG_GLOBAL: devNull, GIT_CONFIG_NOSYSTEM: '1', GIT_LITERAL_PATHSPECS: '1' },
      signal,
      timeoutMs: TIMEOUT_MS,
    }
  }

  /** Takes the user's index as the new starting point. */
  async reset(): Promise<Listing> {
    const { dirs } = this.repository
    const index = dirs ? await stat(join(dirs.git, 'index')).then(signatureOf, () => 'none') : 'none'
    if (index !== this.#seeded) await this.#seed()
    this.#seeded = index
    const [changed, untracked] = await Promise.all([this.#changed(), this.#untracked()])
    if (changed.length <= MANY) return this.#listing([...changed, ...untracked])
    // A copied or touched checkout only looks changed. Git tells that faster than we could copy it.
    await runGit(['update-index', '-q', '--unmerged', '--ignore-submodules', '--refresh'], {
      ...this.#options,
      allow: [1],
    })
    return this.#listing([...(await this.#changed()), ...untracked])
  }

  /** Nothing waits for this, so it keeps to one core and leaves the others to the agent. */
  async differing(): Promise<Listing> {
    return this.#listing([...(await this.#changed('-c', 'core.preloadIndex=false')), ...(await this.#untracked())])
  }

  /** The folders that `.gitmodules` names. One that git cannot read names none. */
  async submodules(): Promise<string[]> {
    const { top } = this.repository
    const input = await readSmall(join(top, '.gitmodules'))
    if (input !== this.#modules.input) {
      const args = ['--no-includes', '--file=-', '--get-regexp', String.raw`^submodule\..+\.path$`]
      const paths = await gitSettings(args, { ...this.#options, input, allow: [1, 128] })
      this.#modules = { input, paths: [...paths.values()].map((path) => resolve(top, path)) }
    }
    return this.#modules.paths
  }

  /** Calls `take` for each of the paths that the index has, with the file as it was then. */
  async originals(paths: string[], take: Take): Promise<void> {
    const entries = await this.#entries(paths)
    const filtered = await this.#filtered(entries)
    while (entries.length > 0) {
      let total = 0
      const full = entries.findIndex(({ size }) => (total += Math.min(size, MAX_KEPT_BYTES)) > BATCH_BYTES)
      const batch = entries.splice(0, full < 0 ? entries.length : full)
      const blobs = await this.#blobs(batch.filter(({ size }) => size <= MAX_KEPT_BYTES))
      for (const { path, id, mode, size, inode } of batch) {
        const blob = blobs.get(id)
        const bytes = blob && !(mode !== LINK_MODE && filtered.has(path)) ? asOnDisk(blob, size) : undefined
        await take(path, { bytes, mode, signature: '', identity: id }, inode)
      }
    }
  }

  async #seed(): Promise<void> {
    const { dirs } = this.repository
    const here = (...names: string[]): string => join(this.#dir, ...names)
    await rm(this.#dir, { recursive: true, force: true })
    for (const name of ['refs', 'info', 'objects/info']) await mkdir(here(name), { recursive: true, mode: 0o700 })
    const theirs = dirs ? await readSmall(join(dirs.common, 'config')) : ''
    const sha256 = /^[ \t]*objectformat[ \t]*=[ \t]*sha256/im.test(theirs)
    const config = [
      `[core]\nrepositoryformatversion = ${sha256 ? 1 : 0}\nfilemode = ${process.platform !== 'win32'}`,
      `precomposeunicode = true\nignorecase = ${process.platform !== 'linux'}`,
      ...(await userFiles(this.#dir, theirs)),
      sha256 ? '[extensions]\nobjectformat = sha256\n' : '',
    ]
    await writeFile(here('config'), config.join('\n'))
    await writeFile(here('HEAD'), 'ref: refs/heads/none\n')
    if (!dirs) return
    await writeFile(here('objects/info/alternates'), `${join(dirs.common, 'objects')}\n`)
    for (const name of ['info/exclude', 'info/attributes'])
      await writeFile(here(name), await readSmall(join(dirs.common, name)))
    const names = await readdir(dirs.git).catch(() => [])
    for (const name of names.filter((each) => /^(index|sharedindex\.\w+)$/.test(each))) {
      await withRegular(join(dirs.git, name), async (handle, { atime, mtime }) => {
        await writeFile(here(name), await handle.readFile())
        // Git distrusts entries as new as their index, so the copy must not look newer.
        await utimes(here(name), atime, mtime)
      })
    }
  }

  #changed(...config: string[]): Promise<string[]> {
    return gitRecords(
      [...config, 'diff-files', '-z', '--name-only', '--relative', '--ignore-submodules=all'],
      this.#options,
    )
  }

  #untracked(): Promise<string[]> {
    return gitRecords(['ls-files', '-z', '--others', '--exclude-standard'], this.#options)
  }

  #listing(names: string[]): Listing {
    const { files = [], repositories = [] } = Object.groupBy(names, (name) =>
      name.endsWith('/') ? 'repositories' : 'files',
    )
    const absolute = (name: string): string => resolve(this.#folder, name)
    return { files: files.map(absolute), repositories: repositories.map(absolute) }
  }

  async #entries(paths: string[]): Promise<Entry[]> {
    if (paths.length === 0) return []
    const wanted = new Map(paths.map((path) => [relative(this.#folder, path).replaceAll(sep, '/'), path]))
    const only = wanted.size <= MANY ? [...wanted.keys()] : []
    const listing = await runGit(['ls-files', '-z', '--stage', '--debug', '--', ...only], this.#options)
    const entries: Entry[] = []
    for (const [, octal = '', id = '', name = '', inode, size] of listing.stdout.toString().matchAll(INDEX_ENTRY)) {
      const [path, mode] = [wanted.get(name), parseInt(octal, 8)]
      if (path !== undefined && mode <= LINK_MODE)
        entries.push({ path, id, mode, size: Number(size), inode: Number(inode) })
    }
    return entries
  }

  /** For these, git holds what a program made of the file. */
  async #filtered(entries: Entry[]): Promise<Set<string>> {
    if (entries.length === 0) return new Set()
    const input = entries.map(({ path }) => `${relative(this.#folder, path).replaceAll(sep, '/')}\0`).join('')
    const fields = await gitRecords(['check-attr', '-z', '--stdin', 'filter'], { ...this.#options, input })
    return new Set(
      entries.filter((_, at) => !/^un(set|specified)$/.test(fields[at * 3 + 2] ?? '')).map(({ path }) => path),
    )
  }

  async #blobs(entries: Entry[]): Promise<Map<string, Buffer>> {
    const input = entries.map(({ id }) => `${id}\n`).join('')
    const { stdout } = await runGit(['cat-file', '--batch'], { ...this.#options, input })
    const blobs = new Map<string, Buffer>()
    for (let at = 0; at < stdout.length;) {
      const end = stdout.indexOf('\n', at)
      const [id = '', , size] = stdout.toString('latin1', at, end).split(' ')
      at = end + 1
      if (size === undefined) continue
      blobs.set(id, stdout.subarray(at, at + Number(size)))
      at += Number(size) + 1
    }
    return blobs
  }
}
