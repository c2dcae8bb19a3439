// Everything that lasts from cell to cell, and the globals through which cells reach it.
import { Bindings, defineGlobal } from './bindings.ts'
import { Sources } from './errors.ts'
import { Flows } from './flow.ts'
import { first } from './loan.ts'
import { FIRST, GUARD, hideMarks, IMPORT, PRIVATES } from './marks.ts'
import { Modules } from './modules.ts'
import { Originals } from './originals.ts'
import { listVariables } from './preview.ts'
import type { Signals } from './signals.ts'
import { Dormant } from './snapshot/dormant.ts'
import { registerPrivates } from './snapshot/privates.ts'
import { ToolCallError, Tools } from './tools.ts'

const MAX_NOTES = 5

export class Realm {
  readonly folder = process.cwd()
  readonly sources = new Sources()
  readonly originals = new Originals()
  readonly modules = new Modules(this.folder, this.originals)
  readonly flows: Flows
  readonly tools: Tools
  readonly bindings: Bindings
  readonly dormant = new Dormant(this)
  /** The number of the latest cell. */
  cell = 0
  private readonly notes = new Set<string>()
  private droppedNotes = 0

  constructor(signals: Signals) {
    this.flows = new Flows(signals)
    this.tools = new Tools(this.flows)
    hideMarks()
    defineGlobal('tools', this.tools.namespace)
    defineGlobal('ToolCallError', ToolCallError)
    defineGlobal('repl', {
      tools: (name?: string) => this.tools.describe(name),
      bindings: () => listVariables(this.bindings).map(({ name, type, preview }) => ({ name, type, preview })),
    })
    this.bindings = new Bindings({ ...this.modules.cellGlobals, ...this.flows.timers() })
    defineGlobal(FIRST, first)
    defineGlobal(GUARD, this.flows.guard)
    defineGlobal(PRIVATES, registerPrivates)
    defineGlobal(IMPORT, this.modules.dynamicImport)
  }

  /** Tells the model something, once, with the next result. */
  note(text: string): void {
    if (this.notes.size < MAX_NOTES) this.notes.add(text)
    else if (!this.notes.has(text)) this.droppedNotes++
  }

  takeNotes(): string[] {
    const notes = [...this.notes, ...(this.droppedNotes > 0 ? [`And ${this.droppedNotes} more like these.`] : [])]
    this.notes.clear()
    this.droppedNotes = 0
    return notes
  }
}
