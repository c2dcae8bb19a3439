/** A diff, unified or side by side. Only the rows on screen are in the page. */
import { useVirtualizer } from '@tanstack/react-virtual'
import { Columns2, UnfoldVertical } from 'lucide-react'
import { useMemo, useRef, useState, type ReactNode } from 'react'
import { IconButton } from '../kit/controls.tsx'
import '../kit/widgets.ts'
import { useObservable } from '../page.ts'
import { remembered } from '../remembered.ts'
import { addStyles } from '../styles.ts'
import { defineText, useText } from '../text.ts'
import { useColours, type Colours } from './colours.ts'
import css from './diff.css'
import { LineText } from './line.tsx'
import { readDiff, rowsOf, type DiffSource, type Line, type Row } from './rows.ts'

addStyles(css)

const text = defineText({
  en: {
    diff: 'Diff',
    split: 'Side by side',
    same: 'No lines differ.',
    fold: '{count} unchanged lines',
    binary: 'binary',
    added: 'added',
    deleted: 'deleted',
  },
  zh: {
    diff: '差异',
    split: '并排显示',
    same: '没有不同的行。',
    fold: '{count} 行未更改',
    binary: '二进制',
    added: '新增',
    deleted: '已删除',
  },
})
const ROW_HEIGHT = 20
const sideBySide = remembered('diff-split', false)
const textOf = (line?: Line): string | undefined => line?.side.lines[line.at]
const numberOf = (line?: Line): number | undefined => line && line.side.firstNumber + line.at

export type DiffViewProps = DiffSource & {
  /** Without it, the view fills a flex column. */
  maxHeight?: number
  /** Where to start, and where the user has scrolled to, in pixels. */
  scroll?: { get(): number; set(top: number): void }
}

type Pair = Extract<Row, { kind: 'same' | 'change' }>

/** The code of a current line has its number as `data-line`, for whoever reads the selection. */
function Cell({ row, side, colours, both }: { row: Pair; side: 'old' | 'new'; colours: Colours; both?: boolean }) {
  const line = row[side]
  if (!line) return <div className="dd-diff-cell dd-diff-void" />
  const changed = row.kind === 'change'
  const Tag = changed ? (side === 'old' ? 'del' : 'ins') : 'div'
  const numbers = both ? (['old', 'new'] as const) : [side]
  const tokens = colours(line)
  return (
    <Tag className="dd-diff-cell">
      {numbers.map((each) => (
        <span key={each} className="dd-diff-number" data-number={changed && each !== side ? '' : numberOf(row[each])} />
      ))}
      <span className="dd-diff-code" data-line={side === 'new' ? numberOf(line) : undefined}>
        <LineText
          line={textOf(line)!}
          other={changed ? textOf(row[side === 'old' ? 'new' : 'old']) : undefined}
          tokens={tokens.length > 0 ? tokens : undefined}
        />
      </span>
    </Tag>
  )
}

/** Switches every diff between unified and side by side. */
export function LayoutButton(): ReactNode {
  const split = useObservable(sideBySide)
  return (
    <IconButton label={useText(text)('split')} aria-pressed={split} onClick={() => sideBySide.set(!split)}>
      <Columns2 />
    </IconButton>
  )
}

export function DiffView({ maxHeight, scroll, ...source }: DiffViewProps): ReactNode {
  const t = useText(text)
  const split = useObservable(sideBySide)
  const {
    patch,
    before = '',
    after = '',
    name,
  }: Partial<Record<'patch' | 'before' | 'after' | 'name', string>> = source
  const diff = useMemo(
    () => readDiff(patch === undefined ? { before, after, name } : { patch }),
    [patch, before, after, name],
  )
  const [unfolded, setUnfolded] = useState<ReadonlySet<number>>(new Set())
  const rows = useMemo(() => rowsOf(diff, split, unfolded), [diff, split, unfolded])
  const scroller = useRef<HTMLDivElement>(null)
  // oxlint-disable-next-line react/incompatible-library -- we do not use the React compiler
  const virtual = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    initialOffset: () => scroll?.get() ?? 0,
    overscan: 8,
  })
  const items = virtual.getVirtualItems()
  const colours = useColours(
    items.flatMap(({ index }) => {
      const row = rows[index]!
      return row.kind === 'same' || row.kind === 'change' ? (row.new ?? row.old)!.side.name : []
    }),
  )

  function draw(row: Row): ReactNode {
    if (row.kind === 'file') {
      return (
        <div className="dd-diff-file">
          {row.from && `${row.from} → `}
          {row.name}
          {row.note && <span className="dd-diff-note">{t(row.note)}</span>}
        </div>
      )
    }
    if (row.kind === 'fold') {
      const { block, count } = row
      const unfold = (): void => {
        setUnfolded(new Set(unfolded).add(block!))
        scroller.current?.focus()
      }
      return (
        <button type="button" className="dd-diff-fold" disabled={block === undefined} onClick={unfold}>
          {block !== undefined && <UnfoldVertical />}
          {t('fold', { count })}
        </button>
      )
    }
    if (!split) return <Cell row={row} side={row.only ?? 'new'} colours={colours} both />
    return (['old', 'new'] as const).map((side) => <Cell key={side} row={row} side={side} colours={colours} />)
  }

  return (
    <div className="dd-diff" style={{ maxHeight }}>
      {rows.length === 0 && <div className="dd-empty">{t('same')}</div>}
      <div
        ref={scroller}
        className="dd-diff-scroller"
        role="group"
        aria-label={t('diff')}
        // oxlint-disable-next-line jsx-a11y/no-noninteractive-tabindex -- the keyboard must be able to scroll it
        tabIndex={0}
        onScroll={(event) => scroll?.set(event.currentTarget.scrollTop)}
      >
        <div style={{ height: virtual.getTotalSize() }}>
          <div style={{ transform: `translateY(${items[0]?.start ?? 0}px)` }}>
            {items.map(({ index }) => (
              <div key={index} ref={virtual.measureElement} data-index={index} className="dd-diff-row">
                {draw(rows[index]!)}
              </div>
            ))}
          </div>
        </div>
      </div>
    </div>
  )
}
