/** The open file: its bars, and the choice of a view for it. */
import { Copy, Download, Maximize2, Minimize2, Undo2, X } from 'lucide-react'
import { useState, type KeyboardEvent, type ReactNode } from 'react'
import { IconButton } from '../../platform/client/kit/controls.tsx'
import { Guarded, onDemand } from '../../platform/client/kit/guarded.tsx'
import { copyPath } from '../../platform/client/kit/layers.ts'
import { Pending } from '../../platform/client/kit/load.tsx'
import { defineText, useLocalize, useText } from '../../platform/client/text.ts'
import type { FileInfo, Row } from '../protocol.ts'
import { FileName } from './file-name.tsx'
import { nameOf, rawUrl, splitName } from './paths.ts'
import { askToRevert } from './revert.tsx'
import { remote, updateView, type Mode, type View } from './state.ts'
import { Media } from './views/media.tsx'

const text = defineText({
  en: {
    viewer: 'File viewer',
    modes: 'View',
    preview: 'Preview',
    source: 'Source',
    diff: 'Diff',
    copy: 'Copy path',
    download: 'Download',
    revert: 'Revert this file',
    full: 'Fullscreen',
    leave: 'Leave fullscreen',
    close: 'Close the file',
  },
  zh: {
    viewer: '文件查看器',
    modes: '视图',
    preview: '预览',
    source: '源码',
    diff: '差异',
    copy: '复制路径',
    download: '下载',
    revert: '还原此文件',
    full: '全屏',
    leave: '退出全屏',
    close: '关闭文件',
  },
})
const Code = onDemand(async () => (await import('./views/code.tsx')).Code)
const Markdown = onDemand(async () => (await import('./views/markdown.tsx')).Markdown)
const Html = onDemand(async () => (await import('./views/html.tsx')).Html)
const Changes = onDemand(async () => (await import('./views/changes.tsx')).Changes)
/** A preview is not windowed, so a larger document shows as source. */
const PREVIEWS = [
  { pattern: /\.(md|markdown|mdx)$/i, View: Markdown, maxBytes: 2 ** 20 },
  { pattern: /\.x?html?$/i, View: Html, maxBytes: 16 * 2 ** 20 },
]

function previewOf(info: FileInfo) {
  if (info.kind !== 'text') return Media
  return PREVIEWS.find(({ pattern, maxBytes }) => pattern.test(info.path) && info.size <= maxBytes)?.View
}

interface ViewerProps {
  chat: string
  view: View & { path: string }
  folder: string
  /** If the list has this file. */
  row?: Row
  onClose: () => void
}

export function Viewer({ chat, view, folder, row, onClose }: ViewerProps): ReactNode {
  const t = useText(text)
  const localize = useLocalize()
  const { path, turn, place } = view
  const { value, error } = remote.useFeed('file', path)
  const info = error ? undefined : value
  const [full, setFull] = useState(false)
  const [tools, setTools] = useState<HTMLElement | null>(null)
  const name = nameOf(folder, path)

  const Preview = info && previewOf(info)
  const modes: Mode[] = []
  if (Preview) modes.push('preview')
  if (info?.kind === 'text' || info?.type === 'image/svg+xml') modes.push('source')
  if (row?.before ?? row?.after) modes.push('diff')
  // Of edited code, what the user came to see is the edit.
  const usual = !Preview && row?.status === 'modified' && row.lines ? 'diff' : modes[0]
  const mode = modes.find((each) => each === view.mode) ?? modes.find((each) => each === usual) ?? modes[0]

  function body(): ReactNode {
    if (!info && !error) return <Pending />
    const shared = { chat, name, folder, tools }
    if (row && mode === 'diff') return <Changes {...shared} row={row} turn={turn} />
    if (!info) return <Pending error={error} />
    return Preview && mode === 'preview' ? (
      <Preview {...shared} info={info} />
    ) : (
      <Code {...shared} info={info} place={place} />
    )
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== 'Escape') return
    // Elsewhere in DSH this key rejects a pending approval.
    event.stopPropagation()
    if (event.defaultPrevented) return
    if (full) setFull(false)
    else onClose()
  }

  const download = (): void =>
    Object.assign(document.createElement('a'), { href: rawUrl(path), download: splitName(name)[1] }).click()

  return (
    // oxlint-disable-next-line jsx-a11y/no-noninteractive-element-interactions -- it only hears its controls' Escape
    <section className="dd-viewer" aria-label={t('viewer')} data-full={full} onKeyDown={onKeyDown}>
      <div className="dd-bar">
        <FileName name={name} title={path} />
        <IconButton label={t('copy')} onClick={() => copyPath(path)}>
          <Copy />
        </IconButton>
        <IconButton label={t('download')} disabled={!info} onClick={download}>
          <Download />
        </IconButton>
        {row && (
          <IconButton label={t('revert')} onClick={() => askToRevert({ chat, turn, name })}>
            <Undo2 />
          </IconButton>
        )}
        <IconButton label={t(full ? 'leave' : 'full')} onClick={() => setFull(!full)}>
          {full ? <Minimize2 /> : <Maximize2 />}
        </IconButton>
        <IconButton label={t('close')} onClick={onClose}>
          <X />
        </IconButton>
      </div>
      <div className="dd-bar dd-viewer-tools" hidden={!mode}>
        <div className="dd-viewer-modes" role="group" aria-label={t('modes')}>
          {modes.map((each) => (
            <button
              key={each}
              type="button"
              aria-pressed={each === mode}
              onClick={() => updateView(chat, { mode: each })}
            >
              {t(each)}
            </button>
          ))}
        </div>
        <span ref={setTools} className="dd-contents" />
      </div>
      {error && mode && (
        <div className="dd-files-notice" role="alert">
          {localize(error.text)}
        </div>
      )}
      <Guarded key={`${path} ${mode}`} panel>
        {body()}
      </Guarded>
    </section>
  )
}
