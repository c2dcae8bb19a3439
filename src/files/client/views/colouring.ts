/** Syntax colours for the code view, at a cost that does not grow with the file. */
import { syntaxHighlighting, type Language } from '@codemirror/language'
import { RangeSetBuilder, type Extension } from '@codemirror/state'
import { Decoration, ViewPlugin, type DecorationSet, type EditorView, type ViewUpdate } from '@codemirror/view'
import { highlighter, tokenize } from '../../../platform/client/code/syntax.ts'

/** A larger file is not parsed whole, which would block the page whenever the user jumped ahead. */
const MAX_PARSED_BYTES = 256 * 1024
const LOOK_BACK_CHARS = 4000

/** Parses each stretch on screen by itself, from the nearest unindented line above it. */
function colourWindow({ state: { doc }, visibleRanges }: EditorView, language: Language): DecorationSet {
  const marks = new RangeSetBuilder<Decoration>()
  for (const { from, to } of visibleRanges) {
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

export function colouring(language: Language, size: number): Extension {
  if (size <= MAX_PARSED_BYTES) return [language, syntaxHighlighting(highlighter)]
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
