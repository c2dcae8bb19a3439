import type { TerminalPanelMethods } from './types.ts'

export const shape = {
  namespace: 'terminalPanel',
  methods: {
    spawn: ['spec'],
    write: ['id', 'text', 'submit'],
    read: ['id'],
    signal: ['id', 'sig'],
    terminate: ['id'],
    list: [],
    dispose: ['id'],
    resize: ['id', 'cols', 'rows'],
    readFile: ['path', 'cwd?'],
  } satisfies Record<keyof TerminalPanelMethods, string[]>,
}
