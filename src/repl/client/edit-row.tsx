/** An `edit_run_code` call in the transcript: what changed in the cell, and what running it gave. */
import { PencilLine } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ToolCallView, ToolRowsPort } from '../../dsh/ports/client/tool-rows.ts'
import { addStyles } from '../../platform/client/styles.ts'
import { defineText, useText } from '../../platform/client/text.ts'
import type { EditView } from '../protocol.ts'
import css from './edit-row.css'

addStyles(css)

const MAX_LINES = 400

const text = defineText({
  en: { title: 'Edit code', running: 'Running…', line: 'Line {line}', changes: 'Changes', result: 'Result' },
  zh: { title: '修改代码', running: '运行中…', line: '第 {line} 行', changes: '改动', result: '结果' },
})

type Hunk = { line?: number; lines: string[] }

/** The edits as the model asked for them, for a call that is still running or was refused. */
function requested(input: string): Hunk[] {
  const marked = (sign: string, part = ''): string[] => part.split('\n').map((line) => sign + line)
  try {
    return (JSON.parse(input) as { edits: Record<string, string | undefined>[] }).edits.map((edit) => ({
      lines: [
        ...marked('-', edit.pattern === undefined ? edit.old_string : `/${edit.pattern}/${edit.flags ?? ''}`),
        ...marked('+', edit.new_string ?? edit.replacement),
      ],
    }))
  } catch {
    return [{ lines: [` ${input}`] }]
  }
}

function Diff({ hunks }: { hunks: Hunk[] }): ReactNode {
  const t = useText(text)
  const lines = hunks.flatMap(({ line, lines }, at) => [
    ...(line !== undefined ? [`@${t('line', { line })}`] : at > 0 ? ['@⋯'] : []),
    ...lines,
  ])
  return (
    <section className="dd-edit-diff" aria-label={t('changes')}>
      {(lines.length > MAX_LINES ? [...lines.slice(0, MAX_LINES), '@⋯'] : lines).map((line, at) => {
        const Line = line[0] === '+' ? 'ins' : line[0] === '-' ? 'del' : line[0] === '@' ? 'small' : 'span'
        return <Line key={at}>{line.slice(1)}</Line>
      })}
    </section>
  )
}

export function EditRow({ call, Row }: { call: ToolCallView; Row: ToolRowsPort['Row'] }): ReactNode {
  const t = useText(text)
  const { state, input, output } = call
  const view = call.view as EditView | undefined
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
          <Diff hunks={view?.hunks.length ? view.hunks : requested(input)} />
          {output && (
            <section className="dd-edit-result" aria-label={t('result')}>
              {output}
            </section>
          )}
        </div>
      </Row>
    </div>
  )
}
