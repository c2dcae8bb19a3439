/** Syntax colours for code shown anywhere in the plugin. Each grammar is a chunk of its own. Load this on demand. */
import { LanguageDescription, type Language } from '@codemirror/language'
import { languages } from '@codemirror/language-data'
import { highlightTree, tagHighlighter, tags } from '@lezer/highlight'
import { addStyles } from '../styles.ts'
import css from './syntax.css'

addStyles(css)

export interface Token {
  from: number
  to: number
  className: string
}

export const highlighter = tagHighlighter([
  { tag: [tags.keyword, tags.operator, tags.deleted], class: 'dd-keyword' },
  { tag: [tags.string, tags.regexp, tags.inserted, tags.monospace, tags.tagName], class: 'dd-string' },
  { tag: [tags.comment, tags.meta, tags.quote], class: 'dd-comment' },
  {
    tag: [tags.literal, tags.atom, tags.self, tags.null, tags.standard(tags.name), tags.heading],
    class: 'dd-constant',
  },
  { tag: [tags.function(tags.variableName), tags.function(tags.propertyName), tags.macroName], class: 'dd-function' },
  { tag: [tags.typeName, tags.className, tags.attributeName], class: 'dd-function' },
  { tag: [tags.link, tags.url], class: 'dd-link' },
])

/** By file name, or by the name after a Markdown fence. Undefined for plain text. */
export async function loadLanguage(name: string): Promise<Language | undefined> {
  const file = name
    .replace(/.*[/\\]/, '')
    .replace(/\.mdx$/, '.md')
    .replace(/\.jsonc$/, '.json')
  const found =
    LanguageDescription.matchFilename(languages, file) ??
    LanguageDescription.matchLanguageName(languages, file, false) ??
    LanguageDescription.matchFilename(languages, `.${file.toLowerCase()}`)
  return (await found?.load())?.language
}

/** Text that the grammar cannot make sense of is slow to parse, so whatever is left after this long stays plain. */
const PARSE_MS = 30

export function tokenize(language: Language, code: string): Token[] {
  const parse = language.parser.startParse(code)
  const deadline = performance.now() + PARSE_MS
  let tree
  while (!(tree = parse.advance()))
    if (parse.stoppedAt === null && performance.now() > deadline) parse.stopAt(parse.parsedPos)
  const tokens: Token[] = []
  highlightTree(tree, highlighter, (from, to, className) => tokens.push({ from, to, className }))
  return tokens
}
