/** Limits that both sides know. */

export const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGKILL', 'SIGTSTP', 'SIGHUP'] as const
export const MAX_SIZE = { cols: 1000, rows: 500 }
export const MAX_INPUT_BYTES = 16 * 1024 * 1024
export const MAX_TABS_A_CHAT = 32
export const MAX_PANES = 4
