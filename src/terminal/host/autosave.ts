/** Saves soon after a change, so that a crash loses little, yet not so often that a busy terminal wears the disk. */
const SETTLE_MS = 200
const MAX_PAUSE_MS = 3000
const BYTES_A_MS = 500

export class Autosave {
  #dirty = false
  #timer: NodeJS.Timeout | undefined
  #saving = Promise.resolve()
  #notBefore = 0
  readonly #save: () => Promise<number>
  readonly #report: (error: unknown) => void

  /** `save` gives the size of what it wrote. */
  constructor(save: () => Promise<number>, report: (error: unknown) => void) {
    this.#save = save
    this.#report = report
  }

  touch(): void {
    this.#dirty = true
    this.#timer ??= setTimeout(
      () => void this.flush().catch(this.#report),
      Math.max(SETTLE_MS, this.#notBefore - performance.now()),
    )
  }

  flush(): Promise<void> {
    clearTimeout(this.#timer)
    this.#timer = undefined
    const save = async (): Promise<void> => {
      if (!this.#dirty) return
      this.#dirty = false
      // Until the size is known, and after a failure, the pause is the longest.
      this.#notBefore = performance.now() + MAX_PAUSE_MS
      try {
        const size = await this.#save()
        this.#notBefore = performance.now() + Math.min(size / BYTES_A_MS, MAX_PAUSE_MS)
      } catch (error) {
        this.#dirty = true
        throw error
      }
      if (!this.#timer) return
      clearTimeout(this.#timer)
      this.#timer = undefined
      this.touch()
    }
    return (this.#saving = this.#saving.then(save, save))
  }

  /** Forgets unsaved changes, and resolves when no save is under way. */
  async cancel(): Promise<void> {
    this.#dirty = false
    await this.flush()
  }
}
