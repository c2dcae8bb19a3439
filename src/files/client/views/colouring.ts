/** Syntax colours for the code view, at a cost that does not grow with the file. */
import { syntaxHighlighting, type Language } from '@codemirror/language'
import { RangeSetBuilder, type Extension, type Text } from '@codemirror/state'
import { Decoration, ViewPlugin, type DecorationSet, type EditorView, type ViewUpdate } from '@codemirror/view'
import { highlighter, tokenize } from '../../../platform/client/code/syntax.ts'

/** A larger file is not parsed whole, which would block the page whenever the user jumped ahead. */
const MAX_PARSED_BYTES = 256 * 1024
/** A longer line stays plain: laying out its thousands of coloured pieces would make scrolling stutter. */
const MAX_LINE_CHARS = 4000
const LOOK_BACK_CHARS = 4000

/** Parses each stretch on screen by itself, from the nearest unindented line above it. */
function colourWindow({ state: { doc }, visibleRanges }: EditorView, language: Language): DecorationSet {
  const marks = new RangeSetBuilder<Decoration>()
  for (const range of visibleRanges) {
    const [first, last] = [doc.lineAt(range.from), doc.lineAt(range.to)]
    const from = first.length > MAX_LINE_CHARS ? first.to : range.from
    const to = last.length > MAX_LINE_CHARS ? last.from : range.to
    if (from >= to) continue
    const earliest = Math.max(from - LOOK_BACK_CHARS, 0)
    const above = [...doc.sliceString(earliest, from + 1).matchAll(/^[^\s})\]]/gm)].at(-1)
    const start = above ? earliest + above.index : from
    for (const token of tokenize(language, doc.sliceString(start, to))) {
      if (start + token.to > from)
        marks.add(Math.max(start + token.from, from), start + token.to, Decoration.mark({ class: token.className }))
    }
  }
  return marks.finish()
}

/** False for a large file, and for a minified one. */
export function canParseWhole(size: number, doc: Text): boolean {
  return size <= MAX_PARSED_BYTES && doc.length <= doc.lines * MAX_LINE_CHARS
}

export function colouring(language: Language, whole: boolean): Extension {
  if (whole) return [language, syntaxHighlighting(highlighter)]
  return ViewPlugin.define(
    (view) => ({
      marks: colourWindow(view, language),
      shown: JSON.stringify(view.visibleRanges),
      update({ changes }: ViewUpdate) {
        const shown = JSON.stringify(view.visibleRanges)
        if (shown !== this.shown || changes.touchesRange(view.viewport.from, view.viewport.to))
          this.marks = colourWindow(view, language)
        this.shown = shown
      },
    }),
    { decorations: ({ marks }) => marks },
  )
}
