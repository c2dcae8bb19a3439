/** A read-only CodeMirror that follows one file. */
import { standardKeymap } from '@codemirror/commands'
import { forceParsing, type Language } from '@codemirror/language'
import { gotoLine, openSearchPanel, search, searchKeymap } from '@codemirror/search'
import { Compartment, EditorState, type Extension } from '@codemirror/state'
import {
  drawSelection,
  EditorView,
  highlightActiveLine,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from '@codemirror/view'
import { atom } from 'nanostores'
import { loadLanguage } from '../../../platform/client/code/syntax.ts'
import type { FileInfo } from '../../protocol.ts'
import type { Scroll } from '../scroll.ts'
import type { Place } from '../state.ts'
import { canParseWhole, colouring } from './colouring.ts'
import type { Excerpt } from './quote.tsx'
import { TextFeed, topLine, type FeedEvents } from './text-feed.ts'

const FIRST_PARSE_MS = 80

export class Editor {
  readonly view: EditorView
  /** Zero while the find bar is closed. Each step up gives it the focus. */
  readonly finding = atom(0)
  readonly findPanel = document.createElement('div')
  readonly #feed: TextFeed
  readonly #options = new Compartment()
  readonly #colours = new Compartment()
  #language: Language | undefined
  #parsesWhole: boolean | undefined
  #complete = false
  #closed = false
  /** What to do as soon as the text has this many lines. */
  #pending: { line: number; go(from: number, to: number): void } | undefined

  constructor(parent: HTMLElement, info: FileInfo, scroll: Scroll, events: FeedEvents) {
    const extensions = [
      EditorState.readOnly.of(true),
      lineNumbers(),
      drawSelection(),
      highlightActiveLine(),
      highlightSpecialChars(),
      search({
        scrollToMatch: (range) => EditorView.scrollIntoView(range, { y: 'center' }),
        createPanel: () => ({
          dom: this.findPanel,
          top: true,
          mount: () => this.finding.set(1),
          destroy: () => this.finding.set(0),
        }),
      }),
      keymap.of([
        { key: 'Ctrl-g', run: gotoLine },
        { key: 'Mod-f', run: () => this.find() },
        ...searchKeymap,
        ...standardKeymap,
      ]),
      EditorView.domEventObservers({
        scroll: (_, view) => {
          if (!this.#pending) scroll.set(topLine(view))
        },
      }),
      this.#options.of([]),
      this.#colours.of([]),
    ]
    const view = (this.view = new EditorView({ parent, extensions }))
    if (scroll.get() > 1) {
      const go = (from: number): void =>
        view.dispatch({ effects: EditorView.scrollIntoView(from, { y: 'start', yMargin: 0 }) })
      this.#pending = { line: scroll.get(), go }
    }
    this.#feed = new TextFeed(view, {
      ...events,
      progress: (done) => {
        this.#complete ||= done
        this.#arrive()
        this.#colour(info.size)
        events.progress(done)
      },
    })
    loadLanguage(info.path).then(
      (language) => {
        this.#language = language
        this.#colour(info.size)
      },
      // Without its grammar the file is plain text.
      () => {},
    )
  }

  show(info: FileInfo): void {
    this.#feed.show(info)
  }

  configure(options: Extension): void {
    const { view } = this
    // A change of language makes CodeMirror lay everything out afresh, and lose its place.
    const place = view.scrollDOM.scrollTop > 0 && view.scrollSnapshot()
    view.dispatch({ effects: this.#options.reconfigure(options) })
    if (place) view.dispatch({ effects: place })
  }

  find(): boolean {
    openSearchPanel(this.view)
    this.finding.set(this.finding.get() + 1)
    return true
  }

  goTo({ line, column = 1 }: Place): void {
    const go = (from: number, to: number): void => {
      const anchor = Math.min(from + Math.max(column - 1, 0), to)
      this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: 'center' }) })
      this.view.focus()
    }
    this.#pending = { line, go }
    this.#arrive()
  }

  /** Whole lines. With nothing selected, the line of the cursor. */
  selected(): Excerpt {
    const { doc, selection } = this.view.state
    const { from, to } = selection.main
    const [first, last] = [doc.lineAt(from), doc.lineAt(Math.max(from, to - 1))]
    return { first: first.number, last: last.number, code: doc.sliceString(first.from, last.to) }
  }

  close(): void {
    this.#closed = true
    this.#feed.close()
    this.view.destroy()
  }

  #colour(size: number): void {
    const { view } = this
    const { doc } = view.state
    const whole = canParseWhole(Math.max(size, doc.length), doc)
    if (!this.#language || this.#closed || doc.length === 0 || whole === this.#parsesWhole) return
    this.#parsesWhole = whole
    view.dispatch({ effects: this.#colours.reconfigure(colouring(this.#language, whole)) })
    // Left to itself, the parser would finish the first screen only when the page is idle.
    if (whole) forceParsing(view, view.viewport.to, FIRST_PARSE_MS)
  }

  #arrive(): void {
    const { doc } = this.view.state
    const pending = this.#pending
    // The lines below it must be there too, or the view could not scroll that far.
    if (!pending || (!this.#complete && doc.lines < pending.line + 200)) return
    this.#pending = undefined
    const { from, to } = doc.line(Math.max(1, Math.min(pending.line, doc.lines)))
    pending.go(from, to)
  }
}
