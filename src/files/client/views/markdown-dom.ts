/** Turns untrusted Markdown into elements that run nothing and fetch only files on this computer. */
import DOMPurify from 'dompurify'
import { Marked } from 'marked'
import { rawUrl, targetOf } from '../paths.ts'

/** These elements join DSH's own page, so only what is known to be harmless is let in: no styles, ids or forms. */
const TAGS =
  'a abbr b blockquote br code dd del details div dl dt em figcaption figure h1 h2 h3 h4 h5 h6 hr i img input ins kbd li mark ol p pre s samp small span strong sub summary sup table tbody td tfoot th thead tr u ul'
const ATTRIBUTES = 'align alt checked class colspan dir height href open rowspan src start title width'
const FRONT_MATTER = /^---\r?\n([\s\S]*?)\r?\n---(\r?\n|$)/

const marked = new Marked()
/** MDX is a program. Its imports and exports are shown as code, and a component shows only its children. */
const mdx = new Marked({
  hooks: {
    processAllTokens: (tokens) =>
      tokens.map((token) =>
        token.type === 'paragraph' && /^(import|export)\s/.test(token.raw)
          ? { type: 'code', raw: token.raw, text: token.raw.trimEnd(), lang: 'jsx' }
          : token,
      ),
  },
})

export interface Rendered {
  content: DocumentFragment
  /** How many images on the web were left out. */
  withheld: number
}

export function renderMarkdown(source: string, path: string, folder: string, web: boolean): Rendered {
  const fenced = source.replace(FRONT_MATTER, (_, yaml: string) => `~~~~~yaml\n${yaml}\n~~~~~\n`)
  const html = (/\.mdx$/i.test(path) ? mdx : marked).parse(fenced, { async: false })
  // The fragment belongs to a document that loads nothing, until it is inserted.
  const content = DOMPurify.sanitize(html, {
    ALLOWED_TAGS: TAGS.split(' '),
    ALLOWED_ATTR: ATTRIBUTES.split(' '),
    ALLOW_DATA_ATTR: false,
    ALLOW_ARIA_ATTR: false,
    RETURN_DOM_FRAGMENT: true,
  })!
  let withheld = 0
  for (const element of content.querySelectorAll<HTMLElement>('*')) {
    const [language, link, source] = [
      /^language-(\S+)/.exec(element.className)?.[1],
      element.getAttribute('href'),
      element.getAttribute('src'),
    ]
    for (const name of ['class', 'href', 'src']) element.removeAttribute(name)
    if (language && element.matches('pre > code')) element.dataset.language = language
    if (element.matches('input'))
      Object.assign(element, { type: 'checkbox', disabled: true, ariaLabel: element.parentElement?.textContent })
    if (link !== null && element.matches('a')) {
      // With its real address, the browser would connect ahead of a click.
      element.setAttribute('href', '#')
      element.dataset.link = link
      element.title ||= link
    }
    if (!element.matches('img')) continue
    const target = targetOf(source ?? '', path, folder)
    const url = source?.startsWith('data:image/')
      ? source
      : target?.kind === 'file'
        ? rawUrl(target.path)
        : web && target?.url
    element.setAttribute('referrerpolicy', 'no-referrer')
    if (url) element.setAttribute('src', url)
    else {
      if (target) withheld++
      const textContent = element.getAttribute('alt') || source
      element.replaceWith(
        Object.assign(content.ownerDocument.createElement('span'), {
          className: 'dd-markdown-withheld',
          textContent,
          title: source,
        }),
      )
    }
  }
  return { content, withheld }
}

/** Colours the fenced code under `root` that has no colours yet. */
export async function colourCode(root: Element): Promise<void> {
  const MAX_CHARS = 50_000
  for (const code of root.querySelectorAll<HTMLElement>('code[data-language]')) {
    const text = code.textContent
    if (code.children.length > 0 || text.length > MAX_CHARS) continue
    const { loadLanguage, tokenize } = await import('../../../platform/client/code/syntax.ts')
    const language = await loadLanguage(code.dataset.language!)
    let at = 0
    const pieces = (language ? tokenize(language, text) : []).flatMap(({ from, to, className }) => {
      const plain = text.slice(at, from)
      at = to
      return [plain, Object.assign(document.createElement('span'), { className, textContent: text.slice(from, to) })]
    })
    code.replaceChildren(...pieces, text.slice(at))
  }
}
