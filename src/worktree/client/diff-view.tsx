/** Changed files, each of which loads its hunks when it is opened. */
import { ChevronRight } from 'lucide-react'
import { useState, type ReactNode } from 'react'
import { DiffView as Lines } from '../../platform/client/diff/index.ts'
import { LineCounts } from '../../platform/client/diff/line-counts.tsx'
import { Button } from '../../platform/client/kit/controls.tsx'
import { Guarded } from '../../platform/client/kit/guarded.tsx'
import { Pending, useLoad } from '../../platform/client/kit/load.tsx'
import { addStyles } from '../../platform/client/styles.ts'
import { defineText, useText } from '../../platform/client/text.ts'
import type { Diff, FileChange, Patch } from '../protocol.ts'
import css from './diff-view.css'

addStyles(css)

const text = defineText({
  en: {
    none: 'No changes.',
    binary: 'binary',
    added: 'new',
    deleted: 'deleted',
    cut: 'The rest of this diff is too long to show.',
    more: 'Show more ({n} left)',
  },
  zh: {
    none: '没有更改。',
    binary: '二进制',
    added: '新增',
    deleted: '已删除',
    cut: '其余差异过长，未显示。',
    more: '显示更多（还有 {n} 个）',
  },
})

const MAX_HEIGHT = 480
const FILES_A_PAGE = 300
const OPEN_AT_FIRST = { files: 8, lines: 400 }

type Load = (path: string, signal: AbortSignal) => Promise<Patch>

function Hunks({ path, patch }: { path: string; patch: Load }): ReactNode {
  const t = useText(text)
  const loaded = useLoad((signal) => patch(path, signal))
  if (!loaded.value) return <Pending {...loaded} />
  return (
    <Guarded panel>
      <Lines patch={loaded.value.text} maxHeight={MAX_HEIGHT} />
      {loaded.value.truncated && <p className="dd-muted">{t('cut')}</p>}
    </Guarded>
  )
}

function File({ file, patch, early }: { file: FileChange; patch: Load; early: boolean }): ReactNode {
  const t = useText(text)
  const { path, lines, status } = file
  const [open, setOpen] = useState(early && lines !== undefined && lines.added + lines.deleted <= OPEN_AT_FIRST.lines)
  return (
    <details className="dd-wt-file" open={open} onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight />
        <span className="dd-grow">{path}</span>
        {status !== 'modified' && <span className="dd-muted">{t(status)}</span>}
        {lines ? (
          <LineCounts added={lines.added} removed={lines.deleted} />
        ) : (
          <span className="dd-muted">{t('binary')}</span>
        )}
      </summary>
      {open && lines && <Hunks path={path} patch={patch} />}
    </details>
  )
}

export function DiffView({ diff, patch }: { diff: Diff; patch: Load }): ReactNode {
  const t = useText(text)
  const [shown, setShown] = useState(FILES_A_PAGE)
  const { files } = diff
  if (files.length === 0) return <div className="dd-empty">{t('none')}</div>
  return (
    <div key={diff.from + diff.to}>
      {files.slice(0, shown).map((file, at) => (
        <File key={file.path} file={file} patch={patch} early={at < OPEN_AT_FIRST.files} />
      ))}
      {files.length > shown && (
        <Button variant="ghost" size="sm" onClick={() => setShown(shown + FILES_A_PAGE)}>
          {t('more', { n: files.length - shown })}
        </Button>
      )}
    </div>
  )
}
