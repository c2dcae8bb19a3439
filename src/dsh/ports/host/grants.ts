/** Widens what a chat's sandboxed commands may write. */

export interface GrantsPort {
  /**
   * Asked for each command under `workspace-write`, and never under `read-only`. The folders must exist.
   * Where the sandbox backend cannot take them, the command runs with the rights that it had.
   */
  grant(foldersFor: (folder: string) => string[]): void
}
