export interface Shortcut {
  id: string
  label(): string
  /** A `KeyboardEvent.code`. It is pressed with ⌘⌥ on a Mac and with Ctrl+Alt elsewhere. */
  code: string
  /** It is pressed with Ctrl alone instead, on a Mac too. */
  control?: true
  run(): void
}

export interface ShortcutsPort {
  /** It works wherever the focus is. One that DSH has taken is skipped. */
  add(shortcut: Shortcut): void
}
