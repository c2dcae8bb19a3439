/** Takes over `run_code`: what the model is told about it, who runs its cells, and the tool that edits the latest. */

export interface CellSource {
  code: string
  description: string
}

/** A cell in a chat's log. A fork's log holds its parent's cells under the same `seq`. */
export interface PastCell extends CellSource {
  /** Where its call stands in the log. */
  seq: number
  /** False if the host refused the call, so that no runner saw it. */
  ran: boolean
}

export interface CellTool {
  name: string
  description: string
  /** JSON Schemas. */
  parameters: unknown
  returns: unknown
}

export interface Cell {
  chat: string
  code: string
  /** Where its call stands in the log. */
  seq: number
  /** The same array for as long as the chat's tools stay the same. */
  tools: readonly CellTool[]
  /** Goes through the host's policy, approval and log. Call it in the async context of `run`. Rejects once the cell has ended. */
  callTool(name: string, input: unknown): Promise<unknown>
  /** A call of the edit tool, spelled as the model must write it on this host. */
  spellEdit(input: object): string
  signal: AbortSignal
}

export interface CellResult {
  output: string
  error?: { kind: 'exception' | 'timeout' | 'abort' | 'crash'; message: string }
}

export interface Revision extends CellSource {
  /** JSON for the tool's row in the browser. The model never sees it. */
  view: unknown
}

/**
 * Where the host allows it, the model calls this tool directly. Elsewhere it is offered inside cells, and the adapter
 * runs the revision after the calling cell has ended: a runner never gets two cells of one chat at once.
 */
export interface EditTool {
  name: string
  description: string
  /** A JSON Schema. */
  parameters: Record<string, unknown>
  /** The cell to run in place of `latest`. Rejects with what to tell the model, and then nothing runs. */
  revise(input: unknown, latest: PastCell | undefined): Promise<Revision>
}

export interface CodeRunner {
  /** Replaces the host's own words on the tool, on its `code` parameter and on the language. */
  wording: { tool: string; code: string; guide: string }
  editTool: EditTool
  /** A model that can write cells is about to be asked for its next step. */
  expect(chat: string): void
  run(cell: Cell): Promise<CellResult>
}

export interface CodeRunnerPort {
  /** Until the port closes, `runner` gets every chat's cells, and a direct call of a native tool becomes a cell. */
  takeOver(runner: CodeRunner): void
  /** Whether a chat is loaded and has `run_code`. */
  writesCells(chat: string): boolean
  /** A loaded chat's cells from `seq` on, oldest first. */
  cellsOf(chat: string, seq?: number): PastCell[]
  /** The `seq` that the next entry in a loaded chat's log will get. */
  positionOf(chat: string): number
}
