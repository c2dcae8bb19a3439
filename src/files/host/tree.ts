/** A folder's repository together with the submodules and other repositories inside it, which git does not enter. */
import { join, sep } from 'node:path'
import { isInside } from '../../platform/host/safe-write.ts'
import { keyOf, nestedRepository, type Repository } from './repository.ts'
import { Shadow, type Take } from './shadow.ts'

/** Each costs two git processes a scan. */
const MAX_REPOSITORIES = 12

export class Tree {
  readonly repository: Repository
  readonly #folder: string
  readonly #open: (folder: string, repository: Repository) => Shadow
  /** By folder. One that is not followed has no shadow. */
  #shadows = new Map<string, Shadow | undefined>()

  constructor(folder: string, repository: Repository, dir: string, signal: AbortSignal) {
    this.repository = repository
    this.#folder = folder
    this.#open = (top, found) => new Shadow(top, found, join(dir, keyOf(top)), signal)
  }

  /** Takes each index as the new starting point, and gives the paths that may differ from it. */
  async reset(): Promise<string[]> {
    const previous = this.#shadows
    this.#shadows = new Map()
    const known = (folder: string, { dirs }: Repository): Shadow | undefined =>
      previous.get(folder)?.repository.dirs?.git === dirs?.git ? previous.get(folder) : undefined
    const visit = async (folder: string, repository: Repository | undefined): Promise<string[]> => {
      const fits = repository && this.#shadows.size < MAX_REPOSITORIES
      const shadow = fits ? (known(folder, repository) ?? this.#open(folder, repository)) : undefined
      this.#shadows.set(folder, shadow)
      if (!shadow) return []
      const { files, repositories } = await shadow.reset()
      const found = [files]
      for (const inner of [...(await shadow.submodules()), ...repositories]) {
        if (!isInside(folder, inner) || this.#shadows.has(inner)) continue
        found.push(await visit(inner, await nestedRepository(inner, this.repository)))
      }
      return found.flat()
    }
    return visit(this.#folder, this.repository)
  }

  async differing(): Promise<string[]> {
    const found: string[][] = []
    // The loop also reaches the entries that it adds.
    for (const [folder, shadow] of this.#shadows) {
      // One that has been deleted cannot be asked.
      const listing = await shadow?.differing().catch((error: unknown) => {
        if (folder === this.#folder) throw error
      })
      found.push(listing?.files ?? [])
      for (const top of listing?.repositories ?? []) {
        if (this.#shadows.has(top) || this.#shadows.size >= MAX_REPOSITORIES) continue
        // It appeared in this turn, so every file in it is new, whatever its own index says.
        const fresh = this.#open(top, { top })
        this.#shadows.set(top, fresh)
        await fresh.reset()
      }
    }
    return found.flat()
  }

  /** Calls `take` for each of the paths that an index has, with the file as it was then. */
  async originals(paths: string[], take: Take): Promise<void> {
    const innermostFirst = [...this.#shadows.keys()].sort((a, b) => b.length - a.length)
    for (const [folder, own] of Map.groupBy(paths, (path) => innermostFirst.find((top) => path.startsWith(top + sep))))
      await this.#shadows.get(folder ?? '')?.originals(own, take)
  }
}
