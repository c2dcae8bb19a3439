/** Code and plain text of any length, with find, wrap, go to line and quoting. */
import { gotoLine } from '@codemirror/search'
import { EditorState } from '@codemirror/state'
import { EditorView } from '@codemirror/view'
import { Hash, Search, WrapText } from 'lucide-react'
import { useEffect, useLayoutEffect, useRef, useState, type ReactNode } from 'react'
import { formatSize } from '../../../platform/client/format-size.ts'
import { IconButton } from '../../../platform/client/kit/controls.tsx'
import { page, useObservable } from '../../../platform/client/page.ts'
import { remembered } from '../../../platform/client/remembered.ts'
import { addStyles } from '../../../platform/client/styles.ts'
import { defineText, localize, useText } from '../../../platform/client/text.ts'
import { Failure } from '../../../platform/failure.ts'
import { useScroll } from '../scroll.ts'
import { updateView, type Place } from '../state.ts'
import css from './code.css'
import { Editor } from './editor.ts'
import { Find } from './find.tsx'
import { Tools, type ViewProps } from './parts.tsx'
import { QuoteButton } from './quote.tsx'
import { MAX_SHOWN_BYTES } from './text-feed.ts'

addStyles(css)

const text = defineText({
  en: {
    find: 'Find',
    line: 'Go to line',
    wrap: 'Wrap lines',
    loading: 'Loading…',
    encoding: 'Encoding',
    garbled: 'Some bytes are not valid text in this encoding.',
    cut: 'Only the first {size} are shown.',
  },
  zh: {
    find: '查找',
    line: '跳转到行',
    wrap: '自动换行',
    loading: '加载中…',
    encoding: '编码',
    garbled: '部分字节在此编码下不是有效文本。',
    cut: '仅显示前 {size}。',
  },
})
/** CodeMirror's own strings, by their English text. */
const PHRASES = {
  en: { go: 'Go', close: 'Close' },
  zh: {
    close: '关闭',
    'Go to line': '跳转到行',
    go: '跳转',
    'current match': '当前匹配',
    'on line': '所在行',
    'Control character': '控制字符',
  },
}
const ENCODINGS = [
  'utf-8',
  'utf-16le',
  'utf-16be',
  'gb18030',
  'big5',
  'shift_jis',
  'euc-kr',
  'windows-1251',
  'windows-1252',
]
const wrapping = remembered('files-wrap', false)

export function Code({ chat, name, info, place, tools }: ViewProps & { place?: Place }): ReactNode {
  const t = useText(text)
  const wrap = useObservable(wrapping)
  const language = useObservable(page.look.language)
  const dark = useObservable(page.look.dark)
  const scroll = useScroll(`source ${info.path}`)
  const parent = useRef<HTMLDivElement>(null)
  const [editor, setEditor] = useState<Editor>()
  const [first] = useState(info)
  const [loading, setLoading] = useState(true)
  const [garbled, setGarbled] = useState(false)
  const [chosen, setChosen] = useState<string>()
  const [failure, setFailure] = useState<Failure>()
  const encoding = chosen ?? info.encoding

  useLayoutEffect(() => {
    const made = new Editor(parent.current!, first, scroll, {
      progress(done) {
        setLoading(!done)
        setFailure(undefined)
      },
      garbled: () => setGarbled(true),
      failed: (error) => setFailure(Failure.from(error)),
    })
    // oxlint-disable-next-line react/set-state-in-effect
    setEditor(made)
    return () => made.close()
  }, [first, scroll])

  useLayoutEffect(() => editor?.show({ ...info, encoding }), [editor, info, encoding])

  useLayoutEffect(() => {
    editor?.configure([
      wrap ? EditorView.lineWrapping : [],
      EditorView.darkTheme.of(dark),
      EditorView.contentAttributes.of({ 'aria-label': name, lang: language, tabindex: '0' }),
      EditorState.phrases.of(localize(PHRASES)),
    ])
  }, [editor, wrap, dark, name, language])

  useEffect(() => {
    if (!place || !editor) return
    editor.goTo(place)
    updateView(chat, { place: undefined })
  }, [editor, chat, place])

  return (
    <>
      <Tools into={tools} note={loading ? t('loading') : formatSize(info.size)}>
        <QuoteButton chat={chat} name={name} selected={() => editor?.selected()} />
        <IconButton label={t('find')} onClick={() => editor?.find()}>
          <Search />
        </IconButton>
        <IconButton label={t('line')} onClick={() => editor && gotoLine(editor.view)}>
          <Hash />
        </IconButton>
        <IconButton label={t('wrap')} aria-pressed={wrap} onClick={() => wrapping.set(!wrap)}>
          <WrapText />
        </IconButton>
      </Tools>
      {failure && (
        <div className="dd-files-notice dd-error" role="alert">
          {localize(failure.text)}
        </div>
      )}
      {info.size > MAX_SHOWN_BYTES && (
        <div className="dd-files-notice">{t('cut', { size: formatSize(MAX_SHOWN_BYTES) })}</div>
      )}
      {(garbled || chosen) && (
        <div className="dd-files-notice">
          <span className="dd-grow">{t(garbled ? 'garbled' : 'encoding')}</span>
          <select
            className="dd-select"
            aria-label={t('encoding')}
            value={encoding}
            onChange={({ target }) => {
              setGarbled(false)
              setChosen(target.value)
            }}
          >
            {ENCODINGS.map((each) => (
              <option key={each}>{each}</option>
            ))}
          </select>
        </div>
      )}
      <div ref={parent} className="dd-code" />
      {editor && <Find editor={editor} />}
    </>
  )
}
