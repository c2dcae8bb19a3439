/** An `edit_run_code` call in the transcript: what changed in the cell, and what running it gave. */
import { PencilLine } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ToolCallView, ToolRowsPort } from '../../dsh/ports/client/tool-rows.ts'
import { DiffView } from '../../platform/client/diff/index.ts'
import { Guarded } from '../../platform/client/kit/guarded.tsx'
import { addStyles } from '../../platform/client/styles.ts'
import { defineText, useText } from '../../platform/client/text.ts'
import type { EditView } from '../protocol.ts'
import css from './edit-row.css'

addStyles(css)

const DIFF_HEIGHT = 260

const text = defineText({
  en: { title: 'Edit code', running: 'Running…', result: 'Result' },
  zh: { title: '修改代码', running: '运行中…', result: '结果' },
})

/** The edits as the model asked for them, for a call that is still running or was refused. */
function requested(input: string): Pick<EditView, 'before' | 'after'> {
  try {
    const { edits } = JSON.parse(input) as { edits: Record<string, string | undefined>[] }
    return {
      before: edits.map(({ old_string, pattern = '', flags = '' }) => old_string ?? `/${pattern}/${flags}`).join('\n'),
      after: edits.map(({ new_string, replacement }) => new_string ?? replacement).join('\n'),
    }
  } catch {
    return { before: '', after: input }
  }
}

export function EditRow({ call, Row }: { call: ToolCallView; Row: ToolRowsPort['Row'] }): ReactNode {
  const t = useText(text)
  const { state, input, output } = call
  const view = call.view as EditView | undefined
  const { before, after } = view ?? requested(input)
  const failed = state === 'failed'
  const summary = state === 'running' ? t('running') : failed ? output.split('\n', 1)[0] : view?.description
  return (
    <div className="dd-edit" data-state={state}>
      <Row
        state={state}
        icon={<PencilLine />}
        title={t('title')}
        summary={summary && <span className="dd-edit-summary">{summary}</span>}
      >
        <div className="dd-edit-card">
          <Guarded>
            <DiffView before={`${before}\n`} after={`${after}\n`} name="cell.ts" maxHeight={DIFF_HEIGHT} />
          </Guarded>
          {output && (
            // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
            <section className="dd-edit-result" aria-label={t('result')} tabIndex={0}>
              {output}
            </section>
          )}
        </div>
      </Row>
    </div>
  )
}
