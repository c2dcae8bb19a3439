/** What every PTC request says about the REPL. Each byte is paid for on each request. */
import type { CodeRunner, EditTool } from '../../dsh/ports/host/code-runner.ts'

export const wording: CodeRunner['wording'] = {
  tool:
    'Run a TypeScript cell in a persistent Node REPL. Call tools as `await tools.name(args)` per the declarations ' +
    'in the system prompt. Only what you print or return is output: curate it. Images from tools are attached after the run.',
  code: 'The cell.',
  guide:
    '`run_code` takes two required arguments: `code`, a TypeScript cell, and `description`, a short summary. ' +
    "Cells share one Node process in the working directory, under this chat's sandbox. Top-level `await`, `return`, " +
    '`import` and `require` work. Top-level variables, functions, classes and imports persist, also after an error or a ' +
    'restart, and may be redeclared: reuse them instead of reading or defining things again. `repl.bindings()` lists ' +
    'them; `repl.tools(name?)` gives tool schemas. Inside a cell:',
}

const text = { type: 'string' }

export const editToolWording: Omit<EditTool, 'revise'> = {
  name: 'edit_run_code',
  description:
    'Patch the latest run_code cell and run all of it again, tool calls included, without resending it. Each edit is ' +
    '{old_string, new_string} or a regex {pattern, replacement, flags?}, and must match exactly once (flag g: at least once).',
  parameters: {
    type: 'object',
    properties: {
      edits: {
        type: 'array',
        items: {
          type: 'object',
          properties: { old_string: text, new_string: text, pattern: text, replacement: text, flags: text },
        },
      },
      expected_target_call_seq: { type: 'integer', description: 'Only when a diagnostic gave it.' },
    },
    required: ['edits'],
  },
}
